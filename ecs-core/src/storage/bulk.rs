//! Changes to many entities that take a word at a time.

use super::component::Component;
use super::sets::Storage;
use super::stretch::Stretch;
use crate::entity::Entity;

impl Storage {
    /// Like `admit`, for many. Returns their indices.
    pub(crate) fn admit_many(&mut self, entities: &[Entity]) -> Vec<Stretch> {
        let admit = |(stretch, entities)| {
            self.records.admit_stretch(stretch, entities);
            stretch
        };
        Stretch::split(entities).map(admit).collect()
    }

    pub(crate) fn are_residents(&self, entities: &[Entity]) -> bool {
        Stretch::split(entities).all(|(stretch, these)| self.records.contains_all(stretch, these))
    }

    /// The indices of these entities, if they are all residents.
    pub(crate) fn stretches_of_residents(&self, entities: &[Entity]) -> Option<Vec<Stretch>> {
        Stretch::split(entities)
            .map(|(stretch, these)| self.records.contains_all(stretch, these).then_some(stretch))
            .collect()
    }

    /// Like `take` for each of these entities that is a resident.
    #[inline]
    pub(crate) fn take_each<T: Component>(
        &mut self,
        entities: &[Entity],
        take: &mut impl FnMut(Entity, T),
    ) {
        let id = self.id::<T>();
        let (set, records) = (&mut self.sets[id.index()], &self.records);
        for (stretch, entities) in Stretch::split(entities) {
            if stretch.len() > 1
                && records.contains_all(stretch, entities)
                // SAFETY: the set is that of `T`, or the empty one, from which nothing is read.
                && unsafe { set.try_drain(stretch, |offset, value| take(entities[offset], value)) }
            {
                continue;
            }
            for &entity in entities.iter().filter(|&&entity| records.contains(entity)) {
                // SAFETY: as above.
                if let Some(value) = unsafe { set.take(entity.index()) } {
                    take(entity, value);
                }
            }
        }
    }

    /// Ends the residence of those among 64 entities whose components have no destructors, so that
    /// nobody can tell the order. Returns those that still reside, or have a key or a relative.
    pub(crate) fn evict_plain(&mut self, word: usize, entities: u64) -> u64 {
        let mut plain = entities & self.records.residents().word(word);
        for id in self.records.sets_joined_by(word, plain) {
            let set = &self.sets[id.index()];
            if set.has_destructor() {
                plain &= !set.index().word(word);
            }
        }
        for id in self.records.sets_joined_by(word, plain) {
            self.sets[id.index()].discard_word(word, plain);
        }
        self.records.dismiss_word(word, plain);
        let ties = [
            self.records.residents(),
            self.keys.named(),
            self.hierarchy.linked(),
        ];
        entities & ties.iter().fold(0, |all, bits| all | bits.word(word))
    }
}
