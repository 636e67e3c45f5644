use std::collections::VecDeque;
use std::sync::Arc;

use super::System;
use super::config::SystemId;
use super::declaration::Outline;
use super::runner::Runner;
use crate::entity::Entity;
use crate::error::{Error, Result};
use crate::storage::{ComponentId, Serial};
use crate::time::Step;
use crate::type_table::TypeMap;
use crate::world::World;
use crate::world::events::Letter;
use crate::world::hooks::{Hook, Transition};

pub(crate) type Function = Box<dyn FnMut(&mut World) -> Result + Send>;

/// A system's code and state. It is `None` while the system runs.
pub(crate) enum Body {
    Derived(Option<Box<dyn Runner>>),
    Function(Option<Function>),
}

/// Sorts systems into running order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank {
    pub step: Step,
    pub order: i32,
    pub serial: Serial,
}

pub(crate) struct Slot {
    pub body: Body,
    pub rank: Rank,
    pub enabled: bool,
    pub inbox: VecDeque<Letter>,
    /// The components whose changes the system asks for.
    pub observed: Vec<ComponentId>,
    pub initialized: bool,
    /// Whether `init` or enter hooks were put off for lack of a resource.
    pub waiting: bool,
    pub id: SystemId,
    pub name: Arc<str>,
    pub outline: Outline,
}

impl Slot {
    #[inline]
    pub fn is_running(&self) -> bool {
        matches!(self.body, Body::Derived(None) | Body::Function(None))
    }
}

/// The systems of one world, in running order.
#[derive(Default)]
pub(crate) struct Systems {
    pub slots: Vec<Slot>,
    /// By event type: each listening system, and which of its listeners takes the event.
    pub listeners: TypeMap<Vec<(usize, usize)>>,
    last_serial: u64,
}

impl Systems {
    pub fn next_serial(&mut self) -> Serial {
        self.last_serial += 1;
        Serial(self.last_serial)
    }

    pub fn position(&self, id: &SystemId) -> Option<usize> {
        self.slots.iter().position(|slot| slot.id == *id)
    }

    pub fn require(&self, id: &SystemId) -> Result<usize> {
        self.position(id).ok_or_else(|| Error::NoSuchSystem {
            system: id.to_string(),
        })
    }

    /// Where the system of this rank is, or would be. `hint` is where it last was.
    #[inline]
    pub fn locate(&self, rank: Rank, hint: usize) -> Result<usize, usize> {
        match self.slots.get(hint) {
            Some(slot) if slot.rank.serial == rank.serial => Ok(hint),
            _ => self.slots.binary_search_by_key(&rank, |slot| slot.rank),
        }
    }

    pub fn is_enabled(&self, id: &SystemId) -> bool {
        self.position(id)
            .is_some_and(|position| self.slots[position].enabled)
    }

    pub fn get<S: System>(&self, id: &SystemId) -> Option<&S> {
        let Body::Derived(runner) = &self.slots[self.position(id)?].body else {
            return None;
        };
        runner.as_ref()?.value().downcast_ref()
    }

    pub fn get_mut<S: System>(&mut self, id: &SystemId) -> Option<&mut S> {
        let position = self.position(id)?;
        let Body::Derived(runner) = &mut self.slots[position].body else {
            return None;
        };
        runner.as_mut()?.value_mut().downcast_mut()
    }

    pub fn order_hooks(
        &self,
        system: usize,
        entity: Entity,
        transition: Transition,
        hooks: &mut [Hook],
    ) {
        if let Body::Derived(Some(runner)) = &self.slots[system].body {
            runner.order_hooks(entity, transition, hooks);
        }
    }

    pub fn insert(&mut self, slot: Slot) -> usize {
        let position = self.slots.partition_point(|other| other.rank < slot.rank);
        self.slots.insert(position, slot);
        self.index_listeners();
        position
    }

    pub fn remove(&mut self, position: usize) -> Slot {
        let slot = self.slots.remove(position);
        self.index_listeners();
        slot
    }

    fn index_listeners(&mut self) {
        self.listeners.values.iter_mut().for_each(Vec::clear);
        for (system, slot) in self.slots.iter().enumerate() {
            for (listener, &event) in slot.outline.events.iter().enumerate() {
                self.listeners
                    .get_or_insert(event, Vec::new)
                    .push((system, listener));
            }
        }
    }
}
