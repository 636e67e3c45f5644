use std::any::Any;
use std::fmt;
use std::sync::Arc;

use super::systems::SystemState;
use crate::entity::Allocator;
use crate::error::{Error, Result};
use crate::storage::{AnyBox, Hierarchy, Keys, Persistence, SparseSet, TypeInfo};
use crate::time::Clock;
use crate::util::refill;
use crate::world::{Inputs, World};

/// A copy of everything that decides a world's future.
///
/// It holds the entities and the order in which ids will be reused, components, resources, buffers,
/// the hierarchy, keys, the clock, pending input, the changes that systems have not seen yet, which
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
    pub(crate) clock: Clock,
    pub(crate) entities: Allocator,
    pub(crate) sets: Vec<SparseSet>,
    pub(crate) hierarchy: Hierarchy,
    pub(crate) keys: Keys,
    pub(crate) resources: Vec<Stored>,
    pub(crate) buffers_created: u64,
    pub(crate) inputs: Inputs,
    pub(crate) systems: Vec<SystemState>,
    pub(crate) is_torn: bool,
}

/// A resource, or the state of a system. The value is absent if the world had none.
pub(crate) struct Stored {
    pub info: Arc<TypeInfo>,
    pub value: Option<AnyBox>,
}

impl Stored {
    pub fn empty(info: &Arc<TypeInfo>) -> Self {
        Self {
            info: info.clone(),
            value: None,
        }
    }

    pub fn get(&self) -> Option<&dyn Any> {
        self.value.as_deref().map(|value| value as &dyn Any)
    }

    pub fn copy(&mut self, info: &Arc<TypeInfo>, value: Option<&dyn Any>) {
        self.info.clone_from(info);
        match value.zip(info.copier()) {
            Some((value, copier)) => (copier.clone_into)(value, &mut self.value),
            None => self.value = None,
        }
    }
}

impl Snapshot {
    /// The number of the last tick that had run.
    pub fn tick(&self) -> u64 {
        self.clock.time.tick
    }

    /// The number of entities.
    pub fn entity_count(&self) -> usize {
        self.entities.len()
    }

    pub(crate) fn require_whole(&self) -> Result {
        if self.is_torn {
            Err(Error::TornSnapshot)
        } else {
            Ok(())
        }
    }

    fn copy_sets<'a>(&mut self, sets: impl Iterator<Item = &'a SparseSet>) {
        refill(
            &mut self.sets,
            sets,
            |set| set.empty_like(),
            SparseSet::copy_from,
        );
    }

    fn copy_resources<'a>(
        &mut self,
        resources: impl Iterator<Item = (&'a Arc<TypeInfo>, Option<&'a dyn Any>)>,
    ) {
        refill(
            &mut self.resources,
            resources,
            |(info, _)| Stored::empty(info),
            |stored, (info, value)| stored.copy(info, value),
        );
    }

    /// Drops the users' values, and keeps the memory of the sets.
    pub(super) fn drop_values(&mut self) {
        self.is_torn = true;
        self.sets.iter_mut().for_each(SparseSet::clear);
        self.resources.clear();
        self.inputs.clear();
        self.systems
            .iter_mut()
            .for_each(|system| system.state = None);
    }
}

impl Clone for Snapshot {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.is_torn = true;
        self.clock.clone_from(&source.clock);
        self.entities.clone_from(&source.entities);
        self.copy_sets(source.sets.iter());
        self.hierarchy.copy_from(&source.hierarchy);
        self.keys.copy_from(&source.keys);
        self.copy_resources(
            source
                .resources
                .iter()
                .map(|stored| (&stored.info, stored.get())),
        );
        self.buffers_created = source.buffers_created;
        self.inputs.copy_from(&source.inputs);
        refill(
            &mut self.systems,
            source.systems.iter(),
            |it| SystemState::new(&it.id),
            SystemState::copy_from,
        );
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

impl World {
    /// Flushes, and copies the world's state.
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

        snapshot.is_torn = true;
        snapshot.clock.clone_from(&self.clock);
        snapshot.entities.clone_from(&self.queue.entities);
        snapshot.copy_sets(self.storage.lasting_sets());
        snapshot.hierarchy.copy_from(&self.storage.hierarchy);
        snapshot.keys.copy_from(&self.storage.keys);
        snapshot.copy_resources(
            self.resources
                .iter()
                .filter(|(info, _)| !info.is_transient()),
        );
        snapshot.buffers_created = self.queue.buffers_created;
        snapshot.inputs.copy_from(&self.queue.inputs);
        let new = |&position: &usize| SystemState::new(&self.systems.slots[position].id);
        refill(
            &mut snapshot.systems,
            0..self.systems.slots.len(),
            new,
            |state, position| {
                state.capture(self, position);
            },
        );
        snapshot.is_torn = false;
        Ok(())
    }

    pub(crate) fn require_between_ticks(&self) -> Result {
        if self.in_tick {
            Err(Error::InsideTick)
        } else {
            Ok(())
        }
    }

    /// Names everything in the world that a snapshot would have to leave out.
    pub(super) fn require_declared(&self) -> Result {
        let components = self
            .storage
            .lasting_sets()
            .filter(|set| set.index().len() > 0);
        let resources = self.resources.iter().filter(|(_, value)| value.is_some());
        let undeclared = (components.map(|set| ("component", set.type_info())))
            .chain(resources.map(|(info, _)| ("resource", info)))
            .filter(|(_, info)| info.persistence == Persistence::Undeclared)
            .map(|(kind, info)| Error::Undeclared {
                kind,
                name: info.name.to_string(),
            });
        Error::all(
            undeclared.chain(
                self.systems
                    .slots
                    .iter()
                    .filter_map(|slot| slot.check_state().err()),
            ),
        )
    }
}

/// Memory for restores and checksums to work in.
#[derive(Default)]
struct Spare(Option<Box<Snapshot>>);

impl World {
    pub(crate) fn with_spare_snapshot<R>(
        &mut self,
        body: impl FnOnce(&mut Self, &mut Snapshot) -> R,
    ) -> R {
        let mut spare = (self.tick_hooks.data_mut::<Spare>().0.take()).unwrap_or_default();
        let result = body(self, &mut spare);
        spare.drop_values();
        self.tick_hooks.data_mut::<Spare>().0 = Some(spare);
        self.tick_hooks.shrink_to_fit = Some(|world| world.tick_hooks.data_mut::<Spare>().0 = None);
        result
    }
}
