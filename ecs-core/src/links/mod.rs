//! What ties entities to each other and to names: the hierarchy, relations and keys.

mod copies;
mod family;
mod hierarchy;
mod keys;
mod relations;
mod table;

pub use hierarchy::{ChildOf, Hierarchy};
pub use keys::{Key, Keys};
pub use relations::{LinkFrom, LinkTo, Linked, Relation, RelationInfo, RelationRules, Relations};

#[cfg(feature = "serde")]
pub(crate) use copies::LinkContents;
pub(crate) use copies::LinkCopy;
pub(crate) use family::Family;
pub(crate) use relations::{Column, LinkBatch, RelationCopy, RelationKind, Side, Table, flag_key};
pub(crate) use table::{LinkChange, Links};
