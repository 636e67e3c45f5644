use std::any::TypeId;
use std::fmt;

use super::kind::{Relation, RelationRules, Side};
use super::table::Table;
use crate::entity::Entity;
use crate::storage::Persistence;

/// One relation in one world, for code that does not know its type.
#[derive(Clone, Copy)]
pub struct RelationInfo<'w>(pub(crate) &'w Table);

impl<'w> RelationInfo<'w> {
    /// The relation's [stable name](Relation::name).
    pub fn name(self) -> &'w str {
        &self.0.kind.info.name
    }

    /// Whether this is the relation `R`.
    pub fn is<R: Relation>(self) -> bool {
        self.0.kind.info.rust_type() == TypeId::of::<R>()
    }

    /// Which links are allowed, and what a despawn does.
    pub fn rules(self) -> RelationRules {
        self.0.kind.rules
    }

    /// What snapshots and saves do with its links.
    pub fn persistence(self) -> Persistence {
        self.0.kind.info.persistence
    }

    /// How many links there are, without those of view entities.
    pub fn count(self) -> usize {
        self.0.graph.len()
    }

    /// As [`Relations::contains`](crate::Relations::contains).
    pub fn contains(self, source: Entity, target: Entity) -> bool {
        self.0.of(source).graph.find(source, target).is_some()
    }

    /// As [`Relations::targets`](crate::Relations::targets).
    pub fn targets(self, source: Entity) -> impl ExactSizeIterator<Item = Entity> + use<'w> {
        self.0
            .of(source)
            .graph
            .list(source, Side::Targets)
            .entities()
    }

    /// As [`Relations::sources`](crate::Relations::sources).
    pub fn sources(self, target: Entity) -> impl ExactSizeIterator<Item = Entity> + use<'w> {
        self.0
            .of(target)
            .graph
            .list(target, Side::Sources)
            .entities()
    }

    /// As [`Relations::view_sources`](crate::Relations::view_sources).
    pub fn view_sources(self, target: Entity) -> impl ExactSizeIterator<Item = Entity> + use<'w> {
        let list = (self.0.view.as_ref()).map(|it| it.graph.list(target, Side::Sources));
        list.unwrap_or_default().entities()
    }
}

impl fmt::Debug for RelationInfo<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RelationInfo")
            .field("name", &self.name())
            .field("count", &self.count())
            .finish()
    }
}
