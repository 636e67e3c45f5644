//! Flushing: the rounds, and then the deferred commands, which need the whole world.

use super::World;
use crate::change::{Cascade, Culprit, Deferred};
use crate::error::Result;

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
        self.sim.components.tidy();
    }

    /// Flushes, and leaves any errors for later.
    #[inline(always)]
    pub(crate) fn settle(&mut self) {
        if self.queue.busy {
            self.settle_queued();
        }
    }

    #[inline(never)]
    pub(super) fn settle_queued(&mut self) {
        self.parts().run_rounds();
        if !self.queue.deferred.is_empty() && !self.caller.is_deferred_command {
            self.run_deferred();
        }
        self.queue.busy = !self.queue.deferred.is_empty();
    }

    fn run_deferred(&mut self) {
        let mut cascade = Cascade::default();
        while !self.queue.deferred.is_empty() {
            cascade.depth += 1;
            if let Some(error) = cascade.exceeded(0, &self.limits) {
                self.report(Err(error));
                return self.queue.deferred.clear();
            }
            for _ in 0..self.queue.deferred.len() {
                let Some(Deferred {
                    author,
                    system,
                    run,
                }) = self.queue.deferred.pop_front()
                else {
                    break;
                };
                let culprit = || Culprit(author.clone(), "a deferred command", String::new());
                cascade.count(&self.limits, culprit);
                self.lend_to((author, system), true, |world| {
                    run(world).unwrap_or_else(|error| world.commands().fail(error));
                    world.parts().run_rounds();
                    Ok(())
                });
            }
        }
    }
}
