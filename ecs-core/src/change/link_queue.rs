//! The changes to links that are queued, in one list with the despawns that they may affect.

use std::any::TypeId;
use std::sync::Arc;

use super::reports::Reports;
use crate::entity::{Allocator, Entity};
use crate::error::Result;
use crate::links::{Column, Family, LinkChange, Links, Relation, RelationKind, Side};
use crate::storage::Storage;
use crate::type_table::TypeMap;

#[derive(Default)]
pub(crate) struct LinkQueue {
    changes: Vec<Change>,
    relations: TypeMap<QueuedValues>,
}

enum Change {
    Builtin(LinkChange),
    /// With a position in `relations`.
    Relation(u32, RelationEdit),
}

/// Ends are a source and a target.
#[derive(Clone, Copy)]
pub(crate) enum RelationEdit {
    /// With the position of its value.
    Link([Entity; 2], u32),
    Unlink([Entity; 2]),
    UnlinkAll(Entity, Side),
}

impl RelationEdit {
    fn entities(self) -> [Entity; 2] {
        match self {
            Self::Link(ends, _) | Self::Unlink(ends) => ends,
            Self::UnlinkAll(entity, _) => [entity; 2],
        }
    }
}

struct QueuedValues {
    kind: Arc<RelationKind>,
    /// Once a link is made, the value that it had before lies in the place of its new one.
    values: Box<dyn Column>,
}

impl LinkQueue {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    pub(super) fn push(&mut self, change: LinkChange) {
        self.changes.push(Change::Builtin(change));
    }

    /// The number by which `push_edit` knows `R`.
    #[inline]
    pub fn number<R: Relation>(&mut self) -> usize {
        self.number_for(TypeId::of::<R>(), RelationKind::of::<R>)
    }

    #[inline]
    pub fn number_for(&mut self, key: TypeId, kind: impl FnOnce() -> Arc<RelationKind>) -> usize {
        self.relations.position_or_insert(key, || {
            let kind = kind();
            let values = (kind.new_column)();
            QueuedValues { kind, values }
        })
    }

    /// Where the value of a `RelationEdit::Link` waits.
    #[inline]
    pub fn values(&mut self, number: usize) -> &mut dyn Column {
        &mut *self.relations.values[number].values
    }

    #[inline]
    pub(super) fn push_edit(&mut self, number: usize, edit: RelationEdit) {
        self.changes.push(Change::Relation(number as u32, edit));
    }

    /// It runs no user code. Whatever is despawned is added to `despawned`.
    pub(super) fn apply(
        &mut self,
        (links, entities, storage): (&mut Links, &mut Allocator, &mut Storage),
        despawned: &mut Vec<Entity>,
        errors: &mut Reports,
    ) {
        let has_flags = Family::has_flags(storage);
        for change in self.changes.drain(..) {
            let outcome = match change {
                Change::Builtin(change) => links.apply(change, has_flags, entities, despawned),
                Change::Relation(number, edit) => {
                    self.relations.values[number as usize].apply(edit, links, storage)
                }
            };
            outcome.unwrap_or_else(|error| errors.report(error));
        }
    }

    /// Drops the values that have been replaced or refused, unless changes are still waiting.
    pub(super) fn drop_values(&mut self) {
        if self.is_empty() {
            (self.relations.values.iter_mut()).for_each(|it| it.values.clear());
        }
    }

    /// Drops the changes that could make hooks run for ever.
    pub(super) fn abandon(&mut self, is_hierarchy_watched: bool) {
        use LinkChange::{Before, NoParent, Parent};
        self.changes.retain(|change| match change {
            Change::Builtin(Parent(..) | Before(..) | NoParent(_)) => !is_hierarchy_watched,
            Change::Builtin(_) => true,
            Change::Relation(..) => false,
        });
        self.drop_values();
    }

    /// Keeps only the changes to view entities and to transient relations, among entities that `survive`.
    /// Returns the view entities that would have been despawned with one that does not. It runs no user code.
    pub(super) fn keep_transient(&mut self, survives: impl Fn(Entity) -> bool) -> Vec<Entity> {
        let mut orphans = Vec::new();
        self.changes.retain(|change| {
            let ([subject, other], is_transient, is_dependant) = match *change {
                Change::Builtin(ref change) => (
                    change.entities(),
                    false,
                    matches!(change, LinkChange::Parent(..)),
                ),
                Change::Relation(number, edit) => {
                    let kind = &self.relations.values[number as usize].kind;
                    let is_dependant =
                        kind.rules.despawn_sources && matches!(edit, RelationEdit::Link(..));
                    (edit.entities(), kind.info.is_transient(), is_dependant)
                }
            };
            orphans
                .extend((subject.is_view() && is_dependant && !survives(other)).then_some(subject));
            (subject.is_view() || is_transient) && survives(subject) && survives(other)
        });
        orphans
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.changes.shrink_to_fit();
        (self.relations.values.iter_mut()).for_each(|it| it.values.shrink_to_fit());
    }
}

impl QueuedValues {
    fn apply(&mut self, edit: RelationEdit, links: &mut Links, storage: &mut Storage) -> Result {
        // An earlier despawn in the list has taken one of them along.
        if let Some(dead) = edit.entities().into_iter().find(|&it| links.is_doomed(it)) {
            if let RelationEdit::Link([source, target], _) = edit {
                let name = &self.kind.info.name;
                log::warn!(
                    "`{name}` did not link {source} to {target}: {dead} was despawned first"
                );
            }
            return Ok(());
        }
        let relations = links.relations_mut();
        let number = relations.register(&self.kind, storage);
        match edit {
            RelationEdit::Link(ends, position) => {
                let link = relations.link(number, ends)?;
                let values = &mut relations.tables_mut()[number].of_mut(ends[0]).values;
                values.swap(link as usize, &mut *self.values, position as usize, 1);
            }
            RelationEdit::Unlink([source, target]) => {
                let table = relations.tables_mut()[number].of_mut(source);
                if let Some(link) = table.graph.find(source, target) {
                    table.unlink(link);
                }
            }
            RelationEdit::UnlinkAll(entity, side) => {
                relations.tables_mut()[number]
                    .of_mut(entity)
                    .unlink_all(entity, side);
            }
        }
        Ok(())
    }
}
