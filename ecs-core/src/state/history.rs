//! The recent past: snapshots, and the input of every tick between them.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use super::restore::Pace;
use super::snapshot::Snapshot;
use crate::error::{Error, Origin, Result, in_range};
use crate::owner::Owner;
use crate::resource::Inputs;
use crate::util::finally;
use crate::world::World;

#[derive(Default)]
struct History {
    length: u64,
    interval: u64,
    /// Oldest first. Each was taken just before the tick after its own.
    snapshots: VecDeque<Snapshot>,
    /// The input of each tick since the oldest snapshot.
    inputs: VecDeque<Inputs>,
    /// Whether new ticks get the recorded input, for as long as there is any.
    is_playing_again: bool,
    // Kept for their memory.
    spare_snapshots: Vec<Snapshot>,
    spare_inputs: Vec<Inputs>,
}

impl History {
    fn ticks(&self) -> Option<RangeInclusive<u64>> {
        let oldest = self.snapshots.front()?.tick();
        Some(oldest..=oldest + self.inputs.len() as u64)
    }

    fn require(&self, tick: u64) -> Result {
        match self.ticks() {
            Some(kept) if kept.contains(&tick) => Ok(()),
            kept => Err(Error::OutsideHistory {
                tick,
                kept,
                origin: Origin::NONE,
            }),
        }
    }

    /// The input of the tick after `tick`. Both ticks must be kept.
    fn input_after(&self, tick: u64) -> &Inputs {
        &self.inputs[(tick - self.snapshots[0].tick()) as usize]
    }

    /// How many ticks after `tick` are to get their recorded input.
    fn ticks_to_play_after(&self, tick: u64) -> u64 {
        let kept = self.ticks().filter(|kept| kept.contains(&tick));
        kept.filter(|_| self.is_playing_again)
            .map_or(0, |kept| kept.end() - tick)
    }

    fn clear(&mut self) {
        self.is_playing_again = false;
        self.spare_snapshots.extend(self.snapshots.drain(..));
        self.spare_inputs.extend(self.inputs.drain(..));
    }

    fn shrink_to_fit(&mut self) {
        (self.spare_snapshots, self.spare_inputs) = Default::default();
        // A snapshot keeps the memory of the largest resources that it has held.
        self.snapshots.iter_mut().for_each(|it| *it = it.clone());
    }

    /// Records the tick that is about to run, in place of whatever future was known.
    fn record(&mut self, world: &mut World) -> Result {
        let now = world.time().tick;
        if self.ticks_to_play_after(now) > 0 {
            world.parts().sim.input.copy_from(self.input_after(now));
            return self.retake(world);
        }
        self.is_playing_again = false;
        match self.ticks() {
            Some(kept) if kept.contains(&now) => {
                self.spare_inputs
                    .extend(self.inputs.drain((now - kept.start()) as usize..));
            }
            _ => self.clear(),
        }
        self.retake(world)?;
        let mut input = self.spare_inputs.pop().unwrap_or_default();
        input.copy_from(&world.sim().input);
        self.inputs.push_back(input);

        while let Some(second) = self.snapshots.get(1).map(Snapshot::tick)
            && second + self.length <= now + 1
        {
            let ticks = (second - self.snapshots[0].tick()) as usize;
            self.spare_inputs.extend(self.inputs.drain(..ticks));
            self.spare_snapshots.extend(self.snapshots.pop_front());
        }
        Ok(())
    }

    /// Starts at the present, which must be kept, with the input of the ticks after it.
    fn play_again(&mut self, world: &mut World) -> Result {
        let now = world.time().tick;
        self.require(now)?;
        let past = (now - self.snapshots[0].tick()) as usize;
        self.spare_inputs.extend(self.inputs.drain(..past));
        self.spare_snapshots.extend(self.snapshots.drain(..));
        self.is_playing_again = true;
        self.retake(world)
    }

    /// Forgets the snapshots from now on, and takes one if it is due.
    fn retake(&mut self, world: &mut World) -> Result {
        let now = world.time().tick;
        let earlier = self.snapshots.partition_point(|it| it.tick() < now);
        self.spare_snapshots.extend(self.snapshots.drain(earlier..));
        let latest = self.snapshots.back().map(Snapshot::tick);
        if latest.is_none_or(|latest| now - latest >= self.interval) {
            let mut snapshot = self.spare_snapshots.pop().unwrap_or_default();
            let taken = world.snapshot_into(&mut snapshot);
            taken.inspect_err(|_| self.clear())?;
            self.snapshots.push_back(snapshot);
        }
        Ok(())
    }
}

fn no_history(tick: u64) -> Error {
    Error::OutsideHistory {
        tick,
        kept: None,
        origin: Origin::NONE,
    }
}

impl World {
    /// From now on, remembers at least the last `ticks` ticks, to [rewind](Self::rewind_to) to.
    ///
    /// It records the input of every tick, and a snapshot for every `snapshot_interval` ticks. A
    /// longer interval takes less time and memory. The ticks in between are then replayed from their
    /// input, so whatever else the host changed in them is lost.
    ///
    /// # Errors
    /// As for [`snapshot`](Self::snapshot), and unless both numbers are from 1 to 1,000,000.
    pub fn keep_history(&mut self, ticks: u32, snapshot_interval: u32) -> Result {
        in_range("length of the history", ticks.into(), 1.0, 1e6)?;
        in_range("snapshot interval", snapshot_interval.into(), 1.0, 1e6)?;
        let first = self.snapshot()?;
        self.tick_hooks_mut().before_tick = Some(Self::record_tick);
        self.tick_hooks_mut().shrink_history = Some(|world| {
            world
                .history_mut()
                .iter_mut()
                .for_each(History::shrink_to_fit)
        });
        *self.history_mut() = Some(History {
            length: ticks.into(),
            interval: snapshot_interval.into(),
            snapshots: [first].into(),
            ..History::default()
        });
        Ok(())
    }

    /// Stops keeping a history, and frees it.
    pub fn stop_history(&mut self) {
        self.tick_hooks_mut().before_tick = None;
        *self.history_mut() = None;
        self.parts().sim.release_pages();
    }

    /// Forgets the past, and goes on recording. Call it after a change that a replay must not undo.
    pub fn clear_history(&mut self) {
        if let Some(history) = self.history_mut() {
            history.clear();
        }
    }

    /// The ticks that [`rewind_to`](Self::rewind_to) can reach. After a rewind they include the
    /// abandoned future, until the next tick replaces it.
    pub fn history(&self) -> Option<RangeInclusive<u64>> {
        self.kept_history()?.ticks()
    }

    /// Whether ticks are being recorded. A history that was just cleared is kept, and has no ticks.
    pub fn is_keeping_history(&self) -> bool {
        self.kept_history().is_some()
    }

    /// Puts the world into the state that it had after this tick, as [`restore`](Self::restore)
    /// would. The pause, the time scale, the frame time and the input that is waiting stay as they
    /// are.
    ///
    /// # Errors
    /// If the tick is not in the [history](Self::history), or the call comes from inside a tick.
    /// Otherwise, whatever was reported while ticks were replayed.
    pub fn rewind_to(&mut self, tick: u64) -> Result {
        self.travel(tick, |world, history| {
            history.is_playing_again = false;
            let later = history.snapshots.partition_point(|it| it.tick() <= tick);
            world.restore_copy(&history.snapshots[later - 1], Pace::OfWorld)?;
            for now in world.time().tick..tick {
                world.parts().sim.input.copy_from(history.input_after(now));
                world.replay_tick();
            }
            Ok(())
        })
    }

    /// Runs the ticks from the current one up to this one again, each with its recorded input. Unlike
    /// rewinding forwards, it keeps whatever has been corrected since the rewind. The pause and the
    /// time scale stay as they are.
    ///
    /// # Errors
    /// As for [`rewind_to`](Self::rewind_to), and if the tick is in the past.
    pub fn replay_to(&mut self, tick: u64) -> Result {
        self.travel(tick, |world, history| {
            let start = world.time().tick;
            history.require(start)?;
            if tick < start {
                let kept = history.ticks().map(|kept| start..=*kept.end());
                return Err(Error::OutsideHistory {
                    tick,
                    kept,
                    origin: Origin::NONE,
                });
            }
            for now in start..tick {
                world.parts().sim.input.copy_from(history.input_after(now));
                history.retake(world)?;
                world.replay_tick();
            }
            Ok(())
        })
    }

    /// Shows what a change would have done: rewinds to this tick, calls `edit`, and has the ticks that
    /// follow run with their recorded input, in place of whatever is queued, up to the end of the
    /// history. They are ordinary ticks, which [`update`](Self::update) runs at the usual pace. A paused
    /// world plays them too, and then pauses again. A rewind hands the input back early.
    ///
    /// The history then starts at this tick, since no earlier one leads to the edit. `edit` itself sees
    /// no history, so it may be a call that would clear one, such as a reload of aspects.
    ///
    /// # Errors
    /// As for [`rewind_to`](Self::rewind_to), and those of `edit`. The simulation is then as it was before
    /// the call.
    pub fn play_again<T>(
        &mut self,
        tick: u64,
        edit: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let present = self.snapshot()?;
        self.require_kept(tick)?;
        let edited = self.rewind_to(tick).and_then(|()| {
            self.with_history(|world, history| {
                let edited = edit(world)?;
                history.play_again(world).map(|()| edited)
            })
        });
        if edited.is_err() {
            self.restore_copy(&present, Pace::OfWorld)?;
        }
        let edited = edited?.ok_or_else(|| no_history(tick))?;
        if self.clock().is_paused()
            && let Some(kept) = self.history()
        {
            self.clock_mut().set_paused(false);
            self.clock_mut().pause_at(*kept.end());
        }
        Ok(edited)
    }

    /// Whether the next tick gets recorded input, because of [`play_again`](Self::play_again).
    pub fn is_playing_again(&self) -> bool {
        (self.kept_history()).is_some_and(|it| it.ticks_to_play_after(self.time().tick) > 0)
    }

    fn require_kept(&self, tick: u64) -> Result {
        self.kept_history()
            .ok_or_else(|| no_history(tick))?
            .require(tick)
    }

    fn travel(&mut self, tick: u64, go: impl FnOnce(&mut Self, &mut History) -> Result) -> Result {
        self.require_between_ticks()?;
        self.settle();
        self.require_kept(tick)?;
        let mut waiting = Inputs::default();
        waiting.swap(&mut self.parts().sim.input);
        let clock = self.sim().clock.clone();
        let put_back = |world: &mut &mut Self| {
            let sim = world.parts().sim;
            sim.input.swap(&mut waiting);
            sim.clock.keep_pace(&clock);
        };
        self.reporting(|world| {
            let gone = finally(&mut *world, |world| world.with_history(go), put_back);
            world.report(gone.map(drop));
        })
    }

    fn kept_history(&self) -> Option<&History> {
        self.tick_hooks().data::<Option<History>>()?.as_ref()
    }

    fn history_mut(&mut self) -> &mut Option<History> {
        self.tick_hooks_mut().data_mut()
    }

    fn record_tick(&mut self) {
        let recorded = self.with_history(|world, history| history.record(world));
        self.report(recorded.map(drop));
    }

    /// Gives `None` if no history is kept.
    fn with_history<T>(
        &mut self,
        body: impl FnOnce(&mut Self, &mut History) -> Result<T>,
    ) -> Result<Option<T>> {
        let history = self.history_mut().take();
        finally(
            (&mut *self, history),
            |(world, history)| history.as_mut().map(|it| body(world, it)).transpose(),
            |(world, history)| *world.history_mut() = history.take(),
        )
    }
}
