//! What the derive tells the world about a system, and the checks that make trusting it sound.

use std::any::{Any, TypeId};

use super::behavior::Listen;
use super::definition::{Callbacks, Declaration, HookFn, System};
use super::meta::{DeclaredFilter, Observed, SystemMeta};
use super::mode::Mode;
use super::pools::Filter;
use crate::entity::Entity;
use crate::error::{Error, Origin, Result};
use crate::filter::{
    Access, Changed, Condition, Expr, Fetch, Structural, accesses, check_aliasing,
};
use crate::resource::ResourceParam;
use crate::storage::{ChangeKind, Component, ComponentId, Description, Storage};
use crate::time::Step;

#[doc(hidden)]
impl<'a, S: System> Declaration<'a, S> {
    pub(super) fn check(
        system: &'a str,
        storage: &'a mut Storage,
    ) -> Result<(SystemMeta, Callbacks<S>)> {
        let meta = SystemMeta {
            parallel: S::Mode::PARALLEL,
            ..SystemMeta::default()
        };
        let callbacks = Callbacks {
            hooks: Vec::new(),
            reactions: Vec::new(),
            listeners: Vec::new(),
        };
        let mut declaration = Self {
            system,
            storage,
            meta,
            callbacks,
            outcome: Ok(()),
        };
        S::declare(&mut declaration);
        declaration.outcome?;
        Ok((declaration.meta, declaration.callbacks))
    }

    fn refuse(&mut self, error: Error) {
        if self.outcome.is_ok() {
            self.outcome = Err(error);
        }
    }

    pub fn fields(&mut self, description: Description<S>) {
        self.meta.state = (size_of::<S>() != 0).then(|| description.finish(S::NAME.into()));
    }

    pub fn transient(&mut self) {
        self.meta.is_transient = true;
    }

    pub fn step(&mut self, step: Step) {
        self.meta.step = step;
    }

    pub fn order(&mut self, order: i32) {
        self.meta.order = Some(order);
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
        let filter = DeclaredFilter::new(name, accesses::<Q>(), expr);
        self.meta.filters.push(filter);
    }

    fn observe(&mut self, component: ComponentId, kind: ChangeKind) {
        let access = Access::read_of(self.storage.set(component));
        self.meta.observed.push(Observed {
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
        self.meta.reactions.push(component);
        self.callbacks.reactions.push(reaction);
    }

    /// Gives hooks to the filter that was declared last, whose condition is `C`.
    pub fn hooks<C: Structural>(&mut self, enter: Option<HookFn<S>>, exit: Option<HookFn<S>>) {
        let Some(filter) = self.meta.filters.last() else {
            return;
        };
        let hooked = filter.with_hooks(enter.is_some(), exit.is_some());
        self.meta.hooked.push(hooked);
        let nothing: HookFn<S> = |_, _: Entity, _| {};
        let hooks = (enter.unwrap_or(nothing), exit.unwrap_or(nothing));
        self.callbacks.hooks.push(hooks);
    }

    /// Proves by `TypeId` what the derive concluded from how two filters are spelled.
    pub fn disjoint(&mut self, first: usize, second: usize) {
        let (first, second) = (&self.meta.filters[first], &self.meta.filters[second]);
        if let Some(access) = first.overlap(second) {
            self.refuse(Error::OverlappingFilters {
                system: self.system.into(),
                component: (access.name)().into(),
                filters: Box::new([first.name.to_string(), second.name.to_string()]),
                origin: Origin::NONE,
            });
        }
    }

    /// The function only names the field's type, so that the derive cannot misstate it.
    pub fn resource<'w, Kind, L: ResourceParam<'w, Kind>>(
        &mut self,
        field: &'static str,
        _: for<'r> fn(&'r S::Resources<'w>) -> &'r L,
    ) {
        let access = L::access();
        let mut earlier = self.meta.resources.iter();
        if let Some(&(earlier, _)) = earlier.find(|(_, other)| access.clashes_with(other)) {
            self.refuse(Error::AliasedResource {
                system: self.system.into(),
                resource: (access.name)().into(),
                fields: [earlier, field],
                origin: Origin::NONE,
            });
        }
        self.meta.resources.push((field, access));
        self.meta.providers.push(L::provide);
    }

    pub fn listen<E: Any + Send + Sync>(&mut self)
    where
        S: Listen<E>,
    {
        if self.meta.events.contains(&TypeId::of::<E>()) {
            return;
        }
        self.meta.events.push(TypeId::of::<E>());
        self.callbacks.listeners.push(|system, event, cx| {
            if let Some(event) = event.downcast_ref::<E>() {
                system.on(event, cx);
            }
        });
    }
}
