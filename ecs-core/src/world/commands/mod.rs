//! Changes that wait for a flush.

mod lane;
mod parallel;
mod queue;
mod reports;
mod runtime;
mod serial;

pub use parallel::{ParallelCommands, ParallelTarget, Placeholder, Recorded};
pub use serial::{Commands, Outcome};

pub(crate) use parallel::Journal;
pub(crate) use queue::{Deferred, Queue, RoundKind};
