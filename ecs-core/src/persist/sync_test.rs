//! Checks, while the game runs, that it would survive rollback.

use std::mem;
use std::sync::Arc;

use super::diff::Facts;
use crate::error::{Error, Result};
use crate::state::{Pace, Restores, Snapshot};
use crate::world::World;

#[derive(Default)]
struct SyncTest {
    before_tick: Snapshot,
    /// The simulation as it was before the running system of another step.
    baseline: Option<(Facts, Restores)>,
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
        *self.tick_hooks_mut().data_mut() = SyncTest::default();
        self.tick_hooks_mut().run_tick = enabled.then_some(Self::simulate_twice);
        self.tick_hooks_mut().check_view = enabled.then_some(Self::check_view_systems);
        Ok(())
    }

    /// Whether the sync test is on.
    pub fn is_sync_test(&self) -> bool {
        self.tick_hooks().check_view.is_some()
    }

    fn simulate_twice(&mut self) {
        let mut before = mem::take(&mut self.tick_hooks_mut().data_mut::<SyncTest>().before_tick);
        let taken = self.snapshot_into(&mut before);
        self.simulate();
        let checked = taken.and_then(|()| {
            let first = self.with_snapshot(Facts::of)?;
            self.restore_copy(&before, Pace::OfWorld)?;
            self.replay_tick();
            let second = self.with_snapshot(Facts::of)?;
            self.require_same(&first, &second, None)
        });
        self.report(checked);
        if self.is_sync_test() {
            self.tick_hooks_mut().data_mut::<SyncTest>().before_tick = before;
        }
    }

    fn check_view_systems(&mut self, systems: &[Arc<str>]) {
        let checked = self.with_snapshot(Facts::of).and_then(|now| {
            let restores = *self.tick_hooks_mut().data_mut::<Restores>();
            let outcome = match self.tick_hooks_mut().data_mut::<SyncTest>().baseline.take() {
                // A system that restores or loads changes the simulation on purpose.
                Some((baseline, then)) if then == restores && !systems.is_empty() => {
                    self.require_same(&baseline, &now, Some(systems.join("` or `")))
                }
                _ => Ok(()),
            };
            if self.is_sync_test() {
                self.tick_hooks_mut().data_mut::<SyncTest>().baseline = Some((now, restores));
            }
            outcome
        });
        self.report(checked);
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
