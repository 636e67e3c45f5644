//! Every way past the queue.
//!
//! A change through `&mut World` means "queue it, then flush". When nothing else is queued, the
//! residents are exactly the living. If no exit hook could run either, nobody can tell the
//! difference, and the change goes straight to the storage. Enter hooks are told where to look.

use std::any::TypeId;

use super::hooks::Hooks;
use super::queue::Queue;
use crate::entity::{Allocator, Entity, EntityKind};
use crate::links::Links;
use crate::resource::Resources;
use crate::simulation::Live;
use crate::storage::bits::locate;
use crate::storage::{Component, ComponentId, Plain, SetList, Storage, Stretch};
use crate::util::finally;

/// Fewer entities do not repay listing their sets.
const SMALLEST_BATCH: usize = 16;

/// The way that changes take: through the queue, or past it.
pub(crate) struct Route<'a> {
    pub queue: &'a mut Queue,
    pub entities: &'a mut Allocator,
    /// Or else the storage, to be asked only what is present.
    bypass: Result<Bypass<'a>, &'a Storage>,
}

struct Bypass<'a> {
    storage: &'a mut Storage,
    links: &'a mut Links,
    resources: &'a mut Resources,
    hooks: &'a mut Hooks,
}

impl<'a> Route<'a> {
    #[inline(always)]
    pub fn queued(queue: &'a mut Queue, entities: &'a mut Allocator, storage: &'a Storage) -> Self {
        let bypass = Err(storage);
        Self {
            queue,
            entities,
            bypass,
        }
    }

    /// Past the queue, if that is empty.
    #[inline(always)]
    pub fn shortest<S>(sim: &'a mut Live<S>, queue: &'a mut Queue, hooks: &'a mut Hooks) -> Self {
        Self {
            bypass: match queue.busy {
                true => Err(&sim.components),
                false => Ok(Bypass {
                    storage: &mut sim.components,
                    links: &mut sim.links,
                    resources: &mut sim.resources,
                    hooks,
                }),
            },
            entities: &mut sim.entities,
            queue,
        }
    }

    /// Through the queue after all, unless the test holds.
    #[inline(always)]
    pub fn provided(mut self, test: impl FnOnce(&Storage, &Hooks) -> bool) -> Self {
        self.bypass = self.bypass.and_then(|it| match test(it.storage, it.hooks) {
            true => Ok(it),
            false => Err(&*it.storage),
        });
        self
    }

    #[inline(always)]
    pub fn reborrow(&mut self) -> Route<'_> {
        let bypass = self.bypass.as_mut().map_err(|it| *it).map(|it| Bypass {
            storage: it.storage,
            links: it.links,
            resources: it.resources,
            hooks: it.hooks,
        });
        Route {
            queue: self.queue,
            entities: self.entities,
            bypass,
        }
    }

    /// Whether an entity, which must be alive, will have a `T` after the flush.
    pub fn will_have<T: Component>(&self, entity: Entity) -> bool {
        let storage = self
            .bypass
            .as_ref()
            .map_or_else(|it| *it, |it| &*it.storage);
        self.queue
            .will_have((TypeId::of::<T>(), None), storage, entity.index())
    }

    /// Whether the queue is bypassed, and the entity is alive.
    #[inline(always)]
    pub fn reaches(&self, entity: Entity) -> bool {
        (self.bypass.as_ref()).is_ok_and(|it| it.storage.records().contains(entity))
    }

    /// Their stretches, if it `reaches` them all and those are long enough to be of use.
    pub fn reach_all(&self, entities: &[Entity]) -> Option<Vec<Stretch>> {
        let Bypass { storage, .. } = self
            .bypass
            .as_ref()
            .ok()
            .filter(|_| !Stretch::are_short(entities))?;
        storage.stretches_of_residents(entities)
    }

    #[inline(always)]
    pub fn spawn(&mut self, kind: impl FnOnce() -> EntityKind) -> Entity {
        let entity = self.entities.allocate(kind);
        let Ok(Bypass { storage, hooks, .. }) = &mut self.bypass else {
            self.queue.spawn(entity);
            return entity;
        };
        storage.admit(entity);
        touch(hooks, self.queue, ComponentId::NONE, [word_of(entity)]);
        entity
    }

    /// The new entities, and their stretches if the queue is bypassed.
    pub fn spawn_many(
        &mut self,
        kind: EntityKind,
        count: usize,
    ) -> (Vec<Entity>, Option<Vec<Stretch>>) {
        let Ok(Bypass { storage, hooks, .. }) = &mut self.bypass else {
            return ((0..count).map(|_| self.spawn(|| kind)).collect(), None);
        };
        let entities = self.entities.allocate_many(kind, count);
        let stretches = storage.admit_many(&entities);
        touch_stretches(hooks, self.queue, ComponentId::NONE, &stretches);
        (entities, Some(stretches))
    }

    /// Spawns an entity for each of the first `count` rows, or none if one at a time is better.
    #[inline]
    pub fn spawn_rows<R: Plain>(
        &mut self,
        count: usize,
        rows: &mut impl Iterator<Item = R>,
    ) -> Vec<Entity> {
        let Ok(Bypass { storage, hooks, .. }) = self.bypass.as_mut() else {
            return Vec::new();
        };
        if count < SMALLEST_BATCH {
            return Vec::new();
        }
        let is_unwatched = |sets: &SetList| {
            !sets.ids().iter().any(|&id| hooks.watches(id)) && !hooks.watches(ComponentId::NONE)
        };
        let Some(sets) = SetList::of::<R>(storage).filter(is_unwatched) else {
            return Vec::new();
        };
        let kinds = sets
            .ids()
            .iter()
            .map(|&id| storage.set(id).type_info().kind);
        let kind = kinds.fold(EntityKind::NONE, |sum, kind| sum + kind);
        let mut entities = self.entities.allocate_many(kind, count);
        let stretches = storage.admit_many(&entities);
        finally(
            (storage, &mut entities, 0),
            |(storage, entities, filled)| {
                storage.fill(entities, &stretches, filled, |_| rows.next())
            },
            // The iterator may have panicked, or ended before its `size_hint` said.
            |(storage, entities, filled)| {
                for unused in entities.drain(*filled..).rev() {
                    storage.evict(unused);
                    self.entities.free(unused);
                }
            },
        );
        entities
    }

    #[inline(always)]
    pub fn insert<T: Component>(&mut self, entity: Entity, value: T) {
        let Ok(Bypass { storage, hooks, .. }) = &mut self.bypass else {
            return self.queue.insert(None, entity, value);
        };
        let left = match storage.near::<T>().filter(|set| !hooks.watches(set.id())) {
            Some(mut set) => set.try_insert(entity.index(), value),
            None => Err(value),
        };
        if let Err(value) = left {
            insert(storage, hooks, self.queue, entity, value);
        }
    }

    /// Gives each entity what `make` returns for its position. Returns false, having done nothing,
    /// unless the rows are plain and the queue is bypassed.
    #[inline(always)]
    pub fn fill<R: Plain>(
        &mut self,
        (entities, stretches): (&[Entity], &[Stretch]),
        prepare: impl FnOnce(&mut Storage),
        mut make: impl FnMut(usize) -> R,
    ) -> bool {
        let Ok(Bypass { storage, hooks, .. }) = &mut self.bypass else {
            return false;
        };
        let Some(sets) = SetList::of::<R>(storage) else {
            return false;
        };
        prepare(storage);
        for &id in sets.ids() {
            touch_stretches(hooks, self.queue, id, stretches);
        }
        storage.fill(entities, stretches, &mut 0, |row| Some(make(row)));
        true
    }

    /// The resources for a factory, if it may run at once.
    #[inline(always)]
    pub fn resources(&mut self) -> Option<&mut Resources> {
        Some(self.bypass.as_mut().ok()?.resources)
    }

    /// The usual case of a removal.
    #[inline(always)]
    pub fn try_take<T: Component>(self, entity: Entity) -> Option<T> {
        let Bypass { storage, hooks, .. } = self.bypass.ok()?;
        storage
            .near::<T>()
            .filter(|set| !hooks.watches(set.id()))?
            .try_take(entity)
    }

    /// The storage, if a `T` may be taken from it with no hook to run.
    #[inline(always)]
    pub fn unwatched<T: Component>(self) -> Option<&'a mut Storage> {
        let Bypass { storage, hooks, .. } = self.bypass.ok()?;
        (!hooks.watches(storage.id::<T>())).then_some(storage)
    }

    /// Returns false, having done nothing, if the despawn must be queued.
    #[inline(always)]
    pub fn despawn(self, entity: Entity) -> bool {
        let is_reached = self.reaches(entity);
        let Ok(Bypass {
            storage,
            links,
            hooks,
            ..
        }) = self.bypass
        else {
            return false;
        };
        if !is_reached || links.has_relatives(entity) || hooks.watches_entity(storage, entity) {
            return false;
        }
        links.forget(entity);
        finally(
            false,
            #[inline(always)]
            |has_finished| {
                storage.evict(entity);
                *has_finished = true;
            },
            #[inline(always)]
            |has_finished| match has_finished {
                true => self.entities.free(entity),
                // A destructor panicked. The next flush drops the rest.
                false => self.queue.despawn(entity, self.entities, links),
            },
        );
        true
    }
}

#[inline(always)]
fn word_of(entity: Entity) -> usize {
    locate(entity.index()).0
}

fn touch_stretches(hooks: &mut Hooks, queue: &mut Queue, id: ComponentId, stretches: &[Stretch]) {
    touch(hooks, queue, id, stretches.iter().map(|it| it.word()));
}

/// Has the next flush look for entities that enter a filter, if any names this component.
#[inline(always)]
fn touch(
    hooks: &mut Hooks,
    queue: &mut Queue,
    id: ComponentId,
    words: impl IntoIterator<Item = usize>,
) {
    if hooks.watches(id) {
        queue.busy = true;
        words.into_iter().for_each(|word| hooks.touch(id, word));
    }
}

/// Out of line, so that the usual case needs no registers saved.
#[cold]
#[inline(never)]
fn insert<T: Component>(
    storage: &mut Storage,
    hooks: &mut Hooks,
    queue: &mut Queue,
    entity: Entity,
    value: T,
) {
    let mut set = storage.writer::<T>();
    touch(hooks, queue, set.id(), [word_of(entity)]);
    set.insert_out_of_line(entity.index(), value);
}
