//! The order of an allocator's free ids, which slotmap neither shows nor serialises.

use slotmap::Key;

use crate::entity::{Allocator, Entity, Life};
use crate::error::Result;

impl Allocator {
    /// The ids that `allocate` will give before it takes an index that was never used.
    pub fn next_ids(&self) -> Vec<Entity> {
        let mut slots = self.slots.clone();
        let next = std::iter::repeat_with(|| Entity(slots.insert(Life::Alive).data()));
        next.take_while(|entity| entity.version() > 1).collect()
    }

    /// After a flush, only ids on their last version are dead and not released.
    pub fn retired_ids(&self) -> Vec<Entity> {
        self.slots
            .iter()
            .filter(|(_, life)| **life == Life::Dead)
            .map(|(key, _)| Entity(key.data()))
            .collect()
    }

    /// The allocator that gives these lists. Together they must use each index from 1 up once.
    pub fn rebuild(alive: &[Entity], next: &[Entity], retired: &[Entity]) -> Result<Self, String> {
        let count = alive.len() + next.len() + retired.len();
        // slotmap's serde form, which is the only way to set a version. Slot 0 is its own.
        let mut slots = vec![(None, 0); count + 1];
        let mut occupy = |entity: Entity, life, version: Option<u32>| {
            let slot = slots
                .get_mut(entity.index() as usize)
                .filter(|_| entity.index() != 0);
            let slot = slot.ok_or_else(|| {
                format!("the index of {entity} is not from 1 to {count}, the number of ids")
            })?;
            let version = version.ok_or_else(|| format!("{entity} cannot have this version"))?;
            match std::mem::replace(slot, (Some(life), version)) {
                (None, _) => Ok(()),
                _ => Err(format!("the index of {entity} comes twice")),
            }
        };
        alive
            .iter()
            .try_for_each(|&it| occupy(it, Life::Alive, Some(it.version())))?;
        retired.iter().try_for_each(|&it| {
            occupy(
                it,
                Life::Dead,
                Some(it.version()).filter(|&last| last == u32::MAX),
            )
        })?;
        // Each free id starts as the one before it, and is released below.
        next.iter()
            .try_for_each(|&it| occupy(it, Life::Dead, it.version().checked_sub(2)))?;

        let slots = postcard::to_allocvec(&slots).and_then(|bytes| postcard::from_bytes(&bytes));
        let mut allocator = Self {
            slots: slots.map_err(|error| error.to_string())?,
            alive: alive.len(),
            ..Self::default()
        };
        for entity in next.iter().rev() {
            allocator.release(Entity::from_parts(entity.index(), entity.version() - 2));
        }
        Ok(allocator)
    }
}
