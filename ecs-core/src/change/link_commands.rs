//! Linking and unlinking through commands and bundles.

use std::sync::Arc;

use super::bundle::{Bundle, Inserter};
use super::commands::Commands;
use super::link_queue::RelationEdit;
use super::queue::Queue;
use crate::entity::{Allocator, Entity};
use crate::links::{LinkFrom, LinkTo, Relation, RelationKind, Side};
use crate::storage::AnyBox;

impl Queue {
    #[inline]
    fn link_with<R: Relation>(&mut self, entities: &Allocator, ends: [Entity; 2], value: R) {
        if let Some(&dead) = ends.iter().find(|&&it| !entities.is_alive(it)) {
            return warn_dead(&R::name(), ends, dead);
        }
        let number = self.links.number::<R>();
        let values = self.links.values(number).typed_mut();
        let position = values.len() as u32;
        values.push(Some(value));
        self.edit_relation(number, RelationEdit::Link(ends, position));
    }
}

#[cold]
fn warn_dead(relation: &str, [source, target]: [Entity; 2], dead: Entity) {
    log::warn!("`{relation}` did not link {source} to {target}, because {dead} is dead");
}

impl Commands<'_> {
    /// Queues [`RelationsMut::link`](crate::RelationsMut::link). It is skipped with a warning if an end
    /// is dead, and reports its error at the flush.
    #[inline]
    pub fn link<R: Relation>(&mut self, source: Entity, value: R, target: Entity) {
        let exclusive = &mut self.exclusive;
        (exclusive.queue).link_with(exclusive.entities, [source, target], value);
    }

    /// Queues [`RelationsMut::unlink`](crate::RelationsMut::unlink). If an end is dead, nothing happens.
    #[inline]
    pub fn unlink<R: Relation>(&mut self, source: Entity, target: Entity) {
        if self.is_alive(source) && self.is_alive(target) {
            self.edit::<R>(RelationEdit::Unlink([source, target]));
        }
    }

    /// Queues [`RelationsMut::unlink_targets`](crate::RelationsMut::unlink_targets).
    pub fn unlink_targets<R: Relation>(&mut self, source: Entity) {
        if self.is_alive(source) {
            self.edit::<R>(RelationEdit::UnlinkAll(source, Side::Targets));
        }
    }

    /// Queues [`RelationsMut::unlink_sources`](crate::RelationsMut::unlink_sources).
    pub fn unlink_sources<R: Relation>(&mut self, target: Entity) {
        if self.is_alive(target) {
            self.edit::<R>(RelationEdit::UnlinkAll(target, Side::Sources));
        }
    }

    #[inline]
    fn edit<R: Relation>(&mut self, edit: RelationEdit) {
        let queue = &mut *self.exclusive.queue;
        let number = queue.links.number::<R>();
        queue.edit_relation(number, edit);
    }
}

/// For a relation whose type is erased.
impl Commands<'_> {
    pub(crate) fn link_boxed(
        &mut self,
        kind: &Arc<RelationKind>,
        ends: [Entity; 2],
        value: AnyBox,
    ) {
        if let Some(&dead) = ends.iter().find(|&&it| !self.is_alive(it)) {
            return warn_dead(&kind.info.name, ends, dead);
        }
        let queue = &mut *self.exclusive.queue;
        let number = (queue.links).number_for(kind.info.rust_type(), || kind.clone());
        let position = queue.links.values(number).len() as u32;
        queue.links.values(number).push_boxed(value);
        queue.edit_relation(number, RelationEdit::Link(ends, position));
    }

    pub(crate) fn unlink_kind(&mut self, kind: &Arc<RelationKind>, ends: [Entity; 2]) {
        if ends.iter().all(|&it| self.is_alive(it)) {
            let queue = &mut *self.exclusive.queue;
            let number = (queue.links).number_for(kind.info.rust_type(), || kind.clone());
            queue.edit_relation(number, RelationEdit::Unlink(ends));
        }
    }
}

impl<R: Relation> Bundle for LinkTo<R> {
    #[inline]
    fn insert_into(self, Inserter { entity, route }: &mut Inserter<'_>) {
        let Self(value, target) = self;
        (route.queue).link_with(route.entities, [*entity, target], value);
    }
}

impl<R: Relation> Bundle for LinkFrom<R> {
    #[inline]
    fn insert_into(self, Inserter { entity, route }: &mut Inserter<'_>) {
        let Self(value, source) = self;
        (route.queue).link_with(route.entities, [source, *entity], value);
    }
}
