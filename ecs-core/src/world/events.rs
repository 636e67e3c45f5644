//! Events and input.

use std::any::Any;

use super::World;
use crate::change::{Address, Addressed, Commands, ParallelCommands};
use crate::error::Result;
use crate::resource::{Input, Inputs};

impl World {
    /// Delivers an event now to every enabled [listener](crate::Listen), in system order. The world
    /// flushes before the first and after the last. Having no listener is no error.
    ///
    /// # Errors
    /// As for [`flush`](Self::flush).
    pub fn emit<E: Any + Send + Sync>(&mut self, event: E) -> Result {
        self.reporting(|world| {
            world.settle();
            world.parts().env().0.emit(&mut Some(event));
            world.settle();
        })
    }

    /// Queues an event for the next flush.
    pub fn send<E: Any + Send + Sync>(&mut self, event: E) {
        self.commands().send(event);
    }

    /// Like [`emit`](Self::emit), for an event that is [for one entity](Commands::send_to).
    ///
    /// # Errors
    /// As for [`flush`](Self::flush).
    pub fn emit_to<E: Any + Send + Sync>(
        &mut self,
        address: impl Into<Address>,
        event: E,
    ) -> Result {
        self.reporting(|world| {
            world.settle();
            world.queue.busy = true;
            (world.queue.events).push_addressed(Addressed(address.into(), event));
            world.settle();
        })
    }

    /// Queues input for the next tick.
    pub fn queue_input(&mut self, input: impl Input) {
        self.sim.input.push(input);
    }

    /// Takes back the input of one type that waits for the next tick, as netcode does to send it
    /// elsewhere.
    pub fn take_input<I: Input>(&mut self) -> Vec<I> {
        std::mem::take(self.sim.input.list())
    }

    /// Makes an input type known, for a replay or for a save in which some is waiting. A type is also
    /// known once it has been queued.
    pub fn register_input<I: Input>(&mut self) {
        self.sim.input.list::<I>();
    }

    /// The input of the running tick, for a system that is a function on `&mut World`.
    pub fn inputs(&self) -> &Inputs {
        &self.tick_input
    }
}

impl Commands<'_> {
    /// Like [`send`](Self::send), for one entity, or for an [`Address`] that bubbles. It reaches the listeners
    /// that take an [`On<E>`](crate::On), if the entity matches their filters.
    ///
    /// If the entity is dead by then, the event reaches nobody. If it has only just been spawned, the event
    /// waits until the flush has stored its components.
    pub fn send_to<E: Any + Send + Sync>(&mut self, address: impl Into<Address>, event: E) {
        let address = address.into();
        if self.storage.is_resident(address.target) {
            self.exclusive.queue.busy = true;
            (self.exclusive.queue.events).push_addressed(Addressed(address, event));
        } else if self.is_alive(address.target) {
            self.defer(move |world| world.emit_to(address, event));
        }
    }
}

impl ParallelCommands<'_> {
    /// As [`Commands::send_to`].
    pub fn send_to<E: Any + Send + Sync>(&mut self, address: impl Into<Address>, event: E) {
        let address = address.into();
        self.queue(move |commands| commands.send_to(address, event));
    }
}
