//! What changed in one world, as bytes that another applies.
//!
//! Each side keeps the replicated state once more, encoded, as a table. A *row* is an entity, and row 0
//! has the resources. A *column* is a type, the key, or a list of links. The sending side stamps each
//! cell with the capture in which it last changed, so a change is encoded once, and a delta for anybody
//! is a matter of copying the cells that are newer than what they have.

mod column;
mod format;
mod ids;
mod journal;
mod links;
mod references;
mod replica;
mod table;
mod values;

pub(crate) use column::{Column, Columns};
pub(crate) use format::{DeltaSize, DeltaWriter, Sink};
pub use journal::Journal;
pub(crate) use links::{Children, Links, Targets};
pub use replica::Replica;
pub(crate) use table::{Cutoff, Head, PREFETCH_BATCH, RESOURCES, Stamp, Table, Watchers};
pub(crate) use values::{ComponentColumn, ControlColumn, KeyColumn, ResourceColumn};
