//! Change detection for code that is not a derived system.

use super::World;
use crate::entity::Entity;
use crate::storage::{ChangeCursor, ChangeKind, Component, Tracked};

impl World {
    /// The entities whose `T` was inserted, replaced or written since the last call, in ascending
    /// index. On the first call, all are new.
    ///
    /// It is for a host engine that mirrors the world. There is one such list for each type, and
    /// taking it does not affect what systems see through [`Changed`](crate::Changed).
    ///
    /// After a restore or a load it has every restored value. But a list that has been taken during
    /// a tick belongs to the simulation, and comes back as it was.
    pub fn take_changed<T: Component<Tracking = Tracked>>(&mut self) -> Vec<Entity> {
        self.sim
            .components
            .take_marked::<T>(ChangeKind::Changed, self.in_tick, self.caller.number)
    }

    /// Like [`take_changed`](Self::take_changed), for the entities that got their `T`.
    pub fn take_added<T: Component<Tracking = Tracked>>(&mut self) -> Vec<Entity> {
        self.sim
            .components
            .take_marked::<T>(ChangeKind::Added, self.in_tick, self.caller.number)
    }

    /// The living entities that may differ in their `T` from what this cursor last saw, in ascending
    /// index: it was inserted, written, restored or removed. To a new cursor, every `T` is new.
    ///
    /// Any number of readers can follow a type in this way, each with a cursor of its own, and the
    /// simulation notices none of them. Unless `T` is tracked, every entity that has it is listed.
    /// View entities are left out.
    ///
    /// ```
    /// use ecs_core::{ChangeCursor, Component, World};
    ///
    /// #[derive(Component)]
    /// #[component(track)]
    /// struct Level(u32);
    ///
    /// let (mut world, mut cursor) = (World::new(), ChangeCursor::<Level>::default());
    /// let [rat, wolf, troll] = [1, 5, 9].map(|level| world.spawn(Level(level)));
    /// assert_eq!(world.changed_since(&mut cursor), [rat, wolf, troll]);
    ///
    /// world.remove::<Level>(rat);
    /// world.get_mut::<Level>(troll).unwrap().0 += 1;
    /// assert_eq!(world.changed_since(&mut cursor), [rat, troll]);
    /// ```
    pub fn changed_since<T: Component>(&mut self, cursor: &mut ChangeCursor<T>) -> Vec<Entity> {
        cursor.advance(&mut self.sim.components)
    }
}
