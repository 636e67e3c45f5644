//! Adding, starting, switching and removing systems.

use std::collections::VecDeque;
use std::sync::Arc;
use std::{mem, thread};

use super::call::Call;
use super::config::SystemConfig;
use super::id::SystemId;
use super::table::{Body, Rank, Slot, Systems};
use super::timing::Timing;
use crate::change::{Cascade, Moment, Parts, Staying};
use crate::error::{Error, Origin, Result};
use crate::util::finally;

const DEFAULT_ORDER: i32 = 50;

const NOT_PARALLEL: &str = "it cannot be made parallel; a function takes `ParallelCommands` for `Commands`, \
    and no local or `&mut World`, and a derived system says `#[system(parallel)]`";

impl Parts<'_, Systems> {
    pub fn add_system(&mut self, config: SystemConfig) -> Result<SystemId> {
        let id = config.id;
        if self.sim.systems.position(&id).is_some() {
            let system = id.to_string();
            return Err(Error::DuplicateSystem {
                system,
                origin: Origin::NONE,
            });
        }
        let name: Arc<str> = id.to_string().into();
        let (storage, number) = (&mut self.sim.components, self.sim.systems.next_number());
        let (mut meta, body) = (config.build)(storage, number, name.clone())?;

        if config.parallel && !mem::replace(&mut meta.parallel, true) && !meta.may_be_parallel {
            return Err(Error::invalid_system(&name, NOT_PARALLEL));
        }

        let step = config.step.unwrap_or(meta.step);
        meta.provide(&mut self.sim.resources, step);
        meta.state.take_if(|_| config.stateless);
        let hooked = mem::take(&mut meta.hooked);
        for observed in &meta.observed {
            storage.observe(observed.component, number, observed.kind);
        }
        let is_derived = matches!(body, Body::Derived(_));
        let position = self.sim.systems.insert(Slot {
            is_plain: is_derived && !meta.parallel && meta.observed.is_empty(),
            body,
            rank: Rank {
                step,
                order: config.order.or(meta.order).unwrap_or(DEFAULT_ORDER),
                number,
            },
            enabled: config.enabled,
            inbox: VecDeque::new(),
            wave: 0,
            skipped: None,
            timing: Timing::default(),
            initialized: false,
            waiting: false,
            is_stale: false,
            id: id.clone(),
            name,
            meta,
        });
        self.hooks.add_system(position, hooked);
        self.start_system(position);
        Ok(id)
    }

    /// Runs `init` and the enter hooks that a system has not had yet.
    fn start_system(&mut self, position: usize) {
        self.hooks.touch_all(position, &self.sim.components);
        self.queue.busy |= self.hooks.any_due();
        let (mut env, hooks) = self.env();
        let slot = &mut env.systems.slots[position];
        slot.waiting = false;
        if !mem::replace(&mut slot.initialized, true) && !env.run(position, Call::Init) {
            env.systems.slots[position].initialized = false;
            return;
        }
        hooks.run_system(position, Moment::Now, &mut env, &mut Cascade::default());
    }

    /// Runs `on_restored` for each system that is owed it and has its resources.
    pub(crate) fn announce_restore(&mut self) {
        for position in 0..self.sim.systems.slots.len() {
            if mem::take(&mut self.sim.systems.slots[position].is_stale) {
                // After a panic, the next frame or flush calls the remaining systems.
                let retry =
                    |parts: &mut &mut Self| parts.sim.systems.was_away |= thread::panicking();
                let run = |parts: &mut &mut Self| parts.env().0.run(position, Call::Restored);
                let ran = finally(&mut *self, run, retry);
                self.sim.systems.slots[position].is_stale = !ran;
            }
        }
    }

    pub(crate) fn start_waiting_systems(&mut self) {
        self.announce_restore();
        for position in 0..self.sim.systems.slots.len() {
            if self.sim.systems.slots[position].waiting {
                self.start_system(position);
            }
        }
    }

    pub fn remove_system(&mut self, system: &SystemId) -> Result {
        let position = self.sim.systems.require(system)?;
        self.exit_members(position, &|_, _, _| 0);
        self.hooks.remove_system(position);
        let slot = self.sim.systems.remove(position);
        self.queue.events.held -= slot.inbox.len();
        for observed in &slot.meta.observed {
            let changes = self.sim.components.changes_mut(observed.component);
            changes.forget(slot.rank.number);
        }
        Ok(())
    }

    /// Runs a system's exit hooks for all its members but those that are `staying`.
    pub(crate) fn exit_members(&mut self, position: usize, staying: Staying<'_>) {
        self.hooks.touch_all(position, &self.sim.components);
        self.exit_touched(position, staying);
    }

    /// Like `exit_members`, in the words that the hooks have been told to look at.
    pub(crate) fn exit_touched(&mut self, position: usize, staying: Staying<'_>) {
        self.queue.busy |= self.hooks.any_due();
        let (mut env, hooks) = self.env();
        let moment = Moment::Only(staying);
        hooks.run_system(position, moment, &mut env, &mut Cascade::default());
    }

    pub fn switch_system(&mut self, system: &SystemId, enabled: bool) -> Result {
        let position = self.sim.systems.require(system)?;
        if mem::replace(&mut self.sim.systems.slots[position].enabled, enabled) != enabled {
            self.announce_switch(position);
        }
        Ok(())
    }

    /// Runs `on_enabled` or `on_disabled`.
    pub fn announce_switch(&mut self, position: usize) {
        let call = match self.sim.systems.slots[position].enabled {
            true => Call::Enabled,
            false => Call::Disabled,
        };
        self.env().0.run(position, call);
    }
}
