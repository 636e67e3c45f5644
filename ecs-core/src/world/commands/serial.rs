use std::any::Any;

use super::queue::{Deferred, Queue};
use crate::entity::Entity;
use crate::error::{Error, Result};
use crate::storage::{Component, Storage};
use crate::util::{Sealed, opaque_debug};
use crate::world::World;
use crate::world::bundle::{Bundle, Inserter};
use crate::world::input::Input;
use crate::world::resources::{Resource, Resources};
use crate::world::system::{IntoSystem, SystemId};

/// Queues changes to a world, which its next flush applies.
///
/// No entity gains or loses a component while a callback runs, so commands can be queued from
/// inside any loop. The world flushes before each system and at the end of each step.
///
/// ```
/// # use ecs_core::{Component, World};
/// # #[derive(Component)] struct Spark;
/// let mut world = World::new();
/// let spark = world.commands().spawn(Spark);
/// assert!(world.is_alive(spark) && !world.has::<Spark>(spark));
///
/// world.flush()?;
/// assert!(world.has::<Spark>(spark));
/// # Ok::<(), ecs_core::Error>(())
/// ```
pub struct Commands<'w> {
    pub(crate) queue: &'w mut Queue,
    // Asked only what is present. A system may be writing the values.
    pub(crate) storage: &'w Storage,
    pub(crate) resources: &'w Resources,
    pub(crate) author: &'w str,
}

opaque_debug!(Commands<'_>);

impl Commands<'_> {
    /// Creates an entity. The id is alive at once; filters see the entity after the flush.
    #[inline]
    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        Inserter::spawn_into(self.queue, None, bundle)
    }

    /// Adds components, or replaces their values. If the entity is not alive, they are dropped and
    /// a warning is logged.
    #[inline]
    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) {
        self.expect_change(entity);
        if self.is_alive(entity) {
            bundle.insert_into(&mut Inserter {
                entity,
                queue: self.queue,
                direct: None,
            });
        } else {
            self.warn_dead(entity, std::any::type_name_of_val(&bundle));
        }
    }

    /// The flush will write the entity's record. Asked for now, it arrives while the id is checked.
    #[inline(always)]
    fn expect_change(&self, entity: Entity) {
        self.storage.records().prefetch(entity);
    }

    #[cold]
    fn warn_dead(&self, entity: Entity, what: &str) {
        log::warn!(
            "`{}` inserted `{what}` on the dead entity {entity}; it was skipped",
            self.author
        );
    }

    /// Removes a component, and cancels an insertion of it that is still queued. If there is
    /// neither, nothing happens.
    #[inline]
    pub fn remove<T: Component>(&mut self, entity: Entity) {
        if self.is_alive(entity) {
            self.queue.remove::<T>(entity);
        }
    }

    /// Destroys an entity. It is not alive from now on, but filters visit it until the flush, which
    /// also takes its descendants. If it is already dead, nothing happens.
    #[inline]
    pub fn despawn(&mut self, entity: Entity) {
        self.expect_change(entity);
        self.queue.despawn(entity, &self.storage.hierarchy);
    }

    /// Whether the entity has been spawned and not despawned, counting what is only queued.
    #[inline]
    pub fn is_alive(&self, entity: Entity) -> bool {
        self.queue.entities.is_alive(entity)
    }

    /// Whether the entity will have a `T` once what is queued so far has been applied.
    pub fn will_have<T: Component>(&self, entity: Entity) -> bool {
        self.is_alive(entity) && self.queue.will_have::<T>(self.storage, entity)
    }

    /// Whether the world has an `R` now.
    pub fn has_resource<R: Resource>(&self) -> bool {
        self.resources.contains::<R>()
    }

    /// Queues an event, which its listeners get after the running callback returns, before the
    /// flush. Events are delivered in the order sent.
    #[inline]
    pub fn send<E: Any + Send + Sync>(&mut self, event: E) {
        self.queue.busy = true;
        self.queue.events.push(event);
    }

    /// Queues input for the next tick.
    pub fn queue_input(&mut self, input: impl Input) {
        self.queue.inputs.push(input);
    }

    /// Has the running [`update`](World::update), [`flush`](World::flush) or [`emit`](World::emit)
    /// return this error when it is done.
    pub fn report(&mut self, error: impl Into<Error>) {
        self.queue.errors.report(error.into());
    }

    /// Runs a function on the whole world, in the flush, after the changes to entities. It may
    /// return a [`Result`], whose error is reported.
    ///
    /// The commands below this one are deferred in the same way, and keep their order.
    pub fn defer<R: Outcome>(&mut self, command: impl FnOnce(&mut World) -> R + Send + 'static) {
        self.queue.busy = true;
        self.queue.deferred.push_back(Deferred {
            author: self.author.into(),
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

/// What a function on `&mut World` may return: nothing, or a [`Result`] whose error is reported.
#[diagnostic::on_unimplemented(
    message = "a function on `&mut World` cannot return `{Self}`",
    note = "return `()` or `ecs_core::Result`"
)]
pub trait Outcome: Sealed<Error> {
    #[doc(hidden)]
    fn into_result(self) -> Result;
}

impl Sealed<Error> for () {}
impl Sealed<Error> for Result {}

impl Outcome for () {
    fn into_result(self) -> Result {
        Ok(())
    }
}

impl Outcome for Result {
    fn into_result(self) -> Result {
        self
    }
}

impl World {
    /// Queues changes for the next flush.
    #[inline]
    pub fn commands(&mut self) -> Commands<'_> {
        let author = self.caller.system.as_deref().unwrap_or("the host");
        Commands {
            queue: &mut self.queue,
            storage: &self.storage,
            resources: &self.resources,
            author,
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
