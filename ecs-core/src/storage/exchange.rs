//! Replaces the simulation's part of a storage with that of a snapshot.

use super::bits::{Bits, Ones, index_at};
use super::changes::{ChangeKind, SystemNumber};
use super::id::ComponentId;
use super::set::SparseSet;
use super::sets::Storage;
use crate::entity::Allocator;

/// Sets that are ready to take the place of all in a storage that are not transient.
pub(crate) struct Exchange<'a> {
    sets: &'a mut [SparseSet],
    entities: &'a Allocator,
    /// By component: the position of its replacement. Transient sets have none.
    replacements: Vec<Option<usize>>,
    /// The residents that are not alive in the snapshot.
    pub lost: Bits,
}

impl Exchange<'_> {
    /// Which of 64 indices will have a component, if they hold the same entities as now.
    pub fn future_word(&self, storage: &Storage, id: ComponentId, word: usize) -> u64 {
        let set = self
            .replacement(id)
            .map_or(storage.set(id), |position| &self.sets[position]);
        set.index().word(word)
    }

    fn replacement(&self, id: ComponentId) -> Option<usize> {
        self.replacements.get(id.index()).copied().flatten()
    }
}

impl Storage {
    /// The sets that snapshots are concerned with.
    pub(crate) fn lasting_sets(&self) -> impl Iterator<Item = &SparseSet> {
        self.sets[1..]
            .iter()
            .filter(|set| !set.type_info().is_transient())
    }

    /// Changes nothing that can be observed, except that the types become known.
    pub(crate) fn prepare_exchange<'a>(
        &mut self,
        sets: &'a mut Vec<SparseSet>,
        entities: &'a Allocator,
    ) -> Exchange<'a> {
        let mut replacements = vec![None; self.sets.len() + sets.len()];
        for (position, set) in sets.iter().enumerate() {
            replacements[self.register_like(set).index()] = Some(position);
        }
        for (set, replacement) in self.sets.iter().zip(&mut replacements).skip(1) {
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
        Exchange {
            sets,
            entities,
            replacements,
            lost,
        }
    }

    /// Drops the transient components of the entities that will not survive.
    pub(crate) fn drop_lost_transients(&mut self, exchange: &Exchange<'_>) {
        for index in exchange.lost.indices() {
            for id in self.records.sets_joined(index) {
                if exchange.replacement(id).is_none() {
                    self.sets[id.index()].discard(index);
                }
            }
        }
    }

    /// Swaps the sets, after `drop_lost_transients`. It runs no user code, so it is never left half
    /// done. `pending` gives the changes that a system had not seen yet; where it gives none, all
    /// that is restored counts as changed.
    pub(crate) fn exchange<'p>(
        &mut self,
        exchange: Exchange<'_>,
        pending: impl Fn(&SparseSet, SystemNumber, ChangeKind) -> Option<&'p Bits>,
    ) {
        let Exchange {
            sets,
            entities,
            replacements,
            lost,
        } = exchange;
        let survivors = self.records.residents().count() - lost.count();
        lost.indices()
            .for_each(|index| self.records.dismiss(index, |_| {}));
        if survivors < entities.len() {
            entities.iter().for_each(|entity| {
                if !self.records.contains(entity) {
                    self.records.admit(entity)
                }
            });
        }
        for (id, position) in replacements.into_iter().enumerate() {
            let Some(position) = position else { continue };
            let (set, old, id) = (
                &mut self.sets[id],
                &mut sets[position],
                ComponentId(id as u32),
            );
            set.swap_values(old);
            let kept = |word| old.index().word(word) & !lost.word(word);
            for (word, &now) in set.index().bits().words() {
                Ones(now & !kept(word)).for_each(|bit| self.records.join(index_at(word, bit), id));
            }
            set.restore_changes(kept, |system, kind| pending(old, system, kind));
        }
    }
}
