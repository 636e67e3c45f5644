//! The links of a group of entities, outside any world.

use std::sync::Arc;

use super::all::Relations;
use super::column::Column;
use super::kind::RelationKind;
use super::table::Table;
use crate::entity::Entity;
use crate::storage::{AnyBox, Storage};

/// Links of one relation, in the order in which they are to be made.
pub(crate) struct LinkBatch {
    pub kind: Arc<RelationKind>,
    pub ends: Vec<[Entity; 2]>,
    pub values: Box<dyn Column>,
}

impl LinkBatch {
    pub fn new(kind: &Arc<RelationKind>) -> Self {
        Self {
            kind: kind.clone(),
            ends: Vec::new(),
            values: (kind.new_column)(),
        }
    }

    pub fn push(&mut self, ends: [Entity; 2], value: AnyBox) {
        self.ends.push(ends);
        self.values.push_boxed(value);
    }

    /// The links must keep the rules.
    pub fn into_table(mut self) -> Table {
        let mut table = Table::new(&self.kind);
        for (position, &ends) in self.ends.iter().enumerate() {
            let link = table.link_unchecked(ends);
            (table.values).swap(link as usize, &mut *self.values, position, 1);
        }
        table
    }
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
            if !self.tables()[number].graph.has_room_for(ends) {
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
