use std::any::Any;

use super::config::SystemId;
use super::definition::System;
use super::env::{Env, Shared};
use super::mode::{Mode, Reach, SerialSystem, Stage};
use super::pools::Pools;
use crate::filter::View;
use crate::storage::{Hierarchy, Keys, SystemNumber};
use crate::time::Time;
use crate::util::opaque_debug;
use crate::world::commands::Journal;
use crate::world::input::Inputs;

/// What a callback of the system `S` works with.
///
/// The fields borrow separately, so a loop over `pools` can use `res`, `commands` and `time`.
///
/// ```
/// use ecs_core::prelude::*;
///
/// #[derive(Component)]
/// struct Expires(u64);
///
/// #[derive(Resource)]
/// struct Swept(u32);
///
/// #[derive(System)]
/// #[filter(litter: (Entity, &Expires))]
/// #[resource(swept: &mut Swept)]
/// struct Sweep;
///
/// impl Behavior for Sweep {
///     fn update(&mut self, cx: &mut Context<Self>) {
///         for (entity, expires) in cx.pools.litter() {
///             if expires.0 <= cx.time.tick {
///                 cx.commands.despawn(entity);
///                 cx.res.swept.0 += 1;
///             }
///         }
///     }
/// }
/// ```
pub struct Context<'w, S: System> {
    /// A method for each `#[filter]`, which returns its [`Pool`](crate::Pool), and `split` to use
    /// several at once. It dereferences to [`Pools`], which reaches any other component.
    pub pools: S::Pools<'w>,
    /// A field for each `#[resource]`.
    pub res: S::Resources<'w>,
    /// Changes to entities, events and more, for when this callback has returned.
    /// They are [`Commands`](crate::Commands), or in a parallel system
    /// [`ParallelCommands`](crate::ParallelCommands).
    pub commands: <S::Mode as Mode>::Commands<'w>,
    /// The step's duration, the tick number and the interpolation factor.
    pub time: Time,
    /// The input of the running tick.
    pub inputs: &'w Inputs,
    /// Parents and children.
    pub hierarchy: &'w Hierarchy,
    /// The unique names of entities.
    pub keys: &'w Keys,
    reach: <S::Mode as Mode>::Reach<'w>,
}

opaque_debug!(Context<'_, S> where [S: System]);

impl<'w, S: System> Context<'w, S> {
    /// `S` has passed the checks of its declaration. Every other context is suspended by the borrow
    /// in `stage`, or belongs to a parallel system that has no conflict with this one.
    #[inline(always)]
    pub(crate) fn new(
        stage: Stage<'w, '_>,
        res: S::Resources<'w>,
        journal: &'w mut Journal,
        system: SystemNumber,
        name: &'w str,
    ) -> Self {
        let Shared {
            storage,
            inputs,
            time,
            ..
        } = stage.shared;
        let (commands, reach) =
            S::Mode::open(stage, journal, name).expect("serial systems run alone");
        Self {
            res,
            pools: S::wrap_pools(Pools::new(View { storage, system })),
            commands,
            time: *time,
            inputs,
            hierarchy: &storage.hierarchy,
            keys: &storage.keys,
            reach,
        }
    }
}

// The bound is on each method, because only there does rustc show its note.
impl<S: System> Context<'_, S> {
    /// Delivers an event now to every enabled [listener](crate::Listen), in system order, and
    /// returns when they are done. Nothing is flushed. A listener that is already running, this
    /// system included, gets the event when it returns.
    ///
    /// Listeners may touch anything, so this takes the whole context. Inside a loop, use
    /// [`send`](crate::Commands::send). Errors are returned by the running `update`, `flush` or `emit`.
    pub fn emit<E: Any + Send + Sync>(&mut self, event: E)
    where
        S: SerialSystem,
    {
        let Reach { shared, systems } = &mut self.reach;
        Env {
            shared: *shared,
            systems,
            queue: self.commands.queue,
        }
        .emit(event);
    }

    /// Another system, by its type. `None` if the world has none, or if it is running.
    pub fn system<T: System>(&self) -> Option<&T>
    where
        S: SerialSystem,
    {
        self.reach.systems.get(&T::id())
    }

    /// Like [`system`](Self::system), for writing.
    pub fn system_mut<T: System>(&mut self) -> Option<&mut T>
    where
        S: SerialSystem,
    {
        self.reach.systems.get_mut(&T::id())
    }

    /// Whether the world has this system.
    pub fn has_system(&self, system: impl Into<SystemId>) -> bool
    where
        S: SerialSystem,
    {
        self.reach.systems.position(&system.into()).is_some()
    }

    /// Whether the world has this system, and it is enabled.
    pub fn is_system_enabled(&self, system: impl Into<SystemId>) -> bool
    where
        S: SerialSystem,
    {
        self.reach.systems.is_enabled(&system.into())
    }
}
