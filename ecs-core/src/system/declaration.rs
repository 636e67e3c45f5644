//! What the derive tells the world about a system.

use std::any::{Any, TypeId};

use super::behavior::Listen;
use super::definition::{Callbacks, Declaration, HookFn, Listener, RowFn, System};
use super::event::address_key;
use super::label::{SystemOrSet, SystemSet};
use super::meta::SystemMeta;
use super::mode::Mode;
use super::needs::Needs;
use super::pools::Filter;
use super::rules::Edge;
use super::state::{AnyState, State};
use super::when::IntoWhen;
use crate::change::Outcome;
use crate::entity::Entity;
use crate::error::Result;
use crate::filter::{Changed, Checked, Condition, Fetch};
use crate::resource::ResourceParam;
use crate::storage::{ChangeKind, Component, Description, Storage};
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
        let needs = Needs::new(system, storage, meta);
        let mut declaration = Self { needs, callbacks };
        S::declare(&mut declaration);
        Ok((declaration.needs.finish()?, declaration.callbacks))
    }

    pub fn fields(&mut self, description: Description<S>) {
        if size_of::<S>() != 0 {
            self.needs.meta.state = Some(description.finish(S::NAME.into()));
        }
    }

    pub fn transient(&mut self) {
        self.needs.meta.is_transient = true;
    }

    pub fn step(&mut self, step: Step) {
        self.needs.meta.step = step;
    }

    pub fn order(&mut self, order: i32) {
        self.needs.meta.order = Some(order);
    }

    pub fn after<Kind>(&mut self, other: impl SystemOrSet<Kind>) {
        self.needs.meta.rules.after.push(other.into_label());
    }

    pub fn before<Kind>(&mut self, other: impl SystemOrSet<Kind>) {
        self.needs.meta.rules.before.push(other.into_label());
    }

    pub fn in_set(&mut self, set: SystemSet) {
        self.needs.meta.rules.sets.push(set);
    }

    pub fn run_if<Kind>(&mut self, condition: impl IntoWhen<Kind>) {
        self.needs
            .meta
            .rules
            .conditions
            .push(condition.into_when().0);
    }

    pub fn on_enter(&mut self, state: impl State) {
        self.needs
            .meta
            .rules
            .triggers
            .push((Edge::Enter, AnyState::of(state)));
    }

    pub fn on_exit(&mut self, state: impl State) {
        self.needs
            .meta
            .rules
            .triggers
            .push((Edge::Exit, AnyState::of(state)));
    }

    pub fn filter<Name, Q: Fetch, C, const WRITES: bool>(
        &mut self,
        _: Filter<S, Name, Q, C, WRITES>,
        name: &'static str,
        condition: fn(&mut Storage) -> Checked<C>,
    ) {
        self.needs
            .filter::<Q>(name, |storage| condition(storage).into_expr());
    }

    pub fn on_change<T: Component>(&mut self, reaction: HookFn<S>)
    where
        Changed<T>: Condition,
    {
        let component = self.needs.storage.register::<T>();
        self.needs.observe(component, ChangeKind::Changed);
        self.needs.meta.reactions.push(component);
        self.callbacks.reactions.push(reaction);
    }

    /// Gives hooks to the filter that was declared last.
    pub fn hooks(&mut self, enter: Option<HookFn<S>>, exit: Option<HookFn<S>>) {
        let Some(filter) = self.needs.meta.filters.last() else {
            return;
        };
        let hooked = filter.with_hooks(enter.is_some(), exit.is_some());
        self.needs.meta.hooked.push(hooked);
        let nothing: HookFn<S> = |_, _: Entity, _| {};
        let hooks = (enter.unwrap_or(nothing), exit.unwrap_or(nothing));
        self.callbacks.hooks.push(hooks);
    }

    /// Proves what the derive concluded from how two filters are spelled.
    pub fn disjoint(&mut self, first: usize, second: usize) {
        self.needs.disjoint(first, second);
    }

    /// The function only names the field's type, so that the derive cannot misstate it.
    pub fn resource<'w, Kind, L: ResourceParam<'w, Kind>>(
        &mut self,
        field: &'static str,
        _: for<'r> fn(&'r S::Resources<'w>) -> &'r L,
    ) {
        self.needs.resource::<Kind, L>(field);
    }

    pub fn listen<E: Any + Send + Sync, R: Outcome>(&mut self)
    where
        S: Listen<E, R>,
    {
        if self.needs.meta.events.contains(&TypeId::of::<E>()) {
            return;
        }
        self.needs.meta.events.push(TypeId::of::<E>());
        let listener = Listener::Everywhere(|system: &mut S, event, cx| {
            if let Some(event) = event.downcast_ref::<E>() {
                let outcome = system.on(event, cx);
                S::Mode::finish(&mut cx.commands, outcome);
            }
        });
        self.callbacks.listeners.push(listener);
    }

    pub fn listen_in_filter<E: Any + Send + Sync>(&mut self, listener: RowFn<S>) {
        self.needs.meta.events.push(address_key::<E>());
        self.callbacks.listeners.push(Listener::InFilter(listener));
    }
}
