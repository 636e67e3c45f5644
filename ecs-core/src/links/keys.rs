//! Unique names for entities.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use crate::entity::Entity;
use crate::storage::Paged;
use crate::storage::bits::Bits;

/// A key, and who holds it.
pub(super) type Name = Option<(Entity, Arc<str>)>;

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
    pub(super) named: Bits,
    pub(super) by_index: Paged<Name>,
    pub(super) by_name: HashMap<Arc<str>, Entity>,
    /// The number in the latest generated key.
    pub(super) generated: u64,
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
        let indices = self.named.indices();
        let entries = indices.filter_map(|index| self.by_index.get(index)?.as_ref());
        entries.map(|(entity, key)| (*entity, &**key))
    }

    /// The next free key of the form `prefix#number`.
    pub(super) fn generate(&mut self, prefix: &str) -> Arc<str> {
        loop {
            self.generated = self.generated.wrapping_add(1);
            let key = format!("{prefix}#{}", self.generated);
            if self.find(&key).is_none() {
                return key.into();
            }
        }
    }

    /// The key must be free, or its holder despawned. Such a holder still knows its own key.
    pub(super) fn assign(&mut self, entity: Entity, key: Arc<str>) {
        self.release(entity);
        self.named.insert(entity.index());
        self.by_name.insert(key.clone(), entity);
        *self.by_index.occupy(entity.index()) = Some((entity, key));
    }

    #[inline]
    pub(super) fn release(&mut self, entity: Entity) {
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
}

impl fmt::Debug for Keys {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

/// A unique name for an entity. As a [`Bundle`](crate::Bundle), it acts as
/// [`set_key`](crate::Commands::set_key) does. Strings convert to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Key {
    pub(super) text: Arc<str>,
    pub(super) is_prefix: bool,
}

impl Key {
    /// Exactly this name, from any string, owned or borrowed.
    pub fn new<Kind>(name: impl KeyText<Kind>) -> Self {
        let (text, is_prefix) = (name.into_text(), false);
        Self { text, is_prefix }
    }

    /// A name that is not in use, such as `rat#7` for the prefix `rat`. The same calls generate the
    /// same names.
    pub fn generated<Kind>(prefix: impl KeyText<Kind>) -> Self {
        let (text, is_prefix) = (prefix.into_text(), true);
        Self { text, is_prefix }
    }
}

/// Any string, owned or borrowed. `Kind` only keeps the two cases apart, and is always inferred.
#[diagnostic::on_unimplemented(message = "a key is made from a string, not from `{Self}`")]
pub trait KeyText<Kind> {
    fn into_text(self) -> Arc<str>;
}

impl<T: Into<Arc<str>>> KeyText<()> for T {
    fn into_text(self) -> Arc<str> {
        self.into()
    }
}

impl KeyText<String> for &String {
    fn into_text(self) -> Arc<str> {
        self.as_str().into()
    }
}

impl From<&String> for Key {
    fn from(name: &String) -> Self {
        Self::new(name)
    }
}

impl From<&str> for Key {
    fn from(name: &str) -> Self {
        Self::new(name)
    }
}

impl From<String> for Key {
    fn from(name: String) -> Self {
        Self::new(name)
    }
}
