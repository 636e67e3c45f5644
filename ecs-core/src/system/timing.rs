//! How long systems take. No clock is read unless timing is switched on.

use std::time::Duration;
#[cfg(not(all(feature = "web", target_family = "wasm", target_os = "unknown")))]
use std::time::Instant;

#[cfg(all(feature = "web", target_family = "wasm", target_os = "unknown"))]
use web_time::Instant;

/// Whether `Instant::now` works.
pub(super) const HAS_CLOCK: bool =
    cfg!(feature = "web") || !cfg!(all(target_family = "wasm", target_os = "unknown"));

/// How long a system's updates took, with the listeners that it set off, and without the flush.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timing {
    /// The latest update.
    pub last: Duration,
    /// All updates since timing was switched on.
    pub total: Duration,
    /// How many those were.
    pub runs: u64,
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
