//! Change detection for code that is not a derived system.

use super::World;
use crate::entity::Entity;
use crate::storage::{ChangeKind, Component, Tracked};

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
            .take_marked::<T>(ChangeKind::Changed, self.in_tick)
    }

    /// Like [`take_changed`](Self::take_changed), for the entities that got their `T`.
    pub fn take_added<T: Component<Tracking = Tracked>>(&mut self) -> Vec<Entity> {
        self.sim
            .components
            .take_marked::<T>(ChangeKind::Added, self.in_tick)
    }
}
