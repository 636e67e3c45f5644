//! A world's state as a value: snapshots, the history of them, and the tools that compare them.

mod history;
mod restore;
mod snapshot;
mod systems;
mod timeline;

#[cfg(feature = "serde")]
mod checksum;
#[cfg(feature = "serde")]
mod diff;
#[cfg(feature = "serde")]
mod facts;
#[cfg(feature = "serde")]
mod sync_test;

#[cfg(feature = "serde")]
pub use diff::Difference;
#[cfg(feature = "serde")]
pub use facts::Subject;
pub use snapshot::Snapshot;
#[cfg(feature = "serde")]
pub(crate) use {
    facts::saved_by_name,
    restore::Pace,
    snapshot::Stored,
    systems::{PendingChanges, SystemState, system_labels},
};
