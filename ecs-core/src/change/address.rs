//! Where an event for an entity goes.

use std::fmt;

use crate::entity::Entity;
use crate::links::{Links, Relation};

/// Names the entities that an event goes on to from one that has had it.
type Onward = fn(&Links, Entity, &mut dyn FnMut(Entity));

/// The entity that an event is [sent to](crate::Commands::send_to), and the way that it takes from there.
/// An [`Entity`] converts to the address of that entity alone.
#[derive(Clone, Copy)]
pub struct Address {
    pub(crate) target: Entity,
    pub(crate) onward: Option<Onward>,
}

impl Address {
    /// The entity, then its parent, and so on up to the root, until a listener [stops](crate::On::stop)
    /// the event.
    pub fn bubbling(target: Entity) -> Self {
        Self::going_on(target, |links, entity, visit| {
            links.hierarchy().parent(entity).into_iter().for_each(visit);
        })
    }

    /// The entity, then its targets in the relation `R`, then theirs, and so on: breadth first, and each once.
    pub fn bubbling_to_targets<R: Relation>(source: Entity) -> Self {
        Self::going_on(source, |links, entity, visit| {
            links.relations().targets::<R>(entity).for_each(visit);
        })
    }

    /// Like [`bubbling_to_targets`](Self::bubbling_to_targets), against the direction of the links.
    pub fn bubbling_to_sources<R: Relation>(target: Entity) -> Self {
        Self::going_on(target, |links, entity, visit| {
            links.relations().sources::<R>(entity).for_each(visit);
        })
    }

    fn going_on(target: Entity, onward: Onward) -> Self {
        let onward = Some(onward);
        Self { target, onward }
    }
}

impl From<Entity> for Address {
    fn from(target: Entity) -> Self {
        Self {
            target,
            onward: None,
        }
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Address")
            .field("target", &self.target)
            .field("bubbles", &self.onward.is_some())
            .finish()
    }
}
