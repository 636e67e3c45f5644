//! Entity ids, and the allocator that hands them out.

mod allocator;
mod blocks;
mod freed;
mod id;
mod kind;

pub use id::{Entity, ParseEntityError};
pub use kind::{EntityKind, Ids};

pub(crate) use allocator::{Allocator, IdContents, Life};
pub(crate) use blocks::KindContents;
