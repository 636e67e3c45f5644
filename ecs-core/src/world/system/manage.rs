//! Adding, removing, finding and switching systems.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;

use super::config::{IntoSystem, SystemConfig, SystemId};
use super::definition::System;
use super::runner::Call;
use super::table::{Body, Rank, Slot, Timing};
use crate::error::{Error, Result};
use crate::world::World;
use crate::world::cascade::Cascade;
use crate::world::hooks::{Outlook, Staying};

const DEFAULT_ORDER: i32 = 50;

impl World {
    /// Adds a system: flushes, runs its `init`, then its enter hooks for all that already matches.
    /// What those queue stays queued.
    ///
    /// # Errors
    /// If the world already has this system, or if its filters or resources alias each other.
    pub fn add_system<Kind>(&mut self, system: impl IntoSystem<Kind>) -> Result<SystemId> {
        self.add_configured(system.into_config())
    }

    fn add_configured(&mut self, config: SystemConfig) -> Result<SystemId> {
        let SystemConfig {
            id,
            step,
            order,
            enabled,
            stateless,
            build,
        } = config;
        self.settle();
        if self.systems.position(&id).is_some() {
            return Err(Error::DuplicateSystem {
                system: id.to_string(),
            });
        }
        let name: Arc<str> = id.to_string().into();
        let number = self.systems.next_number();
        let (mut outline, body) = build(&mut self.storage, number, name.clone())?;

        outline
            .providers
            .iter()
            .for_each(|provide| provide(&mut self.resources));
        outline.state.take_if(|_| stateless);
        let hooked = mem::take(&mut outline.hooked);
        let (step, order) = (
            step.unwrap_or(outline.step),
            order.or(outline.order).unwrap_or(DEFAULT_ORDER),
        );
        for observed in &outline.observed {
            self.storage
                .observe(observed.component, number, observed.kind);
        }
        let position = self.systems.insert(Slot {
            is_plain: matches!(body, Body::Derived(_))
                && !outline.parallel
                && outline.observed.is_empty(),
            body,
            rank: Rank {
                step,
                order,
                number,
            },
            enabled,
            inbox: VecDeque::new(),
            wave: 0,
            skipped: None,
            timing: Timing::default(),
            initialized: false,
            waiting: false,
            id: id.clone(),
            name,
            outline,
        });
        self.hooks.add_system(position, hooked);
        self.start_system(position);
        Ok(id)
    }

    /// Runs `init` and the enter hooks that a system has not had yet.
    fn start_system(&mut self, position: usize) {
        self.hooks.touch_all(position, &self.storage);
        self.queue.busy |= self.hooks.any_due();
        let (mut env, hooks) = self.env_and_hooks();
        let slot = &mut env.systems.slots[position];
        slot.waiting = false;
        if !mem::replace(&mut slot.initialized, true) && !env.run(position, Call::Init) {
            let slot = &mut env.systems.slots[position];
            (slot.initialized, slot.waiting) = (false, true);
            return;
        }
        hooks.run_system(position, Outlook::Now, &mut env, &mut Cascade::default());
    }

    pub(crate) fn start_waiting_systems(&mut self) {
        for position in 0..self.systems.slots.len() {
            if self.systems.slots[position].waiting {
                self.start_system(position);
            }
        }
    }

    /// Runs a system's exit hooks for all its members, and drops it. Nothing is flushed.
    ///
    /// # Errors
    /// If the world does not have this system.
    pub fn remove_system(&mut self, system: impl Into<SystemId>) -> Result {
        let position = self.systems.require(&system.into())?;
        self.exit_members(position, &|_, _, _| 0);
        self.hooks.remove_system(position);
        let slot = self.systems.remove(position);
        for observed in &slot.outline.observed {
            self.storage
                .changes_mut(observed.component)
                .forget(slot.rank.number);
        }
        Ok(())
    }

    /// Runs a system's exit hooks for all its members but those that are `staying`.
    pub(crate) fn exit_members(&mut self, position: usize, staying: Staying<'_>) {
        self.hooks.touch_all(position, &self.storage);
        self.queue.busy |= self.hooks.any_due();
        let (mut env, hooks) = self.env_and_hooks();
        hooks.run_system(
            position,
            Outlook::Only(staying),
            &mut env,
            &mut Cascade::default(),
        );
    }

    /// Enables a system, and runs its `on_enabled` if it was disabled.
    ///
    /// # Errors
    /// If the world does not have this system.
    pub fn enable_system(&mut self, system: impl Into<SystemId>) -> Result {
        self.switch_system(&system.into(), true)
    }

    /// Disables a system, and runs its `on_disabled` if it was enabled. It gets no updates and no
    /// events until it is enabled again, but its hooks still run.
    ///
    /// # Errors
    /// If the world does not have this system.
    pub fn disable_system(&mut self, system: impl Into<SystemId>) -> Result {
        self.switch_system(&system.into(), false)
    }

    fn switch_system(&mut self, system: &SystemId, enabled: bool) -> Result {
        let position = self.systems.require(system)?;
        if mem::replace(&mut self.systems.slots[position].enabled, enabled) != enabled {
            self.env().run(
                position,
                if enabled {
                    Call::Enabled
                } else {
                    Call::Disabled
                },
            );
        }
        Ok(())
    }

    /// Whether the world has this system.
    pub fn has_system(&self, system: impl Into<SystemId>) -> bool {
        self.systems.position(&system.into()).is_some()
    }

    /// Whether the world has this system, and it is enabled.
    pub fn is_system_enabled(&self, system: impl Into<SystemId>) -> bool {
        self.systems.is_enabled(&system.into())
    }

    /// The system of type `S`, if the world has one that was added without a name.
    pub fn system<S: System>(&self) -> Option<&S> {
        self.system_by_id(S::id())
    }

    /// Like [`system`](Self::system), for writing.
    pub fn system_mut<S: System>(&mut self) -> Option<&mut S> {
        self.system_by_id_mut(S::id())
    }

    /// The system with this id or name, if it is an `S`.
    pub fn system_by_id<S: System>(&self, system: impl Into<SystemId>) -> Option<&S> {
        self.systems.get(&system.into())
    }

    /// Like [`system_by_id`](Self::system_by_id), for writing.
    pub fn system_by_id_mut<S: System>(&mut self, system: impl Into<SystemId>) -> Option<&mut S> {
        self.systems.get_mut(&system.into())
    }
}
