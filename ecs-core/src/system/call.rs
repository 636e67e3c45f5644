//! One call to a derived system.

use std::any::{Any, type_name};
use std::sync::Arc;

use super::event::Visit;
use super::id::SystemId;
use crate::change::{Exclusive, Scope, Shared, Transition};
use crate::entity::Entity;
use crate::util::opaque_debug;

#[derive(Clone, Copy)]
pub(crate) enum Call<'a> {
    Init,
    BeforeUpdate,
    Update,
    Enabled,
    Disabled,
    Restored,
    /// With the position of the filter among those that have hooks.
    Hook(usize, Transition, Entity),
    /// With the position of the `#[on_change]`.
    Change(usize, Entity),
    /// With the position of the listener.
    Event(usize, &'a dyn Any),
    /// The same, for an event that was sent to an entity.
    EventAt(usize, &'a Visit<'a>),
}

/// What a callback's context is built from.
pub struct CallScope<'a> {
    pub(crate) shared: &'a Shared<'a>,
    /// Absent while other systems run too.
    pub(crate) alone: Option<(Exclusive<'a>, &'a mut dyn Peers)>,
}

opaque_debug!(CallScope<'_>);

impl<'a> CallScope<'a> {
    #[inline(always)]
    pub(super) fn alone(scope: &'a mut Scope<'_>, peers: &'a mut dyn Peers) -> Self {
        let (shared, alone) = (&scope.shared, Some((scope.exclusive.reborrow(), peers)));
        Self { shared, alone }
    }
}

/// The other systems, as a running one sees them.
pub(crate) trait Peers: Send + 'static {
    fn emit(&mut self, scope: Scope<'_>, event: &mut dyn Emitted);
    /// `None` if there is no such system.
    fn is_enabled(&self, id: &SystemId) -> Option<bool>;
    fn get(&self, id: &SystemId) -> Option<&dyn Any>;
    fn get_mut(&mut self, id: &SystemId) -> Option<&mut dyn Any>;
}

/// An event that stays on the stack unless a listener has to get it later.
pub(crate) trait Emitted {
    fn name(&self) -> &'static str;
    fn get(&self) -> Option<&dyn Any>;
    fn share(&mut self) -> Option<Arc<dyn Any + Send + Sync>>;
}

impl<E: Any + Send + Sync> Emitted for Option<E> {
    fn name(&self) -> &'static str {
        type_name::<E>()
    }

    fn get(&self) -> Option<&dyn Any> {
        Some(self.as_ref()?)
    }

    fn share(&mut self) -> Option<Arc<dyn Any + Send + Sync>> {
        Some(Arc::new(self.take()?))
    }
}
