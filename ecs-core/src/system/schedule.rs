//! Whose turn it is within a step, and running that turn.

use std::sync::Arc;

use super::call::Call;
use super::table::{Body, Function, Slot, Systems, Turn};
use super::timing::Stopwatch;
use super::when::Occasion;
use crate::change::Parts;
use crate::storage::{ChangeKind, SystemNumber};
use crate::time::Step;

impl Systems {
    #[inline]
    fn turn_at(&self, position: usize, step: Step) -> Option<Turn> {
        let rank = self.slots.get(position)?.rank;
        (rank.step == step).then_some(Turn { rank, position })
    }

    /// False while the world has no sets, and its systems stay as they are.
    #[inline]
    pub fn need_care(&self) -> bool {
        self.plan.needs_care
    }

    #[inline]
    pub fn first_turn(&self, step: Step) -> Option<Turn> {
        self.turn_at(self.slots.partition_point(|it| it.rank.step < step), step)
    }

    #[inline]
    pub fn turn_after(&self, turn: Turn) -> Option<Turn> {
        self.turn_at(turn.position + 1, turn.rank.step)
    }

    /// Whether its system is plain and enabled, so that nothing else need be asked.
    #[inline]
    pub fn is_plain(&self, turn: Turn) -> bool {
        let slot = &self.slots[turn.position];
        slot.is_plain && slot.enabled && !self.is_timing
    }

    #[cold]
    pub fn names_in(&self, Turn { position, .. }: Turn) -> Vec<Arc<str>> {
        let end = self.batch_from(position).end;
        (self.slots[position..end].iter().map(|it| it.name.clone())).collect()
    }

    /// The last system of a turn that has run, with the others of its batch.
    #[cold]
    pub fn names_ending_with(&self, turn: Turn) -> Vec<&str> {
        let batch = self
            .locate(turn)
            .map(|last| &self.slots[self.waves()[last].batch..=last]);
        batch.into_iter().flatten().map(|it| &*it.name).collect()
    }

    /// If it is the turn of a function, takes that out, so that it can be given the world.
    #[inline]
    pub fn take_function(&mut self, turn: Turn) -> Option<RunningFunction> {
        let slot = &mut self.slots[turn.position];
        let Body::Function(home) = &mut slot.body else {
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
        if let Some(position) = self.locate(turn) {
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
    /// Comes before the first turn of a step, if the systems need care.
    #[inline(never)]
    pub fn begin_step(&mut self) {
        if self.sim.systems.plan.is_unchecked {
            self.check_rules();
        }
        self.tidy_plan();
    }

    /// Like `Systems::turn_after`, if the systems need care.
    #[inline(never)]
    pub fn careful_turn_after(&mut self, turn: Turn) -> Option<Turn> {
        let position = match self.sim.systems.plan.earlier {
            None => turn.position + 1,
            Some(_) => self.displace(turn),
        };
        let next = self.sim.systems.turn_at(position, turn.rank.step);
        if next.is_none() && self.sim.systems.plan.is_displaced {
            self.tidy_plan();
        }
        next
    }

    /// Whether anything is to run in this turn. A batch decides that for each of its systems.
    #[inline]
    pub fn is_due(&mut self, turn: Turn) -> bool {
        let slot = &self.sim.systems.slots[turn.position];
        match slot.gate {
            _ if slot.meta.parallel => true,
            None => slot.enabled,
            Some(_) => self.env().0.is_due(turn.position),
        }
    }

    /// The turn of one system at the switch of a state, unless it is gone, disabled or held back.
    pub fn triggered_turn(&mut self, number: SystemNumber) -> Option<Turn> {
        let slots = &self.sim.systems.slots;
        let position = slots.iter().position(|slot| slot.rank.number == number)?;
        let rank = slots[position].rank;
        self.env()
            .0
            .may_run(position, Occasion::Update)
            .then_some(Turn { rank, position })
    }

    /// Runs the system of a turn that is due, with no batch around it.
    pub fn update_alone(&mut self, turn: Turn) {
        self.update_derived(turn.position);
    }

    /// Runs the derived or short systems of a turn that is due. Returns the last one.
    pub fn update(&mut self, Turn { mut position, .. }: Turn) -> Turn {
        if self.sim.systems.slots[position].meta.parallel {
            let batch = self.sim.systems.batch_from(position);
            position = batch.end - 1;
            self.update_batch(batch);
        } else {
            self.update_derived(position);
        }
        let rank = self.sim.systems.slots[position].rank;
        Turn { rank, position }
    }

    /// Runs a plain system, and the next ones for as long as they are plain and there is nothing to flush
    /// between them. Returns the last one.
    #[inline]
    pub fn update_plain(&mut self, turn: Turn) -> Turn {
        let position = self.update_while_nothing_is_queued(turn.position);
        let rank = self.sim.systems.slots[position].rank;
        Turn { rank, position }
    }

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
