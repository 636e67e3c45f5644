//! A copy of a world's state, and taking one.

use std::fmt;

use crate::entity::IdCopy;
use crate::error::{Error, Origin, Result};
use crate::links::LinkCopy;
use crate::owner::Owner;
use crate::resource::ResourceCopies;
use crate::simulation::Simulation;
use crate::storage::{Persistence, SetCopies};
use crate::system::SystemCopies;
use crate::world::World;

/// A copy of everything that decides a world's future.
///
/// It holds the entities and the order in which ids will be reused, components, resources, buffers,
/// the hierarchy, relations, keys, the clock, pending input, the changes that systems have not seen yet, which
/// systems are enabled, and their state. Transient types are left out.
///
/// ```
/// use ecs_core::{Component, World};
///
/// #[derive(Component, Clone, Debug, PartialEq)]
/// #[component(copy)]
/// struct Gold(u32);
///
/// let mut world = World::new();
/// let hero = world.spawn(Gold(10));
/// let before = world.snapshot()?;
///
/// let thief = world.spawn(Gold(10));
/// world.despawn(hero)?;
///
/// world.restore(&before)?;
/// assert_eq!(world.get(hero), Some(&Gold(10)));
/// assert_eq!(world.spawn(()), thief);
/// # Ok::<(), ecs_core::Error>(())
/// ```
///
/// The default is the state of a new world.
// Invariant: only entities that are alive in `entities` are in a set, the hierarchy or the keys, and
// no type has two sets. A retake that panics breaks it, and leaves `is_torn` set.
#[derive(Default)]
pub struct Snapshot {
    pub(crate) sim: Copied,
    pub(crate) is_torn: bool,
}

pub(crate) type Copied = Simulation<IdCopy, LinkCopy, SetCopies, ResourceCopies, SystemCopies>;

impl Snapshot {
    /// The number of the last tick that had run.
    pub fn tick(&self) -> u64 {
        self.sim.clock.time().tick
    }

    /// The number of entities.
    pub fn entity_count(&self) -> usize {
        self.sim.entities.alive
    }

    pub(crate) fn require_whole(&self) -> Result {
        if self.is_torn {
            Err(Error::TornSnapshot)
        } else {
            Ok(())
        }
    }

    /// Drops the users' values, and lets go of all pages.
    fn drop_values(&mut self) {
        self.is_torn = true;
        self.sim.entities = IdCopy::default();
        self.sim.links.clear();
        self.sim.components.0.clear();
        self.sim.resources.clear();
        self.sim.input.clear();
        self.sim
            .systems
            .systems
            .iter_mut()
            .for_each(|it| it.state = None);
    }
}

impl Clone for Snapshot {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        let Simulation {
            clock,
            entities,
            links,
            components,
            resources,
            buffers,
            input,
            systems,
        } = &mut self.sim;
        self.is_torn = true;
        clock.copy_from(&source.sim.clock);
        entities.copy_from(&source.sim.entities);
        links.copy_from(&source.sim.links);
        components.copy_from(&source.sim.components);
        resources.copy_from(&source.sim.resources);
        buffers.copy_from(&source.sim.buffers);
        input.copy_from(&source.sim.input);
        systems.copy_from(&source.sim.systems);
        self.is_torn = source.is_torn;
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot")
            .field("tick", &self.tick())
            .field("entities", &self.entity_count())
            .finish_non_exhaustive()
    }
}

/// Memory for restores and checksums to work in.
#[derive(Default)]
struct Spare(Option<Box<Snapshot>>);

impl World {
    /// Flushes, and copies the world's state. What has not been written since the last snapshot or
    /// restore is shared with that one, and costs neither time nor memory.
    ///
    /// # Errors
    /// If the world holds a component, a resource or a system with fields that has not said what
    /// [should become of it](Persistence), or if a tick is running.
    pub fn snapshot(&mut self) -> Result<Snapshot> {
        let mut snapshot = Snapshot::default();
        self.snapshot_into(&mut snapshot)?;
        Ok(snapshot)
    }

    /// Like [`snapshot`](Self::snapshot), into the memory of an old one. Unless the world has grown,
    /// only your own types' `Clone` can allocate.
    ///
    /// # Errors
    /// As for `snapshot`. The old snapshot is then unchanged.
    pub fn snapshot_into(&mut self, snapshot: &mut Snapshot) -> Result {
        self.require_between_ticks()?;
        self.settle_and_tidy();
        self.require_declared()?;

        let parts = self.parts();
        let Simulation {
            clock,
            entities,
            links,
            components,
            resources,
            buffers,
            input,
            systems,
        } = parts.sim;
        let copy = &mut snapshot.sim;
        snapshot.is_torn = true;
        copy.clock.copy_from(clock);
        entities.copy_into(&mut copy.entities, components.records().as_slice());
        links.copy_into(&mut copy.links);
        copy.buffers.copy_from(buffers);
        copy.input.copy_from(input);
        components.copy_into(&mut copy.components);
        resources.copy_into(&mut copy.resources);
        systems.copy_into(&mut copy.systems, components, parts.hooks);
        snapshot.is_torn = false;
        Ok(())
    }

    /// Names everything in the world that a snapshot would have to leave out.
    pub(super) fn require_declared(&self) -> Result {
        let sim = self.sim();
        let sets = sim.components.lasting_sets();
        let used = sets.filter(|set| set.index().len() > 0);
        let components = used.map(|set| ("component", set.type_info()));
        let resources = sim.resources.present().map(|(info, _)| ("resource", info));
        let tables = sim.links.relations().tables().iter();
        let relations = tables
            .filter(|it| it.graph.len() > 0)
            .map(|it| ("relation", &it.kind.info));
        let undeclared = components
            .chain(resources)
            .chain(relations)
            .filter_map(|(kind, info)| {
                let name =
                    (info.persistence == Persistence::Undeclared).then(|| info.name.to_string())?;
                Some(Error::Undeclared {
                    kind,
                    name,
                    origin: Origin::NONE,
                })
            });
        Error::all(undeclared.chain(sim.systems.obstacles()))
    }

    pub(crate) fn with_spare_snapshot<R>(
        &mut self,
        body: impl FnOnce(&mut Self, &mut Snapshot) -> R,
    ) -> R {
        let mut spare = (self.tick_hooks_mut().data_mut::<Spare>().0.take()).unwrap_or_default();
        let result = body(self, &mut spare);
        spare.drop_values();
        self.tick_hooks_mut().data_mut::<Spare>().0 = Some(spare);
        self.tick_hooks_mut().free_spare =
            Some(|world| world.tick_hooks_mut().data_mut::<Spare>().0 = None);
        result
    }
}
