//! Runs the frame: its five steps, and each step's systems in order.

use std::sync::Arc;

use super::timing::Stopwatch;
use crate::error::{Error, Result};
use crate::storage::ChangeKind;
use crate::time::Step;
use crate::util::finally;
use crate::world::{Body, Call, Caller, World};

impl World {
    /// Runs one frame that lasted `delta` seconds: [`ProcessIn`](Step::ProcessIn), the ticks that
    /// are due, then `ProcessOut`, `Transform` and `Render`.
    ///
    /// # Errors
    /// If `delta` is negative or not finite, or the call comes from inside a system; then nothing
    /// runs. Otherwise the whole frame runs, and this returns what was reported along the way, such
    /// as a system that was skipped for lack of a resource.
    pub fn update(&mut self, delta: impl Into<f64>) -> Result {
        let ticks = self.begin_frame(delta)?;
        self.reporting(|world| {
            world.run_systems(Step::ProcessIn);
            for _ in 0..ticks {
                if world.clock.is_paused() {
                    break;
                }
                world.run_tick();
            }
            if world.clock.tick_requested {
                world.run_tick();
            }
            for step in [Step::ProcessOut, Step::Transform, Step::Render] {
                world.run_systems(step);
            }
        })
    }

    /// Advances the clock by a frame, runs nothing, and returns how many ticks are due. It is for a
    /// host engine that calls [`run_step`](Self::run_step) and [`tick`](Self::tick) itself.
    ///
    /// # Errors
    /// If `delta` is negative or not finite, or the call comes from inside a system.
    pub fn begin_frame(&mut self, delta: impl Into<f64>) -> Result<u32> {
        self.require_host()?;
        self.clock.advance(delta.into())
    }

    /// Runs the systems of one step, once. For [`Step::Process`] that is a [`tick`](Self::tick).
    ///
    /// # Errors
    /// As for [`update`](Self::update).
    pub fn run_step(&mut self, step: Step) -> Result {
        self.require_host()?;
        self.reporting(|world| match step {
            Step::Process => world.run_tick(),
            _ => world.run_systems(step),
        })
    }

    /// Runs one tick of the simulation, whether or not it is due, and even while paused.
    ///
    /// # Errors
    /// As for [`update`](Self::update).
    pub fn tick(&mut self) -> Result {
        self.run_step(Step::Process)
    }

    fn require_host(&self) -> Result {
        if self.caller.is_host() {
            Ok(())
        } else {
            Err(Error::NestedFrame)
        }
    }

    fn run_tick(&mut self) {
        self.settle();
        if let Some(before_tick) = self.tick_hooks.before_tick {
            before_tick(self);
        }
        match self.tick_hooks.run_tick {
            None => self.simulate(),
            Some(run_tick) => run_tick(self),
        }
    }

    /// One tick, and nothing around it.
    pub(crate) fn simulate(&mut self) {
        self.clock.begin_tick();
        self.inputs.exchange(&mut self.queue.inputs);
        self.in_tick = true;
        finally(
            self,
            |world| world.run_systems(Step::Process),
            |world| {
                world.in_tick = false;
                world.clock.end_tick();
                world.inputs.clear();
            },
        );
    }

    fn run_systems(&mut self, step: Step) {
        self.settle_and_tidy();
        let check = self.tick_hooks.check_view.filter(|_| step != Step::Process);
        if let Some(check) = check
            && self.systems.slots.iter().any(|slot| slot.rank.step == step)
        {
            check(self, &[]);
        }
        let mut position = self
            .systems
            .slots
            .partition_point(|slot| slot.rank.step < step);
        while let Some(slot) = self.systems.slots.get(position)
            && slot.rank.step == step
        {
            let mut rank = slot.rank;
            let checked = check.map(|check| (check, self.names_in_turn(position)));
            if slot.outline.parallel {
                let batch = self.batch_from(position);
                position = batch.end - 1;
                rank = self.systems.slots[position].rank;
                self.update_batch(batch);
            } else if slot.is_plain && slot.enabled && check.is_none() && !self.timing {
                position = self.update_while_nothing_is_queued(position);
                rank = self.systems.slots[position].rank;
            } else if slot.enabled {
                match slot.body {
                    Body::Derived(_) => self.update_derived(position),
                    Body::Function(_) => self.update_function(position),
                }
            }
            self.settle_and_tidy();
            if let Some((check, names)) = checked {
                check(self, &names);
            }
            // The system, or the flush, may have added and removed systems.
            position = self
                .systems
                .locate(rank, position)
                .map_or_else(|next| next, |same| same + 1);
        }
    }

    /// The system at `position`, and those that run with it.
    #[cold]
    fn names_in_turn(&self, position: usize) -> Vec<Arc<str>> {
        let end = self.batch_from(position).end.max(position + 1);
        self.systems.slots[position..end]
            .iter()
            .map(|slot| slot.name.clone())
            .collect()
    }

    /// Runs plain systems of one step from `position` on. Returns the position of the last.
    #[inline(never)]
    fn update_while_nothing_is_queued(&mut self, mut position: usize) -> usize {
        let mut env = self.env();
        let step = env.systems.slots[position].rank.step;
        loop {
            let _span = Stopwatch::start(false, &env.systems.slots[position].name);
            env.update(position);
            match env.systems.slots.get(position + 1) {
                Some(next)
                    if !env.queue.busy
                        && next.rank.step == step
                        && next.is_plain
                        && next.enabled =>
                {
                    position += 1;
                }
                _ => return position,
            }
        }
    }

    fn update_derived(&mut self, position: usize) {
        let slot = &self.systems.slots[position];
        let stopwatch = Stopwatch::start(self.timing, &slot.name);
        if !slot.outline.observed.is_empty() {
            self.react_to_changes(position);
        }
        if self.env().update(position) {
            self.systems.slots[position].forget_changes(&mut self.storage);
        }
        stopwatch.stop(&mut self.systems.slots[position].timing);
    }

    #[inline(never)]
    fn react_to_changes(&mut self, position: usize) {
        self.systems.slots[position].reveal_changes(&mut self.storage);
        let mut env = self.env();
        for reaction in 0..env.systems.slots[position].outline.reactions.len() {
            let slot = &env.systems.slots[position];
            let (component, storage) = (slot.outline.reactions[reaction], env.shared.storage);
            let mut changed =
                storage.marked_entities(component, slot.rank.number, ChangeKind::Changed);
            changed.all(|entity| env.run(position, Call::Change { reaction, entity }));
        }
    }

    fn update_function(&mut self, position: usize) {
        let slot = &mut self.systems.slots[position];
        let Body::Function(home) = &mut slot.body else {
            return;
        };
        let (function, rank) = (home.take(), slot.rank);
        let stopwatch = Stopwatch::start(self.timing, &slot.name);
        let caller = Caller {
            system: Some(slot.name.clone()),
            is_deferred_command: false,
        };
        finally(
            &mut (self, function),
            |(world, function)| {
                world.lend_to(caller, |world| {
                    if let Some(Err(error)) = function.as_mut().map(|function| function(world)) {
                        world.queue.errors.report(error);
                    }
                });
            },
            |(world, function)| {
                if let Ok(position) = world.systems.locate(rank, position)
                    && let Body::Function(home @ None) = &mut world.systems.slots[position].body
                {
                    *home = function.take();
                    stopwatch.stop(&mut world.systems.slots[position].timing);
                }
            },
        );
    }
}
