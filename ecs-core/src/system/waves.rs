//! Runs consecutive parallel systems.
//!
//! They form a *batch*, with no flush inside it. Each system goes into the first *wave* after those
//! of all earlier systems that it conflicts with, and the systems of one wave run side by side. What
//! they queue is replayed in system order when the batch is over. None of this depends on the number
//! of threads.
//!
//! A batch ends early before a system that must see what the batch has done: one that a rule puts after a
//! member, or one with a run condition that reads data.

use std::mem;
use std::ops::Range;

use super::call::{Call, CallScope};
use super::plan::Wave;
use super::table::{Body, Slot, Systems};
use super::timing::Stopwatch;
use super::when::Test;
use crate::change::{Commands, Env, Parts, Shared};
use crate::storage::ChangeKind;

impl Systems {
    /// The rest of the batch that the system at `first` is in.
    pub(super) fn batch_from(&self, first: usize) -> Range<usize> {
        let waves = &self.waves()[first..];
        first
            ..first
                + waves
                    .iter()
                    .take_while(|it| it.batch == waves[0].batch)
                    .count()
    }

    pub(super) fn waves(&self) -> &[Wave] {
        self.plan.waves.get_or_init(|| self.assign_waves())
    }

    fn assign_waves(&self) -> Vec<Wave> {
        let Self { slots, plan, .. } = self;
        let mut waves: Vec<Wave> = Vec::with_capacity(slots.len());
        // By node: the latest batch with a system that it must follow.
        let mut follows = vec![None; plan.order.len()];
        // By set: the latest step in which its conditions are asked.
        let mut asked = vec![None; plan.sets.len()];
        for (position, slot) in slots.iter().enumerate() {
            let step = Some(slot.rank.step);
            let mut reads_data = slot.meta.rules.conditions.iter().any(Test::reads_data);
            for &set in slot.gate.iter().flat_map(|gate| &gate.sets) {
                let is_first = mem::replace(&mut asked[set], step) != step;
                reads_data |=
                    is_first && plan.sets[set].rules.conditions.iter().any(Test::reads_data);
            }
            let joins = |&batch: &usize| {
                let first = &slots[batch];
                (first.meta.parallel && slot.meta.parallel && first.rank.step == slot.rank.step)
                    && (follows[slot.node] != Some(batch) && !reads_data)
            };
            let batch = waves
                .last()
                .map(|it| it.batch)
                .filter(joins)
                .unwrap_or(position);
            let mut number = 0;
            for (other, wave) in slots[batch..position].iter().zip(&waves[batch..]).rev() {
                if wave.number >= number && other.meta.conflict_with(&slot.meta).is_some() {
                    number = wave.number + 1;
                }
            }
            waves.push(Wave { batch, number });
            if slot.meta.parallel {
                plan.order
                    .visit_followers(slot.node, |it| follows[it].replace(batch) != Some(batch));
            }
        }
        waves
    }
}

impl Parts<'_, Systems> {
    pub(super) fn update_batch(&mut self, batch: Range<usize>) {
        let (mut env, _) = self.env();
        for position in batch.clone() {
            let wave = env.systems.waves()[position].number;
            env.systems.slots[position].wave = env.is_due(position).then_some(wave);
        }
        let slots = &self.sim.systems.slots[batch.clone()];
        let waves = slots.iter().filter_map(|slot| Some(slot.wave? + 1)).max();
        for wave in 0..waves.unwrap_or(0) {
            self.update_wave(batch.clone(), wave);
        }
        let (Env { mut scope, systems }, _) = self.env();
        for slot in &mut systems.slots[batch] {
            if let Body::Derived(Some(runner)) = &mut slot.body
                && let Some(journal) = runner.journal()
            {
                let exclusive = scope.exclusive.reborrow();
                journal.replay(&mut Commands::new(
                    &scope.shared,
                    exclusive,
                    &slot.name,
                    slot.rank.number,
                ));
            }
            if let Some(why) = slot.skipped.take() {
                let error = why.into_error(Some(&slot.name));
                scope.exclusive.queue.errors.report(error);
            }
        }
    }

    fn update_wave(&mut self, batch: Range<usize>, wave: usize) {
        let in_wave = |slot: &Slot| slot.wave == Some(wave);
        let slots = self.sim.systems.slots[batch.clone()].iter();
        for slot in slots.filter(|slot| in_wave(slot)) {
            slot.reveal_changes(&mut self.sim.components);
        }
        let timed = self.sim.systems.is_timing;
        let (env, _) = self.env();
        let (shared, workers) = (&env.scope.shared, env.scope.shared.workers);
        let slots = env.systems.slots[batch.clone()].iter_mut();
        let slots = slots.filter(|slot| in_wave(slot));
        let update = |slot: &mut Slot| update_beside_others(slot, shared, timed);
        if workers.threads() == 1 {
            slots.for_each(update);
        } else {
            workers.run(&mut slots.collect::<Vec<_>>(), |slot| update(slot));
        }
        let slots = self.sim.systems.slots[batch].iter();
        for slot in slots.filter(|slot| in_wave(slot) && slot.skipped.is_none()) {
            slot.forget_changes(&mut self.sim.components);
        }
    }
}

fn update_beside_others(slot: &mut Slot, shared: &Shared<'_>, timed: bool) {
    let stopwatch = Stopwatch::start(timed, &slot.name);
    let Body::Derived(Some(runner)) = &mut slot.body else {
        return;
    };
    let mut call = |call| {
        let alone = None;
        runner.call(&call, CallScope { shared, alone })
    };
    let (storage, number) = (shared.storage, slot.rank.number);
    let reactions = slot.meta.reactions.iter().enumerate();
    let changes = reactions.flat_map(|(reaction, &component)| {
        let changed = storage.marked_entities(component, number, ChangeKind::Changed);
        changed.map(move |entity| Call::Change(reaction, entity))
    });
    let mut calls = changes.chain([Call::BeforeUpdate, Call::Update]);
    slot.skipped = calls.try_for_each(&mut call).err();
    stopwatch.stop(&mut slot.timing);
}
