//! Change detection for code that is not a derived system.

use super::World;
use crate::entity::Entity;
use crate::storage::{ChangeKind, Component, SystemNumber, Tracked};

impl World {
    /// The entities whose `T` was inserted, replaced or written since the last call, in ascending
    /// index. On the first call, all are new.
    ///
    /// It is for a host engine that mirrors the world. There is one such list for each type, and
    /// taking it does not affect what systems see through [`Changed`](crate::Changed).
    pub fn take_changed<T: Component<Tracking = Tracked>>(&mut self) -> Vec<Entity> {
        self.take_marked::<T>(ChangeKind::Changed)
    }

    /// Like [`take_changed`](Self::take_changed), for the entities that got their `T`.
    pub fn take_added<T: Component<Tracking = Tracked>>(&mut self) -> Vec<Entity> {
        self.take_marked::<T>(ChangeKind::Added)
    }

    fn take_marked<T: Component>(&mut self, kind: ChangeKind) -> Vec<Entity> {
        let (id, host) = (self.storage.register::<T>(), SystemNumber::host(kind));
        self.storage.observe(id, host, kind);
        self.storage.changes_mut(id).begin_update(host);
        let entities = self.storage.marked_entities(id, host, kind).collect();
        self.storage.changes_mut(id).end_update(host);
        entities
    }
}
