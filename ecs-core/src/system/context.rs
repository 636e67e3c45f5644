//! Making a context, and what a serial system can do with one.

use std::any::Any;

use super::call::CallScope;
use super::definition::{Context, RowContext, SerialSystem, System};
use super::id::SystemId;
use super::mode::Mode;
use super::pools::Pools;
use crate::change::{Journal, Scope};
use crate::filter::View;
use crate::storage::SystemNumber;

impl<'w, S: System> Context<'w, S> {
    /// The caller must keep the invariant of `definition`.
    #[inline(always)]
    pub(crate) fn new(
        scope: CallScope<'w>,
        res: S::Resources<'w>,
        journal: &'w mut Journal,
        system: SystemNumber,
        name: &'w str,
    ) -> Self {
        let shared = scope.shared;
        let view = View::new(shared.storage, shared.links, shared.workers, system);
        let (commands, reach) =
            S::Mode::open(scope, journal, name, system).expect("serial systems run alone");
        Self {
            res,
            pools: S::wrap_pools(Pools::new(view)),
            commands,
            time: *shared.time,
            inputs: shared.tick_input,
            hierarchy: shared.links.hierarchy(),
            relations: shared.links.relations(),
            keys: shared.links.keys(),
            reach,
        }
    }

    #[inline(always)]
    pub(super) fn without_pools(self) -> (S::Pools<'w>, RowContext<'w, S>) {
        let Self {
            pools,
            res,
            commands,
            time,
            inputs,
            hierarchy,
            relations,
            keys,
            reach: _,
        } = self;
        (
            pools,
            RowContext {
                res,
                commands,
                time,
                inputs,
                hierarchy,
                relations,
                keys,
            },
        )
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
        let (shared, exclusive) = (*self.reach.shared, self.commands.exclusive.reborrow());
        (self.reach.peers).emit(Scope { shared, exclusive }, &mut Some(event));
    }

    /// Another system, by its type. `None` if the world has none, or if it is running.
    pub fn system<T: System>(&self) -> Option<&T>
    where
        S: SerialSystem,
    {
        self.reach.peers.get(&T::id())?.downcast_ref()
    }

    /// Like [`system`](Self::system), for writing.
    pub fn system_mut<T: System>(&mut self) -> Option<&mut T>
    where
        S: SerialSystem,
    {
        self.reach.peers.get_mut(&T::id())?.downcast_mut()
    }

    /// Whether the world has this system.
    pub fn has_system(&self, system: impl Into<SystemId>) -> bool
    where
        S: SerialSystem,
    {
        self.reach.peers.is_enabled(&system.into()).is_some()
    }

    /// Whether the world has this system, and it is enabled.
    pub fn is_system_enabled(&self, system: impl Into<SystemId>) -> bool
    where
        S: SerialSystem,
    {
        self.reach.peers.is_enabled(&system.into()) == Some(true)
    }
}
