//! How a system is named, and how it is to be added.

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::behavior::{Bare, Behave, Behavior, Reacts};
use super::definition::{Declaration, SerialSystem};
use super::id::SystemId;
use super::meta::SystemMeta;
use super::param::Local;
use super::runner::{Derived, Runner};
use super::short::{Short, WithParams};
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
    pub(super) parallel: bool,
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
            parallel: false,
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

/// Something that can be added as a system: a function or a closure with [typed parameters](crate::Param),
/// a derived [`System`](crate::System), or a function or a closure on `&mut World`. `Kind` only tells these
/// apart, and is always inferred.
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
    note = "a struct needs `#[derive(System)]` and an `impl Behavior`, which it may leave out if it has hooks \
            or listeners and is not generic",
    note = "a function takes only `&mut World`, or else any of `Query`, `Commands`, `Time`, `&R` or `&mut R` \
            of a resource, and the other kinds of `Param`; it returns `()` or `ecs_core::Result`",
    note = "a closure needs the types of its parameters spelled out",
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

    /// Lets a function with typed parameters run beside its parallel neighbours. It cannot take
    /// [`Commands`](crate::Commands) or a local then. A derived system says `#[system(parallel)]` instead.
    fn parallel(self) -> SystemConfig {
        let mut config = self.into_config();
        config.parallel = true;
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

impl<S: Behavior<R> + Send, R: Outcome> IntoSystem<R> for S {
    fn into_config(self) -> SystemConfig {
        derived_config::<S, R>(|| Ok(self), |runner| Box::new(runner))
    }
}

impl<S: Reacts<true> + Send> IntoSystem<Bare> for S {
    fn into_config(self) -> SystemConfig {
        derived_config::<S, Bare>(|| Ok(self), |runner| Box::new(runner))
    }
}

impl<F: WithParams<P, R>, P: 'static, R: Outcome> IntoSystem<fn(P) -> R> for F {
    fn into_config(self) -> SystemConfig {
        let build: Build = Box::new(|storage, number, name| {
            let meta = Short::<F, P, R>::check(&name, storage)?;
            let runner = Short::<F, P, R>::new(self, number, name);
            Ok((meta, Body::Derived(Some(Box::new(runner)))))
        });
        SystemConfig::new(SystemId::of_function::<F>(), build)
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

impl<S: Behavior<R> + SerialSystem, R: Outcome> IntoSystem<Local<R>> for Local<S> {
    fn into_config(self) -> SystemConfig {
        local_config::<S, R>(self.0)
    }
}

impl<S: Reacts<true> + SerialSystem> IntoSystem<Local<Bare>> for Local<S> {
    fn into_config(self) -> SystemConfig {
        local_config::<S, Bare>(self.0)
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

fn local_config<S: Behave<Kind>, Kind: 'static>(system: S) -> SystemConfig {
    let bound = ThreadBound::new(system);
    let unbind = || bound.into_inner().ok_or_else(wrong_thread::<S>);
    derived_config::<S, Kind>(unbind, |runner| Box::new(ThreadBound::new(runner)))
}

fn derived_config<S: Behave<Kind>, Kind: 'static>(
    take: impl FnOnce() -> Result<S> + Send + 'static,
    erase: fn(Derived<S, Kind>) -> Box<dyn Runner + Send>,
) -> SystemConfig {
    let build: Build = Box::new(move |storage, number, name| {
        let (meta, callbacks) = Declaration::<S>::check(&name, storage)?;
        let runner = Derived {
            system: take()?,
            callbacks,
            journal: Journal::default(),
            number,
            name,
            kind: PhantomData,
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
