//! The owner of all links, and the changes that can be made to them.

use std::any::TypeId;

use super::family::Family;
use super::hierarchy::Hierarchy;
use super::keys::{Key, Keys};
use super::relations::Relations;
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
    pub(super) relations: Relations,
    /// The entities whose `Family` flags may be out of date.
    pub(super) stale: Vec<Entity>,
    /// Kept only for its memory.
    pub(super) dependants: Vec<Entity>,
}

impl Links {
    /// No key and no entity may come twice in `named`.
    pub fn new(hierarchy: Hierarchy, named: &[(Entity, String)], generated: u64) -> Self {
        let mut keys = Keys::default();
        for (entity, key) in named {
            keys.assign(*entity, key.as_str().into());
        }
        keys.generated = generated;
        Self {
            hierarchy,
            keys,
            ..Self::default()
        }
    }

    #[inline(always)]
    pub fn hierarchy(&self) -> &Hierarchy {
        &self.hierarchy
    }

    #[inline(always)]
    pub fn keys(&self) -> &Keys {
        &self.keys
    }

    #[inline(always)]
    pub fn relations(&self) -> &Relations {
        &self.relations
    }

    #[inline(always)]
    pub fn relations_mut(&mut self) -> &mut Relations {
        &mut self.relations
    }

    /// Whether a despawn has been applied to an entity that has links, and it is not evicted yet.
    #[inline]
    pub fn is_doomed(&self, entity: Entity) -> bool {
        self.relations.is_doomed(entity) || self.hierarchy.is_doomed(entity)
    }

    /// Whether despawning the entity concerns others, and so has to be a `LinkChange`.
    #[inline]
    pub fn has_relatives(&self, entity: Entity) -> bool {
        self.hierarchy.is_linked(entity) || self.relations.may_have_links(entity)
    }

    /// The entities, of the 64 in this word, that have a link or a key for `forget` to drop.
    pub fn word(&self, word: usize) -> u64 {
        self.hierarchy.linked.word(word) | self.keys.named.word(word) | self.relations.word(word)
    }

    /// Drops the links of an entity that is being evicted.
    #[inline]
    pub fn forget(&mut self, entity: Entity) {
        if self.hierarchy.is_linked(entity) {
            self.hierarchy.unlink(entity);
        }
        self.keys.release(entity);
        if self.relations.may_have_links(entity) {
            self.relations.forget(entity);
        }
    }

    /// Whatever a despawn takes along is killed, and added to `despawned`. `has_flags` is
    /// `Family::has_flags`.
    pub fn apply(
        &mut self,
        change: LinkChange,
        has_flags: bool,
        entities: &mut Allocator,
        despawned: &mut Vec<Entity>,
    ) -> Result {
        use LinkChange::{Before, Despawn, NoChildren, NoKey, NoParent, Parent};
        if has_flags {
            self.note_family_of(&change);
        }
        let Self {
            hierarchy,
            keys,
            relations,
            ..
        } = self;
        let is_doomed = |it| relations.is_doomed(it) || hierarchy.is_doomed(it);
        match change {
            // An earlier despawn in the list has taken one of them along.
            Parent(a, b) | Before(a, b) if is_doomed(a) || is_doomed(b) => {
                log::warn!("{a} was not linked with {b}, because an ancestor was despawned first");
            }
            NoParent(it) | NoChildren(it) | Despawn(it) if is_doomed(it) => {}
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
            Despawn(root) => self.despawn(root, has_flags, entities, despawned),
        }
        Ok(())
    }

    /// Adds the subtree, each child before its parent. Then, for each entity that has been added, the
    /// subtrees of those that its relations take along.
    fn despawn(
        &mut self,
        root: Entity,
        has_flags: bool,
        entities: &mut Allocator,
        despawned: &mut Vec<Entity>,
    ) {
        let mut next = despawned.len();
        self.despawn_subtree(root, entities, despawned);
        if !self.relations.any_doomed() {
            return;
        }
        let mut dependants = std::mem::take(&mut self.dependants);
        while let Some(&entity) = despawned.get(next) {
            next += 1;
            if self.relations.may_have_links(entity) {
                self.relations.list_dependants(entity, &mut dependants);
            }
            for dependant in dependants.drain(..) {
                if !self.relations.is_doomed(dependant) {
                    if has_flags {
                        self.stale.extend(self.hierarchy.parent(dependant));
                    }
                    self.despawn_subtree(dependant, entities, despawned);
                }
            }
        }
        self.dependants = dependants;
    }

    #[inline]
    fn despawn_subtree(
        &mut self,
        root: Entity,
        entities: &mut Allocator,
        despawned: &mut Vec<Entity>,
    ) {
        let start = despawned.len();
        match self.hierarchy.is_linked(root) {
            true => despawned.extend(self.hierarchy.spared_children_first(root)),
            false => despawned.push(root),
        }
        for &entity in &despawned[start..] {
            entities.kill(entity);
            self.hierarchy.doom(entity);
            self.relations.doom(entity);
        }
    }

    /// Notes whose `Family` flags a change that is about to be applied may affect.
    fn note_family_of(&mut self, change: &LinkChange) {
        use LinkChange::{Before, Despawn, Key, NoChildren, NoKey, NoParent, Parent};
        let Self {
            hierarchy, stale, ..
        } = self;
        match *change {
            Parent(child, parent) => {
                stale.extend([child, parent].into_iter().chain(hierarchy.parent(child)))
            }
            // A sibling's parent has a child already.
            Before(it, _) | NoParent(it) | Despawn(it) => {
                stale.extend([it].into_iter().chain(hierarchy.parent(it)))
            }
            NoChildren(parent) => stale.extend(hierarchy.children(parent).chain([parent])),
            Key(..) | NoKey(_) => {}
        }
    }

    pub fn note_stale(&mut self, entities: Vec<Entity>) {
        self.stale.extend(entities);
    }

    /// Tells `update` the key and the right state of each flag that may be out of date.
    pub fn take_stale(
        &mut self,
        entities: &Allocator,
        mut update: impl FnMut(TypeId, Entity, bool),
    ) {
        // A parent may have many doomed children, and must be searched only once.
        self.stale.sort_unstable();
        self.stale.dedup();
        for entity in self.stale.drain(..).filter(|&it| entities.is_alive(it)) {
            for family in Family::BOTH {
                update(
                    family.flag_key(),
                    entity,
                    self.hierarchy.has(family, entity),
                );
            }
        }
        let any_doomed = self.relations.any_doomed();
        for table in self.relations.tables_mut() {
            let keys = table.kind.flag_keys;
            table.take_stale(entities, any_doomed, |entity, side, is_linked| {
                update(keys[side as usize], entity, is_linked);
            });
        }
    }

    pub fn shrink_to_fit(&mut self) {
        self.hierarchy.linked.shrink_to_fit();
        self.hierarchy.nodes.shrink_to_fit();
        self.keys.named.shrink_to_fit();
        self.keys.by_index.shrink_to_fit();
        self.keys.by_name.shrink_to_fit();
        self.relations.shrink_to_fit();
        self.stale.shrink_to_fit();
        self.dependants.shrink_to_fit();
    }
}
