use std::mem;

use slotmap::{DefaultKey, Key, SlotMap};

use super::blocks::{Blocks, KindContents};
use super::id::Entity;
use super::kind::{EntityKind, Ids};
use crate::owner::Owner;

/// Decides which ids are alive and which one comes next.
///
/// ```text
/// free --allocate--> alive --kill--> dead --release--> free, or dead for ever on the last version
/// ```
///
/// A dead id keeps its index until it is released, so that its components can still be read.
pub(crate) struct Allocator {
    slots: SlotMap<DefaultKey, Life>,
    /// With ids by kind. Every slot then stays occupied, so that slotmap's own order plays no part.
    /// The newest block gets its slots when it is first used.
    blocks: Option<Box<Blocks>>,
    /// The lowest index that has been neither issued nor set aside.
    unused: u32,
    alive: usize,
    last_version: u32,
    max_slots: usize,
}

#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Life {
    Alive,
    Dead,
    /// Set aside in a block, and not issued yet.
    Ready,
}

impl Default for Allocator {
    fn default() -> Self {
        Self {
            slots: SlotMap::new(),
            blocks: None,
            unused: 1,
            alive: 0,
            last_version: u32::MAX,
            // slotmap keeps the first and the last index for itself.
            max_slots: u32::MAX as usize - 1,
        }
    }
}

/// Together the lists use each index from 1 up once.
pub(crate) struct IdContents {
    pub alive: Vec<Entity>,
    /// By spawn: what `allocate` will give before it takes an unused index. By kind: all that is
    /// set aside, in ascending order.
    pub next: Vec<Entity>,
    /// The ids whose index has run out of versions.
    pub retired: Vec<Entity>,
    /// With ids by kind.
    pub kinds: Option<Vec<KindContents>>,
}

impl Owner for Allocator {
    type Contents<'a> = IdContents;

    /// A slot map's clone keeps the order of its free list.
    fn copy_from(&mut self, source: &Self) {
        let Self {
            slots,
            blocks,
            unused,
            alive,
            last_version: _,
            max_slots: _,
        } = source;
        self.slots.clone_from(slots);
        match blocks {
            Some(blocks) => self.blocks.get_or_insert_default().copy_from(blocks),
            None => self.blocks = None,
        }
        (self.unused, self.alive) = (*unused, *alive);
    }

    fn contents(&self) -> IdContents {
        let Self {
            slots,
            blocks,
            unused,
            alive: _,
            last_version: _,
            max_slots: _,
        } = self;
        let (next, kinds) = blocks.as_deref().map(Blocks::contents).unzip();
        let vacant = || {
            // slotmap neither shows nor serialises its free list, so a clone is asked for ids.
            let mut clone = slots.clone();
            (slots.len() + 1..*unused as usize)
                .map(|_| Entity(clone.insert(Life::Alive).data()))
                .collect()
        };
        IdContents {
            alive: self.iter().collect(),
            next: next.unwrap_or_else(vacant),
            // After a flush, no other dead id is waiting to be released.
            retired: self.with_life(Life::Dead).collect(),
            kinds,
        }
    }
}

impl Allocator {
    /// Each of `next` must be in `slots`: by spawn as the dead id before it, and by kind as ready.
    pub fn from_slots(
        slots: SlotMap<DefaultKey, Life>,
        next: &[Entity],
        kinds: Option<&[KindContents]>,
    ) -> Result<Self, String> {
        let unused = slots.len() as u32 + 1;
        let mut allocator = Self {
            slots,
            unused,
            ..Self::default()
        };
        allocator.alive = allocator.iter().count();
        match kinds {
            Some(kinds) => {
                allocator.blocks = Some(Blocks::from_contents(next, kinds, unused)?.into())
            }
            None => {
                for entity in next.iter().rev() {
                    allocator.release(Entity::from_parts(entity.index(), entity.version() - 2));
                }
            }
        }
        Ok(allocator)
    }

    pub fn order(&self) -> Ids {
        self.blocks.as_ref().map_or(Ids::BySpawn, |_| Ids::ByKind)
    }

    pub fn set_order(&mut self, order: Ids) {
        match (self.blocks.take(), order) {
            (None, Ids::ByKind) => {
                let mut blocks = Box::<Blocks>::default();
                while self.slots.len() + 1 < self.unused as usize {
                    blocks.put(Entity(self.slots.insert(Life::Ready).data()));
                }
                self.blocks = Some(blocks);
            }
            (Some(blocks), Ids::BySpawn) => {
                self.add_slots(self.unused, Life::Ready);
                (blocks.contents().0.into_iter().rev()).for_each(|it| self.release(it))
            }
            (unchanged, _) => self.blocks = unchanged,
        }
    }

    /// `kind` is asked only with ids by kind.
    #[inline(always)]
    pub fn allocate(&mut self, kind: impl FnOnce() -> EntityKind) -> Entity {
        if self.blocks.is_some() {
            return self.allocate_by_kind(kind());
        }
        self.require_room(1);
        self.alive += 1;
        let entity = Entity(self.slots.insert(Life::Alive).data());
        self.unused = self.unused.max(entity.index() + 1);
        entity
    }

    #[inline]
    fn allocate_by_kind(&mut self, kind: EntityKind) -> Entity {
        let pool = self.blocks().pool_for(kind);
        self.allocate_from(pool)
    }

    #[inline(always)]
    fn allocate_from(&mut self, pool: usize) -> Entity {
        let entity = self.blocks().take(pool).unwrap_or_else(|| self.grow(pool));
        self.issue(entity);
        self.alive += 1;
        entity
    }

    #[inline(always)]
    fn issue(&mut self, entity: Entity) {
        if !self.slots.contains_key(entity.0.into()) {
            self.add_slots(self.unused, Life::Ready);
        }
        self.slots[entity.0.into()] = Life::Alive;
    }

    /// Adds the slots that are missing below an index.
    #[cold]
    fn add_slots(&mut self, end: u32, life: Life) {
        // Moved to the stack, the map's counters can stay in registers.
        let mut slots = mem::take(&mut self.slots);
        (slots.len() + 1..end as usize).for_each(|_| _ = slots.insert(life));
        self.slots = slots;
    }

    #[inline(always)]
    fn blocks(&mut self) -> &mut Blocks {
        self.blocks.as_mut().expect("ids are by kind")
    }

    /// Gives a pool another block, and takes the first id of that.
    #[cold]
    fn grow(&mut self, pool: usize) -> Entity {
        let unused = self.unused;
        self.add_slots(unused, Life::Ready);
        self.require_room(Blocks::MOST_GROWTH as usize);
        self.unused = self.blocks().grow(pool, unused);
        self.blocks().take(pool).expect("a block is never empty")
    }

    /// The same ids as `count` calls to `allocate`.
    pub fn allocate_many(&mut self, kind: EntityKind, count: usize) -> Vec<Entity> {
        self.require_room(count);
        let mut entities = Vec::with_capacity(count);
        if self.blocks.is_none() {
            // As in `add_slots`.
            let mut slots = mem::take(&mut self.slots);
            entities.extend((0..count).map(|_| Entity(slots.insert(Life::Alive).data())));
            self.unused = self.unused.max(slots.len() as u32 + 1);
            (self.slots, self.alive) = (slots, self.alive + count);
        }
        while entities.len() < count {
            let (pool, start) = (self.blocks().pool_for(kind), entities.len());
            entities.push(self.blocks().take(pool).unwrap_or_else(|| self.grow(pool)));
            self.blocks().take_many(pool, &mut entities, count);
            self.issue_ascending(&entities[start..]);
        }
        entities
    }

    fn issue_ascending(&mut self, entities: &[Entity]) {
        let [first, last] = [0, entities.len() - 1].map(|it| entities[it].index());
        if first as usize > self.slots.len() && (last - first) as usize == entities.len() - 1 {
            self.add_slots(first, Life::Ready);
            self.add_slots(last + 1, Life::Alive);
        } else {
            entities.iter().for_each(|&entity| self.issue(entity));
        }
        self.alive += entities.len();
    }

    #[inline]
    fn require_room(&self, count: usize) {
        assert!(
            count <= self.max_slots.saturating_sub(self.slots.len()),
            "the world has run out of entity ids; despawn the entities that are no longer needed"
        );
    }

    #[inline]
    pub fn is_alive(&self, entity: Entity) -> bool {
        self.slots.get(entity.0.into()) == Some(&Life::Alive)
    }

    /// Returns whether the entity was alive.
    #[inline]
    pub fn kill(&mut self, entity: Entity) -> bool {
        let Some(life @ Life::Alive) = self.slots.get_mut(entity.0.into()) else {
            return false;
        };
        *life = Life::Dead;
        self.alive -= 1;
        true
    }

    /// Frees the index of an entity, which must have been killed, once.
    #[inline]
    pub fn release(&mut self, entity: Entity) {
        // slotmap would wrap the version around, and old ids would come back to life.
        if entity.version() == self.last_version {
            return self.slots[entity.0.into()] = Life::Dead;
        }
        self.slots.remove(entity.0.into());
        if let Some(blocks) = &mut self.blocks {
            // The only vacant slot is this one, which comes back with its next version.
            blocks.put(Entity(self.slots.insert(Life::Ready).data()));
        }
    }

    /// Kills and releases an entity, which must be alive.
    #[inline]
    pub fn free(&mut self, entity: Entity) {
        self.alive -= 1;
        self.release(entity);
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.alive
    }

    /// The living entities in ascending order.
    pub fn iter(&self) -> impl Iterator<Item = Entity> {
        self.with_life(Life::Alive)
    }

    fn with_life(&self, wanted: Life) -> impl Iterator<Item = Entity> {
        let found = self.slots.iter().filter(move |(_, life)| **life == wanted);
        found.map(|(key, _)| Entity(key.data()))
    }

    pub fn reserve(&mut self, additional: usize) {
        self.require_room(additional);
        // The last block may be nearly unused.
        let spare = self
            .blocks
            .as_ref()
            .map_or(0, |_| additional.min(Blocks::MOST_GROWTH as usize));
        self.slots.reserve(additional + spare);
    }

    pub fn shrink_to_fit(&mut self) {
        self.blocks
            .iter_mut()
            .for_each(|blocks| blocks.shrink_to_fit());
    }
}

/// Ids that have just been issued, with what it takes to work out the allocator as it was before.
#[cfg(feature = "serde")]
pub(crate) struct Issued {
    pub ids: Vec<Entity>,
    unused: u32,
    /// By hash, for each kind among the ids: what [`Blocks::common_spawns`] gave.
    common_spawns: std::collections::BTreeMap<u64, Option<u32>>,
}

#[cfg(feature = "serde")]
impl Allocator {
    pub fn allocate_each(&mut self, kinds: impl Iterator<Item = EntityKind>) -> Issued {
        let mut issued = Issued {
            ids: Vec::new(),
            unused: self.unused,
            common_spawns: Default::default(),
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

    /// The contents before `allocate_each`. Nothing else may have changed the allocator since.
    pub fn contents_before(&self, issued: &Issued) -> IdContents {
        let IdContents {
            mut alive,
            next,
            retired,
            mut kinds,
        } = self.contents();
        let taken = std::collections::BTreeSet::from_iter(&issued.ids);
        alive.retain(|it| !taken.contains(it));
        let mut next = [&issued.ids[..], &next].concat();
        next.retain(|it| it.index() < issued.unused);
        if let Some(kinds) = &mut kinds {
            next.sort_unstable();
            kinds.retain_mut(|kind| {
                kind.groups
                    .retain(|group| group * super::blocks::GROUP < issued.unused);
                match issued.common_spawns.get(&kind.hash) {
                    Some(None) => return false,
                    Some(&Some(before)) => kind.common_spawns = before,
                    None => {}
                }
                true
            });
        }
        IdContents {
            alive,
            next,
            retired,
            kinds,
        }
    }
}

// The real limits take billions of steps to reach, so these tests lower them.
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slot_is_retired_on_its_last_version() {
        let mut allocator = Allocator {
            last_version: 5,
            ..Allocator::default()
        };
        let mut ids = Vec::new();
        for round in 0..7 {
            let entity = allocator.allocate(EntityKind::default);
            assert!(ids.iter().all(|&old| !allocator.is_alive(old)));
            if round < 3 {
                allocator.kill(entity);
                allocator.release(entity);
            } else {
                allocator.free(entity);
            }
            ids.push(entity);
        }
        assert_eq!(format!("{ids:?}"), "[1v1, 1v3, 1v5, 2v1, 2v3, 2v5, 3v1]");
        assert_eq!(allocator.len(), 0);
    }

    #[test]
    fn a_block_retires_a_slot_too() {
        let mut allocator = Allocator {
            last_version: 3,
            ..Allocator::default()
        };
        allocator.set_order(Ids::ByKind);
        let ids = [(); 5].map(|()| {
            let entity = allocator.allocate(EntityKind::default);
            allocator.free(entity);
            entity
        });
        assert_eq!(format!("{ids:?}"), "[1v1, 1v3, 2v1, 2v3, 3v1]");
    }

    #[test]
    #[should_panic(expected = "run out of entity ids")]
    fn running_out_of_ids_says_so() {
        let mut allocator = Allocator {
            max_slots: 2,
            ..Allocator::default()
        };
        for _ in 0..3 {
            allocator.allocate(EntityKind::default);
        }
    }
}
