//! Changing many entities at once, one component type at a time.

use std::borrow::Cow;

use super::World;
use super::bundle::{Bundle, Direct, Inserter};
use crate::entity::Entity;
use crate::error::Result;
use crate::storage::{Component, ComponentId, Stretch};
use crate::util::opaque_debug;

/// The entities that [`World::spawn_columns`] is creating.
pub struct Columns<'w> {
    world: &'w mut World,
    entities: &'w [Entity],
    /// The entities' indices. Absent when the queue must not be bypassed.
    stretches: Option<Vec<Stretch>>,
    are_new: bool,
}

opaque_debug!(Columns<'_>);

impl Columns<'_> {
    /// The entity of each row.
    pub fn entities(&self) -> &[Entity] {
        self.entities
    }

    /// Gives each entity what `make` returns for its row, from row 0 upwards. It is fastest for a
    /// single component.
    #[inline]
    pub fn insert<B: Bundle>(&mut self, make: impl FnMut(usize) -> B) {
        B::insert_column(self, make);
    }

    #[inline]
    pub(super) fn insert_rows<B: Bundle>(&mut self, mut make: impl FnMut(usize) -> B) {
        let World {
            storage,
            resources,
            hooks,
            queue,
            ..
        } = &mut *self.world;
        for (row, &entity) in self.entities.iter().enumerate() {
            let direct = self.stretches.is_some().then_some(Direct {
                storage,
                resources,
                hooks,
            });
            make(row).insert_into(&mut Inserter {
                entity,
                queue,
                direct,
            });
        }
    }

    #[inline]
    pub(super) fn insert_values<T: Component>(&mut self, mut make: impl FnMut(usize) -> T) {
        let Some(stretches) = &self.stretches else {
            return self.insert_rows(make);
        };
        let id = self.world.storage.register::<T>();
        if self.are_new {
            self.world.storage.reserve::<T>(self.entities.len());
        }
        self.world.touch(id, stretches);
        let (mut set, mut first_row) = (self.world.storage.writer::<T>(), 0);
        for &stretch in stretches {
            set.fill(stretch, |offset| make(first_row + offset));
            first_row += stretch.len();
        }
    }
}

impl World {
    /// Creates `count` entities, has `fill` give them their components, and then runs the hooks for
    /// all of them. It is the fastest way to spawn many. If `fill` panics, the entities stay, with
    /// some of their components.
    ///
    /// ```
    /// # use ecs_core::{Component, World};
    /// # #[derive(Component)] struct Position(f32);
    /// # #[derive(Component)] struct Tree;
    /// let mut world = World::new();
    /// let forest = world.spawn_columns(1000, |columns| {
    ///     columns.insert(|row| Position(row as f32 * 2.5));
    ///     columns.insert(|_| Tree);
    /// });
    /// assert_eq!(world.get::<Position>(forest[4]).unwrap().0, 10.0);
    /// ```
    pub fn spawn_columns(
        &mut self,
        count: usize,
        fill: impl FnOnce(&mut Columns<'_>),
    ) -> Vec<Entity> {
        self.reserve::<()>(count);
        let (entities, stretches) = if self.queue.busy {
            ((0..count).map(|_| self.queue.spawn()).collect(), None)
        } else {
            let entities = self.queue.entities.allocate_many(count);
            let stretches = self.storage.admit_many(&entities);
            self.touch(ComponentId::NONE, &stretches);
            (entities, Some(stretches))
        };
        fill(&mut Columns {
            world: self,
            entities: &entities,
            stretches,
            are_new: true,
        });
        self.settle();
        entities
    }

    /// Like [`insert`](Self::insert) for each entity, with what `make` returns for its position in
    /// `entities`. The hooks run once for all of them. It is fastest for a single component, and
    /// for neighbouring ids in ascending order.
    ///
    /// ```
    /// # use ecs_core::{Component, World};
    /// # #[derive(Component, Clone, Copy)] struct Tree;
    /// # #[derive(Component)] struct Burning { fuel: usize }
    /// let mut world = World::new();
    /// let forest = world.spawn_batch([Tree; 1000]);
    /// world.insert_column(&forest[..100], |row| Burning { fuel: row % 2 })?;
    ///
    /// let mut fuel_left = 0;
    /// world.remove_column(&forest, |_tree, fire: Burning| fuel_left += fire.fuel);
    /// assert_eq!(fuel_left, 50);
    /// # Ok::<(), ecs_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// If any of the entities is not alive. Nothing has changed then.
    pub fn insert_column<B: Bundle>(
        &mut self,
        entities: &[Entity],
        make: impl FnMut(usize) -> B,
    ) -> Result {
        let is_direct = !self.queue.busy && B::never_exits(&self.storage, &self.hooks);
        // With nothing queued, the residents are exactly the living.
        let stretches = is_direct.then(|| self.storage.stretches_of_residents(entities));
        let stretches = stretches.flatten();
        if stretches.is_none() {
            (entities.iter()).try_for_each(|&entity| self.require_alive(entity))?;
        }
        let mut columns = Columns {
            world: self,
            entities,
            stretches,
            are_new: false,
        };
        columns.insert(make);
        self.settle();
        Ok(())
    }

    /// Like [`remove`](Self::remove) for each entity, after the exit hooks have seen all of them.
    /// `take` gets the values in the order of `entities`, and skips those that are not alive or have
    /// none. If it panics, the entities that it has not seen may keep their values or lose them.
    pub fn remove_column<T: Component>(
        &mut self,
        entities: &[Entity],
        mut take: impl FnMut(Entity, T),
    ) {
        if !self.queue.busy && !self.hooks.watches(self.storage.id::<T>()) {
            return self.storage.take_each(entities, &mut take);
        }
        let mut living = Cow::Borrowed(entities);
        if self.queue.busy || !self.storage.are_residents(entities) {
            living.to_mut().retain(|&entity| self.is_alive(entity));
        }
        for (stretch, _) in Stretch::split(&living) {
            self.queue.remove_stretch::<T>(stretch);
        }
        self.settle_claiming(|storage| storage.take_each(&living, &mut take));
    }

    fn touch(&mut self, id: ComponentId, stretches: &[Stretch]) {
        if self.hooks.watches(id) {
            self.queue.busy = true;
            for stretch in stretches {
                self.hooks.touch(id, stretch.word());
            }
        }
    }
}
