//! A derived system behind a `dyn`.

use std::any::Any;
use std::sync::Arc;

use super::context::Context;
use super::definition::{Behavior, System};
use super::env::Env;
use super::loan::Lender;
use super::mode::{Mode, Stage};
use crate::entity::Entity;
use crate::error::Result;
use crate::storage::SystemNumber;
use crate::world::commands::Journal;
use crate::world::hooks::{Crossing, Hook, Transition};
use crate::world::local::{ThreadBound, Unavailable, local_name};

pub type HookFn<S> = fn(&mut S, Entity, &mut Context<'_, S>);
type ListenerFn<S> = fn(&mut S, &dyn Any, &mut Context<'_, S>);

#[derive(Clone, Copy)]
pub(crate) enum Call<'a> {
    Init,
    BeforeUpdate,
    Update,
    Enabled,
    Disabled,
    Hook {
        filter: usize,
        transition: Transition,
        entity: Entity,
    },
    Change {
        reaction: usize,
        entity: Entity,
    },
    Event {
        listener: usize,
        event: &'a dyn Any,
    },
}

/// The callbacks that attributes name, in the order declared.
pub(super) struct Callbacks<S: System> {
    /// Enter and exit.
    pub hooks: Vec<(HookFn<S>, HookFn<S>)>,
    pub reactions: Vec<HookFn<S>>,
    pub listeners: Vec<ListenerFn<S>>,
}

impl<S: System> Default for Callbacks<S> {
    fn default() -> Self {
        Self {
            hooks: Vec::new(),
            reactions: Vec::new(),
            listeners: Vec::new(),
        }
    }
}

/// How far [`Runner::update`] came.
pub(crate) enum Progress {
    Skipped,
    Halfway,
    Done,
}

pub(crate) trait Runner {
    /// If the stage is not exclusive, the system is parallel and conflicts with none that is running.
    fn call(&mut self, call: &Call<'_>, stage: Stage<'_, '_>) -> Result<(), Unavailable>;
    /// Runs `before_update`, and then `update` unless events must be delivered between the two.
    /// `position` is the system's own.
    fn update(&mut self, position: usize, env: &mut Env<'_>) -> Progress {
        if let Err(why) = self.call(&Call::BeforeUpdate, env.stage()) {
            env.report_missing(position, Call::BeforeUpdate, why);
            return Progress::Skipped;
        }
        if env.has_events_waiting(position) {
            return Progress::Halfway;
        }
        if let Err(why) = self.call(&Call::Update, env.stage()) {
            env.report_missing(position, Call::Update, why);
            return Progress::Skipped;
        }
        Progress::Done
    }

    /// See [`Crossing::advance`]. Being a method here, the loop calls the system directly.
    fn run_hooks(&mut self, position: usize, crossing: &mut Crossing, env: &mut Env<'_>) -> bool {
        crossing.advance(
            position,
            env,
            #[inline(always)]
            |call, env| self.call(call, env.stage()).is_ok(),
        )
    }

    /// What a parallel system has queued.
    fn journal(&mut self) -> Option<&mut Journal>;
    fn order_hooks(&self, entity: Entity, transition: Transition, hooks: &mut [Hook]);
    fn value(&self) -> Option<&dyn Any>;
    fn value_mut(&mut self) -> Option<&mut dyn Any>;
}

pub(super) struct Derived<S: System> {
    pub system: S,
    pub callbacks: Callbacks<S>,
    pub journal: Journal,
    pub number: SystemNumber,
    pub name: Arc<str>,
}

impl<S: Behavior> Derived<S> {
    #[inline(always)]
    fn dispatch(&mut self, call: &Call<'_>, stage: Stage<'_, '_>) -> Result<(), Unavailable> {
        let Self {
            system,
            callbacks,
            journal,
            number,
            name,
        } = self;
        // Done here so that `Context::new` cannot fail: copying it out of a `Result` slows every hook.
        let res = S::borrow_resources(Lender::new(stage.shared.resources))?;
        let cx = &mut Context::new(stage, res, journal, *number, name);
        match *call {
            Call::Init => system.init(cx),
            Call::BeforeUpdate => system.before_update(cx),
            Call::Update => system.update(cx),
            Call::Enabled => system.on_enabled(cx),
            Call::Disabled => system.on_disabled(cx),
            Call::Hook {
                filter,
                transition,
                entity,
            } => match transition {
                Transition::Enter => callbacks.hooks[filter].0(system, entity, cx),
                Transition::Exit => callbacks.hooks[filter].1(system, entity, cx),
            },
            Call::Change { reaction, entity } => callbacks.reactions[reaction](system, entity, cx),
            Call::Event { listener, event } => callbacks.listeners[listener](system, event, cx),
        }
        Ok(())
    }
}

impl<S: Behavior> Runner for Derived<S> {
    // Inlined into `update`, a callback that does nothing costs nothing.
    #[inline(always)]
    fn call(&mut self, call: &Call<'_>, stage: Stage<'_, '_>) -> Result<(), Unavailable> {
        let Stage {
            shared,
            mut exclusive,
        } = stage;
        self.dispatch(
            call,
            Stage {
                shared,
                exclusive: exclusive.as_deref_mut(),
            },
        )?;
        if S::Mode::PARALLEL
            && let Some(env) = exclusive
        {
            self.journal
                .replay(&mut shared.commands(env.queue, &self.name));
        }
        Ok(())
    }

    fn journal(&mut self) -> Option<&mut Journal> {
        Some(&mut self.journal)
    }

    fn order_hooks(&self, entity: Entity, transition: Transition, hooks: &mut [Hook]) {
        self.system.order_hooks(entity, transition, hooks);
    }

    fn value(&self) -> Option<&dyn Any> {
        Some(&self.system)
    }

    fn value_mut(&mut self) -> Option<&mut dyn Any> {
        Some(&mut self.system)
    }
}

impl<S: Behavior> Runner for ThreadBound<Derived<S>> {
    fn call(&mut self, call: &Call<'_>, stage: Stage<'_, '_>) -> Result<(), Unavailable> {
        self.get_mut()
            .ok_or(Unavailable::OnOtherThread(local_name::<S>))?
            .call(call, stage)
    }

    fn journal(&mut self) -> Option<&mut Journal> {
        None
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
