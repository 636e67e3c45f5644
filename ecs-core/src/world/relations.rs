//! Changing parents and keys.
//!
//! Queued changes are kept in one list with the despawns that they may affect, and are applied in
//! that order before each round. So a child that is moved away before its parent is despawned
//! survives, and enter hooks find parents and keys in place.

use std::mem;
use std::sync::Arc;

use super::World;
use super::bundle::{Bundle, Inserter};
use super::commands::{Commands, Queue};
use crate::entity::Entity;
use crate::error::{Error, Result};
use crate::storage::{Hierarchy, Keys};

pub(crate) enum Relation {
    Parent {
        child: Entity,
        parent: Entity,
    },
    Before {
        entity: Entity,
        sibling: Entity,
    },
    NoParent(Entity),
    NoChildren(Entity),
    Key(Entity, Key),
    NoKey(Entity),
    /// The entity has been killed; this takes its subtree along.
    Despawn(Entity),
}

/// A [`Bundle`] that makes the entity the last child of another, as [`Commands::set_parent`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChildOf(pub Entity);

impl Bundle for ChildOf {
    fn insert_into(self, entity: &mut Inserter<'_>) {
        let (child, Self(parent)) = (entity.entity, self);
        if entity.queue.entities.is_alive(parent) {
            entity
                .queue
                .push_relation(Relation::Parent { child, parent });
        } else {
            log::warn!(
                "`ChildOf` was skipped for entity {child}, because the parent {parent} is dead"
            );
        }
    }
}

/// A unique name for an entity. As a [`Bundle`], it acts as [`Commands::set_key`] does. Strings
/// convert to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Key {
    text: Arc<str>,
    is_prefix: bool,
}

impl Key {
    /// Exactly this name.
    pub fn new(name: impl Into<Arc<str>>) -> Self {
        Self {
            text: name.into(),
            is_prefix: false,
        }
    }

    /// A name that is not in use, such as `rat#7` for the prefix `rat`. The same calls generate the
    /// same names.
    pub fn generated(prefix: impl Into<Arc<str>>) -> Self {
        Self {
            text: prefix.into(),
            is_prefix: true,
        }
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

impl Bundle for Key {
    fn insert_into(self, entity: &mut Inserter<'_>) {
        entity
            .queue
            .push_relation(Relation::Key(entity.entity, self));
    }
}

impl Queue {
    fn relate(&mut self, involved: &[Entity], relation: Relation, author: &str) {
        if let Some(dead) = involved
            .iter()
            .find(|&&entity| !self.entities.is_alive(entity))
        {
            return log::warn!(
                "`{author}` set a link or a key with the dead entity {dead}; it was skipped"
            );
        }
        self.push_relation(relation);
    }

    fn push_relation(&mut self, relation: Relation) {
        self.busy = true;
        self.relations.push(relation);
    }
}

/// Each is skipped with a warning if an entity is dead, and reports its error at the flush.
impl Commands<'_> {
    /// Queues [`World::set_parent`].
    pub fn set_parent(&mut self, child: Entity, parent: Entity) {
        self.queue.relate(
            &[child, parent],
            Relation::Parent { child, parent },
            self.author,
        );
    }

    /// Queues [`World::move_before`].
    pub fn move_before(&mut self, entity: Entity, sibling: Entity) {
        self.queue.relate(
            &[entity, sibling],
            Relation::Before { entity, sibling },
            self.author,
        );
    }

    /// Queues [`World::clear_parent`].
    pub fn clear_parent(&mut self, child: Entity) {
        self.queue
            .relate(&[child], Relation::NoParent(child), self.author);
    }

    /// Queues [`World::despawn_keeping_children`].
    pub fn despawn_keeping_children(&mut self, entity: Entity) {
        if self.is_alive(entity) {
            self.queue.push_relation(Relation::NoChildren(entity));
            self.despawn(entity);
        }
    }

    /// Queues [`World::set_key`].
    pub fn set_key(&mut self, entity: Entity, key: impl Into<Key>) {
        self.queue
            .relate(&[entity], Relation::Key(entity, key.into()), self.author);
    }

    /// Queues [`World::clear_key`].
    pub fn clear_key(&mut self, entity: Entity) {
        self.queue
            .relate(&[entity], Relation::NoKey(entity), self.author);
    }
}

impl World {
    /// Parents and children.
    pub fn hierarchy(&self) -> &Hierarchy {
        &self.storage.hierarchy
    }

    /// The unique names of entities.
    pub fn keys(&self) -> &Keys {
        &self.storage.keys
    }

    /// Makes `child` the last child of `parent`, unless it is one already.
    ///
    /// Despawning an entity despawns all below it, in one removal round: every exit hook can read
    /// the whole subtree and its links. Then the components are dropped, each child's before its
    /// parent's, and siblings' in their order.
    ///
    /// # Errors
    /// If either is not alive, or if `child` would become its own ancestor.
    pub fn set_parent(&mut self, child: Entity, parent: Entity) -> Result {
        self.relate_now(&[child, parent], Relation::Parent { child, parent })
    }

    /// Puts `entity` just before `sibling` among the children of that one's parent.
    ///
    /// # Errors
    /// As for [`set_parent`](Self::set_parent), and if `sibling` has no parent.
    pub fn move_before(&mut self, entity: Entity, sibling: Entity) -> Result {
        self.relate_now(&[entity, sibling], Relation::Before { entity, sibling })
    }

    /// Takes an entity, with all below it, away from its parent, if it has one.
    ///
    /// # Errors
    /// If it is not alive.
    pub fn clear_parent(&mut self, child: Entity) -> Result {
        self.relate_now(&[child], Relation::NoParent(child))
    }

    /// Despawns an entity, and leaves its children without a parent.
    ///
    /// # Errors
    /// If it is not alive.
    pub fn despawn_keeping_children(&mut self, entity: Entity) -> Result {
        self.require_alive(entity)?;
        self.apply(|commands| commands.despawn_keeping_children(entity));
        Ok(())
    }

    /// Gives an entity a unique name, in place of any that it had, and returns the name. Despawning
    /// the entity frees it.
    ///
    /// # Errors
    /// If the entity is not alive, or another has this key.
    pub fn set_key(&mut self, entity: Entity, key: impl Into<Key>) -> Result<&str> {
        self.relate_now(&[entity], Relation::Key(entity, key.into()))?;
        self.keys().of(entity).ok_or(Error::NoSuchEntity { entity })
    }

    /// Takes away an entity's key, if it has one.
    ///
    /// # Errors
    /// If it is not alive.
    pub fn clear_key(&mut self, entity: Entity) -> Result {
        self.relate_now(&[entity], Relation::NoKey(entity))
    }

    fn relate_now(&mut self, involved: &[Entity], relation: Relation) -> Result {
        self.settle();
        involved
            .iter()
            .try_for_each(|&entity| self.require_alive(entity))?;
        self.apply_relation(relation)
    }

    #[inline]
    pub(super) fn apply_queued_relations(&mut self) {
        if self.queue.relations.is_empty() {
            return;
        }
        let mut relations = mem::take(&mut self.queue.relations);
        for relation in relations.drain(..) {
            if let Err(error) = self.apply_relation(relation) {
                self.queue.errors.report(error);
            }
        }
        self.queue.relations = relations;
    }

    fn apply_relation(&mut self, relation: Relation) -> Result {
        let (hierarchy, keys) = (&mut self.storage.hierarchy, &mut self.storage.keys);
        match relation {
            // An earlier despawn in the list has taken one of them along.
            Relation::Parent {
                child: a,
                parent: b,
            }
            | Relation::Before {
                entity: a,
                sibling: b,
            } if hierarchy.is_doomed(a) || hierarchy.is_doomed(b) => {
                log::warn!("{a} was not linked with {b}, because an ancestor was despawned first");
            }
            Relation::NoParent(entity) | Relation::NoChildren(entity)
                if hierarchy.is_doomed(entity) => {}

            Relation::Parent { child, parent } => hierarchy.link(child, parent, None)?,
            Relation::Before { entity, sibling } => {
                let parent = hierarchy
                    .parent(sibling)
                    .ok_or(Error::NoParent { entity: sibling })?;
                hierarchy.link(entity, parent, Some(sibling))?;
            }
            Relation::NoParent(child) => hierarchy.unlink(child),
            Relation::NoChildren(parent) => hierarchy.unlink_children(parent),
            Relation::Key(entity, _) if !self.queue.entities.is_alive(entity) => {}
            Relation::Key(entity, Key { text, is_prefix }) => {
                let key = if is_prefix {
                    keys.generate(&text)
                } else {
                    text
                };
                match keys.find(&key) {
                    Some(holder) if holder != entity && self.queue.entities.is_alive(holder) => {
                        return Err(Error::DuplicateKey {
                            key: key.to_string(),
                            holder,
                        });
                    }
                    _ => keys.assign(entity, key),
                }
            }
            Relation::NoKey(entity) => keys.release(entity),
            Relation::Despawn(root) => self.queue.despawn_subtree(root, hierarchy),
        }
        Ok(())
    }
}
