//! Changing many entities at once, one component type at a time.

use super::World;
use crate::change::{Bundle, Columns};
use crate::entity::{Entity, EntityKind};
use crate::error::Result;
use crate::storage::Component;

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
        self.spawn_columns_as(EntityKind::NONE, count, fill)
    }

    /// Like [`spawn_columns`](Self::spawn_columns), for entities of this kind. The ids come before the
    /// components, so their kind cannot be inferred.
    pub fn spawn_columns_as(
        &mut self,
        kind: EntityKind,
        count: usize,
        fill: impl FnOnce(&mut Columns<'_>),
    ) -> Vec<Entity> {
        self.reserve::<()>(count);
        let entities = Columns::spawn(self.route(), kind, count, fill);
        self.settle();
        entities
    }

    /// Like [`insert`](Self::insert) for each entity, with what `make` returns for its position in
    /// `entities`. The hooks run once for all of them. It is fastest for a component or a tuple of
    /// them, and for neighbouring ids in ascending order.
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
        Columns::of(self.route().provided(B::never_exits), entities)?.insert(make);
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
        if let Some(storage) = self.route().unwatched::<T>() {
            return storage.take_each(entities, &mut take);
        }
        self.parts().take_after_hooks(entities, &mut take);
        self.settle_queued();
    }
}
