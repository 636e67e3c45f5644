//! What a world keeps once it is snapshotted, and how that hooks into the frame.

use std::mem;

use super::history::History;
use super::snapshot::Snapshot;
use crate::world::{Monitor, World};

#[derive(Default)]
pub(super) struct Timeline {
    pub history: Option<History>,
    #[cfg(feature = "serde")]
    pub sync_test: Option<super::sync_test::SyncTest>,
    /// Memory for restores and checksums to work in.
    spare: Option<Box<Snapshot>>,
}

impl Timeline {
    pub fn restored(&mut self) {
        #[cfg(feature = "serde")]
        if let Some(test) = &mut self.sync_test {
            test.forget_baseline();
        }
    }
}

static MONITOR: Monitor = Monitor {
    run_tick: |world| {
        world.record_tick();
        #[cfg(feature = "serde")]
        if world.timeline().sync_test.is_some() {
            return world.simulate_twice();
        }
        world.simulate();
    },
    shrink_to_fit: |world| world.timeline().spare = None,
};

impl World {
    pub(super) fn timeline(&mut self) -> &mut Timeline {
        let (_, timeline) = self
            .monitor
            .get_or_insert_with(|| (&MONITOR, Box::new(Timeline::default())));
        timeline
            .downcast_mut()
            .expect("only this module sets the monitor")
    }

    pub(super) fn timeline_if_any(&self) -> Option<&Timeline> {
        self.monitor.as_ref()?.1.downcast_ref()
    }

    pub(crate) fn with_spare_snapshot<R>(
        &mut self,
        body: impl FnOnce(&mut Self, &mut Snapshot) -> R,
    ) -> R {
        let mut spare = mem::take(&mut self.timeline().spare).unwrap_or_default();
        let result = body(self, &mut spare);
        spare.drop_values();
        self.timeline().spare = Some(spare);
        result
    }
}
