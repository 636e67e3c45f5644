use std::mem;

use super::snapshot::Snapshot;
use super::systems::SystemState;
use crate::error::{Error, Result};
use crate::filter::Expr;
use crate::storage::{Exchange, Storage};
use crate::world::{Call, World};

/// Whose pause, time scale and frame time hold after a restore.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pace {
    /// A jump to another timeline, which ends the history.
    OfSnapshot,
    /// A move within the history.
    OfWorld,
}

/// How many times a world has been restored.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Restores(u64);

impl World {
    /// Flushes, and puts the world into the state of a snapshot, from which the same calls give the
    /// same future. The snapshot may come from another world. The [history](Self::keep_history) is
    /// cleared.
    ///
    /// - Systems of [`Step::Process`](crate::Step::Process) notice nothing: no hooks run for them,
    ///   and they see as changed only what they would have seen then.
    /// - Systems of the other steps get `exit` before and `enter` after for each difference in
    ///   their filters, and see every restored value as changed.
    /// - Transient components stay on the entities whose ids are alive both before and after.
    ///   Transient resources, locals and the configuration of systems stay as they are.
    /// - Systems are neither added nor removed. To switch one within a simulation, disable it.
    ///
    /// # Errors
    /// As for [`snapshot`](Self::snapshot), and if the snapshot has the state of a system that the
    /// world lacks. Nothing has changed then.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result {
        self.restore_copy(snapshot, Pace::OfSnapshot)
    }

    /// Like [`restore`](Self::restore), for use in the middle of a frame, as rollback netcode does.
    /// The simulation goes back and the frames do not: the frame time, the fraction of a tick that
    /// is left over, the pause and the time scale stay as they are.
    ///
    /// ```
    /// let mut world = ecs_core::World::new();
    /// world.clock_mut().set_tick_rate(8.0)?;
    /// let start = world.snapshot()?;
    /// world.update(1.5 / 8.0)?; // a tick and a half
    ///
    /// world.roll_back(&start)?;
    /// assert_eq!((world.time().tick, world.time().alpha), (0, 0.5));
    /// assert_eq!(world.begin_frame(0.5 / 8.0)?, 1);
    /// # Ok::<(), ecs_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for `restore`.
    pub fn roll_back(&mut self, snapshot: &Snapshot) -> Result {
        self.restore_copy(snapshot, Pace::OfWorld)?;
        self.clear_history();
        Ok(())
    }

    /// Clones first and swaps after, so that a panic in a user's `Clone` leaves the world as it was.
    pub(crate) fn restore_copy(&mut self, snapshot: &Snapshot, pace: Pace) -> Result {
        self.with_spare_snapshot(|world, spare| {
            spare.clone_from(snapshot);
            world.swap_state(spare, pace)
        })
    }

    /// Takes the snapshot's contents, and leaves it torn.
    pub(crate) fn swap_state(&mut self, snapshot: &mut Snapshot, pace: Pace) -> Result {
        let mut positions = self.check_restore(snapshot)?;
        if self.queue.busy {
            self.settle();
            positions = self.check_restore(snapshot)?;
        }
        snapshot.is_torn = true;
        let Snapshot {
            sets,
            entities,
            systems,
            ..
        } = snapshot;

        let exchange = self.storage.prepare_exchange(sets, entities);
        self.exit_view_filters(&exchange);
        self.storage.drop_lost_transients(&exchange);
        // What the hooks queued for the simulation is about to be overruled.
        self.queue
            .keep_transient_changes(&mut self.storage, &exchange.lost);

        // No user code runs from here to the last swap.
        let slots = &self.systems.slots;
        self.storage.exchange(exchange, |set, number, kind| {
            let (_, state) = positions.iter().zip(&*systems).find(|(position, _)| {
                position.is_some_and(|position| slots[position].rank.number == number)
            })?;
            let mut changes = state.changes.iter();
            let found =
                changes.find(|it| it.kind == kind && it.component.is_same_type(set.type_info()));
            found.map(|changes| &changes.entities)
        });
        mem::swap(&mut self.queue.entities, &mut snapshot.entities);
        mem::swap(&mut self.storage.hierarchy, &mut snapshot.hierarchy);
        mem::swap(&mut self.storage.keys, &mut snapshot.keys);
        self.queue.inputs.exchange(&mut snapshot.inputs);
        self.queue.buffers_created = snapshot.buffers_created;
        self.clock
            .restore(&snapshot.clock, pace == Pace::OfSnapshot);
        let resources = snapshot
            .resources
            .iter_mut()
            .map(|stored| (&stored.info, stored.value.take()));
        let old_resources = self.resources.replace_lasting(resources);
        let switched = self.swap_systems(&mut snapshot.systems, &positions);
        self.queue.busy = true;
        if pace == Pace::OfSnapshot {
            self.clear_history();
        }
        self.tick_hooks.data_mut::<Restores>().0 += 1;
        for slot in &self.systems.slots {
            slot.outline
                .providers
                .iter()
                .for_each(|provide| provide(&mut self.resources));
        }

        drop(old_resources);
        for position in switched {
            let enabled = self.systems.slots[position].enabled;
            self.env().run(
                position,
                if enabled {
                    Call::Enabled
                } else {
                    Call::Disabled
                },
            );
        }
        self.start_waiting_systems();
        self.settle();
        Ok(())
    }

    /// Returns where each of the snapshot's systems is in the world.
    fn check_restore(&self, snapshot: &Snapshot) -> Result<Vec<Option<usize>>> {
        self.require_between_ticks()?;
        snapshot.require_whole()?;
        self.require_declared()?;
        let find = |(hint, saved): (usize, &SystemState)| {
            let slots = &self.systems.slots;
            let at_hint = slots
                .get(hint)
                .is_some_and(|slot| slot.id == saved.id)
                .then_some(hint);
            let position = at_hint.or_else(|| self.systems.position(&saved.id));
            let Some(state) = &saved.state else {
                return Ok(position);
            };
            let info = position.and_then(|position| slots[position].outline.state.as_ref());
            match info {
                Some(info) if info.is_same_type(&state.info) && info.copier().is_some() => {
                    Ok(position)
                }
                _ => Err(Error::NoSuchSystem {
                    system: saved.id.to_string(),
                }),
            }
        };
        snapshot.systems.iter().enumerate().map(find).collect()
    }

    /// Runs the exit hooks of the systems outside the simulation, for whatever will not match.
    fn exit_view_filters(&mut self, exchange: &Exchange<'_>) {
        let staying = |storage: &Storage, expr: &Expr, word: usize| {
            expr.word(&|id| exchange.future_word(storage, id, word)) & !exchange.lost.word(word)
        };
        for position in 0..self.systems.slots.len() {
            if !self.systems.slots[position].is_simulation() {
                self.exit_members(position, &staying);
            }
        }
    }

    /// Returns the systems outside the simulation that have been switched on or off.
    fn swap_systems(
        &mut self,
        saved: &mut [SystemState],
        positions: &[Option<usize>],
    ) -> Vec<usize> {
        let mut switched = Vec::new();
        for (position, slot) in self.systems.slots.iter().enumerate() {
            if slot.is_simulation() {
                // One that has not started has no members, unless the snapshot says otherwise.
                if slot.initialized {
                    self.hooks.assume_entered(position, &self.storage, &[]);
                }
            } else {
                self.hooks.touch_all(position, &self.storage);
            }
        }
        for (saved, &position) in saved.iter_mut().zip(positions) {
            let Some(position) = position else { continue };
            let slot = &mut self.systems.slots[position];
            if mem::replace(&mut slot.enabled, saved.enabled) != saved.enabled
                && !slot.is_simulation()
            {
                switched.push(position);
            }
            if let Some(state) = &mut saved.state
                && let (Some(copier), Some(old), Some(new)) =
                    (state.info.copier(), slot.value_mut(), &mut state.value)
            {
                (copier.swap)(old, &mut **new);
            }
            if slot.is_simulation() {
                slot.initialized = saved.initialized;
                if mem::replace(&mut slot.waiting, saved.owed.is_some()) || slot.waiting {
                    self.hooks.assume_entered(
                        position,
                        &self.storage,
                        saved.owed.as_deref().unwrap_or(&[]),
                    );
                }
            }
        }
        switched
    }
}
