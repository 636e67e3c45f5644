//! Which entities the storage holds, and which sets a despawn has to visit.

use super::bits::{Bits, Ones, index_at, locate, words_in};
use super::id::ComponentId;
use super::stretch::Stretch;
use crate::entity::{Entity, Version};

/// The entities that filters can see.
///
/// An entity is *resident* from the round that stores its first components until the round that
/// drops its last. That differs from being alive, which a command changes at once.
#[derive(Debug, Default)]
pub struct Records {
    residents: Bits,
    records: Vec<Version>,
    /// For each 64 sets and each word of entities: at least the sets that have one of them. Being
    /// kept by word, it is seldom written, and with ids by kind it is nearly exact.
    joined: Vec<Vec<u64>>,
    /// The entity index that index 0 here stands for.
    origin: u32,
}

impl Records {
    pub(super) fn starting_at(origin: u32) -> Self {
        Self {
            origin,
            ..Self::default()
        }
    }

    #[inline(always)]
    pub(crate) fn origin(&self) -> u32 {
        self.origin
    }

    #[inline(always)]
    pub(crate) fn residents(&self) -> &Bits {
        &self.residents
    }

    #[inline(always)]
    pub(crate) fn as_slice(&self) -> &[Version] {
        &self.records
    }

    #[inline(always)]
    pub(crate) fn contains(&self, entity: Entity) -> bool {
        let record = self.records.get(entity.index() as usize);
        record.is_some_and(|record| record.0 == entity.version())
    }

    /// `stretch` has the indices of `entities`.
    #[inline(always)]
    pub(super) fn contains_all(&self, stretch: Stretch, entities: &[Entity]) -> bool {
        let Some(records) = stretch.run().and_then(|run| self.records.get(run)) else {
            return entities.iter().all(|&entity| self.contains(entity));
        };
        let pairs = records.iter().zip(entities);
        pairs.fold(0, |all, (record, it)| all | record.0 ^ it.version()) == 0
    }

    /// The resident at `index`, by the id that users know.
    #[inline(always)]
    pub(crate) fn entity_at(&self, index: u32) -> Entity {
        Entity::from_parts(self.origin + index, self.records[index as usize].0)
    }

    /// The index must have no resident.
    #[inline]
    pub(super) fn admit(&mut self, entity: Entity) {
        let index = entity.index() as usize;
        self.reserve(index);
        self.records[index] = Version(entity.version());
        self.residents.insert(entity.index());
    }

    pub(super) fn admit_stretch(&mut self, stretch: Stretch, entities: &[Entity]) {
        let Some(run) = stretch.run() else {
            return entities.iter().for_each(|&entity| self.admit(entity));
        };
        self.reserve(run.end);
        for (record, entity) in self.records[run].iter_mut().zip(entities) {
            *record = Version(entity.version());
        }
        *self.residents.occupy(stretch.word()) |= stretch.bits();
    }

    #[inline]
    pub(super) fn reserve(&mut self, entities: usize) {
        if entities >= self.records.len() {
            self.grow(entities);
        }
    }

    #[cold]
    fn grow(&mut self, index: usize) {
        self.records
            .resize((index + 1).next_multiple_of(64), Version::default());
    }

    /// Notes that a set has an entity in this word.
    #[inline]
    pub(super) fn join(&mut self, word: usize, set: ComponentId) {
        let (plane, bit) = locate(set.0);
        match self.joined.get_mut(plane).and_then(|it| it.get_mut(word)) {
            Some(sets) => *sets |= 1 << bit,
            None => *self.grow_plane(plane, word) = 1 << bit,
        }
    }

    #[cold]
    fn grow_plane(&mut self, plane: usize, word: usize) -> &mut u64 {
        (self.joined).resize(self.joined.len().max(plane + 1), Vec::new());
        self.joined[plane].resize(self.records.len().div_ceil(64).max(word + 1), 0);
        &mut self.joined[plane][word]
    }

    /// At least the sets that have an entity in this word, in ascending order.
    #[inline]
    pub(crate) fn sets_in(&self, word: usize) -> impl Iterator<Item = ComponentId> {
        let planes = self.joined.iter().enumerate();
        planes.flat_map(move |(plane, sets)| {
            Ones(sets.get(word).copied().unwrap_or(0))
                .map(move |bit| ComponentId(index_at(plane, bit)))
        })
    }

    /// Like `sets_in`, and forgets the sets for which `visit` returns false.
    #[inline(always)]
    pub(super) fn retain_sets(&mut self, word: usize, mut visit: impl FnMut(ComponentId) -> bool) {
        for (plane, sets) in self.joined.iter_mut().enumerate() {
            let Some(sets) = sets.get_mut(word) else {
                continue;
            };
            let is_gone = |bit: &u32| !visit(ComponentId(index_at(plane, *bit)));
            *sets ^= Ones(*sets)
                .filter(is_gone)
                .fold(0, |gone, bit| gone | 1 << bit);
        }
    }

    /// Visits once each set that `sets_in` gives for any of these words of a page. `visit` returns those of
    /// the words in which the set can be forgotten.
    #[inline(always)]
    pub(super) fn retain_sets_in_page(
        &mut self,
        page: usize,
        words: u64,
        mut visit: impl FnMut(ComponentId) -> u64,
    ) {
        for (plane, sets) in self.joined.iter_mut().enumerate() {
            let joined = words_in(page, words).filter_map(|word| sets.get(word));
            for bit in Ones(joined.fold(0, |all, sets| all | sets)) {
                for word in words_in(page, visit(ComponentId(index_at(plane, bit)))) {
                    if let Some(sets) = sets.get_mut(word) {
                        *sets &= !(1 << bit);
                    }
                }
            }
        }
    }

    /// Forgets some of 64 residents, which have left their sets.
    #[inline]
    pub(super) fn dismiss_word(&mut self, word: usize, bits: u64) {
        for bit in Ones(bits) {
            self.records[index_at(word, bit) as usize] = Version(0);
        }
        self.residents.remove_word(word, bits);
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.residents.shrink_to_fit();
        let len = self.residents.span().map_or(0, |span| span.end as usize);
        self.records.truncate(len);
        self.records.shrink_to_fit();
        for plane in &mut self.joined {
            plane.truncate(len.div_ceil(64));
            plane.shrink_to_fit();
        }
    }
}
