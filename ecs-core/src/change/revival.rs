//! A despawn that can be taken back.

use std::collections::HashSet;
use std::fmt;

use super::members::HookRunner;
use super::parts::Parts;
use crate::entity::Entity;
use crate::error::{Error, Origin, Result};
use crate::links::{Family, LinkBatch, LinkChange, Links};
use crate::storage::bits::locate;
use crate::storage::{ComponentId, SparseSet};

/// What [`World::despawn_reversibly`](crate::World::despawn_reversibly) has taken out of a world.
/// Dropping it drops the components.
#[derive(Default)]
#[must_use = "keep it for `revive`, or call `despawn`"]
pub struct Despawned {
    /// Parents first, and siblings in their order.
    members: Vec<Member>,
    /// The components, at their entities' indices.
    sets: Vec<SparseSet>,
    links: Vec<LinkBatch>,
}

struct Member {
    entity: Entity,
    parent: Option<Entity>,
    /// Under a parent that stays: the next sibling that stays too.
    next_sibling: Option<Entity>,
    key: Option<String>,
}

impl Despawned {
    /// The entity and those that it took along, parents first. There are none once they are revived.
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
    /// `root` must be a living entity of the simulation. The view entities that it takes along are dropped.
    pub fn despawn_reversibly(&mut self, root: Entity) -> Despawned {
        (self.queue).despawn(root, &mut self.sim.entities, &self.sim.links);
        self.begin_removal();
        // The doomed keep their links and keys until they are dropped.
        let doomed = self.queue.round_entities().iter().copied();
        let members = list_members(
            &self.sim.links,
            &Vec::from_iter(doomed.filter(|it| !it.is_view())),
        );
        let entities = Vec::from_iter(members.iter().map(|it| it.entity));
        let is_member = |it| self.queue.is_despawning(it);
        let mut links = Vec::new();
        for table in self.sim.links.relations_mut().tables_mut() {
            let found =
                (table.graph).linking_order(&mut entities.iter().copied(), &is_member, &|_| true);
            links.extend((!found.is_empty()).then(|| table.take_values(&found)));
        }
        let sets = self.sim.components.move_out(&entities);
        (self.queue).drop_removed(&mut self.sim.components, &mut self.sim.links);
        self.queue.retire_evicted();
        Despawned {
            members,
            sets,
            links,
        }
    }

    pub fn revive(&mut self, despawned: &mut Despawned) -> Result {
        self.require_room_for(despawned)?;
        let Despawned {
            members,
            sets,
            mut links,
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
        hooks.notice_disabled(&sim.components);

        let has_flags = Family::has_flags(&sim.components);
        for Member {
            entity,
            parent,
            next_sibling,
            key,
        } in members
        {
            let is_still_there = |next: &Entity| sim.links.hierarchy().parent(*next) == parent;
            let place = match next_sibling.filter(is_still_there) {
                Some(next) => Some(LinkChange::Before(entity, next)),
                None => parent.map(|parent| LinkChange::Parent(entity, parent)),
            };
            for change in place
                .into_iter()
                .chain(key.map(|key| LinkChange::Key(entity, key.into())))
            {
                (sim.links).apply(change, has_flags, &mut sim.entities, &mut Vec::new())?;
            }
        }
        for batch in &mut links {
            let if_alive = |it| sim.entities.is_alive(it).then_some(it);
            (sim.links.relations_mut()).add_batch(batch, &mut sim.components, true, if_alive);
        }
        self.queue_flags();
        Ok(())
    }

    fn require_room_for(&self, despawned: &Despawned) -> Result {
        if let Some(entity) = self.sim.entities.first_not_retired(despawned.entities()) {
            return Err(Error::CannotRevive {
                entity,
                origin: Origin::NONE,
            });
        }
        let members = HashSet::<Entity>::from_iter(despawned.entities());
        let mut parents = despawned.members.iter().filter_map(|it| it.parent);
        if let Some(entity) =
            parents.find(|it| !members.contains(it) && !self.sim.entities.is_alive(*it))
        {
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

/// The entities that a round despawns, tree by tree, and trees of one parent in their order.
fn list_members(links: &Links, doomed: &[Entity]) -> Vec<Member> {
    let (hierarchy, keys) = (links.hierarchy(), links.keys());
    let doomed_set = HashSet::<Entity>::from_iter(doomed.iter().copied());
    let (mut parents, mut tops) = (HashSet::new(), Vec::new());
    for &entity in doomed {
        match hierarchy.parent(entity) {
            None => tops.push((entity, None)),
            Some(parent) if doomed_set.contains(&parent) || !parents.insert(parent) => {}
            Some(parent) => {
                let mut waiting = Vec::new();
                for child in hierarchy.children(parent) {
                    match doomed_set.contains(&child) {
                        true => waiting.push(child),
                        false => tops.extend(waiting.drain(..).map(|it| (it, Some(child)))),
                    }
                }
                tops.extend(waiting.into_iter().map(|it| (it, None)));
            }
        }
    }
    let trees = tops.into_iter().flat_map(|top| {
        let below = hierarchy.descendants(top.0).map(|it| (it, None));
        [top].into_iter().chain(below)
    });
    let member = |(entity, next_sibling)| Member {
        entity,
        parent: hierarchy.parent(entity),
        next_sibling,
        key: keys.of(entity).map(Into::into),
    };
    trees.map(member).collect()
}
