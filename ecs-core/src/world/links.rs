//! Parents and keys.

use super::World;
use crate::entity::Entity;
use crate::error::{Error, Origin, Result};
use crate::links::{Family, Hierarchy, Key, Keys, LinkChange};

impl World {
    /// Parents and children.
    pub fn hierarchy(&self) -> &Hierarchy {
        self.sim.links.hierarchy()
    }

    /// The unique names of entities.
    pub fn keys(&self) -> &Keys {
        self.sim.links.keys()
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
        self.link_now(LinkChange::Parent(child, parent))
    }

    /// Puts `entity` just before `sibling` among the children of that one's parent.
    ///
    /// # Errors
    /// As for [`set_parent`](Self::set_parent), and if `sibling` has no parent.
    pub fn move_before(&mut self, entity: Entity, sibling: Entity) -> Result {
        self.link_now(LinkChange::Before(entity, sibling))
    }

    /// Takes an entity, with all below it, away from its parent, if it has one.
    ///
    /// # Errors
    /// If it is not alive.
    pub fn clear_parent(&mut self, child: Entity) -> Result {
        self.link_now(LinkChange::NoParent(child))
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
        self.link_now(LinkChange::Key(entity, key.into()))?;
        self.keys().of(entity).ok_or(Error::NoSuchEntity {
            entity,
            origin: Origin::NONE,
        })
    }

    /// Takes away an entity's key, if it has one.
    ///
    /// # Errors
    /// If it is not alive.
    pub fn clear_key(&mut self, entity: Entity) -> Result {
        self.link_now(LinkChange::NoKey(entity))
    }

    fn link_now(&mut self, change: LinkChange) -> Result {
        self.settle();
        let sim = &mut self.sim;
        match change.first_dead(&sim.entities) {
            None => {
                let has_flags = Family::has_flags(&sim.components);
                (sim.links).apply(change, has_flags, &mut sim.entities, &mut Vec::new())?;
                if has_flags {
                    self.parts().queue_flags();
                    self.settle();
                }
                Ok(())
            }
            Some(entity) => Err(Error::NoSuchEntity {
                entity,
                origin: Origin::NONE,
            }),
        }
    }
}
