//! Runs the frame: its five steps, and each step's systems in order.

use super::{CheckView, World};
use crate::error::{Error, Result};
use crate::system::{AnyState, Edge, RunningFunction, Turn};
use crate::time::Step;
use crate::util::finally;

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
                if world.sim.clock.is_paused() {
                    break;
                }
                world.run_tick();
            }
            if world.sim.clock.is_tick_requested() {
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
        self.sim.clock.advance(delta.into())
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

    /// Like [`tick`](Self::tick), with [`replaying`](crate::Time::replaying) set. It is for netcode
    /// that repeats a tick after a rollback.
    ///
    /// # Errors
    /// As for [`update`](Self::update).
    pub fn repeat_tick(&mut self) -> Result {
        self.require_host()?;
        self.sim.clock.set_replaying(true);
        finally(
            self,
            |world| world.tick(),
            |world| world.sim.clock.set_replaying(false),
        )
    }

    pub(crate) fn require_host(&self) -> Result {
        match self.caller.system {
            None => Ok(()),
            Some(_) => Err(Error::NestedFrame),
        }
    }

    fn run_tick(&mut self) {
        self.settle();
        if let Some(before_tick) = self.tick_hooks.before_tick {
            before_tick(self);
        }
        let run_tick = self.tick_hooks.run_tick.unwrap_or(Self::simulate);
        match self.tick_hooks.around_tick {
            None => run_tick(self),
            Some([before, after]) => [before, run_tick, after].iter().for_each(|run| run(self)),
        }
    }

    /// One tick, and nothing around it.
    pub(crate) fn simulate(&mut self) {
        self.sim.clock.begin_tick();
        self.tick_input.swap(&mut self.sim.input);
        self.in_tick = true;
        finally(
            self,
            |world| {
                if let Some(switch_states) = world.tick_hooks.switch_states {
                    switch_states(world);
                }
                world.run_systems(Step::Process);
            },
            |world| {
                world.in_tick = false;
                world.sim.clock.end_tick();
                world.tick_input.clear();
            },
        );
    }

    fn run_systems(&mut self, step: Step) {
        self.settle_and_tidy();
        if self.sim.systems.need_care() {
            self.parts().begin_step();
        }
        let mut next = self.sim.systems.first_turn(step);
        let is_checked = step != Step::Process && next.is_some();
        let check = self.tick_hooks.check_view.filter(|_| is_checked);
        if let Some(check) = check {
            check(self, &[]);
        }
        while let Some(mut turn) = next {
            if check.is_none() && self.sim.systems.is_plain(turn) {
                turn = self.parts().update_plain(turn);
                self.settle_after(turn);
            } else {
                turn = self.take_turn(turn, check);
            }
            next = match self.sim.systems.need_care() {
                true => self.parts().careful_turn_after(turn),
                false => self.sim.systems.turn_after(turn),
            };
        }
    }

    /// Runs any kind of turn, and flushes. Returns its last system.
    #[inline(never)]
    fn take_turn(&mut self, mut turn: Turn, check: Option<CheckView>) -> Turn {
        let checked = check.map(|check| (check, self.sim.systems.names_in(turn)));
        if self.parts().is_due(turn) {
            match self.sim.systems.take_function(turn) {
                Some(running) => self.update_function(turn, running),
                None => turn = self.parts().update(turn),
            }
        }
        self.settle_after(turn);
        if let Some((check, names)) = checked {
            check(self, &names);
        }
        turn
    }

    /// Runs the simulation's systems for one end of a state, each with a flush after it.
    pub(crate) fn run_triggered(&mut self, edge: Edge, state: AnyState) {
        self.sim.systems.forget_verdicts();
        for system in self.sim.systems.triggered_by(edge, state) {
            let Some(turn) = self.parts().triggered_turn(system) else {
                continue;
            };
            match self.sim.systems.take_function(turn) {
                Some(running) => self.update_function(turn, running),
                None => self.parts().update_alone(turn),
            }
            self.settle_after(turn);
        }
    }

    #[inline(always)]
    fn settle_after(&mut self, turn: Turn) {
        if self.queue.busy {
            self.settle_and_blame(turn);
        }
        self.sim.components.tidy();
    }

    /// Flushes, and puts the names of the turn's systems on the errors of their commands.
    #[inline(never)]
    fn settle_and_blame(&mut self, turn: Turn) {
        let earlier = self.queue.errors.len();
        self.settle_queued();
        if self.queue.errors.len() > earlier {
            let names = self.sim.systems.names_ending_with(turn);
            self.queue.errors.blame_flush(earlier, &names);
        }
    }

    fn update_function(&mut self, turn: Turn, running: RunningFunction) {
        finally(
            (self, Some(running)),
            |(world, running)| {
                let Some(running) = running else { return };
                world.lend_to(
                    (running.name.clone(), turn.number()),
                    false,
                    &mut running.function,
                );
            },
            |(world, running)| {
                if let Some(running) = running.take() {
                    world.sim.systems.return_function(turn, running);
                }
            },
        );
    }

    pub(crate) fn require_between_ticks(&self) -> Result {
        if self.in_tick {
            Err(Error::InsideTick)
        } else {
            Ok(())
        }
    }

    pub(crate) fn replay_tick(&mut self) {
        self.sim.clock.set_replaying(true);
        finally(
            self,
            |world| world.simulate(),
            |world| world.sim.clock.set_replaying(false),
        );
    }
}
