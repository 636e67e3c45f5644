//! The links of a group of entities, outside any world.

use std::sync::Arc;

use super::all::Relations;
use super::column::Column;
use super::kind::{RelationKind, Side};
use super::table::Table;
use crate::entity::Entity;
use crate::storage::Storage;

/// Links of one relation, in the order in which they are to be made.
pub(crate) struct LinkBatch {
    pub kind: Arc<RelationKind>,
    pub ends: Vec<[Entity; 2]>,
    pub values: Box<dyn Column>,
}

impl Table {
    /// Moves out the values of these links, which must be removed before any user code runs.
    pub fn take_values(&mut self, links: &[(u32, [Entity; 2])]) -> LinkBatch {
        let mut values = (self.kind.new_column)();
        values.resize(links.len());
        for (position, &(link, _)) in links.iter().enumerate() {
            values.swap(position, &mut *self.values, link as usize, 1);
        }
        LinkBatch {
            kind: self.kind.clone(),
            ends: links.iter().map(|&(_, ends)| ends).collect(),
            values,
        }
    }

    /// Whether a new link would push no other one out.
    fn has_room_for(&self, [source, target]: [Entity; 2]) -> bool {
        let is_full = |entity, side| {
            self.graph.rules.has_one(side) && self.graph.list(entity, side).len() > 0
        };
        !is_full(source, Side::Targets) && !is_full(target, Side::Sources)
    }
}

impl Relations {
    /// Makes the links of a batch, which must be new, between the living entities that `rename` gives. One
    /// is left out if an end has no name, if it would push out another, or if it closes a cycle, which is
    /// looked for only if it `may_cycle`. Its value stays in the batch then, so no user code runs.
    pub(crate) fn add_batch(
        &mut self,
        batch: &mut LinkBatch,
        storage: &mut Storage,
        may_cycle: bool,
        rename: impl Fn(Entity) -> Option<Entity>,
    ) {
        let number = self.register(&batch.kind, storage);
        for (position, ends) in batch.ends.iter().enumerate() {
            let [Some(source), Some(target)] = ends.map(&rename) else {
                continue;
            };
            let ends = [source, target];
            if !self.tables()[number].has_room_for(ends) {
                continue;
            }
            self.note_related(ends);
            let link = match may_cycle {
                true => self.link(number, ends),
                false => Ok(self.tables_mut()[number].link_unchecked(ends)),
            };
            if let Ok(link) = link {
                let values = &mut self.tables_mut()[number].values;
                values.swap(link as usize, &mut *batch.values, position, 1);
            }
        }
    }
}
