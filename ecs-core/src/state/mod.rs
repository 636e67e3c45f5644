//! A world's state as a value: snapshots, the history of them, and the tools that compare them.

mod history;
mod restore;
mod snapshot;

pub use snapshot::Snapshot;

pub(crate) use restore::{Pace, Restores};
pub(crate) use snapshot::Copied;
