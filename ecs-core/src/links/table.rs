//! The owner of all links, and the changes that can be made to them.

use super::hierarchy::Hierarchy;
use super::keys::{Key, Keys};
use crate::entity::{Allocator, Entity};
use crate::error::{Error, Origin, Result};

pub(crate) enum LinkChange {
    /// A child, and its parent.
    Parent(Entity, Entity),
    /// An entity, and the sibling that is to follow it.
    Before(Entity, Entity),
    NoParent(Entity),
    NoChildren(Entity),
    Key(Entity, Key),
    NoKey(Entity),
    /// The entity has been killed; this takes its subtree along.
    Despawn(Entity),
}

impl LinkChange {
    /// An entity that the change needs, and that is not alive.
    pub fn first_dead(&self, entities: &Allocator) -> Option<Entity> {
        let needed = match *self {
            Self::Parent(a, b) | Self::Before(a, b) => [a, b],
            Self::NoParent(it) | Self::NoChildren(it) | Self::Key(it, _) | Self::NoKey(it) => {
                [it; 2]
            }
            Self::Despawn(_) => return None,
        };
        needed.into_iter().find(|&it| !entities.is_alive(it))
    }
}

#[derive(Default)]
pub(crate) struct Links {
    pub(super) hierarchy: Hierarchy,
    pub(super) keys: Keys,
}

impl Links {
    /// No key and no entity may come twice in `named`.
    pub fn new(hierarchy: Hierarchy, named: &[(Entity, String)], generated: u64) -> Self {
        let mut keys = Keys::default();
        for (entity, key) in named {
            keys.assign(*entity, key.as_str().into());
        }
        keys.generated = generated;
        Self { hierarchy, keys }
    }

    #[inline(always)]
    pub fn hierarchy(&self) -> &Hierarchy {
        &self.hierarchy
    }

    #[inline(always)]
    pub fn keys(&self) -> &Keys {
        &self.keys
    }

    /// Whether despawning the entity concerns others, and so has to be a `LinkChange`.
    #[inline]
    pub fn has_relatives(&self, entity: Entity) -> bool {
        self.hierarchy.is_linked(entity)
    }

    /// The entities, of the 64 in this word, that have a link or a key for `forget` to drop.
    pub fn word(&self, word: usize) -> u64 {
        self.hierarchy.linked.word(word) | self.keys.named.word(word)
    }

    /// Drops the links of an entity that is being evicted.
    #[inline]
    pub fn forget(&mut self, entity: Entity) {
        if self.hierarchy.is_linked(entity) {
            self.hierarchy.unlink(entity);
        }
        self.keys.release(entity);
    }

    /// Whatever a despawn takes along is killed, and added to `despawned` before its parent.
    pub fn apply(
        &mut self,
        change: LinkChange,
        entities: &mut Allocator,
        despawned: &mut Vec<Entity>,
    ) -> Result {
        use LinkChange::{Before, Despawn, NoChildren, NoKey, NoParent, Parent};
        let Self { hierarchy, keys } = self;
        match change {
            // An earlier despawn in the list has taken one of them along.
            Parent(a, b) | Before(a, b) if hierarchy.is_doomed(a) || hierarchy.is_doomed(b) => {
                log::warn!("{a} was not linked with {b}, because an ancestor was despawned first");
            }
            NoParent(it) | NoChildren(it) | Despawn(it) if hierarchy.is_doomed(it) => {}
            Parent(child, parent) => hierarchy.link(child, parent, None)?,
            Before(entity, sibling) => {
                let orphan = Error::NoParent {
                    entity: sibling,
                    origin: Origin::NONE,
                };
                let parent = hierarchy.parent(sibling).ok_or(orphan)?;
                hierarchy.link(entity, parent, Some(sibling))?;
            }
            NoParent(child) => hierarchy.unlink(child),
            NoChildren(parent) => hierarchy.unlink_children(parent),
            LinkChange::Key(entity, _) if !entities.is_alive(entity) => {}
            LinkChange::Key(entity, Key { text, is_prefix }) => {
                let key = match is_prefix {
                    true => keys.generate(&text),
                    false => text,
                };
                let is_other = |&holder: &Entity| holder != entity && entities.is_alive(holder);
                if let Some(holder) = keys.find(&key).filter(is_other) {
                    let key = key.to_string();
                    return Err(Error::DuplicateKey {
                        key,
                        holder,
                        origin: Origin::NONE,
                    });
                }
                keys.assign(entity, key);
            }
            NoKey(entity) => keys.release(entity),
            Despawn(root) => {
                let start = despawned.len();
                despawned.extend(hierarchy.spared_children_first(root));
                for &entity in &despawned[start..] {
                    entities.kill(entity);
                    hierarchy.doom(entity);
                }
            }
        }
        Ok(())
    }

    pub fn shrink_to_fit(&mut self) {
        self.hierarchy.linked.shrink_to_fit();
        self.hierarchy.nodes.shrink_to_fit();
        self.keys.named.shrink_to_fit();
        self.keys.by_index.shrink_to_fit();
        self.keys.by_name.shrink_to_fit();
    }
}
