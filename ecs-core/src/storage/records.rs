use super::ComponentId;
use super::bits::{Bits, Ones};
use crate::entity::Entity;
use crate::util::prefetch;

/// The entities that filters can see, and the sets that each one is in.
///
/// An entity is *resident* from the round that stores its first components until the round that
/// drops its last. That differs from being alive, which a command changes at once.
#[derive(Debug, Default)]
pub struct Records {
    residents: Bits,
    records: Vec<Record>,
    /// Membership of the sets from 32 upwards: one plane for every 32 sets, in pages on demand.
    planes: Vec<Vec<Option<Box<[u32; PLANE_PAGE]>>>>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Record {
    /// Zero if no entity resides here.
    pub(crate) version: u32,
    /// Membership of the sets 1 to 31. No entity is in set 0, so that bit is `IN_PLANES`.
    sets: u32,
}

const IN_PLANES: u32 = 1;
const PLANE_SETS: usize = u32::BITS as usize;
const PLANE_PAGE: usize = 1024;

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
        record.is_some_and(|record| record.version == entity.version())
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, entity: Entity) {
        prefetch(self.records.as_ptr().wrapping_add(entity.index() as usize));
    }

    /// The resident at `index`.
    #[inline(always)]
    pub(crate) fn entity_at(&self, index: u32) -> Entity {
        Entity::from_parts(index, self.records[index as usize].version)
    }

    #[inline]
    pub(super) fn admit(&mut self, entity: Entity) {
        let index = entity.index() as usize;
        if index >= self.records.len() {
            self.grow(index);
        }
        self.records[index].version = entity.version();
        self.residents.insert(entity.index());
    }

    #[cold]
    fn grow(&mut self, index: usize) {
        self.records
            .resize((index + 1).next_multiple_of(64), Record::default());
    }

    /// Forgets an entity that is in no set any more.
    #[inline]
    pub(super) fn dismiss(&mut self, index: u32) {
        self.records[index as usize] = Record::default();
        self.residents.remove(index);
    }

    #[inline(always)]
    pub(super) fn join(&mut self, index: u32, set: ComponentId) {
        *self.mask_mut(index, set) |= 1 << (set.index() % PLANE_SETS);
    }

    /// Panics unless each of the `len` indices from `first` upwards has a record.
    pub(super) fn join_each(&mut self, first: u32, len: usize, set: ComponentId) {
        let records = &mut self.records[first as usize..][..len];
        if set.index() < PLANE_SETS {
            records
                .iter_mut()
                .for_each(|record| record.sets |= 1 << set.index());
        } else {
            (first..).take(len).for_each(|index| self.join(index, set));
        }
    }

    #[inline(always)]
    pub(super) fn leave(&mut self, index: u32, set: ComponentId) {
        *self.mask_mut(index, set) &= !(1 << (set.index() % PLANE_SETS));
    }

    #[inline(always)]
    fn mask_mut(&mut self, index: u32, set: ComponentId) -> &mut u32 {
        match set.index() / PLANE_SETS {
            0 => &mut self.records[index as usize].sets,
            plane => self.plane_mask_mut(index as usize, plane - 1),
        }
    }

    fn plane_mask_mut(&mut self, index: usize, plane: usize) -> &mut u32 {
        self.records[index].sets |= IN_PLANES;
        if plane >= self.planes.len() {
            self.planes.resize(plane + 1, Vec::new());
        }
        let (pages, page) = (&mut self.planes[plane], index / PLANE_PAGE);
        if page >= pages.len() {
            pages.resize(page + 1, None);
        }
        &mut pages[page].get_or_insert_with(|| Box::new([0; PLANE_PAGE]))[index % PLANE_PAGE]
    }

    /// How many groups of 32 sets the resident at `index` may be in.
    #[inline(always)]
    pub(super) fn group_count(&self, index: u32) -> usize {
        let in_planes = self.records[index as usize].sets & IN_PLANES != 0;
        if in_planes { 1 + self.planes.len() } else { 1 }
    }

    /// The sets of one group that the resident at `index` is in.
    #[inline(always)]
    pub(super) fn group(
        &self,
        index: u32,
        group: usize,
    ) -> impl Iterator<Item = ComponentId> + use<> {
        let index = index as usize;
        let mask = match group {
            0 => self.records[index].sets & !IN_PLANES,
            _ => match self.planes[group - 1].get(index / PLANE_PAGE) {
                Some(Some(page)) => page[index % PLANE_PAGE],
                _ => 0,
            },
        };
        Ones(mask.into()).map(move |bit| ComponentId((group * PLANE_SETS) as u32 + bit))
    }

    /// Like [`group`](Self::group), and the resident leaves each set as it is handed out.
    #[inline(always)]
    pub(super) fn drain_group(
        &mut self,
        index: u32,
        group: usize,
    ) -> impl Iterator<Item = ComponentId> {
        let index = index as usize;
        let (mut mask, kept) = match group {
            0 => (Some(&mut self.records[index].sets), IN_PLANES),
            _ => match self.planes[group - 1].get_mut(index / PLANE_PAGE) {
                Some(Some(page)) => (Some(&mut page[index % PLANE_PAGE]), 0),
                _ => (None, 0),
            },
        };
        std::iter::from_fn(move || {
            let mask = mask.as_deref_mut()?;
            let bit = Ones((*mask & !kept).into()).next()?;
            *mask &= !(1 << bit);
            Some(ComponentId((group * PLANE_SETS) as u32 + bit))
        })
    }

    /// The sets that the resident at `index` is in.
    #[inline]
    pub(crate) fn sets_of(&self, index: u32) -> impl Iterator<Item = ComponentId> {
        (0..self.group_count(index)).flat_map(move |group| self.group(index, group))
    }

    pub(super) fn reserve(&mut self, entities: usize) {
        let wanted = entities.saturating_add(64);
        self.records
            .reserve(wanted.saturating_sub(self.records.len()));
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.residents.shrink_to_fit();
        let last = self.records.iter().rposition(|record| record.version != 0);
        self.records.truncate(last.map_or(0, |last| last + 1));
        self.records.shrink_to_fit();
        for page in self.planes.iter_mut().flatten() {
            page.take_if(|masks| masks.iter().all(|&mask| mask == 0));
        }
    }
}
