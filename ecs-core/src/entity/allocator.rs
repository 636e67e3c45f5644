use std::mem;

use slotmap::{DefaultKey, Key, SecondaryMap};

use super::blocks::Blocks;
use super::id::{Entity, VIEW_START};
use super::kind::{EntityKind, Ids};
use super::page::{GROUP, IdPage};
use super::stack::Stack;
use super::view_ids::ViewIds;
use crate::pages::Mirror;

/// Decides which ids are alive and which one comes next.
///
/// ```text
/// free --allocate--> alive --kill--> dead --release--> free, or dead for ever on the last version
/// ```
///
/// A dead id keeps its index until it is released, so that its components can still be read. One that is
/// never released is *retired*, and can be revived.
pub(crate) struct Allocator {
    /// Unlike a `SlotMap`, this lets a restore set the version of one slot, and has no order of its own.
    pub(super) living: SecondaryMap<DefaultKey, ()>,
    /// The free ids. With ids by kind they are in `blocks` instead.
    pub(super) stack: Stack,
    pub(super) blocks: Option<Box<Blocks>>,
    /// The lowest index that has been neither issued nor set aside.
    pub(super) unused: u32,
    /// Marked by group.
    pub(super) mirror: Mirror<IdPage>,
    pub(super) limits: Limits,
    pub(super) view: ViewIds,
}

#[derive(Clone, Copy)]
pub(super) struct Limits {
    last_version: u32,
    last_index: u32,
}

impl Default for Allocator {
    fn default() -> Self {
        Self {
            living: SecondaryMap::new(),
            stack: Stack::default(),
            blocks: None,
            // slotmap keeps the first index for itself.
            unused: 1,
            mirror: Mirror::default(),
            limits: Limits {
                last_version: u32::MAX,
                last_index: VIEW_START - 1,
            },
            view: ViewIds::default(),
        }
    }
}

impl Allocator {
    pub fn order(&self) -> Ids {
        self.blocks.as_ref().map_or(Ids::BySpawn, |_| Ids::ByKind)
    }

    pub fn set_order(&mut self, order: Ids) {
        match (self.blocks.take(), order) {
            (None, Ids::ByKind) => {
                let blocks = self.blocks.insert(Blocks::new(self.unused).into());
                (mem::take(&mut self.stack).ids().iter()).for_each(|&it| blocks.put(it));
            }
            (Some(blocks), Ids::BySpawn) => {
                (blocks.all_ready().into_iter().rev()).for_each(|it| self.release(it));
            }
            (unchanged, _) => return self.blocks = unchanged,
        }
        self.mirror.forget();
    }

    /// `kind` is asked only with ids by kind.
    #[inline(always)]
    pub fn allocate(&mut self, kind: impl FnOnce() -> EntityKind) -> Entity {
        let entity = match self.blocks {
            Some(_) => self.next_of_kind(kind()),
            None => self.stack.pop().unwrap_or_else(|| self.next_unused()),
        };
        self.living.insert(entity.key(), ());
        self.mark(entity);
        entity
    }

    pub fn allocate_view(&mut self) -> Entity {
        self.view.allocate()
    }

    #[inline(always)]
    fn next_unused(&mut self) -> Entity {
        self.require_room(1);
        self.unused += 1;
        Entity::from_parts(self.unused - 1, 1)
    }

    #[inline(always)]
    fn next_of_kind(&mut self, kind: EntityKind) -> Entity {
        let pool = self.blocks().pool_for(kind);
        self.blocks().take(pool).unwrap_or_else(|| self.grow(pool))
    }

    #[inline(always)]
    fn mark(&mut self, entity: Entity) {
        self.mirror.mark((entity.index() / GROUP) as usize);
    }

    #[inline(always)]
    fn blocks(&mut self) -> &mut Blocks {
        self.blocks.as_mut().expect("ids are by kind")
    }

    /// Gives a pool another block, and takes the first id of that.
    #[cold]
    fn grow(&mut self, pool: usize) -> Entity {
        self.require_room(Blocks::MOST_GROWTH as usize);
        let start = self.unused;
        self.unused = self.blocks().grow(pool, start);
        (start / GROUP..self.unused / GROUP).for_each(|group| self.mirror.mark(group as usize));
        self.blocks().take(pool).expect("a block is never empty")
    }

    /// The same ids as `count` calls to `allocate`.
    pub fn allocate_many(&mut self, kind: EntityKind, count: usize) -> Vec<Entity> {
        self.require_room(count);
        let mut entities = Vec::with_capacity(count);
        if self.blocks.is_none() {
            entities.extend((0..count).map_while(|_| self.stack.pop()));
            let start = self.unused;
            self.unused += (count - entities.len()) as u32;
            entities.extend((start..self.unused).map(|index| Entity::from_parts(index, 1)));
        }
        while entities.len() < count {
            let pool = self.blocks().pool_for(kind);
            entities.push(self.blocks().take(pool).unwrap_or_else(|| self.grow(pool)));
            self.blocks().take_many(pool, &mut entities, count);
        }
        insert_all(&mut self.living, &entities);
        if self.mirror.chunks() > 0 {
            entities.iter().for_each(|&entity| self.mark(entity));
        }
        entities
    }

    #[inline]
    fn require_room(&self, count: usize) {
        let unused = (self.limits.last_index - (self.unused - 1)) as usize;
        assert!(
            count <= unused + self.stack.ids().len(),
            "the world has run out of entity ids; despawn the entities that are no longer needed"
        );
    }

    /// Whether it is alive, and is no view entity.
    #[inline]
    pub fn is_simulated(&self, entity: Entity) -> bool {
        self.living.contains_key(entity.key())
    }

    #[inline]
    pub fn is_alive(&self, entity: Entity) -> bool {
        self.is_simulated(entity) || {
            std::hint::cold_path();
            self.view.is_alive(entity)
        }
    }

    /// Returns whether the entity was alive.
    #[inline]
    pub fn kill(&mut self, entity: Entity) -> bool {
        let was_alive = self.living.remove(entity.key()).is_some();
        if was_alive {
            self.mark(entity);
        }
        was_alive || entity.is_view() && self.view.kill(entity)
    }

    /// Frees the index of an entity, which must have been killed since the last snapshot, once.
    #[inline(always)]
    pub fn release(&mut self, entity: Entity) {
        // The version would wrap around, and old ids would come back to life.
        if entity.version() == self.limits.last_version {
            return;
        }
        let next = Entity::from_parts(entity.index(), entity.version() + 2);
        match &mut self.blocks {
            _ if entity.index() >= VIEW_START => self.view.put(next),
            Some(blocks) => blocks.put(next),
            None => self.stack.push(next),
        }
    }

    /// Kills and releases an entity, which must be alive.
    #[inline]
    pub fn free(&mut self, entity: Entity) {
        self.kill(entity);
        self.release(entity);
    }

    /// One of these ids whose index is alive, free or unused. It looks at every id, and nothing may be
    /// queued.
    pub fn first_not_retired(&self, ids: impl Iterator<Item = Entity>) -> Option<Entity> {
        let mut ids = Vec::from_iter(ids);
        ids.sort_unstable();
        let first_from = |index| ids.get(ids.partition_point(|it| it.index() < index));
        let ready = self.blocks.as_deref().map(Blocks::all_ready);
        let free = ready.as_deref().unwrap_or(self.stack.ids());
        let mut others = self.iter().chain(free.iter().copied());
        let taken = others
            .find_map(|other| first_from(other.index()).filter(|it| it.index() == other.index()));
        taken.or_else(|| first_from(self.unused)).copied()
    }

    /// The index must be retired: killed, and never released.
    pub fn revive(&mut self, entity: Entity) {
        self.living.insert(entity.key(), ());
        self.mark(entity);
    }

    /// How many entities of the simulation are alive.
    #[inline]
    pub fn len(&self) -> usize {
        self.living.len()
    }

    pub fn view_len(&self) -> usize {
        self.view.len()
    }

    /// The living view entities in ascending order.
    pub fn view_iter(&self) -> impl Iterator<Item = Entity> {
        self.view.iter()
    }

    /// The living entities of the simulation in ascending order.
    pub fn iter(&self) -> impl Iterator<Item = Entity> {
        self.living.keys().map(|key| Entity(key.data()))
    }

    pub fn reserve(&mut self, additional: usize) {
        self.require_room(additional);
        // The last block may be nearly unused.
        let slack =
            (self.blocks.as_ref()).map_or(0, |_| additional.min(Blocks::MOST_GROWTH as usize));
        let new = additional.saturating_sub(self.unused as usize - 1 - self.len());
        self.living.set_capacity(self.unused as usize + new + slack);
    }

    pub fn shrink_to_fit(&mut self) {
        self.stack.shrink_to_fit();
    }

    /// Frees the pages that no snapshot shares.
    pub fn release_pages(&mut self) {
        self.stack.release_pages();
        self.mirror.shrink_to_fit();
    }
}

/// Apart from its owner, the map's counters can stay in registers. Highest first, it grows once.
#[inline(never)]
fn insert_all(living: &mut SecondaryMap<DefaultKey, ()>, entities: &[Entity]) {
    let mut map = mem::take(living);
    entities
        .iter()
        .rev()
        .for_each(|it| _ = map.insert(it.key(), ()));
    *living = map;
}

// The real limits take billions of steps to reach, so these tests lower them.
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slot_is_retired_on_its_last_version() {
        let mut allocator = Allocator::default();
        allocator.limits.last_version = 5;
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
        let mut allocator = Allocator::default();
        allocator.limits.last_version = 3;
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
        let mut allocator = Allocator::default();
        allocator.limits.last_index = 2;
        for _ in 0..3 {
            allocator.allocate(EntityKind::default);
        }
    }
}
