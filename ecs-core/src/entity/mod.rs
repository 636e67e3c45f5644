//! Entity ids, and the allocator that hands them out.

mod allocator;
mod audit;
mod blocks;
mod contents;
mod copies;
mod id;
mod issued;
mod kind;
mod map;
mod page;
mod stack;
mod view_ids;

pub use audit::IdAudit;
pub use id::{Entity, ParseEntityError};
pub use kind::{EntityKind, Ids};
pub use map::MapEntities;

pub(crate) use allocator::Allocator;
#[cfg(feature = "serde")]
pub(crate) use blocks::{KindContents, Plan};
#[cfg(feature = "serde")]
pub(crate) use contents::IdContents;
pub(crate) use copies::{IdCopy, Turnover};
pub(crate) use id::{VIEW_START, Version};
pub(crate) use map::Map;
