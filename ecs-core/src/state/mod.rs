//! A world's state as a value: snapshots, restoring them, and the history of them.

mod history;
mod restore;
mod snapshot;

pub use snapshot::Snapshot;

pub(crate) use restore::{Pace, Restores};
pub(crate) use snapshot::Copied;
