//! Entity ids, and the allocator that hands them out.

mod allocator;
mod id;

pub use id::{Entity, ParseEntityError};

pub(crate) use allocator::{Allocator, IdContents, Life};
