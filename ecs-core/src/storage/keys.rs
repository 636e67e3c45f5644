use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use super::bits::Bits;
use super::paged::Paged;
use crate::entity::Entity;

/// The unique names of entities. See [`World::set_key`](crate::World::set_key).
///
/// ```
/// # use ecs_core::{Key, World};
/// let mut world = World::new();
/// let hero = world.spawn(Key::new("hero"));
/// let rat = world.spawn(Key::generated("rat"));
///
/// assert_eq!(world.keys().find("hero"), Some(hero));
/// assert_eq!(world.keys().of(rat), Some("rat#1"));
/// ```
#[derive(Default)]
pub struct Keys {
    /// The indices that have an entry in `by_index`.
    named: Bits,
    by_index: Paged<Option<(Entity, Arc<str>)>>,
    by_name: HashMap<Arc<str>, Entity>,
    /// The number in the latest generated key.
    pub(crate) generated: u64,
}

impl Keys {
    /// The entity that has this key, in constant time.
    pub fn find(&self, key: &str) -> Option<Entity> {
        self.by_name.get(key).copied()
    }

    /// The entity's key.
    pub fn of(&self, entity: Entity) -> Option<&str> {
        let (holder, key) = self.by_index.get(entity.index())?.as_ref()?;
        (*holder == entity).then_some(key)
    }

    /// Every entity that has a key, in ascending entity index.
    pub fn iter(&self) -> impl Iterator<Item = (Entity, &str)> {
        let entries = self
            .named
            .indices()
            .filter_map(|index| self.by_index.get(index)?.as_ref());
        entries.map(|(entity, key)| (*entity, &**key))
    }

    /// The next free key of the form `prefix#number`.
    pub(crate) fn generate(&mut self, prefix: &str) -> Arc<str> {
        loop {
            self.generated = self.generated.wrapping_add(1);
            let key = format!("{prefix}#{}", self.generated);
            if self.find(&key).is_none() {
                return key.into();
            }
        }
    }

    /// The key is free, or its holder is being despawned; that one still knows its own key.
    pub(crate) fn assign(&mut self, entity: Entity, key: Arc<str>) {
        self.release(entity);
        self.named.insert(entity.index());
        self.by_name.insert(key.clone(), entity);
        *self.by_index.occupy(entity.index()) = Some((entity, key));
    }

    pub(super) fn named(&self) -> &Bits {
        &self.named
    }

    #[inline]
    pub(crate) fn release(&mut self, entity: Entity) {
        if self.named.remove(entity.index()) {
            self.forget(entity);
        }
    }

    fn forget(&mut self, entity: Entity) {
        if let Some((_, key)) = self.by_index.occupy(entity.index()).take()
            && self.find(&key) == Some(entity)
        {
            self.by_name.remove(&key);
        }
    }

    pub(crate) fn copy_from(&mut self, source: &Self) {
        self.named.clone_from(&source.named);
        self.by_index.copy_from(&source.by_index);
        self.by_name.clone_from(&source.by_name);
        self.generated = source.generated;
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.named.shrink_to_fit();
        self.by_index.shrink_to_fit();
        self.by_name.shrink_to_fit();
    }
}

impl fmt::Debug for Keys {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
