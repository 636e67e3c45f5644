//! What the derive tells the world about a system, and the checks that make trusting it sound.

use std::any::{Any, TypeId};
use std::borrow::Cow;
use std::sync::Arc;

use super::context::Context;
use super::definition::{Listen, System};
use super::loan::Loan;
use super::mode::Mode;
use super::pools::Filter;
use super::runner::{Callbacks, HookFn};
use crate::entity::Entity;
use crate::error::{Error, Result};
use crate::filter::{
    Access, Changed, Condition, Expr, Fetch, Structural, accesses, check_aliasing,
};
use crate::storage::{ChangeKind, Component, ComponentId, Description, Storage, TypeInfo};
use crate::time::Step;
use crate::util::opaque_debug;
use crate::world::hooks::HookedFilter;
use crate::world::resources::Resources;

/// The part of a declaration that does not depend on the system's type.
#[derive(Default)]
pub(crate) struct Outline {
    pub step: Step,
    pub order: Option<i32>,
    pub parallel: bool,
    pub has_closures: bool,
    /// What the system has said about its fields. `None` if there is nothing to keep.
    pub state: Option<Arc<TypeInfo>>,
    pub filters: Vec<DeclaredFilter>,
    pub hooked: Vec<HookedFilter>,
    pub resources: Vec<(&'static str, Access)>,
    pub providers: Vec<fn(&mut Resources)>,
    pub events: Vec<TypeId>,
    pub observed: Vec<Observed>,
    /// The component of each `#[on_change]`.
    pub reactions: Vec<ComponentId>,
}

/// A component whose changes a system asks for.
pub(crate) struct Observed {
    pub component: ComponentId,
    pub kind: ChangeKind,
    pub access: Access,
}

pub(crate) struct DeclaredFilter {
    pub name: Cow<'static, str>,
    pub accesses: Vec<Access>,
    pub expr: Expr,
}

/// Collects what `S` declares. The first mistake is kept.
#[doc(hidden)]
pub struct Declaration<'a, S: System> {
    system: &'a str,
    storage: &'a mut Storage,
    outline: Outline,
    callbacks: Callbacks<S>,
    outcome: Result,
}

opaque_debug!(Declaration<'_, S> where [S: System]);

#[doc(hidden)]
impl<'a, S: System> Declaration<'a, S> {
    pub(super) fn check(
        system: &'a str,
        storage: &'a mut Storage,
    ) -> Result<(Outline, Callbacks<S>)> {
        let outline = Outline {
            parallel: S::Mode::PARALLEL,
            ..Outline::default()
        };
        let callbacks = Callbacks::default();
        let mut declaration = Self {
            system,
            storage,
            outline,
            callbacks,
            outcome: Ok(()),
        };
        S::declare(&mut declaration);
        declaration
            .outcome
            .map(|()| (declaration.outline, declaration.callbacks))
    }

    fn refuse(&mut self, error: Error) {
        if self.outcome.is_ok() {
            self.outcome = Err(error);
        }
    }

    pub fn fields(&mut self, description: Description<S>) {
        self.outline.state = (size_of::<S>() != 0).then(|| description.finish(S::NAME.into()));
    }

    pub fn step(&mut self, step: Step) {
        self.outline.step = step;
    }

    pub fn order(&mut self, order: i32) {
        self.outline.order = Some(order);
    }

    pub fn filter<Name, Q: Fetch, C: Condition, const WRITES: bool>(
        &mut self,
        _: Filter<S, Name, Q, C, WRITES>,
        name: &'static str,
    ) {
        let place = || format!("the filter `{name}` of system `{}`", self.system);
        if let Err(error) = check_aliasing::<Q>(place) {
            self.refuse(error);
        }
        let expr = Expr::all(vec![Q::expr(self.storage), C::expr(self.storage)]);
        expr.visit_leaves(false, &mut |leaf, _| {
            if let Expr::Since(kind, component) = *leaf {
                self.observe(component, kind);
            }
        });
        self.outline.filters.push(DeclaredFilter {
            name: name.into(),
            accesses: accesses::<Q>(),
            expr,
        });
    }

    fn observe(&mut self, component: ComponentId, kind: ChangeKind) {
        let access = Access::read_of(self.storage.set(component));
        self.outline.observed.push(Observed {
            component,
            kind,
            access,
        });
    }

    pub fn on_change<T: Component>(&mut self, reaction: HookFn<S>)
    where
        Changed<T>: Condition,
    {
        let component = self.storage.register::<T>();
        self.observe(component, ChangeKind::Changed);
        self.outline.reactions.push(component);
        self.callbacks.reactions.push(reaction);
    }

    /// Gives hooks to the filter that was declared last, whose condition is `C`.
    pub fn hooks<C: Structural>(&mut self, enter: Option<HookFn<S>>, exit: Option<HookFn<S>>) {
        let Some(DeclaredFilter { name, expr, .. }) = self.outline.filters.last() else {
            return;
        };
        self.outline.hooked.push(HookedFilter::new(
            name.clone(),
            expr.clone(),
            enter.is_some(),
            exit.is_some(),
        ));
        let nothing: HookFn<S> = |_, _: Entity, _| {};
        self.callbacks
            .hooks
            .push((enter.unwrap_or(nothing), exit.unwrap_or(nothing)));
    }

    /// Proves by `TypeId` what the derive concluded from how two filters are spelled.
    pub fn disjoint(&mut self, first: usize, second: usize) {
        let (first, second) = (&self.outline.filters[first], &self.outline.filters[second]);
        if let Some(access) = first.overlap(second) {
            self.refuse(Error::OverlappingFilters {
                system: self.system.into(),
                component: (access.name)().into(),
                filters: Box::new([first.name.to_string(), second.name.to_string()]),
            });
        }
    }

    /// The function only names the field's type, so that the derive cannot misstate it.
    pub fn resource<'w, Kind, L: Loan<'w, Kind>>(
        &mut self,
        field: &'static str,
        _: for<'r> fn(&'r S::Resources<'w>) -> &'r L,
    ) {
        let access = L::access();
        let earlier = self
            .outline
            .resources
            .iter()
            .find(|(_, other)| access.clashes_with(other));
        if let Some(&(earlier, _)) = earlier {
            self.refuse(Error::AliasedResource {
                system: self.system.into(),
                resource: (access.name)().into(),
                fields: [earlier, field],
            });
        }
        self.outline.resources.push((field, access));
        self.outline.providers.push(L::provide);
    }

    pub fn listen<E: Any + Send + Sync>(&mut self)
    where
        S: Listen<E>,
    {
        if self.outline.events.contains(&TypeId::of::<E>()) {
            return;
        }
        self.outline.events.push(TypeId::of::<E>());
        self.callbacks.listeners.push(
            |system: &mut S, event: &dyn Any, cx: &mut Context<'_, S>| {
                if let Some(event) = event.downcast_ref::<E>() {
                    system.on(event, cx);
                }
            },
        );
    }
}
