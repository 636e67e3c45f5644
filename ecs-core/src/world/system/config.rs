//! How a system is named, and how it is to be added.

use std::any::{TypeId, type_name};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::declaration::{Declaration, Outline};
use super::definition::Behavior;
use super::mode::SerialSystem;
use super::runner::{Derived, Runner};
use super::table::{Body, Function};
use crate::error::{Error, Result};
use crate::storage::{Description, Storage, SystemNumber};
use crate::time::Step;
use crate::world::World;
use crate::world::commands::{Journal, Outcome};
use crate::world::local::{ThreadBound, Unavailable, local_name};

/// Picks out one system of a world.
///
/// A system is known by its type, as [`S::id()`](crate::System::id), unless it was added under
/// [a name](IntoSystem::named); then a string converts to its id. `add_system` returns it too.
#[derive(Clone, Debug)]
pub struct SystemId(Identity);

#[derive(Clone, Debug)]
enum Identity {
    Type(TypeId, &'static str),
    /// Its label may differ between builds.
    Function(TypeId, &'static str),
    Name(Arc<str>),
}

impl SystemId {
    pub(super) fn of<T: 'static>(label: &'static str) -> Self {
        Self(Identity::Type(TypeId::of::<T>(), label))
    }

    pub(crate) fn stable_name(&self) -> Option<&str> {
        match &self.0 {
            Identity::Type(_, name) => Some(name),
            Identity::Function(..) => None,
            Identity::Name(name) => Some(name),
        }
    }

    fn key(&self) -> Result<TypeId, &str> {
        match &self.0 {
            Identity::Type(type_id, _) | Identity::Function(type_id, _) => Ok(*type_id),
            Identity::Name(name) => Err(name),
        }
    }
}

impl PartialEq for SystemId {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for SystemId {}

impl Hash for SystemId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl From<&str> for SystemId {
    fn from(name: &str) -> Self {
        Self(Identity::Name(name.into()))
    }
}

impl From<&SystemId> for SystemId {
    fn from(id: &SystemId) -> Self {
        id.clone()
    }
}

impl fmt::Display for SystemId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match &self.0 {
            Identity::Type(_, label) | Identity::Function(_, label) => label,
            Identity::Name(name) => name,
        })
    }
}

pub(crate) type Build =
    Box<dyn FnOnce(&mut Storage, SystemNumber, Arc<str>) -> Result<(Outline, Body)> + Send>;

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
        SystemConfig {
            step: Some(step),
            ..self.into_config()
        }
    }

    /// Gives it this order instead. Lower runs first, ties run in the order added, and the default
    /// is 50.
    fn with_order(self, order: i32) -> SystemConfig {
        SystemConfig {
            order: Some(order),
            ..self.into_config()
        }
    }

    /// Makes it known by this name instead of by its type, so that one type can be added twice.
    fn named(self, name: &str) -> SystemConfig {
        SystemConfig {
            id: name.into(),
            ..self.into_config()
        }
    }

    /// Says that what a closure captures is configuration, which snapshots and saves may leave out.
    /// It is `#[system(config)]` for a system that has no derive.
    fn stateless(self) -> SystemConfig {
        SystemConfig {
            stateless: true,
            ..self.into_config()
        }
    }

    /// Adds it disabled.
    fn disabled(self) -> SystemConfig {
        SystemConfig {
            enabled: false,
            ..self.into_config()
        }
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
        let (outline, callbacks) = Declaration::<S>::check(&name, storage)?;
        let runner = Derived {
            system: take()?,
            callbacks,
            journal: Journal::default(),
            number,
            name,
        };
        Ok((outline, Body::Derived(Some(erase(runner)))))
    });
    SystemConfig::new(S::id(), build)
}

fn function_config<F: 'static>(function: Function) -> SystemConfig {
    let label = type_name::<F>();
    let captures = (size_of::<F>() != 0).then(|| Description::<F>::default().finish(label.into()));
    let outline = Outline {
        state: captures,
        has_closures: true,
        ..Outline::default()
    };
    let build: Build = Box::new(|_, _, _| Ok((outline, Body::Function(Some(function)))));
    SystemConfig::new(
        SystemId(Identity::Function(TypeId::of::<F>(), label)),
        build,
    )
}
