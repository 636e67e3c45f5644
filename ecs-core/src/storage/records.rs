use super::bits::{Bits, Ones, index_at, locate};
use super::column::prefetch;
use super::id::ComponentId;
use super::paged::Paged;
use super::stretch::Stretch;
use crate::entity::Entity;

/// The entities that filters can see, and the sets that each one has joined. Leaving a set is not
/// recorded, which saves a removal a visit here.
///
/// An entity is *resident* from the round that stores its first components until the round that
/// drops its last. That differs from being alive, which a command changes at once.
#[derive(Debug, Default)]
pub struct Records {
    residents: Bits,
    records: Vec<Record>,
    /// Membership of the sets from 32 upwards: one plane for every 32 sets.
    planes: Vec<Paged<u32, 1024>>,
}

/// One integer, so that loops over many records are vectorised.
#[derive(Clone, Copy, Debug, Default)]
pub struct Record(u64);

impl Record {
    #[inline(always)]
    fn of(entity: Entity) -> Self {
        Self(u64::from(entity.version()) << u32::BITS)
    }

    /// Zero if no entity resides here.
    #[inline(always)]
    pub(crate) fn version(self) -> u32 {
        (self.0 >> u32::BITS) as u32
    }

    /// Membership of the sets 1 to 31. No entity is in set 0, so that bit is `IN_PLANES`.
    #[inline(always)]
    fn sets(self) -> u32 {
        self.0 as u32
    }

    #[inline(always)]
    fn join(&mut self, sets: u32) {
        self.0 |= u64::from(sets);
    }
}

const IN_PLANES: u32 = 1;
const PLANE_SETS: usize = u32::BITS as usize;

impl Records {
    #[inline(always)]
    pub(crate) fn residents(&self) -> &Bits {
        &self.residents
    }

    #[inline(always)]
    pub(crate) fn as_slice(&self) -> &[Record] {
        &self.records
    }

    #[inline(always)]
    pub(crate) fn contains(&self, entity: Entity) -> bool {
        let record = self.records.get(entity.index() as usize);
        record.is_some_and(|record| record.version() == entity.version())
    }

    /// `stretch` has the indices of `entities`.
    #[inline(always)]
    pub(super) fn contains_all(&self, stretch: Stretch, entities: &[Entity]) -> bool {
        let Some(records) = stretch.run().and_then(|run| self.records.get(run)) else {
            return entities.iter().all(|&entity| self.contains(entity));
        };
        let pairs = records.iter().zip(entities);
        pairs.fold(0, |all, (record, it)| all | record.version() ^ it.version()) == 0
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, entity: Entity) {
        prefetch(self.records.as_ptr().wrapping_add(entity.index() as usize));
    }

    /// The resident at `index`.
    #[inline(always)]
    pub(crate) fn entity_at(&self, index: u32) -> Entity {
        Entity::from_parts(index, self.records[index as usize].version())
    }

    /// The index must have no resident.
    #[inline]
    pub(super) fn admit(&mut self, entity: Entity) {
        let index = entity.index() as usize;
        self.reserve(index);
        self.records[index] = Record::of(entity);
        self.residents.insert(entity.index());
    }

    pub(super) fn admit_stretch(&mut self, stretch: Stretch, entities: &[Entity]) {
        let Some(run) = stretch.run() else {
            return entities.iter().for_each(|&entity| self.admit(entity));
        };
        self.reserve(run.end);
        for (record, entity) in self.records[run].iter_mut().zip(entities) {
            *record = Record::of(*entity);
        }
        *self.residents.occupy(stretch.word()) |= stretch.bits();
    }

    #[inline]
    pub(super) fn join_word(&mut self, word: usize, bits: u64, sets: &[ComponentId]) {
        let mut mask = 0;
        for &set in sets {
            match set.index() {
                near @ ..PLANE_SETS => mask |= 1 << near,
                _ => Ones(bits).for_each(|bit| self.join(index_at(word, bit), set)),
            }
        }
        let records = &mut self.records[index_at(word, 0) as usize..];
        if bits == !0 {
            (records[..u64::BITS as usize].iter_mut()).for_each(|record| record.join(mask));
        } else {
            Ones(bits).for_each(|bit| records[bit as usize].join(mask));
        }
    }

    #[cold]
    fn grow(&mut self, index: usize) {
        self.records
            .resize((index + 1).next_multiple_of(64), Record::default());
    }

    /// Forgets some of 64 residents, which have left their sets.
    #[inline]
    pub(super) fn dismiss_word(&mut self, word: usize, bits: u64) {
        let indices = || Ones(bits).map(|bit| index_at(word, bit));
        let sets = indices().fold(0, |sets, index| {
            sets | std::mem::take(&mut self.records[index as usize]).sets()
        });
        for masks in self.planes.iter_mut().take_while(|_| sets & IN_PLANES != 0) {
            for index in indices() {
                if let Some(mask) = masks.get_mut(index) {
                    *mask = 0;
                }
            }
        }
        self.residents.remove_word(word, bits);
    }

    #[inline(always)]
    pub(super) fn join(&mut self, index: u32, set: ComponentId) {
        let bit = 1 << (set.index() % PLANE_SETS);
        match set.index() / PLANE_SETS {
            0 => self.records[index as usize].join(bit),
            plane => self.join_in_plane(index, plane - 1, bit),
        }
    }

    fn join_in_plane(&mut self, index: u32, plane: usize, bit: u32) {
        self.records[index as usize].join(IN_PLANES);
        (self.planes).resize_with(self.planes.len().max(plane + 1), Paged::default);
        *self.planes[plane].occupy(index) |= bit;
    }

    /// The sets that the resident at `index` is in or has been in.
    #[inline]
    pub(crate) fn sets_joined(&self, index: u32) -> impl Iterator<Item = ComponentId> {
        let (word, bit) = locate(index);
        self.sets_joined_by(word, 1 << bit)
    }

    /// The sets that any of some of 64 residents is in or has been in.
    #[inline(always)]
    pub(super) fn sets_joined_by(
        &self,
        word: usize,
        bits: u64,
    ) -> impl Iterator<Item = ComponentId> + use<'_> {
        let indices = move || Ones(bits).map(move |bit| index_at(word, bit));
        let first = indices().fold(0, |sets, index| sets | self.records[index as usize].sets());
        let planes = (self.planes.iter()).take_while(move |_| first & IN_PLANES != 0);
        let further = planes.enumerate().flat_map(move |(plane, masks)| {
            let masks = indices().filter_map(|index| masks.get(index));
            sets_in(plane + 1, masks.fold(0, |sets, mask| sets | mask))
        });
        sets_in(0, first & !IN_PLANES).chain(further)
    }

    #[inline]
    pub(super) fn reserve(&mut self, entities: usize) {
        if entities >= self.records.len() {
            self.grow(entities);
        }
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.residents.shrink_to_fit();
        let len = self.residents.span().map_or(0, |span| span.end);
        self.records.truncate(len as usize);
        self.records.shrink_to_fit();
        self.planes.iter_mut().for_each(Paged::shrink_to_fit);
    }
}

/// The sets that a mask names, in one group of 32.
#[inline(always)]
fn sets_in(group: usize, mask: u32) -> impl Iterator<Item = ComponentId> {
    Ones(mask.into()).map(move |bit| ComponentId((group * PLANE_SETS) as u32 + bit))
}
