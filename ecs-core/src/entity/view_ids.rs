//! The ids of view entities. No snapshot holds them, and their order decides nothing.

use super::id::{Entity, VIEW_START};

#[derive(Default)]
pub(super) struct ViewIds {
    /// From `VIEW_START` on: the version of the living entity, or 0.
    versions: Vec<u32>,
    free: Vec<Entity>,
    alive: usize,
}

impl ViewIds {
    pub fn allocate(&mut self) -> Entity {
        let entity = self.free.pop().unwrap_or_else(|| {
            let index = VIEW_START + self.versions.len() as u32;
            assert!(
                index < u32::MAX,
                "the world has run out of ids for view entities; despawn those that are no longer needed"
            );
            self.versions.push(0);
            Entity::from_parts(index, 1)
        });
        self.versions[position(entity)] = entity.version();
        self.alive += 1;
        entity
    }

    #[inline]
    pub fn is_alive(&self, entity: Entity) -> bool {
        self.versions.get(position(entity)) == Some(&entity.version())
    }

    /// Returns whether the entity was alive.
    #[cold]
    pub fn kill(&mut self, entity: Entity) -> bool {
        let was_alive = self.is_alive(entity);
        if was_alive {
            self.versions[position(entity)] = 0;
            self.alive -= 1;
        }
        was_alive
    }

    /// Makes an id ready to be issued.
    #[cold]
    pub fn put(&mut self, entity: Entity) {
        self.free.push(entity);
    }

    pub fn len(&self) -> usize {
        self.alive
    }

    /// The living entities in ascending order.
    pub fn iter(&self) -> impl Iterator<Item = Entity> {
        let used = self
            .versions
            .iter()
            .zip(VIEW_START..)
            .filter(|it| *it.0 != 0);
        used.map(|(&version, index)| Entity::from_parts(index, version))
    }
}

/// Past all versions, for an entity of the simulation.
#[inline]
fn position(entity: Entity) -> usize {
    (entity.index().checked_sub(VIEW_START)).map_or(usize::MAX, |it| it as usize)
}
