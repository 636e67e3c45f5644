//! Adding, starting, switching and removing systems.

use std::collections::VecDeque;
use std::sync::Arc;
use std::{mem, thread};

use super::call::Call;
use super::config::SystemConfig;
use super::id::SystemId;
use super::order::Order;
use super::rules::SetConfig;
use super::table::{Slot, Systems};
use super::timing::Timing;
use crate::change::{Cascade, Moment, Parts, Staying};
use crate::error::{Error, Origin, Result};
use crate::storage::Storage;
use crate::util::finally;

impl Parts<'_, Systems> {
    pub fn add_system(&mut self, config: SystemConfig) -> Result<SystemId> {
        let systems = &mut self.sim.systems;
        let SystemConfig {
            id,
            settings,
            build,
            check: _,
        } = config;
        require_absent(&systems.plan.order, &id)?;
        let (name, count): (Arc<str>, _) = (id.to_string().into(), systems.count_one());
        let built =
            self.declaring_flags(|storage| build(storage, settings.numbering(count), name.clone()));
        let (systems, storage) = (&mut self.sim.systems, &mut self.sim.components);
        let (mut meta, body) = built?;
        let rank = settings.apply(&name, count, &mut meta)?;
        let node = systems.plan.order.add_system(&id, rank, &meta.rules)?;

        meta.provide(&mut self.sim.resources, rank.step);
        let hooked = mem::take(&mut meta.hooked);
        for observed in &meta.observed {
            storage.observe(observed.component, rank.number, observed.kind);
        }
        let mut slot = Slot {
            body,
            rank,
            enabled: settings.enabled,
            is_plain: false,
            gate: None,
            node,
            inbox: VecDeque::new(),
            wave: None,
            skipped: None,
            timing: Timing::default(),
            initialized: false,
            waiting: false,
            is_stale: false,
            id: id.clone(),
            name,
            meta: Box::new(meta),
        };
        slot.update_gate(&systems.plan);
        systems.plan.is_unchecked |= !slot.meta.rules.is_empty();
        let sequence = systems.plan.order.sequence();
        let position = sequence.iter().take_while(|&&it| it != node).count();
        systems.insert(position, slot);
        self.hooks
            .add_system((position, rank.number), hooked, &self.sim.components);
        self.arrange(&sequence);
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
        self.sim.systems.plan.order.remove_system(slot.node);
        self.arrange(&self.sim.systems.plan.order.sequence());
        self.queue.events.held -= slot.inbox.len();
        for observed in &slot.meta.observed {
            (self.sim.components).for_changes(observed.component, |it| it.forget(slot.rank.number));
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

fn require_absent(order: &Order, id: &SystemId) -> Result {
    let (system, origin) = (id.to_string(), Origin::NONE);
    if order.has(id) {
        return Err(Error::DuplicateSystem { system, origin });
    }
    Ok(())
}

/// Finds out whether systems and sets could be added to a world, and leaves that as it is.
pub(crate) struct Trial {
    order: Order,
    last_number: u64,
}

impl Trial {
    pub fn new(systems: &Systems) -> Self {
        Self {
            order: systems.plan.order.clone(),
            last_number: systems.last_number,
        }
    }

    /// `storage` stands in for the world's, and knows the same types.
    pub fn add_system(&mut self, config: &SystemConfig, storage: &mut Storage) -> Result {
        require_absent(&self.order, &config.id)?;
        self.last_number += 1;
        let name = config.id.to_string();
        let mut meta = (config.check)(storage, &name)?;
        let rank = config.settings.apply(&name, self.last_number, &mut meta)?;
        self.order
            .add_system(&config.id, rank, &meta.rules)
            .map(drop)
    }

    pub fn configure_set(&mut self, config: &SetConfig) -> Result {
        self.order.add_set_rules(&config.set, &config.rules)?;
        (config.parts.iter()).try_for_each(|part| self.configure_set(part))
    }
}
