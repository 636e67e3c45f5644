//! Where each entity stands in a document.

use std::collections::HashMap;

use crate::entity::Entity;

pub(super) struct Positions<'a> {
    entities: &'a [Entity],
    /// By index. It is only a guess, which `entities` confirms.
    by_index: Vec<u32>,
    /// An index may be huge, so nothing is sized by one.
    others: HashMap<Entity, u32>,
}

const NONE: u32 = u32::MAX;

impl<'a> Positions<'a> {
    /// `ids` is the number of all ids in the document. Fails with an entity that comes twice.
    pub fn new(entities: &'a [Entity], ids: usize) -> Result<Self, Entity> {
        let mut positions = Self {
            entities,
            by_index: vec![NONE; ids + 1],
            others: HashMap::new(),
        };
        for (position, &entity) in (0..).zip(entities) {
            if let Some(slot @ &mut NONE) = positions.by_index.get_mut(entity.index() as usize) {
                *slot = position;
            } else if positions.get(entity).is_none() {
                positions.others.insert(entity, position);
            } else {
                return Err(entity);
            }
        }
        Ok(positions)
    }

    #[inline]
    pub fn get(&self, entity: Entity) -> Option<u32> {
        let guess = self.by_index.get(entity.index() as usize);
        let found = guess.filter(|&&it| self.entities.get(it as usize) == Some(&entity));
        found.or_else(|| self.others.get(&entity)).copied()
    }
}
