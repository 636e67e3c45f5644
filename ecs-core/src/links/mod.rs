//! What ties entities to each other and to names: the hierarchy, relations and keys.

mod buckets;
mod copies;
mod family;
mod hierarchy;
mod index;
mod keys;
mod relations;
mod table;

pub use buckets::{Hashed, Ordered};
pub use hierarchy::{ChildOf, Hierarchy};
pub use index::{Index, Indexed};
pub use keys::{Key, Keys};
pub use relations::{LinkFrom, LinkTo, Linked, Relation, RelationInfo, RelationRules, Relations};

#[cfg(feature = "serde")]
pub(crate) use copies::LinkContents;
pub(crate) use copies::LinkCopy;
pub(crate) use family::Family;
pub(crate) use relations::{
    Column, Graph, LinkBatch, RelationCopy, RelationKind, Side, Table, flag_key,
};
pub(crate) use table::{LinkChange, Links};
