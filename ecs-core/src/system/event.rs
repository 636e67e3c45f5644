//! An event, as its listener gets it.

use std::any::{Any, TypeId};
use std::cell::Cell;
use std::fmt;
use std::ops::Deref;

use crate::change::Addressed;
use crate::entity::Entity;
use crate::util::opaque_debug;

/// Under which listeners for the events `E` of single entities are listed.
pub(super) fn address_key<E: Any>() -> TypeId {
    TypeId::of::<Addressed<E>>()
}

/// An event of any type, at one entity of its way.
pub struct Visit<'a> {
    pub(super) event: &'a dyn Any,
    pub(super) target: Entity,
    pub(super) entity: Entity,
    pub(super) is_stopped: Cell<bool>,
}

opaque_debug!(Visit<'_>);

impl Visit<'_> {
    /// `None` if the event is no `E`.
    #[inline]
    pub fn on<E: Any>(&self) -> Option<On<'_, E>> {
        let event = self.event.downcast_ref()?;
        Some(On { event, visit: self })
    }
}

/// An event that was [sent to an entity](crate::Commands::send_to). It dereferences to the event.
///
/// ```
/// use ecs_core::{Address, On, Row, prelude::*};
///
/// #[derive(Component)]
/// struct Health(u32);
///
/// struct Hit { damage: u32 }
///
/// fn wound(hit: On<Hit>, mut health: Row<&mut Health>) {
///     health.0 -= hit.damage;
///     hit.stop();
/// }
///
/// let mut world = World::new();
/// world.add_system(wound)?;
/// let tank = world.spawn(Health(10));
/// let turret = world.spawn(ChildOf(tank));
/// world.emit_to(Address::bubbling(turret), Hit { damage: 3 })?;
/// assert_eq!(world.get::<Health>(tank).unwrap().0, 7);
/// # Ok::<(), ecs_core::Error>(())
/// ```
pub struct On<'w, E> {
    event: &'w E,
    visit: &'w Visit<'w>,
}

impl<E> On<'_, E> {
    /// The entity that the event has reached.
    pub fn entity(&self) -> Entity {
        self.visit.entity
    }

    /// The entity that it was sent to. While it bubbles, that is another one.
    pub fn target(&self) -> Entity {
        self.visit.target
    }

    /// Keeps it from going on from this entity. The other listeners still get it here.
    pub fn stop(&self) {
        self.visit.is_stopped.set(true);
    }
}

impl<E> Deref for On<'_, E> {
    type Target = E;

    #[inline(always)]
    fn deref(&self) -> &E {
        self.event
    }
}

impl<E: fmt::Debug> fmt::Debug for On<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} on {}", self.event, self.entity())
    }
}

/// The parameter that makes a short system a listener for the events `E` that are
/// [sent to all](crate::Commands::send). It dereferences to the event.
#[derive(Debug)]
pub struct Event<'w, E>(pub(super) &'w E);

impl<E> Deref for Event<'_, E> {
    type Target = E;

    #[inline(always)]
    fn deref(&self) -> &E {
        self.0
    }
}
