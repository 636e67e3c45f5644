//! Cloning entities, and moving them to another world.

use std::collections::BTreeMap;
use std::fmt;

use super::World;
use crate::change::{Destination, Members, Parcel};
use crate::entity::Entity;
use crate::error::Result;
use crate::links::Relation;

impl World {
    /// Flushes, and picks entities to clone, or to move to another world.
    pub fn group(&mut self, entities: impl IntoIterator<Item = Entity>) -> EntityGroup<'_> {
        self.settle();
        let mut members = Members::default();
        entities.into_iter().for_each(|it| members.add(it));
        EntityGroup {
            world: self,
            members,
        }
    }
}

/// Some entities of a world, to be cloned or moved together.
///
/// The new entities get their ids in the order of the group, and enter hooks run once all are there. Each
/// id inside a value that points into the group is [replaced](trait@crate::MapEntities) by the new one.
/// Parents and links within the group are kept, in their order.
///
/// ```
/// use ecs_core::{ChildOf, Component, Entity, World};
///
/// #[derive(Component, Clone)]
/// struct Aims(Entity);
///
/// let mut world = World::new();
/// let (ship, rock) = (world.spawn(()), world.spawn(()));
/// let turret = world.spawn((ChildOf(ship), Aims(rock)));
///
/// let clones = world.group([ship]).with_descendants().spawn_clones()?;
/// assert_eq!(world.hierarchy().parent(clones[&turret]), Some(clones[&ship]));
/// assert_eq!(world.get::<Aims>(clones[&turret]).unwrap().0, rock);
/// # Ok::<(), ecs_core::Error>(())
/// ```
#[must_use = "a group does nothing until it is cloned or moved"]
pub struct EntityGroup<'w> {
    world: &'w mut World,
    members: Members,
}

impl EntityGroup<'_> {
    /// Adds all that is below its entities in the hierarchy, level by level.
    pub fn with_descendants(self) -> Self {
        self.grown(|world, entity, add| world.hierarchy().children(entity).for_each(add))
    }

    /// Adds the targets of its entities in the relation `R`, then theirs, and so on.
    pub fn with_targets<R: Relation>(self) -> Self {
        self.grown(|world, entity, add| world.relations().targets::<R>(entity).for_each(add))
    }

    /// Adds the sources of its entities in the relation `R`, then theirs, and so on.
    pub fn with_sources<R: Relation>(self) -> Self {
        self.grown(|world, entity, add| world.relations().sources::<R>(entity).for_each(add))
    }

    /// Its entities, each once, in the order in which they were added.
    pub fn entities(&self) -> &[Entity] {
        &self.members.order
    }

    /// Spawns a clone of each entity, and returns the clone of each original. Keys, and all that is
    /// `transient`, are left out.
    ///
    /// What points outside the group is kept: ids inside values, parents, and links to other targets. Such
    /// a link is left out if it would push out the original's, as with `one_source`.
    ///
    /// # Errors
    /// If an entity is not alive or is a view entity, a component or the value of a link is not `Clone`, or one has an id that
    /// cannot be replaced. Nothing has changed then.
    pub fn spawn_clones(&mut self) -> Result<BTreeMap<Entity, Entity>> {
        self.world.settle();
        let mut parcel = self.clones(Destination::SameWorld)?;
        self.world.unpack(&mut parcel)
    }

    /// Like [`spawn_clones`](Self::spawn_clones), in another world, and with the keys. Ids that point
    /// outside the group become [`Entity::DANGLING`], and parents and links there are left out.
    ///
    /// # Errors
    /// Also if `other` has one of the keys.
    pub fn clone_to(&mut self, other: &mut World) -> Result<BTreeMap<Entity, Entity>> {
        self.require_free_keys(other)?;
        other.unpack(&mut self.clones(Destination::OtherWorld)?)
    }

    /// Like [`clone_to`](Self::clone_to), but despawns the entities here and takes their components along,
    /// of every type, once the exit hooks have run. No other entity is despawned: a child that stays behind
    /// loses its parent.
    ///
    /// # Errors
    /// As for `clone_to`, but nothing needs to be `Clone`.
    pub fn move_to(mut self, other: &mut World) -> Result<BTreeMap<Entity, Entity>> {
        self.require_free_keys(other)?;
        self.require_alive()?;
        let mut parcel = self.world.parts().pack(&self.members)?;
        let ids = other.unpack(&mut parcel);
        self.world.settle();
        ids
    }

    fn grown(mut self, neighbours: fn(&World, Entity, &mut dyn FnMut(Entity))) -> Self {
        let mut next = 0;
        while let Some(&entity) = self.members.order.get(next) {
            neighbours(self.world, entity, &mut |it| self.members.add(it));
            next += 1;
        }
        self
    }

    fn clones(&self, destination: Destination) -> Result<Parcel> {
        self.require_alive()?;
        let sim = &self.world.sim;
        Parcel::of_clones(&self.members, &sim.components, &sim.links, destination)
    }

    fn require_alive(&self) -> Result {
        let cannot = "be cloned or moved; spawn another with `spawn_view`";
        (self.members.order.iter()).try_for_each(|&it| self.world.require_simulated(it, cannot))
    }

    fn require_free_keys(&mut self, other: &mut World) -> Result {
        self.world.settle();
        other.settle();
        (self.members).require_free_keys(&self.world.sim.links, &other.sim.links)
    }
}

impl World {
    fn unpack(&mut self, parcel: &mut Parcel) -> Result<BTreeMap<Entity, Entity>> {
        let ids = self.parts().unpack(parcel);
        self.settle();
        ids
    }
}

impl fmt::Debug for EntityGroup<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.entities()).finish()
    }
}
