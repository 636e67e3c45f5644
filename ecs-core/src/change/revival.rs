//! A despawn that can be taken back.

use std::fmt;

use super::members::HookRunner;
use super::parts::Parts;
use crate::entity::Entity;
use crate::error::{Error, Origin, Result};
use crate::links::LinkChange;
use crate::storage::bits::locate;
use crate::storage::{ComponentId, SparseSet};

/// What [`World::despawn_reversibly`](crate::World::despawn_reversibly) has taken out of a world.
/// Dropping it drops the components.
#[derive(Default)]
pub struct Despawned {
    /// Parents first, and siblings in their order.
    members: Vec<Member>,
    next_sibling: Option<Entity>,
    /// The components, at their entities' indices.
    sets: Vec<SparseSet>,
}

struct Member {
    entity: Entity,
    parent: Option<Entity>,
    key: Option<String>,
}

impl Despawned {
    /// The entity and those that were below it, parents first. There are none once they are revived.
    pub fn entities(&self) -> impl ExactSizeIterator<Item = Entity> {
        self.members.iter().map(|member| member.entity)
    }
}

impl fmt::Debug for Despawned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.entities()).finish()
    }
}

/// Nothing may be queued before either call, and the rest of the flush is left to the caller.
impl<S: HookRunner> Parts<'_, S> {
    /// `root` must be alive.
    pub fn despawn_reversibly(&mut self, root: Entity) -> Despawned {
        let (hierarchy, keys) = (self.sim.links.hierarchy(), self.sim.links.keys());
        let entities = Vec::from_iter([root].into_iter().chain(hierarchy.descendants(root)));
        let members = entities.iter().map(|&entity| Member {
            entity,
            parent: hierarchy.parent(entity),
            key: keys.of(entity).map(Into::into),
        });
        let (members, next_sibling) = (members.collect(), hierarchy.next_sibling(root));

        (self.queue).despawn(root, &mut self.sim.entities, &self.sim.links);
        self.begin_removal();
        let sets = self.sim.components.move_out(&entities);
        (self.queue).drop_removed(&mut self.sim.components, &mut self.sim.links);
        self.queue.retire_evicted();
        Despawned {
            members,
            next_sibling,
            sets,
        }
    }

    pub fn revive(&mut self, despawned: &mut Despawned) -> Result {
        self.require_room_for(despawned)?;
        let Despawned {
            members,
            next_sibling,
            sets,
        } = std::mem::take(despawned);
        let (sim, hooks) = (&mut *self.sim, &mut *self.hooks);
        self.queue.busy = true;
        for &Member { entity, .. } in &members {
            sim.entities.revive(entity);
            sim.components.admit(entity);
            hooks.touch(ComponentId::NONE, locate(entity.index()).0);
        }
        for set in sets {
            (sim.components).move_in(set, |id, index| hooks.touch(id, locate(index).0));
        }

        let root = members.first().map(|it| (it.entity, it.parent));
        let place = root.zip(next_sibling).and_then(|((root, parent), next)| {
            let is_still_there = sim.links.hierarchy().parent(next) == parent;
            is_still_there.then_some(LinkChange::Before(root, next))
        });
        let links = members.into_iter().flat_map(
            |Member {
                 entity,
                 parent,
                 key,
             }| {
                let parent = parent.map(|parent| LinkChange::Parent(entity, parent));
                parent
                    .into_iter()
                    .chain(key.map(|key| LinkChange::Key(entity, key.into())))
            },
        );
        (links.chain(place))
            .try_for_each(|it| sim.links.apply(it, &mut sim.entities, &mut Vec::new()))
    }

    fn require_room_for(&self, despawned: &Despawned) -> Result {
        if let Some(entity) = self.sim.entities.first_not_retired(despawned.entities()) {
            return Err(Error::CannotRevive {
                entity,
                origin: Origin::NONE,
            });
        }
        let parent = despawned.members.first().and_then(|root| root.parent);
        if let Some(entity) = parent.filter(|&it| !self.sim.entities.is_alive(it)) {
            return Err(Error::NoSuchEntity {
                entity,
                origin: Origin::NONE,
            });
        }
        for key in despawned.members.iter().filter_map(|it| it.key.clone()) {
            if let Some(holder) = self.sim.links.keys().find(&key) {
                return Err(Error::DuplicateKey {
                    key,
                    holder,
                    origin: Origin::NONE,
                });
            }
        }
        Ok(())
    }
}
