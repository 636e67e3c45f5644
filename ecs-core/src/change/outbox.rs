//! Events on their way to listeners.

use std::any::{Any, TypeId, type_name};
use std::collections::VecDeque;

use super::address::Address;
use super::cascade::Cascade;
use crate::entity::Entity;
use crate::storage::SplitBits;
use crate::type_table::TypeMap;

/// Passes the events of an outbox to their listeners.
pub(crate) trait Courier {
    fn outbox(&mut self) -> &mut Outbox;
    fn deliver(&mut self, event: &dyn Any, name: &'static str);
    /// `key` is the `TypeId` of the event's [`Addressed`].
    fn deliver_to(&mut self, address: Address, key: TypeId, event: &dyn Any, name: &'static str);
}

/// An event for an entity. Its type keeps it apart from the same event sent to all.
pub(crate) struct Addressed<E>(pub Address, pub E);

impl<E: Any> Addressed<E> {
    pub fn deliver(&self, courier: &mut dyn Courier) {
        courier.deliver_to(self.0, TypeId::of::<Self>(), &self.1, type_name::<E>());
    }
}

type DeliverOldest = fn(&mut dyn Courier);

/// The events that have been sent and not delivered.
#[derive(Default)]
pub(crate) struct Outbox {
    /// A `VecDeque<E>` for each event type.
    events: TypeMap<Box<dyn Any + Send>>,
    /// In the order sent: how to deliver the oldest event of a type, and the sender's depth.
    order: VecDeque<(DeliverOldest, u32)>,
    /// How many events are held for listeners that were running when they were emitted.
    pub held: usize,
    /// Its depth is the number of events that led to the running callback.
    pub cascade: Cascade,
    /// The entities on the way of a bubbling event, as a list and as a set. Kept only for their memory.
    pub way: (Vec<Entity>, SplitBits),
}

impl Outbox {
    #[inline]
    pub fn push<E: Any + Send + Sync>(&mut self, event: E) {
        self.list().push_back(event);
        let deliver_oldest = |courier: &mut dyn Courier| {
            if let Some(event) = courier.outbox().list::<E>().pop_front() {
                courier.deliver(&event, type_name::<E>());
            }
        };
        self.order.push_back((deliver_oldest, self.cascade.depth));
    }

    #[inline]
    pub fn push_addressed<E: Any + Send + Sync>(&mut self, event: Addressed<E>) {
        self.list().push_back(event);
        let deliver_oldest = |courier: &mut dyn Courier| {
            if let Some(event) = courier.outbox().list::<Addressed<E>>().pop_front() {
                event.deliver(courier);
            }
        };
        self.order.push_back((deliver_oldest, self.cascade.depth));
    }

    pub fn shrink_to_fit(&mut self) {
        self.way = Default::default();
        if self.order.is_empty() {
            self.events = TypeMap::default();
        }
        self.order.shrink_to_fit();
    }

    pub fn pop(&mut self) -> Option<(DeliverOldest, u32)> {
        self.order.pop_front()
    }

    #[inline(always)]
    pub fn has_sent(&self) -> bool {
        !self.order.is_empty()
    }

    /// Whether there may be anything to deliver when the running callback returns.
    #[inline(always)]
    pub fn is_waiting(&self) -> bool {
        self.order.len() | self.held != 0
    }

    #[inline]
    fn list<E: Any + Send>(&mut self) -> &mut VecDeque<E> {
        let list =
            (self.events).get_or_insert(TypeId::of::<E>(), || Box::new(VecDeque::<E>::new()));
        list.downcast_mut().expect("lists are keyed by their type")
    }
}
