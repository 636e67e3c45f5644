//! The systems of one world. A system that is a function is why this layer has to name the world.

use std::any::Any;
use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;

use super::id::SystemId;
use super::meta::SystemMeta;
use super::order::{Node, Rank};
use super::plan::{Gate, Plan};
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

/// One system, or a batch of parallel ones. It stays valid when systems are added, removed and moved.
#[derive(Clone, Copy)]
pub(crate) struct Turn {
    pub(super) rank: Rank,
    /// Where the system last was.
    pub(super) position: usize,
}

impl Turn {
    pub fn number(self) -> SystemNumber {
        self.rank.number
    }
}

// In this order, what every frame reads lies together.
#[repr(C)]
pub(crate) struct Slot {
    pub(super) inbox: VecDeque<HeldEvent>,
    pub(super) body: Body,
    pub(super) rank: Rank,
    pub(super) enabled: bool,
    /// Whether calling its update is all that a frame does for it: it is derived or short, is serial, has
    /// no gate, and asks for no changes.
    pub(super) is_plain: bool,
    pub(super) gate: Option<Box<Gate>>,
    pub(super) node: Node,
    /// For a parallel system in the running batch: its wave if it is due, and why it did not run.
    pub(super) wave: Option<usize>,
    pub(super) skipped: Option<Unavailable>,
    pub(super) timing: Timing,
    pub(super) initialized: bool,
    /// Whether `init` or enter hooks were put off for lack of a resource.
    pub(super) waiting: bool,
    /// Whether the world has been restored and the system has not had `on_restored` yet.
    pub(super) is_stale: bool,
    pub(super) id: SystemId,
    pub(super) name: Arc<str>,
    /// Boxed, since adding a system moves all later slots.
    pub(super) meta: Box<SystemMeta>,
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

    pub(super) fn update_gate(&mut self, plan: &Plan) {
        self.gate = plan.gate(&self.meta.rules, self.gate.take().map(|gate| *gate));
        self.is_plain = matches!(self.body, Body::Derived(_))
            && !self.meta.parallel
            && self.gate.is_none()
            && self.meta.observed.is_empty();
    }

    /// Lets the coming update see what has changed.
    #[inline]
    pub fn reveal_changes(&self, storage: &mut Storage) {
        for observed in &self.meta.observed {
            storage.for_changes(observed.component, |it| it.begin_update(self.rank.number));
        }
    }

    /// Ends an update. A system that was skipped or panicked must keep its changes for its next run.
    #[inline]
    pub fn forget_changes(&self, storage: &mut Storage) {
        for observed in &self.meta.observed {
            storage.for_changes(observed.component, |it| it.end_update(self.rank.number));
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
    pub(super) plan: Plan,
}

impl Systems {
    pub fn take_was_away(&mut self) -> bool {
        mem::take(&mut self.was_away)
    }

    pub fn is_timing(&self) -> bool {
        self.is_timing
    }

    pub fn set_timing(&mut self, enabled: bool) {
        if enabled && !super::timing::HAS_CLOCK {
            return log::warn!("this target has no clock to time systems; add the feature `web`");
        }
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

    pub fn count_one(&mut self) -> u64 {
        self.last_number += 1;
        self.last_number
    }

    pub fn position(&self, id: &SystemId) -> Option<usize> {
        self.slots.iter().position(|slot| slot.id == *id)
    }

    pub fn require(&self, id: &SystemId) -> Result<usize> {
        self.position(id).ok_or_else(|| Error::no_such_system(id))
    }

    /// Where the system of a turn is now, unless it has been removed.
    #[inline]
    pub fn locate(&self, turn: Turn) -> Option<usize> {
        let is_it = |slot: &Slot| slot.rank.number == turn.rank.number;
        let is_in_place = self.slots.get(turn.position).is_some_and(is_it);
        is_in_place
            .then_some(turn.position)
            .or_else(|| self.slots.iter().position(is_it))
    }

    /// Call it before the sequence or the rules change.
    pub(super) fn begin_change(&mut self) {
        let numbers = || self.slots.iter().map(|slot| slot.rank.number).collect();
        self.plan.earlier.get_or_insert_with(numbers);
        self.plan.needs_care = true;
        self.plan.waves.take();
    }

    pub fn insert(&mut self, position: usize, slot: Slot) {
        self.begin_change();
        self.slots.insert(position, slot);
        self.reindex();
    }

    pub fn remove(&mut self, position: usize) -> Slot {
        self.begin_change();
        let slot = self.slots.remove(position);
        self.reindex();
        slot
    }

    /// Call it after systems have moved.
    pub(super) fn reindex(&mut self) {
        self.plan.waves.take();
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
