//! Typed events. `emit` delivers at once and may nest; `send` waits for the callback to return.

use std::any::{Any, TypeId, type_name};
use std::collections::VecDeque;
use std::sync::Arc;

use super::World;
use super::cascade::{Cascade, Suspect};
use super::system::{Call, Env};
use crate::error::Result;
use crate::type_table::TypeMap;
use crate::util::finally;

type DeliverOldest = fn(&mut Env<'_>);

/// The events that have been sent and not delivered.
#[derive(Default)]
pub(crate) struct Outbox {
    /// A `VecDeque<E>` for each event type.
    events: TypeMap<Box<dyn Any + Send>>,
    /// In the order sent: how to deliver the oldest event of a type, and the sender's depth.
    order: VecDeque<(DeliverOldest, u32)>,
    /// Its depth is the number of events that led to the running callback.
    cascade: Cascade,
}

impl Outbox {
    #[inline]
    pub fn push<E: Any + Send + Sync>(&mut self, event: E) {
        self.list().push_back(event);
        let deliver_oldest = |env: &mut Env<'_>| {
            if let Some(event) = env.queue.events.list::<E>().pop_front() {
                env.deliver(event);
            }
        };
        self.order.push_back((deliver_oldest, self.cascade.depth));
    }

    #[inline]
    fn list<E: Any + Send>(&mut self) -> &mut VecDeque<E> {
        let list = self
            .events
            .get_or_insert(TypeId::of::<E>(), || Box::new(VecDeque::<E>::new()));
        list.downcast_mut().expect("lists are keyed by their type")
    }
}

/// An event for a listener that was on the stack when it was emitted.
pub(crate) struct Letter {
    event: Arc<dyn Any + Send + Sync>,
    name: &'static str,
    listener: usize,
    depth: u32,
}

impl Env<'_> {
    /// Delivers what has been sent, and what that sends in turn. No callback is on the stack.
    #[inline]
    pub(super) fn deliver_sent(&mut self) {
        if !self.queue.events.order.is_empty() {
            self.drain_outbox();
        }
    }

    #[inline(never)]
    fn drain_outbox(&mut self) {
        while let Some((deliver_oldest, depth)) = self.queue.events.order.pop_front() {
            self.at_depth(depth, deliver_oldest);
        }
        self.queue.events.cascade.reset();
    }

    /// Delivers an event now, from inside or outside a callback.
    pub(super) fn emit<E: Any + Send + Sync>(&mut self, event: E) {
        let cascade = &mut self.queue.events.cascade;
        if cascade.depth == 0 {
            cascade.reset();
        }
        self.deliver(event);
    }

    fn deliver<E: Any + Send + Sync>(&mut self, event: E) {
        let Some(list) = self.systems.listeners.position(TypeId::of::<E>()) else {
            return;
        };
        let (name, depth) = (type_name::<E>(), self.queue.events.cascade.depth + 1);
        let mut listeners = self.systems.listeners.values[list].iter();
        if listeners.any(|&(system, _)| self.systems.slots[system].is_running()) {
            // Posted first, so that it stays ahead of the events that it leads to.
            let event = Arc::new(event);
            self.post_to_running(list, event.clone(), name, depth);
            self.deliver_to_idle(list, &*event, name, depth);
        } else {
            self.deliver_to_idle(list, &event, name, depth);
        }
    }

    fn deliver_to_idle(&mut self, list: usize, event: &dyn Any, name: &'static str, depth: u32) {
        for position in 0..self.systems.listeners.values[list].len() {
            let (system, listener) = self.systems.listeners.values[list][position];
            let slot = &self.systems.slots[system];
            if slot.enabled && !slot.is_running() {
                self.notify(system, listener, event, name, depth);
                self.empty_inbox(system);
            }
        }
    }

    fn post_to_running(
        &mut self,
        list: usize,
        event: Arc<dyn Any + Send + Sync>,
        name: &'static str,
        depth: u32,
    ) {
        for &(system, listener) in &self.systems.listeners.values[list] {
            let slot = &mut self.systems.slots[system];
            if slot.enabled && slot.is_running() {
                slot.inbox.push_back(Letter {
                    event: event.clone(),
                    name,
                    listener,
                    depth,
                });
            }
        }
    }

    /// Whether there is anything to deliver when this system returns.
    #[inline(always)]
    pub(super) fn has_events_waiting(&self, system: usize) -> bool {
        !self.queue.events.order.is_empty() || !self.systems.slots[system].inbox.is_empty()
    }

    /// Gives a system that has just returned the events that it missed.
    #[inline]
    pub(super) fn empty_inbox(&mut self, system: usize) {
        while let Some(letter) = self.systems.slots[system].inbox.pop_front() {
            self.notify(
                system,
                letter.listener,
                &*letter.event,
                letter.name,
                letter.depth,
            );
        }
    }

    fn notify(
        &mut self,
        system: usize,
        listener: usize,
        event: &dyn Any,
        name: &'static str,
        depth: u32,
    ) {
        self.at_depth(depth, |env| {
            let cascade = &mut env.queue.events.cascade;
            if let Some(error) = cascade.exceeded(env.shared.limits) {
                return env.queue.errors.report(error);
            }
            cascade.count(env.shared.limits, || {
                Suspect(
                    env.systems.slots[system].name.clone(),
                    "the listener for",
                    name.into(),
                )
            });
            env.invoke(system, Call::Event { listener, event });
        });
    }

    fn at_depth(&mut self, depth: u32, body: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.queue.events.cascade.depth, depth);
        finally(self, body, |env| env.queue.events.cascade.depth = outer);
    }
}

impl World {
    /// Delivers an event now to every enabled [listener](crate::Listen), in system order. The world
    /// flushes before the first and after the last. Having no listener is no error.
    ///
    /// # Errors
    /// As for [`flush`](Self::flush).
    pub fn emit<E: Any + Send + Sync>(&mut self, event: E) -> Result {
        self.reporting(|world| {
            world.settle();
            world.env().emit(event);
            world.settle();
        })
    }

    /// Queues an event for the next flush.
    pub fn send<E: Any + Send + Sync>(&mut self, event: E) {
        self.commands().send(event);
    }
}
