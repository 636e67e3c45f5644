//! Cuts off callbacks that keep triggering each other, and says which they were.

use std::sync::Arc;

use crate::error::{Error, Origin};

/// When a cascade is given up as endless: hooks that queue changes for other hooks, listeners that
/// raise events for other listeners, or deferred commands that defer more.
///
/// Past either limit, what the cascade queues is dropped, and [`Error::Runaway`] names the
/// callbacks. Despawns still complete, and `enter` and `exit` still alternate.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The longest chain of causes: rounds in one flush, or events raised by events. The default is
    /// 1,000.
    pub cascade_depth: u32,
    /// The most callbacks beyond the fourth link of such a chain, which stops a cascade that
    /// multiplies long before it gets deep. An entity that is waiting to be spawned counts as one.
    /// The default is 2,000,000.
    pub cascade_calls: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            cascade_depth: 1000,
            cascade_calls: 2_000_000,
        }
    }
}

/// Links of a chain whose callbacks are not counted, however many there are.
const FREE_DEPTH: u32 = 4;
/// How close to a limit callbacks must be to be named as culprits.
const CULPRIT_DEPTH: u32 = 32;
const CULPRIT_CALLS: u32 = 4096;
const MAX_CULPRITS: usize = 16;

/// One callback: its system, its kind, and its filter or event.
#[derive(PartialEq)]
pub(crate) struct Culprit(pub Arc<str>, pub &'static str, pub String);

#[derive(Default)]
pub(crate) struct Cascade {
    pub depth: u32,
    calls: u64,
    /// Counts from one link earlier than `calls`, to have a culprit before the first cut-off.
    sampled: u64,
    culprits: Vec<Culprit>,
}

impl Cascade {
    /// Counts a callback at the current depth.
    #[inline]
    pub fn count(&mut self, limits: &Limits, culprit: impl FnOnce() -> Culprit) {
        self.calls += u64::from(self.depth > FREE_DEPTH);
        self.sampled += u64::from(self.depth >= FREE_DEPTH);
        // A cascade that multiplies may be cut off before it gets near, so it is also sampled.
        if (self.is_near_a_limit(limits) || self.sampled.is_power_of_two())
            && self.culprits.len() < MAX_CULPRITS
        {
            self.note(culprit());
        }
    }

    /// Whether `count` would do nothing.
    #[inline]
    pub fn is_shallow(&self, limits: &Limits) -> bool {
        self.depth < FREE_DEPTH && !self.is_near_a_limit(limits)
    }

    #[inline]
    fn is_near_a_limit(&self, limits: &Limits) -> bool {
        self.depth > limits.cascade_depth.saturating_sub(CULPRIT_DEPTH)
            || self.calls > limits.cascade_calls.saturating_sub(CULPRIT_CALLS).into()
    }

    #[cold]
    fn note(&mut self, culprit: Culprit) {
        if !self.culprits.contains(&culprit) {
            self.culprits.push(culprit);
        }
    }

    /// The error to report, if going on at the current depth would pass a limit. A callback is
    /// foreseen for each of the entities that are about to be spawned.
    #[inline]
    pub fn exceeded(&self, spawns: usize, limits: &Limits) -> Option<Error> {
        let calls = self.calls + spawns as u64;
        if self.depth > limits.cascade_depth.max(1) {
            Some(self.runaway("cascade_depth", limits.cascade_depth))
        } else if self.depth > FREE_DEPTH && calls > limits.cascade_calls.into() {
            Some(self.runaway("cascade_calls", limits.cascade_calls))
        } else {
            None
        }
    }

    #[cold]
    fn runaway(&self, limit: &'static str, value: u32) -> Error {
        let describe = |Culprit(system, kind, subject): &Culprit| match subject.as_str() {
            "" => format!("{kind} from `{system}`"),
            _ => format!("{kind} `{subject}` of `{system}`"),
        };
        let mut culprits: Vec<_> = self.culprits.iter().map(describe).collect();
        culprits.sort();
        Error::Runaway {
            culprits,
            limit,
            value,
            origin: Origin::NONE,
        }
    }

    #[inline]
    pub fn reset(&mut self) {
        self.depth = 0;
        self.calls = 0;
        self.sampled = 0;
        self.culprits.clear();
    }
}
