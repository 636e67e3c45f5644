//! Spawning, inserting, removing and despawning through `&mut World`.
//!
//! Each of these means "queue it, then flush". When nothing else is queued and no hook would see a
//! difference, they go straight to the storage instead.

use super::World;
use super::bundle::{Bundle, Direct, Inserter};
use crate::entity::Entity;
use crate::error::{Error, Result};
use crate::storage::{Batch, Component, ComponentId};
use crate::util::finally;

/// Fewer entities do not repay setting up a [`Batch`].
const SMALLEST_BATCH: usize = 16;

impl World {
    /// Creates an entity with these components.
    ///
    /// # Panics
    /// If the world has run out of ids, of which there are about 2³² at a time.
    #[inline]
    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        let entity = self.spawn_unflushed(!self.queue.busy, bundle);
        self.settle();
        entity
    }

    /// Creates an entity for each bundle, and then runs the hooks for all of them.
    pub fn spawn_batch<B: Bundle>(&mut self, bundles: impl IntoIterator<Item = B>) -> Vec<Entity> {
        let mut bundles = bundles.into_iter().fuse();
        let promised = bundles.size_hint().0;
        self.reserve::<B>(promised);
        let direct = !self.queue.busy;
        let mut entities = Vec::new();
        if direct
            && promised >= SMALLEST_BATCH
            && let Some(sets) = self.unwatched_sets::<B>()
        {
            entities = self.queue.entities.allocate_many(promised);
            finally(
                &mut (&mut *self, &mut entities, 0),
                |(world, entities, filled)| {
                    let mut batch = Batch::new(&mut world.storage, &sets);
                    // SAFETY: the entities are new, and the batch has the sets that `B` has listed.
                    unsafe {
                        batch.extend(
                            entities,
                            filled,
                            &mut bundles,
                            #[inline(always)]
                            |bundle, row| bundle.fill_row(row),
                        );
                    }
                },
                // The iterator may have panicked, or broken its promise.
                |(world, entities, filled)| {
                    for unused in entities.drain(*filled..).rev() {
                        world.queue.entities.free(unused);
                    }
                },
            );
        }
        entities.extend(bundles.map(|bundle| self.spawn_unflushed(direct, bundle)));
        self.settle();
        entities
    }

    /// The sets of a plain bundle, unless a hook must hear of such an entity.
    fn unwatched_sets<B: Bundle>(&mut self) -> Option<Vec<ComponentId>> {
        let mut sets = Vec::new();
        B::list_sets(&mut self.storage, &mut sets)?;
        let is_watched = |&id| self.hooks.watches(id);
        (!is_watched(&ComponentId::NONE) && !sets.iter().any(is_watched)).then_some(sets)
    }

    #[inline(always)]
    fn spawn_unflushed(&mut self, direct: bool, bundle: impl Bundle) -> Entity {
        if !direct {
            return self.spawn_queued(bundle);
        }
        let Self {
            storage,
            resources,
            hooks,
            queue,
            ..
        } = self;
        Inserter::spawn_into(
            queue,
            Some(Direct {
                storage,
                resources,
                hooks,
            }),
            bundle,
        )
    }

    #[cold]
    fn spawn_queued(&mut self, bundle: impl Bundle) -> Entity {
        self.commands().spawn(bundle)
    }

    /// Adds components to an entity. One that it already has is replaced, with no exit or enter.
    ///
    /// # Errors
    /// If the entity is not alive.
    #[inline]
    pub fn insert<B: Bundle>(&mut self, entity: Entity, bundle: B) -> Result {
        if self.queue.busy || !B::never_exits(&self.storage, &self.hooks) {
            return self.insert_queued(entity, bundle);
        }
        // With nothing queued, the residents are exactly the living.
        if !self.storage.records().contains(entity) {
            return Err(Error::NoSuchEntity { entity });
        }
        let Self {
            storage,
            resources,
            hooks,
            queue,
            ..
        } = self;
        let direct = Some(Direct {
            storage,
            resources,
            hooks,
        });
        bundle.insert_into(&mut Inserter {
            entity,
            queue,
            direct,
        });
        self.settle();
        Ok(())
    }

    #[inline(never)]
    fn insert_queued(&mut self, entity: Entity, bundle: impl Bundle) -> Result {
        self.require_alive(entity)?;
        self.apply(|commands| commands.insert(entity, bundle));
        Ok(())
    }

    /// Takes a component from an entity, after the exit hooks have seen it. `None` if it has none.
    #[inline]
    pub fn remove<T: Component>(&mut self, entity: Entity) -> Option<T> {
        let id = self.storage.id::<T>();
        if self.queue.busy || self.hooks.watches(id) {
            return self.remove_queued(entity);
        }
        if !self.storage.records().contains(entity) {
            return None;
        }
        self.storage.take(entity.index())
    }

    #[inline(never)]
    fn remove_queued<T: Component>(&mut self, entity: Entity) -> Option<T> {
        self.require_alive(entity).ok()?;
        self.commands().remove::<T>(entity);
        self.settle_claiming(|storage| {
            storage
                .records()
                .contains(entity)
                .then(|| storage.take(entity.index()))?
        })
    }

    /// Destroys an entity, its components, and [all below it](Self::set_parent).
    ///
    /// # Errors
    /// If the entity is not alive.
    #[inline]
    pub fn despawn(&mut self, entity: Entity) -> Result {
        // With nothing queued, the residents are exactly the living.
        if self.queue.busy
            || !self.storage.records().contains(entity)
            || self.storage.hierarchy.is_linked(entity)
            || self.hooks.watches_entity(&self.storage, entity)
        {
            return self.despawn_queued(entity);
        }
        finally(
            &mut (self, false),
            #[inline(always)]
            |(world, has_finished)| {
                world.storage.evict(entity);
                *has_finished = true;
            },
            #[inline(always)]
            |(world, has_finished)| {
                if *has_finished {
                    world.queue.entities.free(entity);
                } else {
                    // A destructor panicked. The next flush drops the rest.
                    world.commands().despawn(entity);
                }
            },
        );
        Ok(())
    }

    #[inline(never)]
    fn despawn_queued(&mut self, entity: Entity) -> Result {
        self.require_alive(entity)?;
        self.apply(|commands| commands.despawn(entity));
        Ok(())
    }

    /// Despawns every entity, with exit hooks. Resources and systems stay, and so does whatever the
    /// hooks spawn.
    pub fn clear(&mut self) {
        let entities: Vec<_> = self.queue.entities.iter().collect();
        // The last index freed is the first reused, so later spawns count upwards again.
        self.apply(|commands| {
            entities
                .into_iter()
                .rev()
                .for_each(|entity| commands.despawn(entity))
        });
    }

    /// Whether the entity has been spawned and not despawned, counting what is only queued.
    #[inline]
    pub fn is_alive(&self, entity: Entity) -> bool {
        self.queue.entities.is_alive(entity)
    }

    #[inline]
    pub(crate) fn require_alive(&self, entity: Entity) -> Result {
        if self.is_alive(entity) {
            Ok(())
        } else {
            Err(Error::NoSuchEntity { entity })
        }
    }

    /// The number of living entities.
    pub fn len(&self) -> usize {
        self.queue.entities.len()
    }

    /// Whether no entity is alive.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Makes the components of `B` known, so that they can be loaded and found by name. A type is also
    /// known once it has been inserted, or a system's filter has named it.
    pub fn register<B: Bundle>(&mut self) {
        B::reserve(&mut self.storage, 0);
    }

    /// Makes room for `additional` more entities with the components of `B`.
    pub fn reserve<B: Bundle>(&mut self, additional: usize) {
        self.queue.entities.reserve(additional);
        self.storage
            .reserve_entities(self.len().saturating_add(additional));
        B::reserve(&mut self.storage, additional);
    }

    /// Compacts every set and gives spare memory back. Eight bytes stay for each index that was ever
    /// used, so that stale ids stay stale.
    pub fn shrink_to_fit(&mut self) {
        self.storage.shrink_to_fit();
        self.queue.shrink_to_fit();
        self.hooks.shrink_to_fit();
        if let Some(shrink_to_fit) = self.tick_hooks.shrink_to_fit {
            shrink_to_fit(self);
        }
    }
}
