//! Checks, while the game runs, that it would survive rollback.

use std::collections::BTreeSet;
use std::mem;
use std::sync::Arc;

use crate::error::{Error, Origin, Printable, Result};
use crate::state::{Pace, Restores, Snapshot};
use crate::world::World;

#[derive(Default)]
struct SyncTest {
    before_tick: Snapshot,
    /// The simulation as it was before the running system of another step.
    baseline: Option<(Observed, Restores)>,
}

/// A state, with the fingerprint that each of its parts had at the time.
struct Observed {
    snapshot: Snapshot,
    parts: BTreeSet<(&'static str, String, u64)>,
}

impl Observed {
    fn of(world: &mut World) -> Result<Self> {
        let (snapshot, mut parts) = (world.snapshot()?, BTreeSet::new());
        snapshot
            .print_parts(&mut |kind, name, print| _ = parts.insert((kind, name.into(), print)))?;
        Ok(Self { snapshot, parts })
    }

    /// The first difference, as a sentence.
    fn difference(&self, other: &Self) -> Result<Option<String>> {
        let Some((kind, name, _)) = self.parts.symmetric_difference(&other.parts).next() else {
            return Ok(None);
        };
        // What clones share has changed in the earlier snapshot too, so no diff shows it.
        let shared = || {
            let name = Printable(name);
            format!(
                "the {kind} `{name}` differs in something that its clones share; give it a `Clone` that copies all of it"
            )
        };
        let differences = self.snapshot.diff(&other.snapshot)?;
        Ok(Some(
            differences.first().map_or_else(shared, ToString::to_string),
        ))
    }
}

impl World {
    /// Switches the sync test on or off. It is meant for tests and for hunting a desync.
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
            let first = Observed::of(self)?;
            self.restore_copy(&before, Pace::OfWorld)?;
            self.replay_tick();
            let second = Observed::of(self)?;
            self.require_same(&first, &second, None)
        });
        self.report(checked);
        if self.is_sync_test() {
            self.tick_hooks_mut().data_mut::<SyncTest>().before_tick = before;
        }
    }

    fn check_view_systems(&mut self, systems: &[Arc<str>]) {
        let checked = Observed::of(self).and_then(|now| {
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

    fn require_same(&self, first: &Observed, second: &Observed, system: Option<String>) -> Result {
        match first.difference(second)? {
            None => Ok(()),
            Some(difference) => Err(Error::Desync {
                tick: self.time().tick,
                system,
                difference,
                origin: Origin::NONE,
            }),
        }
    }
}
