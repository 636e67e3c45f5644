//! Runs consecutive parallel systems.
//!
//! They form a *batch*, with no flush inside it. Each system goes into the first *wave* after those
//! of all earlier systems that it conflicts with, and the systems of one wave run side by side. What
//! they queue is replayed in system order when the batch is over. None of this depends on the number
//! of threads.

use std::ops::Range;

use super::call::{Call, CallScope};
use super::table::{Body, Slot, Systems};
use super::timing::Stopwatch;
use crate::change::{Commands, Env, Parts, Shared};
use crate::storage::ChangeKind;

impl Systems {
    /// The batch that starts at `first`.
    pub(super) fn batch_from(&self, first: usize) -> Range<usize> {
        let slots = &self.slots[first..];
        let in_batch = |slot: &&Slot| slot.shares_batch_with(&slots[0]);
        first..first + slots.iter().take_while(in_batch).count()
    }
}

impl Parts<'_, Systems> {
    pub(super) fn update_batch(&mut self, batch: Range<usize>) {
        let slots = &self.sim.systems.slots[batch.clone()];
        let waves = slots.iter().map(|slot| slot.wave + 1).max();
        for wave in 0..waves.unwrap_or(0) {
            self.update_wave(batch.clone(), wave);
        }
        let (Env { mut scope, systems }, _) = self.env();
        for slot in &mut systems.slots[batch] {
            if let Body::Derived(Some(runner)) = &mut slot.body
                && let Some(journal) = runner.journal()
            {
                let exclusive = scope.exclusive.reborrow();
                journal.replay(&mut Commands::new(&scope.shared, exclusive, &slot.name));
            }
            if let Some(why) = slot.skipped.take() {
                let error = why.into_error(Some(&slot.name));
                scope.exclusive.queue.errors.report(error);
            }
        }
    }

    fn update_wave(&mut self, batch: Range<usize>, wave: usize) {
        let in_wave = |slot: &Slot| slot.enabled && slot.wave == wave;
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
