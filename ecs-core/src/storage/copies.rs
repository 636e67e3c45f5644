//! The components in a snapshot, and how they take the place of those in a storage.

use super::bits::{Bits, locate};
use super::changes::{ChangeKind, SystemNumber};
use super::id::ComponentId;
use super::set::SparseSet;
use super::sets::Storage;
use crate::entity::Allocator;
use crate::owner::Owner;
use crate::util::refill;

/// Copies of the sets that are not transient. No type has two.
#[derive(Default)]
pub(crate) struct SetCopies(pub Vec<SparseSet>);

impl SetCopies {
    fn copy<'a>(&mut self, sets: impl Iterator<Item = &'a SparseSet>) {
        refill(
            &mut self.0,
            sets,
            |it| it.empty_like(),
            SparseSet::copy_from,
        );
    }
}

impl Owner for SetCopies {
    type Contents<'a> = &'a [SparseSet];

    fn copy_from(&mut self, Self(sets): &Self) {
        self.copy(sets.iter());
    }

    fn contents(&self) -> &[SparseSet] {
        let Self(sets) = self;
        sets
    }
}

/// Sets that are ready to take the place of all in a storage that are not transient.
pub(crate) struct Replacement<'a> {
    sets: &'a mut [SparseSet],
    entities: &'a Allocator,
    /// By component: the position of its replacement. Transient sets have none.
    positions: Vec<Option<usize>>,
    /// The residents that are not alive in the snapshot.
    pub lost: Bits,
}

impl Replacement<'_> {
    /// Which of 64 indices will have a component, if they hold the same entities as now.
    pub fn future_word(&self, storage: &Storage, id: ComponentId, word: usize) -> u64 {
        let replacement = self.position(id).map(|position| &self.sets[position]);
        replacement.unwrap_or(storage.set(id)).index().word(word)
    }

    fn position(&self, id: ComponentId) -> Option<usize> {
        self.positions.get(id.index()).copied().flatten()
    }
}

impl Storage {
    /// The sets that snapshots are concerned with.
    pub(crate) fn lasting_sets(&self) -> impl Iterator<Item = &SparseSet> {
        self.sets[1..]
            .iter()
            .filter(|set| !set.type_info().is_transient())
    }

    pub(crate) fn copy_into(&self, copies: &mut SetCopies) {
        // Only the sets hold state; the rest is derived from them and from the allocator.
        let Self {
            sets: _,
            ids: _,
            names: _,
            records: _,
            tidying: _,
        } = self;
        copies.copy(self.lasting_sets());
    }

    /// Changes nothing that can be observed, except that the types become known.
    pub(crate) fn prepare_replacement<'a>(
        &mut self,
        SetCopies(sets): &'a mut SetCopies,
        entities: &'a Allocator,
    ) -> Replacement<'a> {
        let mut positions = vec![None; self.sets.len() + sets.len()];
        for (position, set) in sets.iter().enumerate() {
            positions[self.register_like(set).index()] = Some(position);
        }
        for (set, replacement) in self.sets.iter().zip(&mut positions).skip(1) {
            if replacement.is_none() && !set.type_info().is_transient() {
                *replacement = Some(sets.len());
                sets.push(set.empty_like());
            }
        }
        let mut lost = Bits::default();
        self.records.residents().indices().for_each(|index| {
            if !entities.is_alive(self.records.entity_at(index)) {
                lost.insert(index);
            }
        });
        Replacement {
            sets,
            entities,
            positions,
            lost,
        }
    }

    /// Drops the transient components of the entities that will not survive.
    pub(crate) fn drop_lost_transients(&mut self, replacement: &Replacement<'_>) {
        for index in replacement.lost.indices() {
            for id in self.records.sets_in(locate(index).0) {
                if replacement.position(id).is_none() {
                    self.sets[id.index()].discard(index);
                }
            }
        }
    }

    /// Swaps the sets, after `drop_lost_transients`. It runs no user code, so it is never left half
    /// done. `pending` gives the changes that a system had not seen yet; where it gives none, all
    /// that is restored counts as changed.
    pub(crate) fn replace<'p>(
        &mut self,
        replacement: Replacement<'_>,
        pending: impl Fn(&SparseSet, SystemNumber, ChangeKind) -> Option<&'p Bits>,
    ) {
        let Replacement {
            sets,
            entities,
            positions,
            lost,
        } = replacement;
        let survivors = self.records.residents().count() - lost.count();
        for (word, &bits) in lost.words() {
            self.records.dismiss_word(word, bits);
        }
        if survivors < entities.len() {
            for entity in entities.iter() {
                if !self.records.contains(entity) {
                    self.records.admit(entity);
                }
            }
        }
        for (id, position) in positions.into_iter().enumerate() {
            let Some(position) = position else { continue };
            let (set, old) = (&mut self.sets[id], &mut sets[position]);
            let id = ComponentId(id as u32);
            set.swap_values(old);
            let kept = |word| old.index().word(word) & !lost.word(word);
            (set.index().bits()).for_each_word(|word, _| self.records.join(word, id));
            set.restore_changes(kept, |system, kind| pending(old, system, kind));
        }
    }
}
