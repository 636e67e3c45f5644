//! Putting a world into the state of a snapshot.

use std::mem;

use super::snapshot::Snapshot;
use crate::error::Result;
use crate::simulation::Simulation;
use crate::world::World;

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
    /// - Every system gets [`on_restored`](crate::Behavior::on_restored).
    /// - Systems of [`Step::Process`](crate::Step::Process) notice nothing else: no hooks run for
    ///   them, and they see as changed only what they would have seen then.
    /// - Systems of the other steps get `exit` before and `enter` after for each difference in
    ///   their filters, and see every restored value as changed.
    /// - Transient components stay on the entities whose ids are alive both before and after.
    ///   Transient resources, locals and the configuration of systems stay as they are.
    /// - [View entities](Self::spawn_view) stay, unless their parent goes, or a target that takes its
    ///   sources along.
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

    /// Makes `tick` the latest tick, for a world that follows another one, as a client does its
    /// server. The process time becomes that of so many ticks, and the history is cleared.
    ///
    /// # Errors
    /// Inside a tick, or if the number is over 2⁶⁰.
    pub fn set_tick(&mut self, tick: u64) -> Result {
        self.require_between_ticks()?;
        self.clock_mut().set_tick(tick)?;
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
        if self.parts().queue.busy || self.sim().entities.view_len() > 0 {
            self.settle();
            self.despawn_view_dependants(snapshot);
            positions = self.check_restore(snapshot)?;
        }
        snapshot.is_torn = true;
        let Simulation {
            clock,
            entities,
            links,
            components,
            resources,
            buffers,
            input,
            systems,
        } = &mut snapshot.sim;
        let mut parts = self.parts();
        parts.learn_flags_of(components);

        let sim = &mut *parts.sim;
        let turnover = (sim.entities).turnover(entities, sim.components.records().as_slice());
        let mut relations = sim.links.stage(links, &mut sim.components, components);
        let mut replacement = sim.components.prepare_replacement(components, &turnover);
        sim.resources.stage(resources);
        parts.hooks.notice_disabled(&sim.components);
        if parts.exit_view_filters(&replacement) {
            // The hooks may have written pages that had been in no need of restoring.
            replacement.stage(&parts.sim.components);
            parts.sim.resources.stage(resources);
        }
        let sim = &mut *parts.sim;
        sim.components.drop_lost_transients(&replacement);
        // What the hooks queued for the simulation is about to be overruled.
        let queue = &mut *parts.queue;
        let mut orphans =
            queue.keep_transient_changes(&mut sim.entities, &mut sim.components, &replacement.lost);
        orphans.extend(sim.links.view_dependants(&turnover.gone));

        // No user code runs from here to the last swap.
        let unseen = sim.systems.unseen(systems, &positions);
        sim.components.expect_ids(entities.order());
        sim.components.replace(&mut replacement, &turnover, unseen);
        sim.components.restore_lists(&systems.lists);
        sim.clock.restore(clock, pace == Pace::OfSnapshot);
        sim.entities.restore(entities, &turnover);
        sim.links.restore(links, &mut relations, &turnover.gone);
        mem::swap(&mut sim.buffers, buffers);
        sim.input.swap(input);
        let old_resources = sim.resources.replace_lasting(resources);
        let changing = &replacement.changing_words;
        let switched = parts.swap_systems(&mut systems.systems, &positions, changing);
        for orphan in orphans {
            (parts.queue).despawn(orphan, &mut parts.sim.entities, &parts.sim.links);
        }
        parts.queue_flags();
        parts.queue.busy = true;

        if pace == Pace::OfSnapshot {
            self.clear_history();
        }
        self.tick_hooks_mut().data_mut::<Restores>().0 += 1;
        let mut parts = self.parts();
        parts.provide_resources();
        for &(id, entity) in &replacement.requiring {
            parts.queue_transient_requirements(id, entity);
        }
        parts.announce_restore();
        drop(old_resources);
        parts.drop_link_values();
        for position in switched {
            parts.announce_switch(position);
        }
        parts.start_waiting_systems();
        self.settle();
        Ok(())
    }

    /// Despawns the view entities that depend on one that the snapshot lacks, while their exit hooks can
    /// still read it.
    fn despawn_view_dependants(&mut self, snapshot: &Snapshot) {
        let sim = self.sim();
        let living = sim.components.records().as_slice();
        let gone = sim.entities.turnover(&snapshot.sim.entities, living).gone;
        let dependants = sim.links.view_dependants(&gone);
        self.apply(|commands| dependants.into_iter().for_each(|it| commands.despawn(it)));
    }

    /// Returns where each of the snapshot's systems is in the world.
    fn check_restore(&self, snapshot: &Snapshot) -> Result<Vec<Option<usize>>> {
        self.require_between_ticks()?;
        snapshot.require_whole()?;
        self.require_declared()?;
        self.sim().systems.positions_of(&snapshot.sim.systems)
    }
}
