//! Reading and changing the links of relations.

use std::any::TypeId;

use super::World;
use crate::entity::Entity;
use crate::error::Result;
use crate::links::{Relation, RelationKind, Relations, Side, Table};
use crate::util::opaque_debug;

impl World {
    /// The links of every [`Relation`](trait@Relation).
    #[inline]
    pub fn relations(&self) -> &Relations {
        self.sim.links.relations()
    }

    /// Makes and removes links.
    #[inline]
    pub fn relations_mut(&mut self) -> RelationsMut<'_> {
        RelationsMut(self)
    }

    /// Makes a relation known, so that it can be loaded and found by name. It is also known once it has
    /// been used, or a system's filter has named it.
    pub fn register_relation<R: Relation>(&mut self) {
        self.relations_mut().number::<R>();
    }
}

/// Changes the links of a world. Each method flushes first, and has run all hooks when it returns.
pub struct RelationsMut<'w>(pub(crate) &'w mut World);

opaque_debug!(RelationsMut<'_>);

impl<'w> RelationsMut<'w> {
    /// Links `source` to `target`, at the end of both lists. If the two are linked already, the link keeps
    /// its place and gets the new value. With `one_target` or `one_source`, a link that is in the way goes.
    ///
    /// It takes constant time, apart from the check of an `acyclic` relation.
    ///
    /// # Errors
    /// If an end is not alive, if the link would close a cycle of an `acyclic` relation, or if a
    /// `symmetric` one would link an entity to itself.
    #[inline]
    pub fn link<R: Relation>(&mut self, source: Entity, value: R, target: Entity) -> Result {
        self.0.settle();
        self.0.require_alive(source)?;
        self.0.require_alive(target)?;
        let table = self.number::<R>();
        let link = (self.0.sim.links.relations_mut()).link(table, [source, target])?;
        let _replaced = self
            .table(table)
            .of_mut(source)
            .value_mut(link)
            .replace(value);
        self.finish(table);
        Ok(())
    }

    /// Removes the link from `source` to `target` in constant time, and returns its value. `None` if there
    /// is no such link.
    #[inline]
    pub fn unlink<R: Relation>(&mut self, source: Entity, target: Entity) -> Option<R> {
        self.0.settle();
        let number = self.number::<R>();
        let table = self.table(number).of_mut(source);
        let link = table.graph.find(source, target)?;
        let value = table.value_mut(link).take();
        table.unlink(link);
        self.finish(number);
        value
    }

    /// Removes all links from this entity.
    pub fn unlink_targets<R: Relation>(&mut self, source: Entity) {
        self.unlink_all::<R>(source, Side::Targets);
    }

    /// Removes all links to this entity.
    pub fn unlink_sources<R: Relation>(&mut self, target: Entity) {
        self.unlink_all::<R>(target, Side::Sources);
    }

    /// The value of the link from `source` to `target`, for writing.
    #[inline]
    pub fn get_mut<R: Relation>(mut self, source: Entity, target: Entity) -> Option<&'w mut R> {
        self.0.settle();
        let table = self.number::<R>();
        let table = self.0.sim.links.relations_mut().tables_mut()[table].of_mut(source);
        table.value_mut(table.graph.find(source, target)?).as_mut()
    }

    fn unlink_all<R: Relation>(&mut self, entity: Entity, side: Side) {
        self.0.settle();
        let table = self.number::<R>();
        self.table(table).of_mut(entity).unlink_all(entity, side);
        self.finish(table);
    }

    #[inline(always)]
    fn number<R: Relation>(&mut self) -> usize {
        let (sim, key) = (&mut self.0.sim, TypeId::of::<R>());
        sim.links.relations().number(key).unwrap_or_else(|| {
            std::hint::cold_path();
            (sim.links.relations_mut()).register(&RelationKind::of::<R>(), &mut sim.components)
        })
    }

    #[inline(always)]
    pub(crate) fn table(&mut self, number: usize) -> &mut Table {
        &mut self.0.sim.links.relations_mut().tables_mut()[number]
    }

    pub(crate) fn finish(&mut self, table: usize) {
        self.0.parts().update_flags_of(table);
        self.table(table).drop_spent();
        self.0.settle();
    }
}
