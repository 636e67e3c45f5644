//! Calls systems, and delivers the events that they raise. `emit` delivers at once and may nest;
//! `send` waits for the callback to return.

use std::any::{Any, TypeId};
use std::cell::Cell;
use std::mem;
use std::sync::Arc;

use super::call::{Call, CallScope, Emitted, Peers};
use super::event::Visit;
use super::id::SystemId;
use super::runner::Runner;
use super::table::{Body, HeldEvent, Systems};
use super::when::Occasion;
use crate::change::{
    Address, Courier, Culprit, DueHooks, Env, Hook, HookRunner, Outbox, Scope, Transition,
};
use crate::entity::Entity;
use crate::resource::Unavailable;
use crate::util::finally;

impl Env<'_, Systems> {
    /// Runs an outermost callback, and then delivers the events that waited for its return. Returns
    /// whether it ran.
    #[inline(always)]
    pub(super) fn run(&mut self, system: usize, call: Call<'_>) -> bool {
        let ran = self.invoke(system, call);
        self.deliver_waiting(system);
        ran
    }

    /// Like [`run`](Self::run), for `before_update` and then `update`.
    #[inline(always)]
    pub(super) fn update(&mut self, system: usize) -> bool {
        let mut skipped = None;
        let is_done = self.with_runner(system, |runner, scope, peers| {
            runner.update(scope, peers, &mut skipped)
        });
        if is_done == Some(false) {
            return self.finish_update(system, skipped);
        }
        self.deliver_waiting(system);
        true
    }

    #[inline(never)]
    fn finish_update(&mut self, system: usize, skipped: Option<Unavailable>) -> bool {
        if let Some(why) = skipped {
            self.report_missing(system, Call::Update, why);
        }
        self.deliver_waiting(system);
        skipped.is_none() && self.run(system, Call::Update)
    }

    /// Runs one callback of a derived system, unless a resource is missing. Returns whether it ran.
    #[inline(always)]
    fn invoke(&mut self, system: usize, call: Call<'_>) -> bool {
        let outcome = self.with_runner(system, |runner, scope, peers| {
            runner.call(&call, CallScope::alone(scope, peers))
        });
        let report = |why| self.report_missing(system, call, why);
        outcome.unwrap_or(Ok(())).map_err(report).is_ok()
    }

    /// `None` if the system is a function, or is running.
    #[inline(always)]
    fn with_runner<R>(
        &mut self,
        system: usize,
        body: impl FnOnce(&mut dyn Runner, &mut Scope<'_>, &mut dyn Peers) -> R,
    ) -> Option<R> {
        let Body::Derived(home) = &mut self.systems.slots[system].body else {
            return None;
        };
        // Out of its slot, the system is marked as running, and out of reach of the others.
        let runner = home.take();
        finally(
            (self, runner),
            #[inline(always)]
            |(env, runner)| Some(body(runner.as_deref_mut()?, &mut env.scope, env.systems)),
            #[inline(always)]
            move |(env, runner)| {
                if let Some(runner) = runner.take()
                    && let Body::Derived(home) = &mut env.systems.slots[system].body
                {
                    // The slot is empty, which the compiler cannot know, so it would call a destructor.
                    std::mem::forget(home.replace(runner));
                }
            },
        )
    }

    #[cold]
    fn report_missing(&mut self, system: usize, call: Call<'_>, why: Unavailable) {
        let is_away = matches!(why, Unavailable::OnOtherThread(_));
        // It stays owed. An error or `waiting` would make a restored world differ from the original.
        if matches!(call, Call::Restored) {
            self.systems.was_away |= is_away;
            return;
        }
        // `init` and enter hooks run once the resource arrives, so that systems and resources can be
        // added in any order.
        let put_off = matches!(call, Call::Init | Call::Hook(_, Transition::Enter, _));
        self.systems.was_away |= put_off && is_away;
        self.systems.slots[system].waiting |= put_off;
        if !put_off || is_away {
            let error = why.into_error(Some(&self.systems.slots[system].name));
            self.queue().errors.report(error);
        }
    }

    #[inline(always)]
    fn deliver_waiting(&mut self, system: usize) {
        if self.outbox().is_waiting() {
            self.empty_inbox(system);
            Systems::deliver_sent(self);
        }
    }

    /// Delivers an event now, from inside or outside a callback.
    pub(crate) fn emit(&mut self, event: &mut dyn Emitted) {
        let cascade = &mut self.outbox().cascade;
        if cascade.depth == 0 {
            cascade.reset();
        }
        let (name, depth) = (event.name(), cascade.depth + 1);
        let listeners = &self.systems.listeners;
        let Some(list) = event.get().and_then(|it| listeners.get(it.type_id())) else {
            return;
        };
        let mut shared = None;
        // Running listeners get the event first, in their inboxes, ahead of the events that it causes.
        for &(system, listener) in list {
            let slot = &mut self.systems.slots[system];
            if slot.enabled && slot.is_running() {
                shared = shared.or_else(|| event.share());
                slot.inbox.extend(shared.clone().map(|event| HeldEvent {
                    event,
                    name,
                    listener,
                    depth,
                }));
                self.scope.exclusive.queue.events.held += 1;
            }
        }
        if let Some(event) = event.get().or(shared.as_deref().map(|it| it as &dyn Any)) {
            self.deliver(event, name);
        }
    }

    /// Gives a system that has just returned the events that it missed.
    fn empty_inbox(&mut self, system: usize) {
        while let Some(held) = self.systems.slots[system].inbox.pop_front() {
            self.outbox().held -= 1;
            let call = Call::Event(held.listener, &*held.event);
            self.notify(system, call, held.name, held.depth);
        }
    }

    fn notify(&mut self, system: usize, call: Call<'_>, name: &'static str, depth: u32) {
        if self.systems.slots[system].gate.is_some() && !self.may_run(system, Occasion::Event) {
            return;
        }
        self.at_depth(depth, |env| {
            let (queue, limits) = (&mut *env.scope.exclusive.queue, env.scope.shared.limits);
            if let Some(error) = queue.events.cascade.exceeded(0, limits) {
                return queue.errors.report(error);
            }
            let culprit = || Culprit(env.systems.name(system), "the listener for", name.into());
            queue.events.cascade.count(limits, culprit);
            env.invoke(system, call);
        });
    }

    /// Gives an event to the listeners of one list, at one entity, for as long as that lives.
    fn deliver_at(&mut self, list: usize, visit: &Visit<'_>, name: &'static str) {
        let depth = self.outbox().cascade.depth + 1;
        for position in 0..self.systems.listeners.values[list].len() {
            let (system, listener) = self.systems.listeners.values[list][position];
            if !self.scope.exclusive.entities.is_alive(visit.entity) {
                return;
            }
            if self.systems.slots[system].enabled {
                self.notify(system, Call::EventAt(listener, visit), name, depth);
                self.empty_inbox(system);
            }
        }
    }

    fn at_depth(&mut self, depth: u32, body: impl FnOnce(&mut Self)) {
        let outer = mem::replace(&mut self.outbox().cascade.depth, depth);
        finally(
            self,
            |env| body(env),
            |env| env.outbox().cascade.depth = outer,
        );
    }
}

impl Courier for Env<'_, Systems> {
    #[inline(always)]
    fn outbox(&mut self) -> &mut Outbox {
        &mut self.queue().events
    }

    /// Passes over the listeners that are running.
    fn deliver(&mut self, event: &dyn Any, name: &'static str) {
        let Some(list) = self.systems.listeners.position(event.type_id()) else {
            return;
        };
        let depth = self.outbox().cascade.depth + 1;
        for position in 0..self.systems.listeners.values[list].len() {
            let (system, listener) = self.systems.listeners.values[list][position];
            let slot = &self.systems.slots[system];
            if slot.enabled && !slot.is_running() {
                self.notify(system, Call::Event(listener, event), name, depth);
                self.empty_inbox(system);
            }
        }
    }

    /// No callback may be on the stack, since a listener that missed its turn could not stop the event.
    fn deliver_to(&mut self, address: Address, key: TypeId, event: &dyn Any, name: &'static str) {
        let (target, links) = (address.target, self.scope.shared.links);
        let list = self.systems.listeners.position(key);
        let Some(list) = list.filter(|_| self.scope.exclusive.entities.is_alive(target)) else {
            return;
        };
        let visit = |entity| Visit {
            event,
            target,
            entity,
            is_stopped: Cell::new(false),
        };
        let Some(onward) = address.onward else {
            return self.deliver_at(list, &visit(target), name);
        };
        // The way may fork and run in circles, and each entity on it gets the event once.
        let (mut way, mut seen) = mem::take(&mut self.outbox().way);
        way.push(target);
        seen.insert(target.index());
        let mut reached = 0;
        while let Some(visit) = way.get(reached).copied().map(visit) {
            reached += 1;
            self.deliver_at(list, &visit, name);
            if !visit.is_stopped.get() {
                onward(links, visit.entity, &mut |next| {
                    if seen.insert(next.index()) {
                        way.push(next);
                    }
                });
            }
        }
        way.drain(..)
            .for_each(|entity| _ = seen.remove(entity.index()));
        self.outbox().way = (way, seen);
    }
}

impl HookRunner for Systems {
    fn name(&self, system: usize) -> Arc<str> {
        self.slots[system].name.clone()
    }

    fn order_hooks(
        &self,
        system: usize,
        entity: Entity,
        transition: Transition,
        hooks: &mut [Hook],
    ) {
        if let Body::Derived(Some(runner)) = &self.slots[system].body {
            runner.order_hooks(entity, transition, hooks);
        }
    }

    #[inline]
    fn run_hook(
        env: &mut Env<'_, Self>,
        system: usize,
        filter: usize,
        transition: Transition,
        entity: Entity,
    ) -> bool {
        env.run(system, Call::Hook(filter, transition, entity))
    }

    #[inline]
    fn run_due(env: &mut Env<'_, Self>, system: usize, due: &mut DueHooks<'_>) -> bool {
        let ran = env.with_runner(system, |runner, scope, peers| {
            runner.run_due(due, scope, peers)
        });
        env.deliver_waiting(system);
        ran == Some(true)
    }

    /// Also delivers what that sends in turn. No callback may be on the stack.
    fn deliver_sent(env: &mut Env<'_, Self>) {
        if env.outbox().has_sent() {
            while let Some((deliver_oldest, depth)) = env.outbox().pop() {
                env.at_depth(depth, |env| deliver_oldest(env));
            }
            env.outbox().cascade.reset();
        }
    }
}

impl Peers for Systems {
    fn emit(&mut self, scope: Scope<'_>, event: &mut dyn Emitted) {
        let systems = self;
        Env { scope, systems }.emit(event);
    }

    fn is_enabled(&self, id: &SystemId) -> Option<bool> {
        Some(self.slots[self.position(id)?].enabled)
    }

    fn get(&self, id: &SystemId) -> Option<&dyn Any> {
        self.slots[self.position(id)?].value()
    }

    fn get_mut(&mut self, id: &SystemId) -> Option<&mut dyn Any> {
        let position = self.position(id)?;
        self.slots[position].value_mut()
    }
}
