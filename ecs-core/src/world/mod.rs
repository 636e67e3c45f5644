//! The world: storage, resources and systems, and the queue through which systems change it.

mod access;
mod buffers;
mod bundle;
mod cascade;
mod changes;
mod columns;
mod commands;
mod entities;
mod events;
mod flush;
mod hooks;
mod input;
mod local;
mod relations;
mod resources;
mod system;

pub use buffers::{Buffer, Buffers, Element};
pub use bundle::{Bundle, Inserter};
pub use cascade::Limits;
pub use columns::Columns;
pub use commands::{Commands, Outcome, ParallelCommands, ParallelTarget, Placeholder, Recorded};
pub use hooks::{Hook, Transition};
pub use input::{Input, Inputs};
pub use local::Unavailable;
pub use relations::{ChildOf, Key};
pub use resources::{Optional, Res, ResMut, Resource, Resources};
pub use system::{
    AsLocal, AsResource, Behavior, Context, Declaration, DeclaresEvent, Disjoint, Filter,
    IntoSystem, Lender, Listen, Loan, Local, Mode, Parallel, Pools, Serial, SerialSystem, Split,
    System, SystemConfig, SystemId, Timing,
};

pub(crate) use commands::{Journal, Queue};
pub(crate) use hooks::{HookedFilter, Hooks};
pub(crate) use system::{
    Body, Call, DeclaredFilter, Env, Outline, Runner, Shared, Slot, Stage, Systems,
};

use std::any::{Any, TypeId};
use std::fmt;
use std::sync::Arc;

use crate::error::Result;
use crate::storage::Storage;
use crate::time::{Clock, Time};
use crate::type_table::TypeMap;
use crate::util::finally;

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
    pub(crate) storage: Storage,
    pub(crate) resources: Resources,
    pub(crate) queue: Queue,
    pub(crate) systems: Systems,
    pub(crate) hooks: Hooks,
    pub(crate) clock: Clock,
    /// The input of the tick that is running.
    pub(crate) inputs: Inputs,
    pub(crate) limits: Limits,
    pub(crate) caller: Caller,
    pub(crate) timing: bool,
    pub(crate) in_tick: bool,
    pub(crate) tick_hooks: TickHooks,
}

/// Who holds the `&mut World`, if not the host.
#[derive(Clone, Default)]
pub(crate) struct Caller {
    pub system: Option<Arc<str>>,
    pub is_deferred_command: bool,
}

impl Caller {
    pub fn is_host(&self) -> bool {
        self.system.is_none() && !self.is_deferred_command
    }
}

impl World {
    /// An empty world.
    pub fn new() -> Self {
        Self::default()
    }

    /// The time as of the latest frame, or of the running step.
    pub fn time(&self) -> Time {
        self.clock.time
    }

    /// The tick rate, pause and time scale.
    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    /// Sets the tick rate, pause and time scale.
    pub fn clock_mut(&mut self) -> &mut Clock {
        &mut self.clock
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
        self.storage.workers.allow_avx2(allowed);
    }

    /// How many threads parallel systems and loops run on. It is 1 until `set_threads`, which needs
    /// the feature `parallel`, says otherwise.
    pub fn threads(&self) -> usize {
        self.storage.workers.threads()
    }

    /// Gives this world a pool of worker threads, or with 1 takes it away. The number never changes
    /// a result.
    ///
    /// # Errors
    /// Unless it is from 1 to 1,024, or if the threads cannot be started.
    #[cfg(feature = "parallel")]
    pub fn set_threads(&mut self, threads: usize) -> Result {
        crate::error::in_range("number of threads", threads as f64, 1.0, 1024.0)?;
        self.storage.workers.set_threads(threads).map_err(|error| {
            crate::error::Error::custom(format!(
                "cannot start {threads} threads ({error}); try fewer"
            ))
        })
    }

    /// Splits the world into what a callback borrows, and the hooks that call it.
    #[inline]
    pub(crate) fn env_and_hooks(&mut self) -> (Env<'_>, &mut Hooks) {
        let shared = Shared {
            storage: &self.storage,
            resources: &self.resources,
            inputs: &self.inputs,
            time: &self.clock.time,
            limits: &self.limits,
        };
        (
            Env {
                shared,
                systems: &mut self.systems,
                queue: &mut self.queue,
            },
            &mut self.hooks,
        )
    }

    #[inline]
    pub(crate) fn env(&mut self) -> Env<'_> {
        self.env_and_hooks().0
    }

    /// Hands the world to user code.
    pub(crate) fn lend_to(&mut self, caller: Caller, body: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.caller, caller);
        finally(self, body, |world| world.caller = outer);
    }

    /// Runs `body`, and returns what was reported. The host gets everything that is outstanding; a
    /// system gets only what it caused, so that it cannot swallow another's error.
    pub(crate) fn reporting(&mut self, body: impl FnOnce(&mut Self)) -> Result {
        let earlier = if self.caller.is_host() {
            0
        } else {
            self.queue.errors.len()
        };
        if std::mem::take(&mut self.systems.stranded) {
            self.start_waiting_systems();
        }
        body(self);
        self.queue.errors.take_from(earlier)
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("entities", &self.len())
            .field("systems", &self.systems.slots.len())
            .field("tick", &self.clock.time.tick)
            .finish_non_exhaustive()
    }
}

/// Where the history and the sync test step into the frame. They set these once they are used.
#[derive(Default)]
pub(crate) struct TickHooks {
    pub before_tick: Option<fn(&mut World)>,
    /// Runs in place of a plain tick.
    pub run_tick: Option<fn(&mut World)>,
    /// Runs at the start of each step but Process with no names, and after its systems with theirs.
    pub check_view: Option<CheckView>,
    pub shrink_to_fit: Option<fn(&mut World)>,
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
