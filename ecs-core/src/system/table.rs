//! The systems of one world. A system that is a function is why this layer has to name the world.

use std::any::Any;
use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;

use super::id::SystemId;
use super::meta::SystemMeta;
use super::runner::Runner;
use super::timing::Timing;
use crate::change::Journal;
use crate::error::{Error, Result};
use crate::resource::Unavailable;
use crate::storage::{Storage, SystemNumber};
use crate::time::Step;
use crate::type_table::TypeMap;
use crate::world::World;

pub(crate) type Function = Box<dyn FnMut(&mut World) -> Result + Send>;

/// A system's code and state. It is `None` while the system runs.
pub(crate) enum Body {
    Derived(Option<Box<dyn Runner + Send>>),
    Function(Option<Function>),
}

/// Sorts systems into running order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank {
    pub(super) step: Step,
    pub(super) order: i32,
    pub(super) number: SystemNumber,
}

// In this order, what every frame reads lies together.
#[repr(C)]
pub(crate) struct Slot {
    pub(super) inbox: VecDeque<HeldEvent>,
    pub(super) body: Body,
    pub(super) rank: Rank,
    pub(super) enabled: bool,
    /// Whether calling its update is all that a frame does for it: it is derived, serial, and asks
    /// for no changes.
    pub(super) is_plain: bool,
    /// For a parallel system: when it runs within its batch, and why it did not.
    pub(super) wave: usize,
    pub(super) skipped: Option<Unavailable>,
    pub(super) timing: Timing,
    pub(super) initialized: bool,
    /// Whether `init` or enter hooks were put off for lack of a resource.
    pub(super) waiting: bool,
    /// Whether the world has been restored and the system has not had `on_restored` yet.
    pub(super) is_stale: bool,
    pub(super) id: SystemId,
    pub(super) name: Arc<str>,
    pub(super) meta: SystemMeta,
}

impl Slot {
    pub fn is_simulation(&self) -> bool {
        self.rank.step == Step::Process
    }

    /// The derived system itself, unless it is running or belongs to another thread.
    pub fn value(&self) -> Option<&dyn Any> {
        let Body::Derived(runner) = &self.body else {
            return None;
        };
        runner.as_ref()?.value()
    }

    pub fn value_mut(&mut self) -> Option<&mut dyn Any> {
        let Body::Derived(runner) = &mut self.body else {
            return None;
        };
        runner.as_mut()?.value_mut()
    }

    /// Whether two neighbours run with no flush between them.
    pub fn shares_batch_with(&self, other: &Self) -> bool {
        self.meta.parallel && other.meta.parallel && self.rank.step == other.rank.step
    }

    /// Lets the coming update see what has changed.
    #[inline]
    pub fn reveal_changes(&self, storage: &mut Storage) {
        for observed in &self.meta.observed {
            let changes = storage.changes_mut(observed.component);
            changes.begin_update(self.rank.number);
        }
    }

    /// Ends an update. A system that was skipped or panicked must keep its changes for its next run.
    #[inline]
    pub fn forget_changes(&self, storage: &mut Storage) {
        for observed in &self.meta.observed {
            let changes = storage.changes_mut(observed.component);
            changes.end_update(self.rank.number);
        }
    }

    #[inline]
    pub fn is_running(&self) -> bool {
        matches!(self.body, Body::Derived(None) | Body::Function(None))
    }
}

/// The systems of one world, in running order.
#[derive(Default)]
pub(crate) struct Systems {
    pub(super) slots: Vec<Slot>,
    /// By event type: each listening system, and which of its listeners takes the event.
    pub(super) listeners: TypeMap<Vec<(usize, usize)>>,
    /// Whether `init`, `on_restored` or an enter hook was put off because the world was on the wrong
    /// thread, or `on_restored` because of a panic.
    pub(super) was_away: bool,
    pub(super) is_timing: bool,
    pub(super) last_number: u64,
}

impl Systems {
    pub fn take_was_away(&mut self) -> bool {
        mem::take(&mut self.was_away)
    }

    pub fn is_timing(&self) -> bool {
        self.is_timing
    }

    pub fn set_timing(&mut self, enabled: bool) {
        self.is_timing = enabled;
        for slot in &mut self.slots {
            slot.timing = Timing::default();
        }
    }

    pub fn shrink_to_fit(&mut self) {
        for slot in &mut self.slots {
            slot.inbox.shrink_to_fit();
            if let Body::Derived(Some(runner)) = &mut slot.body {
                runner
                    .journal()
                    .into_iter()
                    .for_each(Journal::shrink_to_fit);
            }
        }
    }

    pub fn next_number(&mut self) -> SystemNumber {
        self.last_number += 1;
        SystemNumber(self.last_number)
    }

    pub fn position(&self, id: &SystemId) -> Option<usize> {
        self.slots.iter().position(|slot| slot.id == *id)
    }

    pub fn require(&self, id: &SystemId) -> Result<usize> {
        self.position(id).ok_or_else(|| Error::no_such_system(id))
    }

    /// Where the system of this rank is, or would be. `hint` is where it last was.
    #[inline]
    pub fn locate(&self, rank: Rank, hint: usize) -> Result<usize, usize> {
        match self.slots.get(hint) {
            Some(slot) if slot.rank.number == rank.number => Ok(hint),
            _ => self.slots.binary_search_by_key(&rank, |slot| slot.rank),
        }
    }

    pub fn insert(&mut self, slot: Slot) -> usize {
        let position = self.slots.partition_point(|other| other.rank < slot.rank);
        self.slots.insert(position, slot);
        self.index_listeners();
        self.assign_waves(position);
        position
    }

    pub fn remove(&mut self, position: usize) -> Slot {
        let slot = self.slots.remove(position);
        self.index_listeners();
        self.assign_waves(position);
        slot
    }

    /// Only the systems from position `changed` on can be affected.
    fn assign_waves(&mut self, changed: usize) {
        for position in changed..self.slots.len() {
            let (earlier, slot) = (&self.slots[..position], &self.slots[position]);
            let mut wave = 0;
            let earlier = earlier.iter().rev();
            for other in earlier.take_while(|other| other.shares_batch_with(slot)) {
                if other.wave >= wave && other.meta.conflict_with(&slot.meta).is_some() {
                    wave = other.wave + 1;
                }
            }
            self.slots[position].wave = wave;
        }
    }

    fn index_listeners(&mut self) {
        self.listeners.values.iter_mut().for_each(Vec::clear);
        for (system, slot) in self.slots.iter().enumerate() {
            for (listener, &event) in slot.meta.events.iter().enumerate() {
                let listeners = self.listeners.get_or_insert(event, Vec::new);
                listeners.push((system, listener));
            }
        }
    }
}

/// An event for a listener that was on the stack when it was emitted.
pub(super) struct HeldEvent {
    pub(super) event: Arc<dyn Any + Send + Sync>,
    pub(super) name: &'static str,
    pub(super) listener: usize,
    pub(super) depth: u32,
}
