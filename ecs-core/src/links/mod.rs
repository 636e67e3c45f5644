//! What ties entities to each other and to names: the hierarchy, and keys.

mod copies;
mod hierarchy;
mod keys;
mod table;

pub use hierarchy::{ChildOf, Hierarchy};
pub use keys::{Key, Keys};

#[cfg(feature = "serde")]
pub(crate) use copies::LinkContents;
pub(crate) use copies::LinkCopy;
pub(crate) use table::{LinkChange, Links};
