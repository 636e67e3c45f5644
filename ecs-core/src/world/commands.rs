//! The way to commands, and those commands that call the world.

use super::World;
use crate::change::{Commands, Deferred, Exclusive, HOST, Outcome, ParallelCommands};
use crate::resource::Resource;
use crate::system::{IntoSystem, SystemId};

impl World {
    /// Queues changes for the next flush.
    #[inline]
    pub fn commands(&mut self) -> Commands<'_> {
        let sim = &mut self.sim;
        Commands {
            exclusive: Exclusive {
                queue: &mut self.queue,
                entities: &mut sim.entities,
                input: &mut sim.input,
                buffers: &mut sim.buffers,
            },
            storage: &sim.components,
            links: &sim.links,
            resources: &sim.resources,
            author: self.caller.system.as_deref().unwrap_or(HOST),
            system: self.caller.number,
        }
    }

    /// Makes several changes as one: queues them, and applies them together. Hooks see none of the
    /// states in between.
    #[inline]
    pub fn apply<R>(&mut self, changes: impl FnOnce(&mut Commands<'_>) -> R) -> R {
        let result = changes(&mut self.commands());
        self.settle();
        result
    }
}

impl Commands<'_> {
    /// Runs a function on the whole world, in the flush, after the changes to entities. It may
    /// return a [`Result`](crate::Result), whose error is reported.
    ///
    /// The commands below this one are deferred in the same way, and keep their order.
    pub fn defer<R: Outcome>(&mut self, command: impl FnOnce(&mut World) -> R + Send + 'static) {
        let queue = &mut *self.exclusive.queue;
        queue.busy = true;
        queue.deferred.push_back(Deferred {
            author: self.author.into(),
            system: self.system,
            run: Box::new(|world| command(world).into_result()),
        });
    }

    /// Queues [`World::insert_resource`].
    pub fn insert_resource(&mut self, value: impl Resource) {
        self.defer(|world| drop(world.insert_resource(value)));
    }

    /// Queues [`World::remove_resource`].
    pub fn remove_resource<R: Resource>(&mut self) {
        self.defer(|world| drop(world.remove_resource::<R>()));
    }

    /// Queues [`World::add_system`].
    pub fn add_system<M>(&mut self, system: impl IntoSystem<M>) {
        let system = system.into_config();
        self.defer(|world| world.add_system(system).map(drop));
    }

    /// Queues [`World::remove_system`].
    pub fn remove_system(&mut self, system: impl Into<SystemId>) {
        let system = system.into();
        self.defer(|world| world.remove_system(system));
    }

    /// Queues [`World::enable_system`].
    pub fn enable_system(&mut self, system: impl Into<SystemId>) {
        let system = system.into();
        self.defer(|world| world.enable_system(system));
    }

    /// Queues [`World::disable_system`].
    pub fn disable_system(&mut self, system: impl Into<SystemId>) {
        let system = system.into();
        self.defer(|world| world.disable_system(system));
    }

    /// Queues [`Clock::set_paused`](crate::Clock::set_paused).
    pub fn set_paused(&mut self, paused: bool) {
        self.defer(move |world| world.clock_mut().set_paused(paused));
    }

    /// Queues [`Clock::request_tick`](crate::Clock::request_tick).
    pub fn request_tick(&mut self) {
        self.defer(|world| world.clock_mut().request_tick());
    }
}

impl ParallelCommands<'_> {
    /// As [`Commands::defer`].
    pub fn defer<R: Outcome>(&mut self, command: impl FnOnce(&mut World) -> R + Send + 'static) {
        self.queue(|commands| commands.defer(command));
    }
}
