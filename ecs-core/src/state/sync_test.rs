//! Checks, while the game runs, that it would survive rollback.

use std::mem;
use std::sync::Arc;

use super::diff::Facts;
use super::restore::Pace;
use super::snapshot::Snapshot;
use crate::error::{Error, Result};
use crate::world::World;

#[derive(Default)]
pub(super) struct SyncTest {
    before_tick: Snapshot,
    /// The simulation as it was before the running system of another step.
    baseline: Option<Facts>,
}

impl SyncTest {
    /// A system that restores or loads changes the simulation on purpose.
    pub fn forget_baseline(&mut self) {
        self.baseline = None;
    }
}

impl World {
    /// Switches the sync test on or off. It is slow, and meant for tests and for hunting a desync.
    ///
    /// While it is on, each tick runs, is rolled back, and runs again, and the simulation is compared
    /// around each system of the other steps. [`update`](Self::update) returns the first difference
    /// of each as an [`Error::Desync`].
    ///
    /// # Errors
    /// As for [`checksum`](Self::checksum).
    pub fn set_sync_test(&mut self, enabled: bool) -> Result {
        if enabled {
            self.checksum()?;
        }
        self.timeline().sync_test = enabled.then(SyncTest::default);
        self.check_view = enabled.then_some(Self::check_view_systems);
        Ok(())
    }

    /// Whether the sync test is on.
    pub fn is_sync_test(&self) -> bool {
        self.check_view.is_some()
    }

    pub(super) fn simulate_twice(&mut self) {
        let test = self.timeline().sync_test.as_mut();
        let mut before = test
            .map(|test| mem::take(&mut test.before_tick))
            .unwrap_or_default();
        let taken = self.snapshot_into(&mut before);
        self.simulate();
        let checked = taken.and_then(|()| {
            let first = self.with_snapshot(Facts::of)?;
            self.restore_copy(&before, Pace::OfWorld)?;
            self.replay_tick();
            let second = self.with_snapshot(Facts::of)?;
            self.require_same(&first, &second, None)
        });
        checked.unwrap_or_else(|error| self.queue.errors.report(error));
        if let Some(test) = &mut self.timeline().sync_test {
            test.before_tick = before;
        }
    }

    fn check_view_systems(&mut self, systems: &[Arc<str>]) {
        let checked = self.with_snapshot(Facts::of).and_then(|now| {
            let baseline = self
                .timeline()
                .sync_test
                .as_mut()
                .and_then(|test| test.baseline.take());
            let outcome = match baseline {
                Some(baseline) if !systems.is_empty() => {
                    self.require_same(&baseline, &now, Some(systems.join("` or `")))
                }
                _ => Ok(()),
            };
            if let Some(test) = &mut self.timeline().sync_test {
                test.baseline = Some(now);
            }
            outcome
        });
        checked.unwrap_or_else(|error| self.queue.errors.report(error));
    }

    fn require_same(&self, first: &Facts, second: &Facts, system: Option<String>) -> Result {
        match first.diff(second).first() {
            None => Ok(()),
            Some(difference) => Err(Error::Desync {
                tick: self.time().tick,
                system,
                difference: difference.to_string(),
            }),
        }
    }
}
