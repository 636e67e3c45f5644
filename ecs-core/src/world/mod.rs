//! The [`World`], and its public methods, which delegate to the layers below.

mod access;
mod buffers;
mod changes;
mod columns;
mod commands;
mod disabling;
mod entities;
mod events;
mod flush;
mod frame;
mod group;
mod links;
mod relations;
mod resources;
mod systems;

pub use group::EntityGroup;
pub use relations::RelationsMut;

use std::any::{Any, TypeId};
use std::fmt;
use std::mem;
use std::sync::Arc;

use crate::change::{Hooks, Limits, Parts, Queue, Route};
use crate::error::Result;
use crate::resource::Inputs;
use crate::simulation::Live;
use crate::storage::SystemNumber;
use crate::system::Systems;
use crate::time::{Clock, Time};
use crate::type_table::TypeMap;
use crate::util::finally;
use crate::workers::Workers;

/// Entities with their components, resources, systems and a clock. Worlds share nothing, so any
/// number can exist side by side.
///
/// ```
/// use ecs_core::{Component, World};
///
/// #[derive(Component, Debug, PartialEq)]
/// struct Health(u32);
///
/// let mut world = World::new();
/// let knight = world.spawn(Health(10));
/// world.get_mut::<Health>(knight).unwrap().0 -= 3;
/// assert_eq!(world.remove::<Health>(knight), Some(Health(7)));
/// ```
///
/// A change made through `&mut World` takes effect at once, as if it had been
/// [queued](Self::commands) and [flushed](Self::flush), so it runs hooks. If those hooks cause an
/// error, the next [`update`](Self::update), [`flush`](Self::flush) or [`emit`](Self::emit) returns
/// it.
#[derive(Default)]
pub struct World {
    sim: Live<Systems>,
    // None of the rest is simulation state.
    queue: Queue,
    hooks: Hooks,
    /// The input of the tick that is running.
    tick_input: Inputs,
    limits: Limits,
    workers: Workers,
    caller: Caller,
    in_tick: bool,
    tick_hooks: TickHooks,
}

/// Who holds the `&mut World`, if not the host.
#[derive(Clone, Default)]
struct Caller {
    system: Option<Arc<str>>,
    /// Says only whether it is of the simulation.
    number: SystemNumber,
    is_deferred_command: bool,
}

impl World {
    /// An empty world.
    pub fn new() -> Self {
        Self::default()
    }

    /// The time as of the latest frame, or of the running step.
    pub fn time(&self) -> Time {
        *self.sim.clock.time()
    }

    /// The tick rate, pause and time scale.
    pub fn clock(&self) -> &Clock {
        &self.sim.clock
    }

    /// Sets the tick rate, pause and time scale.
    pub fn clock_mut(&mut self) -> &mut Clock {
        &mut self.sim.clock
    }

    /// When callbacks that trigger each other are cut off.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Sets when callbacks that trigger each other are cut off.
    pub fn limits_mut(&mut self) -> &mut Limits {
        &mut self.limits
    }

    /// Whether loops may use wider vector instructions than the build's target has, if the processor
    /// offers them. It is on by default. Both paths give the same bits; turn it off to check that.
    pub fn set_simd(&mut self, allowed: bool) {
        self.workers.allow_avx2(allowed);
    }

    /// How many threads parallel systems and loops run on. It is 1 until `set_threads`, which needs
    /// the feature `parallel`, says otherwise.
    pub fn threads(&self) -> usize {
        self.workers.threads()
    }

    /// Gives this world a pool of worker threads, or with 1 takes it away. The number never changes
    /// a result.
    ///
    /// # Errors
    /// Unless it is from 1 to 1,024, or if the threads cannot be started.
    #[cfg(feature = "parallel")]
    pub fn set_threads(&mut self, threads: usize) -> Result {
        crate::error::in_range("number of threads", threads as f64, 1.0, 1024.0)?;
        let failed = |error| format!("cannot start {threads} threads ({error}); try fewer");
        let started = self.workers.set_threads(threads);
        started.map_err(|error| crate::Error::custom(failed(error)))
    }

    pub(crate) fn sim(&self) -> &Live<Systems> {
        &self.sim
    }

    #[inline(always)]
    pub(crate) fn parts(&mut self) -> Parts<'_, Systems> {
        Parts {
            sim: &mut self.sim,
            queue: &mut self.queue,
            hooks: &mut self.hooks,
            tick_input: &self.tick_input,
            limits: &self.limits,
            workers: &self.workers,
        }
    }

    #[inline(always)]
    fn route(&mut self) -> Route<'_> {
        Route::shortest(&mut self.sim, &mut self.queue, &mut self.hooks)
    }

    pub(crate) fn tick_hooks(&self) -> &TickHooks {
        &self.tick_hooks
    }

    pub(crate) fn tick_hooks_mut(&mut self) -> &mut TickHooks {
        &mut self.tick_hooks
    }

    /// Keeps an error for whoever calls `update`, `flush` or `emit`.
    pub(crate) fn report(&mut self, outcome: Result) {
        outcome.unwrap_or_else(|error| self.queue.errors.report(error));
    }

    /// Hands the world to user code, and reports the error that it returns.
    fn lend_to(
        &mut self,
        (system, number): (Arc<str>, SystemNumber),
        is_deferred: bool,
        body: impl FnOnce(&mut Self) -> Result,
    ) {
        let caller = Caller {
            system: Some(system),
            number: number.outside(),
            is_deferred_command: is_deferred,
        };
        let outer = mem::replace(&mut self.caller, caller);
        let run = |world: &mut &mut Self| {
            body(world).unwrap_or_else(|error| world.commands().fail(error));
        };
        finally(self, run, |world| world.caller = outer);
    }

    /// Runs `body`, and returns what was reported. The host gets everything that is outstanding; a
    /// system gets only what it caused, so that it cannot swallow another's error.
    pub(crate) fn reporting(&mut self, body: impl FnOnce(&mut Self)) -> Result {
        let earlier = match self.caller.system {
            None => 0,
            Some(_) => self.queue.errors.len(),
        };
        if self.sim.systems.take_was_away() {
            self.parts().start_waiting_systems();
        }
        body(self);
        self.queue.errors.take_from(earlier)
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("entities", &self.len())
            .field("systems", &self.systems().len())
            .field("tick", &self.time().tick)
            .finish_non_exhaustive()
    }
}

/// Where the history, a recording, the sync test and states step into the frame. Each sets its own once it is used.
#[derive(Default)]
pub(crate) struct TickHooks {
    pub before_tick: Option<fn(&mut World)>,
    /// Run just before and after a tick, once its input is final.
    pub around_tick: Option<[fn(&mut World); 2]>,
    /// Runs in place of a plain tick.
    pub run_tick: Option<fn(&mut World)>,
    /// Runs inside each tick, before its first system.
    pub switch_states: Option<fn(&mut World)>,
    /// Runs at the start of each step but Process with no names, and after its systems with theirs.
    pub check_view: Option<CheckView>,
    pub free_spare: Option<fn(&mut World)>,
    pub shrink_history: Option<fn(&mut World)>,
    data: TypeMap<Box<dyn Any + Send>>,
}

type CheckView = fn(&mut World, &[Arc<str>]);

impl TickHooks {
    /// What a hook keeps between its calls, if it has kept anything.
    pub fn data<T: Any>(&self) -> Option<&T> {
        self.data.get(TypeId::of::<T>())?.downcast_ref()
    }

    pub fn data_mut<T: Any + Send + Default>(&mut self) -> &mut T {
        let data = (self.data).get_or_insert(TypeId::of::<T>(), || Box::new(T::default()));
        data.downcast_mut().expect("data is keyed by its type")
    }
}
