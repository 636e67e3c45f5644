//! Links of users' own kinds. Each kind has a table: a graph, and a value for each link.

mod all;
mod batch;
mod column;
mod copies;
mod graph;
mod info;
mod kind;
mod linked;
mod table;
mod walk;

pub use all::Relations;
pub use info::RelationInfo;
pub use kind::{LinkFrom, LinkTo, Relation, RelationRules};
pub use linked::Linked;

pub(crate) use batch::LinkBatch;
pub(crate) use column::Column;
pub(crate) use copies::{RelationCopy, StagedRelations};
pub(crate) use graph::Graph;
pub(crate) use kind::{RelationKind, Side, flag_key};
pub(crate) use table::Table;
