//! What ties entities to each other and to names: the hierarchy, and keys.

mod hierarchy;
mod keys;
mod table;

pub use hierarchy::{ChildOf, Hierarchy};
pub use keys::{Key, Keys};

pub(crate) use table::{LinkChange, LinkContents, Links};
