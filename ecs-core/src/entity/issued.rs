//! Issuing ids in a way that can be taken back, for a merge or a clone that fails.

use std::collections::{HashMap, HashSet};

use super::allocator::Allocator;
use super::contents::IdContents;
use super::id::Entity;
use super::kind::EntityKind;
use super::page::GROUP;
use crate::util::finally;

/// Ids that have just been issued, with what it takes to work out the allocator as it was before.
struct Issued {
    ids: Vec<Entity>,
    unused: u32,
    /// By hash, for each kind among the ids: how many spawns the common pool had served, if it was known.
    common_spawns: HashMap<u64, Option<u32>>,
}

impl Allocator {
    /// Issues an id for each kind, and takes them all back if `body` fails or panics. Only that rare case
    /// pays for the whole allocator.
    pub fn with_new_ids<T, E>(
        &mut self,
        kinds: impl Iterator<Item = EntityKind>,
        body: impl FnOnce(&[Entity]) -> Result<T, E>,
    ) -> Result<T, E> {
        let issued = self.allocate_each(kinds);
        finally(
            false,
            |is_done| body(&issued.ids).inspect(|_| *is_done = true),
            |is_done| {
                if !*is_done {
                    self.take_back(&issued);
                }
            },
        )
    }

    fn allocate_each(&mut self, kinds: impl Iterator<Item = EntityKind>) -> Issued {
        let mut issued = Issued {
            ids: Vec::new(),
            unused: self.unused,
            common_spawns: HashMap::new(),
        };
        for kind in kinds {
            if let Some(blocks) = &self.blocks {
                let before = issued.common_spawns.entry(kind.hash());
                before.or_insert_with(|| blocks.common_spawns(kind.hash()));
            }
            issued.ids.push(self.allocate(|| kind));
        }
        issued
    }

    /// Undoes `allocate_each`, by building the allocator anew. Nothing else may have changed it since.
    fn take_back(&mut self, issued: &Issued) {
        let IdContents {
            mut alive,
            next,
            retired,
            mut kinds,
        } = self.lists();
        let taken = HashSet::<Entity>::from_iter(issued.ids.iter().copied());
        alive.retain(|it| !taken.contains(it));
        let mut next = [&issued.ids[..], &next].concat();
        next.retain(|it| it.index() < issued.unused);
        if let Some(kinds) = &mut kinds {
            next.sort_unstable();
            kinds.retain_mut(|kind| {
                kind.groups.retain(|group| group * GROUP < issued.unused);
                match issued.common_spawns.get(&kind.hash) {
                    Some(None) => return false,
                    Some(&Some(before)) => kind.common_spawns = before,
                    None => {}
                }
                true
            });
        }
        let before = Self::from_lists(&alive, &next, &retired, kinds.as_deref());
        *self = Self {
            view: std::mem::take(&mut self.view),
            ..before.expect("these were the contents of an allocator")
        };
    }
}
