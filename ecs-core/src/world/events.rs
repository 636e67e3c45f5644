//! Events and input.

use std::any::Any;

use super::World;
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

    /// Queues input for the next tick.
    pub fn queue_input(&mut self, input: impl Input) {
        self.sim.input.push(input);
    }

    /// Makes an input type known, so that a save in which some is waiting can be loaded. A type is also
    /// known once it has been queued.
    pub fn register_input<I: Input>(&mut self) {
        self.sim.input.list::<I>();
    }

    /// The input of the running tick, for a system that is a function on `&mut World`.
    pub fn inputs(&self) -> &Inputs {
        &self.tick_input
    }
}
