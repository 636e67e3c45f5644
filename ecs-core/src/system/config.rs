//! How a system is named, and how it is to be added.

use std::any::type_name;
use std::fmt;
use std::sync::Arc;

use super::behavior::Behavior;
use super::definition::{Declaration, SerialSystem};
use super::id::SystemId;
use super::meta::SystemMeta;
use super::runner::{Derived, Runner};
use super::table::{Body, Function};
use crate::change::{Journal, Outcome};
use crate::error::{Error, Result};
use crate::resource::{ThreadBound, Unavailable, local_name};
use crate::storage::{Storage, SystemNumber};
use crate::time::Step;
use crate::world::World;

pub(crate) type Build =
    Box<dyn FnOnce(&mut Storage, SystemNumber, Arc<str>) -> Result<(SystemMeta, Body)> + Send>;

/// A system with its settings, ready to be added. The methods of [`IntoSystem`] make one.
#[must_use = "pass it to `add_system`"]
pub struct SystemConfig {
    pub(super) id: SystemId,
    pub(super) step: Option<Step>,
    pub(super) order: Option<i32>,
    pub(super) enabled: bool,
    pub(super) stateless: bool,
    pub(super) build: Build,
}

impl SystemConfig {
    pub(crate) fn new(id: SystemId, build: Build) -> Self {
        Self {
            id,
            step: None,
            order: None,
            enabled: true,
            stateless: false,
            build,
        }
    }
}

impl fmt::Debug for SystemConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SystemConfig")
            .field("id", &self.id)
            .finish_non_exhaustive()
    }
}

/// Something that can be added as a system: a derived [`System`](crate::System), or a closure or
/// function on `&mut World`. `Kind` only tells these apart, and is always inferred.
///
/// ```
/// use ecs_core::{IntoSystem, Step, World};
///
/// fn announce(world: &mut World) {
///     println!("{} entities", world.len());
/// }
///
/// let mut world = World::new();
/// world.add_system(announce.in_step(Step::Render).with_order(90).named("census"))?;
/// world.disable_system("census")?;
/// # Ok::<(), ecs_core::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be added as a system",
    note = "a system needs `#[derive(System)]` and an `impl Behavior`, which may be empty",
    note = "a closure needs its argument's type spelled out: `|world: &mut World| ...`",
    note = "a system that is not `Send` is added as `Local(system)`, and cannot be `parallel`"
)]
pub trait IntoSystem<Kind>: Sized {
    /// The system with the settings that it declares.
    fn into_config(self) -> SystemConfig;

    /// Runs it in this step instead.
    fn in_step(self, step: Step) -> SystemConfig {
        let mut config = self.into_config();
        config.step = Some(step);
        config
    }

    /// Gives it this order instead. Lower runs first, ties run in the order added, and the default
    /// is 50.
    fn with_order(self, order: i32) -> SystemConfig {
        let mut config = self.into_config();
        config.order = Some(order);
        config
    }

    /// Makes it known by this name instead of by its type, so that one type can be added twice.
    fn named(self, name: &str) -> SystemConfig {
        let mut config = self.into_config();
        config.id = name.into();
        config
    }

    /// Says that what a closure captures is configuration, which snapshots and saves may leave out.
    /// It is `#[system(config)]` for a system that has no derive.
    fn stateless(self) -> SystemConfig {
        let mut config = self.into_config();
        config.stateless = true;
        config
    }

    /// Adds it disabled.
    fn disabled(self) -> SystemConfig {
        let mut config = self.into_config();
        config.enabled = false;
        config
    }
}

impl IntoSystem<SystemConfig> for SystemConfig {
    fn into_config(self) -> SystemConfig {
        self
    }
}

impl<S: Behavior + Send> IntoSystem<()> for S {
    fn into_config(self) -> SystemConfig {
        derived_config(|| Ok(self), |runner| Box::new(runner))
    }
}

impl<F, R> IntoSystem<fn() -> R> for F
where
    F: FnMut(&mut World) -> R + Send + 'static,
    R: Outcome,
{
    fn into_config(mut self) -> SystemConfig {
        function_config::<F>(Box::new(move |world| self(world).into_result()))
    }
}

/// Wraps a system that is not `Send`, to add it: `world.add_system(Local(Renderer::new(gpu)))`.
///
/// The system stays on the thread that added it. On any other it is skipped and reported, and if
/// the world is dropped there, it leaks.
#[derive(Debug)]
pub struct Local<S>(pub S);

impl<S: Behavior + SerialSystem> IntoSystem<Local<()>> for Local<S> {
    fn into_config(self) -> SystemConfig {
        let bound = ThreadBound::new(self.0);
        let unbind = || bound.into_inner().ok_or_else(wrong_thread::<S>);
        derived_config(unbind, |runner| Box::new(ThreadBound::new(runner)))
    }
}

impl<F, R> IntoSystem<Local<fn() -> R>> for Local<F>
where
    F: FnMut(&mut World) -> R + 'static,
    R: Outcome,
{
    fn into_config(self) -> SystemConfig {
        let mut bound = ThreadBound::new(self.0);
        function_config::<F>(Box::new(move |world| {
            bound.get_mut().ok_or_else(wrong_thread::<F>)?(world).into_result()
        }))
    }
}

fn wrong_thread<T>() -> Error {
    Unavailable::OnOtherThread(local_name::<T>).into_error(None)
}

fn derived_config<S: Behavior>(
    take: impl FnOnce() -> Result<S> + Send + 'static,
    erase: fn(Derived<S>) -> Box<dyn Runner + Send>,
) -> SystemConfig {
    let build: Build = Box::new(move |storage, number, name| {
        let (meta, callbacks) = Declaration::<S>::check(&name, storage)?;
        let runner = Derived {
            system: take()?,
            callbacks,
            journal: Journal::default(),
            number,
            name,
        };
        Ok((meta, Body::Derived(Some(erase(runner)))))
    });
    SystemConfig::new(S::id(), build)
}

fn function_config<F: 'static>(function: Function) -> SystemConfig {
    let meta = SystemMeta::of_closures::<F>(size_of::<F>() != 0, type_name::<F>().into());
    let build: Build = Box::new(|_, _, _| Ok((meta, Body::Function(Some(function)))));
    SystemConfig::new(SystemId::of_function::<F>(), build)
}
