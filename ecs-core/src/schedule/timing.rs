//! How long systems take. No clock is read unless timing is switched on.

use std::time::Instant;

use crate::world::{Timing, World};

impl World {
    /// Switches on or off the [timing](crate::SystemInfo::timing) of systems, and clears what has
    /// been measured. It is off by default. It reads [`Instant`], which some targets do not have.
    pub fn set_timing(&mut self, enabled: bool) {
        self.timing = enabled;
        self.systems
            .slots
            .iter_mut()
            .for_each(|slot| slot.timing = Timing::default());
    }

    /// Whether systems are being timed.
    pub fn is_timing(&self) -> bool {
        self.timing
    }
}

/// Covers one update of one system, with a `tracing` span if that feature is on.
pub(super) struct Stopwatch {
    started: Option<Instant>,
    #[cfg(feature = "tracing")]
    _span: tracing::span::EnteredSpan,
}

impl Stopwatch {
    #[inline(always)]
    pub fn start(timed: bool, _system: &str) -> Self {
        Self {
            #[cfg(feature = "tracing")]
            _span: tracing::info_span!("system", name = _system).entered(),
            started: timed.then(Instant::now),
        }
    }

    #[inline(always)]
    pub fn stop(self, timing: &mut Timing) {
        if let Some(started) = self.started {
            timing.last = started.elapsed();
            timing.total += timing.last;
            timing.runs += 1;
        }
    }
}
