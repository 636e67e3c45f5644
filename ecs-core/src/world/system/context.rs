use std::any::Any;

use super::System;
use super::config::SystemId;
use super::declaration::{Lender, Missing};
use super::env::{Env, Shared};
use super::pools::Pools;
use super::table::Systems;
use crate::filter::Lens;
use crate::storage::{Hierarchy, Keys, Serial};
use crate::time::Time;
use crate::util::opaque_debug;
use crate::world::commands::Commands;
use crate::world::input::Inputs;

/// What a callback of the system `S` works with.
///
/// The fields borrow separately, so a loop over `pools` can use `res`, `commands` and `time`.
pub struct Context<'w, S: System> {
    /// A method for each `#[filter]`, which returns its [`Pool`](crate::Pool), and `split` to use
    /// several at once. It dereferences to [`Pools`], which reaches any other component.
    pub pools: S::Pools<'w>,
    /// A field for each `#[resource]`.
    pub res: S::Resources<'w>,
    /// Changes to entities, events and more, for when this callback has returned.
    pub commands: Commands<'w>,
    /// The step's duration, the tick number and the interpolation factor.
    pub time: Time,
    /// The input of the running tick.
    pub inputs: &'w Inputs,
    /// Parents and children.
    pub hierarchy: &'w Hierarchy,
    /// The unique names of entities.
    pub keys: &'w Keys,
    shared: Shared<'w>,
    systems: &'w mut Systems,
}

opaque_debug!(Context<'_, S> where [S: System]);

impl<'w, S: System> Context<'w, S> {
    /// `S` has passed the checks of its declaration. Borrowing `env` suspends every other context.
    #[inline(always)]
    pub(super) fn new(
        env: &'w mut Env<'_>,
        system: Serial,
        name: &'w str,
    ) -> Result<Self, Missing> {
        let shared @ Shared {
            storage, resources, ..
        } = env.shared;
        Ok(Self {
            res: S::borrow_resources(Lender::new(resources))?,
            pools: S::wrap_pools(Pools::new(Lens { storage, system })),
            commands: Commands {
                queue: env.queue,
                storage,
                resources,
                author: name,
            },
            time: *shared.time,
            inputs: shared.inputs,
            hierarchy: &storage.hierarchy,
            keys: &storage.keys,
            shared,
            systems: env.systems,
        })
    }

    /// Delivers an event now to every enabled [listener](crate::Listen), in system order, and
    /// returns when they are done. Nothing is flushed. A listener that is already running, this
    /// system included, gets the event when it returns.
    ///
    /// Listeners may touch anything, so this takes the whole context. Inside a loop, use
    /// [`Commands::send`]. Errors are returned by the running `update`, `flush` or `emit`.
    pub fn emit<E: Any + Send + Sync>(&mut self, event: E) {
        Env {
            shared: self.shared,
            systems: self.systems,
            queue: self.commands.queue,
        }
        .emit(event);
    }

    /// Another system, by its type. `None` if the world has none, or if it is running.
    pub fn system<T: System>(&self) -> Option<&T> {
        self.systems.get(&T::id())
    }

    /// Like [`system`](Self::system), for writing.
    pub fn system_mut<T: System>(&mut self) -> Option<&mut T> {
        self.systems.get_mut(&T::id())
    }

    /// Whether the world has this system.
    pub fn has_system(&self, system: impl Into<SystemId>) -> bool {
        self.systems.position(&system.into()).is_some()
    }

    /// Whether the world has this system, and it is enabled.
    pub fn is_system_enabled(&self, system: impl Into<SystemId>) -> bool {
        self.systems.is_enabled(&system.into())
    }
}
