//! A derived system behind a `dyn`.

use std::any::Any;
use std::marker::PhantomData;
use std::sync::Arc;

use super::behavior::Behave;
use super::call::{Call, CallScope, Peers};
use super::definition::{Callbacks, Context, Listener, System};
use super::mode::Mode;
use crate::change::{Commands, DueHooks, Hook, Journal, Scope, Transition};
use crate::entity::Entity;
use crate::error::Result;
use crate::resource::{ResourceView, ThreadBound, Unavailable, local_name};
use crate::storage::SystemNumber;

pub(crate) trait Runner {
    /// Unless it is called alone, the system must be parallel and conflict with none that is running.
    fn call(&mut self, call: &Call<'_>, scope: CallScope<'_>) -> Result<(), Unavailable>;

    /// Runs `before_update`, and then `update` unless events must be delivered between the two.
    /// Returns whether it ran both. A `Result` would come back through memory, which stalls the caller.
    fn update(
        &mut self,
        scope: &mut Scope,
        peers: &mut dyn Peers,
        skipped: &mut Option<Unavailable>,
    ) -> bool {
        let mut run = || {
            self.call(&Call::BeforeUpdate, CallScope::alone(scope, peers))?;
            if scope.exclusive.queue.events.is_waiting() {
                return Ok(false);
            }
            self.call(&Call::Update, CallScope::alone(scope, peers))?;
            Ok(true)
        };
        run().map_err(|why| *skipped = Some(why)) == Ok(true)
    }

    /// See [`DueHooks::advance`].
    fn run_due(&mut self, due: &mut DueHooks, scope: &mut Scope, peers: &mut dyn Peers) -> bool {
        run_each(&mut |call, scope| self.call(call, scope), due, scope, peers)
    }

    /// What a parallel system has queued.
    fn journal(&mut self) -> Option<&mut Journal> {
        None
    }

    fn order_hooks(&self, _: Entity, _: Transition, _: &mut [Hook]) {}

    /// The system itself, if it has a type of its own.
    fn value(&self) -> Option<&dyn Any> {
        None
    }

    fn value_mut(&mut self) -> Option<&mut dyn Any> {
        None
    }
}

/// `Kind` says which `Behavior` the system has.
pub(super) struct Derived<S: System, Kind> {
    pub system: S,
    pub callbacks: Callbacks<S>,
    pub journal: Journal,
    pub number: SystemNumber,
    pub name: Arc<str>,
    pub kind: PhantomData<fn() -> Kind>,
}

impl<S: Behave<Kind>, Kind> Derived<S, Kind> {
    #[inline(always)]
    fn dispatch(&mut self, call: &Call<'_>, scope: CallScope<'_>) -> Result<(), Unavailable> {
        let (system, callbacks) = (&mut self.system, &self.callbacks);
        // Done here so that `Context::new` cannot fail: copying it out of a `Result` slows every hook.
        let res = S::borrow_resources(ResourceView::new(scope.shared.resources))?;
        let mut cx = Context::new(scope, res, &mut self.journal, self.number, &self.name);
        match *call {
            Call::Hook(filter, transition, entity) => match transition {
                Transition::Enter => callbacks.hooks[filter].0(system, entity, &mut cx),
                Transition::Exit => callbacks.hooks[filter].1(system, entity, &mut cx),
            },
            Call::Change(reaction, entity) => {
                callbacks.reactions[reaction](system, entity, &mut cx)
            }
            Call::Event(listener, event) => {
                if let Listener::Everywhere(listen) = callbacks.listeners[listener] {
                    listen(system, event, &mut cx);
                }
            }
            Call::EventAt(listener, visit) => {
                if let Listener::InFilter(listen) = callbacks.listeners[listener] {
                    let (mut pools, mut cx) = cx.without_pools();
                    listen(system, visit, &mut pools, &mut cx);
                }
            }
            _ => system.behave(call, &mut cx),
        }
        Ok(())
    }
}

impl<S: Behave<Kind>, Kind> Runner for Derived<S, Kind> {
    // Inlined into `update`, a callback that does nothing costs nothing.
    #[inline(always)]
    fn call(&mut self, call: &Call<'_>, scope: CallScope<'_>) -> Result<(), Unavailable> {
        if !S::Mode::PARALLEL {
            return self.dispatch(call, scope);
        }
        let (shared, alone) = (scope.shared, None);
        self.dispatch(call, CallScope { shared, alone })?;
        if let Some((exclusive, _)) = scope.alone {
            (self.journal).replay(&mut Commands::new(
                shared,
                exclusive,
                &self.name,
                self.number,
            ));
        }
        Ok(())
    }

    /// Building a context costs more than most hooks, so they share one.
    fn run_due(&mut self, due: &mut DueHooks, scope: &mut Scope, peers: &mut dyn Peers) -> bool {
        if S::Mode::PARALLEL {
            return run_each(&mut |call, scope| self.call(call, scope), due, scope, peers);
        }
        let hook = match (self.callbacks.hooks.first(), due.transition) {
            (Some((enter, _)), Transition::Enter) => *enter,
            (Some((_, exit)), Transition::Exit) => *exit,
            (None, _) => return false,
        };
        let (storage, time) = (scope.shared.storage, scope.shared.time);
        let Ok(res) = S::borrow_resources(ResourceView::new(scope.shared.resources)) else {
            return false;
        };
        let scope = CallScope::alone(scope, peers);
        let cx = &mut Context::<S>::new(scope, res, &mut self.journal, self.number, &self.name);
        due.advance(
            storage,
            cx,
            |cx| &S::Mode::serial(&cx.commands).exclusive,
            |entity, cx| {
                hook(&mut self.system, entity, cx);
                // The field is public, and the next hook must not see what this one wrote there.
                cx.time = *time;
                true
            },
        )
    }

    fn journal(&mut self) -> Option<&mut Journal> {
        Some(&mut self.journal)
    }

    fn order_hooks(&self, entity: Entity, transition: Transition, hooks: &mut [Hook]) {
        self.system.reorder_hooks(entity, transition, hooks);
    }

    fn value(&self) -> Option<&dyn Any> {
        Some(&self.system)
    }

    fn value_mut(&mut self) -> Option<&mut dyn Any> {
        Some(&mut self.system)
    }
}

impl<S: Behave<Kind>, Kind> Runner for ThreadBound<Derived<S, Kind>> {
    fn call(&mut self, call: &Call<'_>, scope: CallScope<'_>) -> Result<(), Unavailable> {
        let away = Unavailable::OnOtherThread(local_name::<S>);
        self.get_mut().ok_or(away)?.call(call, scope)
    }

    fn order_hooks(&self, entity: Entity, transition: Transition, hooks: &mut [Hook]) {
        if let Some(runner) = self.get() {
            runner.order_hooks(entity, transition, hooks);
        }
    }

    fn value(&self) -> Option<&dyn Any> {
        self.get()?.value()
    }

    fn value_mut(&mut self) -> Option<&mut dyn Any> {
        self.get_mut()?.value_mut()
    }
}

/// Runs due hooks, each with a context of its own.
fn run_each(
    run: &mut dyn FnMut(&Call<'_>, CallScope<'_>) -> Result<(), Unavailable>,
    due: &mut DueHooks,
    scope: &mut Scope,
    peers: &mut dyn Peers,
) -> bool {
    let (storage, transition) = (scope.shared.storage, due.transition);
    due.advance(
        storage,
        scope,
        |it| &it.exclusive,
        |entity, scope| {
            let call = Call::Hook(0, transition, entity);
            run(&call, CallScope::alone(scope, peers)).is_ok()
        },
    )
}
