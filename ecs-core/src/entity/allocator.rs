use slotmap::{DefaultKey, Key, SlotMap};

use super::id::Entity;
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
    alive: usize,
    last_version: u32,
    max_slots: usize,
}

#[derive(Clone, Copy, PartialEq)]

pub(crate) enum Life {
    Alive,
    Dead,
}

impl Default for Allocator {
    fn default() -> Self {
        Self {
            slots: SlotMap::new(),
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
    /// What `allocate` will give before it takes an index that was never used.
    pub next: Vec<Entity>,
    /// The ids whose index has run out of versions.
    pub retired: Vec<Entity>,
}

impl Owner for Allocator {
    type Contents<'a> = IdContents;

    /// A slot map's clone keeps the order of its free list.
    fn copy_from(&mut self, source: &Self) {
        let Self {
            slots,
            alive,
            last_version: _,
            max_slots: _,
        } = source;
        self.slots.clone_from(slots);
        self.alive = *alive;
    }

    fn contents(&self) -> IdContents {
        let Self {
            slots,
            alive: _,
            last_version: _,
            max_slots: _,
        } = self;
        // slotmap neither shows nor serialises its free list, so a clone is asked for ids.
        let mut slots = slots.clone();
        let next = std::iter::repeat_with(|| Entity(slots.insert(Life::Alive).data()));
        IdContents {
            alive: self.iter().collect(),
            next: next.take_while(|entity| entity.version() > 1).collect(),
            // After a flush, no other dead id is waiting to be released.
            retired: self.with_life(Life::Dead).collect(),
        }
    }
}

impl Allocator {
    /// In `slots`, the index of each id in `next` holds the version before it, as dead.
    pub fn from_slots(slots: SlotMap<DefaultKey, Life>, next: &[Entity]) -> Self {
        let mut allocator = Self {
            slots,
            ..Self::default()
        };
        allocator.alive = allocator.iter().count();
        for entity in next.iter().rev() {
            allocator.release(Entity::from_parts(entity.index(), entity.version() - 2));
        }
        allocator
    }

    #[inline]
    pub fn allocate(&mut self) -> Entity {
        self.require_room(1);
        self.alive += 1;
        Entity(self.slots.insert(Life::Alive).data())
    }

    pub fn allocate_many(&mut self, count: usize) -> Vec<Entity> {
        self.require_room(count);
        self.alive += count;
        let mut entities = Vec::with_capacity(count);
        // Moved to the stack, the map's counters can stay in registers.
        let mut slots = std::mem::take(&mut self.slots);
        entities.extend((0..count).map(|_| Entity(slots.insert(Life::Alive).data())));
        self.slots = slots;
        entities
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

    /// Frees the index of a killed entity.
    #[inline]
    pub fn release(&mut self, entity: Entity) {
        // slotmap would wrap the version around, and old ids would come back to life.
        if entity.version() != self.last_version {
            self.slots.remove(entity.0.into());
        }
    }

    /// Kills and releases a living entity.
    #[inline]
    pub fn free(&mut self, entity: Entity) {
        if entity.version() == self.last_version {
            self.kill(entity);
        } else if self.slots.remove(entity.0.into()).is_some() {
            self.alive -= 1;
        }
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
        self.slots.reserve(additional);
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
            let entity = allocator.allocate();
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
    #[should_panic(expected = "run out of entity ids")]
    fn running_out_of_ids_says_so() {
        let mut allocator = Allocator {
            max_slots: 2,
            ..Allocator::default()
        };
        for _ in 0..3 {
            allocator.allocate();
        }
    }
}
