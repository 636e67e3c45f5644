//! Whose turn it is within a step, and running that turn.

use std::sync::Arc;

use super::call::Call;
use super::table::{Body, Function, Rank, Slot, Systems};
use super::timing::Stopwatch;
use crate::change::Parts;
use crate::storage::ChangeKind;
use crate::time::Step;

/// One system, or a batch of parallel ones. It stays valid when systems are added and removed.
#[derive(Clone, Copy)]
pub(crate) struct Turn {
    rank: Rank,
    /// Where the system last was.
    position: usize,
}

impl Systems {
    #[inline]
    fn turn_at(&self, position: usize, step: Step) -> Option<Turn> {
        let rank = self.slots.get(position)?.rank;
        (rank.step == step).then_some(Turn { rank, position })
    }

    #[inline]
    pub fn first_turn(&self, step: Step) -> Option<Turn> {
        self.turn_at(self.slots.partition_point(|it| it.rank.step < step), step)
    }

    #[inline]
    pub fn turn_after(&self, Turn { rank, position }: Turn) -> Option<Turn> {
        let found = self.locate(rank, position);
        self.turn_at(found.map_or_else(|next| next, |same| same + 1), rank.step)
    }

    #[cold]
    pub fn names_in(&self, Turn { position, .. }: Turn) -> Vec<Arc<str>> {
        let end = self.batch_from(position).end.max(position + 1);
        (self.slots[position..end].iter().map(|it| it.name.clone())).collect()
    }

    /// The last system of a turn that has run, with the others of its batch.
    #[cold]
    pub fn names_ending_with(&self, Turn { rank, position }: Turn) -> Vec<&str> {
        let Ok(last) = self.locate(rank, position) else {
            return Vec::new();
        };
        let batch = self.slots[..=last]
            .chunk_by(Slot::shares_batch_with)
            .next_back();
        batch.into_iter().flatten().map(|it| &*it.name).collect()
    }

    /// If it is the turn of an enabled function, takes that out, so that it can be given the world.
    #[inline]
    pub fn take_function(&mut self, turn: Turn) -> Option<RunningFunction> {
        let slot = &mut self.slots[turn.position];
        let (Body::Function(home), true) = (&mut slot.body, slot.enabled) else {
            return None;
        };
        Some(RunningFunction {
            function: home.take()?,
            name: slot.name.clone(),
            stopwatch: Stopwatch::start(self.is_timing, &slot.name),
        })
    }

    /// Drops the function instead if it has removed itself.
    pub fn return_function(&mut self, turn: Turn, running: RunningFunction) {
        if let Ok(position) = self.locate(turn.rank, turn.position) {
            running.stopwatch.stop(&mut self.slots[position].timing);
            self.slots[position].body = Body::Function(Some(running.function));
        }
    }
}

pub(crate) struct RunningFunction {
    pub function: Function,
    pub name: Arc<str>,
    stopwatch: Stopwatch,
}

impl Parts<'_, Systems> {
    /// Runs the derived systems of a turn. With `may_go_on`, it also runs the next turns for as long as
    /// there is nothing to flush between them. Returns the last system that it ran.
    #[inline]
    pub fn update(&mut self, Turn { mut position, .. }: Turn, may_go_on: bool) -> Turn {
        let slot = &self.sim.systems.slots[position];
        if slot.meta.parallel {
            let batch = self.sim.systems.batch_from(position);
            position = batch.end - 1;
            self.update_batch(batch);
        } else if slot.is_plain && slot.enabled && may_go_on && !self.sim.systems.is_timing {
            position = self.update_while_nothing_is_queued(position);
        } else if slot.enabled {
            self.update_derived(position);
        }
        let rank = self.sim.systems.slots[position].rank;
        Turn { rank, position }
    }

    /// Runs plain systems of one step from `position` on. Returns the position of the last.
    #[inline(never)]
    fn update_while_nothing_is_queued(&mut self, mut position: usize) -> usize {
        let (mut env, _) = self.env();
        let step = env.systems.slots[position].rank.step;
        loop {
            let goes_on = |next: &Slot| next.rank.step == step && next.is_plain && next.enabled;
            // Only a flush can change this, and asked now it need not wait for the update.
            let is_last = !env.systems.slots.get(position + 1).is_some_and(goes_on);
            let _span = Stopwatch::start(false, &env.systems.slots[position].name);
            env.update(position);
            if env.scope.exclusive.queue.busy || is_last {
                return position;
            }
            position += 1;
        }
    }

    fn update_derived(&mut self, position: usize) {
        let slot = &self.sim.systems.slots[position];
        let stopwatch = Stopwatch::start(self.sim.systems.is_timing, &slot.name);
        if !slot.meta.observed.is_empty() {
            self.react_to_changes(position);
        }
        if self.env().0.update(position) {
            self.sim.systems.slots[position].forget_changes(&mut self.sim.components);
        }
        stopwatch.stop(&mut self.sim.systems.slots[position].timing);
    }

    #[inline(never)]
    fn react_to_changes(&mut self, position: usize) {
        self.sim.systems.slots[position].reveal_changes(&mut self.sim.components);
        let (mut env, _) = self.env();
        for reaction in 0..env.systems.slots[position].meta.reactions.len() {
            let slot = &env.systems.slots[position];
            let (component, storage) = (slot.meta.reactions[reaction], env.scope.shared.storage);
            let mut changed =
                storage.marked_entities(component, slot.rank.number, ChangeKind::Changed);
            changed.all(|entity| env.run(position, Call::Change(reaction, entity)));
        }
    }
}
