//! The flush: applies what is queued, in rounds, and runs the hooks around each change.
//!
//! ```text
//! until nothing is queued:
//!     while removals are queued:   exit hooks, then drop the components
//!     once:                        exit hooks, then store the values, then enter hooks
//! then each deferred command, with a flush of its own
//! ```

use super::cascade::{Cascade, Suspect};
use super::commands::{Deferred, RoundKind};
use super::hooks::Outlook;
use super::{Caller, World};
use crate::error::Result;
use crate::storage::bits::locate;
use crate::storage::{ComponentId, Storage};

impl World {
    /// Applies everything that is queued, and whatever the hooks queue in turn.
    ///
    /// # Errors
    /// Whatever callbacks and commands have reported since the last `update`, `flush` or `emit`.
    /// The flush is complete all the same.
    pub fn flush(&mut self) -> Result {
        self.reporting(Self::settle_and_tidy)
    }

    #[inline(always)]
    pub(crate) fn settle_and_tidy(&mut self) {
        self.settle();
        self.storage.tidy();
    }

    /// Flushes, and leaves any errors for later.
    #[inline(always)]
    pub(crate) fn settle(&mut self) {
        if self.queue.busy {
            self.settle_queued();
        }
    }

    /// Flushes, and calls `claim` between the exit hooks and the drops of the first removal round.
    pub(super) fn settle_claiming<R>(&mut self, claim: impl FnOnce(&mut Storage) -> R) -> R {
        let cascade = &mut Cascade::default();
        self.finish_interrupted_work(cascade);
        self.apply_queued_relations();
        self.begin_round(RoundKind::Removal);
        self.run_exit_hooks(RoundKind::Removal, cascade);
        let claimed = claim(&mut self.storage);
        self.queue.drop_removed(&mut self.storage);
        self.settle_queued();
        claimed
    }

    #[inline(never)]
    fn settle_queued(&mut self) {
        self.run_rounds();
        if !self.queue.deferred.is_empty() && !self.caller.is_deferred_command {
            self.run_deferred();
        }
        self.queue.busy = !self.queue.deferred.is_empty();
    }

    fn run_rounds(&mut self) {
        let cascade = &mut Cascade::default();
        self.finish_interrupted_work(cascade);
        let mut cut_off = false;
        while self.next_round().is_some() {
            cascade.depth += 1;
            if !cut_off
                && let Some(error) = cascade.exceeded_by(self.queue.spawn_count(), &self.limits)
            {
                self.queue.errors.report(error);
                cut_off = true;
            }
            if cut_off {
                self.queue.abandon_changes(&self.storage.hierarchy);
            }
            if let Some(kind) = self.next_round() {
                self.begin_round(kind);
                self.finish_round(kind, cascade);
            }
        }
    }

    /// Delivers events sent from outside a callback, and ends a round that a panic broke off.
    fn finish_interrupted_work(&mut self, cascade: &mut Cascade) {
        self.env().deliver_sent();
        if let Some(kind) = self.queue.round_in_progress() {
            self.finish_round(kind, cascade);
        }
    }

    fn next_round(&mut self) -> Option<RoundKind> {
        self.apply_queued_relations();
        if self.queue.has_removals() {
            Some(RoundKind::Removal)
        } else {
            (self.queue.has_insertions() || self.hooks.any_due()).then_some(RoundKind::Insertion)
        }
    }

    /// Takes a batch from the queue, and tells the hooks where to look.
    fn begin_round(&mut self, kind: RoundKind) {
        let Self {
            queue,
            hooks,
            storage,
            ..
        } = self;
        queue.begin_round(kind, storage);
        if hooks.is_empty() {
            return;
        }
        for (id, changing) in queue.round_components() {
            if hooks.watches(id) {
                changing.words().for_each(|(word, _)| hooks.touch(id, word));
            }
        }
        for &entity in queue.round_entities() {
            let (word, _) = locate(entity.index());
            hooks.touch(ComponentId::NONE, word);
            if storage.records().contains(entity) {
                storage
                    .sets_of(entity.index())
                    .for_each(|id| hooks.touch(id, word));
            }
        }
    }

    fn finish_round(&mut self, kind: RoundKind, cascade: &mut Cascade) {
        self.run_exit_hooks(kind, cascade);
        match kind {
            RoundKind::Removal => self.queue.drop_removed(&mut self.storage),
            RoundKind::Insertion => {
                self.queue
                    .store_inserted(&mut self.storage, &mut self.resources);
                let (mut env, hooks) = self.env_and_hooks();
                hooks.run_enters(&mut env, cascade);
            }
        }
    }

    fn run_exit_hooks(&mut self, kind: RoundKind, cascade: &mut Cascade) {
        let (mut env, hooks) = self.env_and_hooks();
        hooks.run_exits(Outlook::After(kind), &mut env, cascade);
    }

    fn run_deferred(&mut self) {
        let mut cascade = Cascade::default();
        while !self.queue.deferred.is_empty() {
            cascade.depth += 1;
            if let Some(error) = cascade.exceeded(&self.limits) {
                self.queue.errors.report(error);
                return self.queue.deferred.clear();
            }
            for _ in 0..self.queue.deferred.len() {
                let Some(Deferred { author, run }) = self.queue.deferred.pop_front() else {
                    break;
                };
                cascade.count(&self.limits, || {
                    Suspect(author.clone(), "a deferred command", String::new())
                });
                self.lend_to(
                    Caller {
                        system: Some(author),
                        is_deferred_command: true,
                    },
                    |world| {
                        if let Err(error) = run(world) {
                            world.queue.errors.report(error);
                        }
                        world.run_rounds();
                    },
                );
            }
        }
    }
}
