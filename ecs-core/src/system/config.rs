//! How a system is named, and how it is to be added.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;
use std::{mem, thread};

use super::behavior::{Bare, Behave, Behavior, Reacts};
use super::definition::{Declaration, SerialSystem};
use super::id::SystemId;
use super::label::{Label, SystemOrSet, SystemSet};
use super::meta::SystemMeta;
use super::order::Rank;
use super::param::Local;
use super::rules::{Edge, Rules};
use super::runner::{Derived, Runner};
use super::short::{Short, WithParams};
use super::state::{AnyState, State};
use super::table::{Body, Function};
use super::when::IntoWhen;
use crate::change::{Journal, Outcome};
use crate::error::{Error, Result};
use crate::resource::{ThreadBound, Unavailable, local_name};
use crate::storage::{Storage, SystemNumber};
use crate::time::Step;
use crate::world::World;

pub(crate) type Build =
    Box<dyn FnOnce(&mut Storage, Numbering, Arc<str>) -> Result<(SystemMeta, Body)> + Send>;

/// Fails as the `Build` beside it would, and leaves the system where it is.
pub(crate) type Check = Box<dyn Fn(&mut Storage, &str) -> Result<SystemMeta> + Send>;

/// A system with its settings, ready to be added. The methods of [`IntoSystem`] make one.
#[must_use = "pass it to `add_system`"]
pub struct SystemConfig {
    pub(super) id: SystemId,
    pub(super) settings: Settings,
    pub(super) check: Check,
    pub(super) build: Build,
}

impl SystemConfig {
    pub(crate) fn new(id: SystemId, check: Check, build: Build) -> Self {
        let settings = Settings {
            enabled: true,
            ..Settings::default()
        };
        Self {
            id,
            settings,
            check,
            build,
        }
    }

    fn with(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(&mut self.settings);
        self
    }
}

/// What is said when a system is added, on top of what it declares.
#[derive(Default)]
pub(super) struct Settings {
    step: Option<Step>,
    order: Option<i32>,
    pub enabled: bool,
    stateless: bool,
    parallel: bool,
    rules: Rules,
}

const DEFAULT_ORDER: i32 = 50;

/// Gives a system its number, which depends on its step.
#[derive(Clone, Copy)]
pub(crate) struct Numbering {
    count: u64,
    step: Option<Step>,
}

impl Numbering {
    pub fn of(self, meta: &SystemMeta) -> SystemNumber {
        SystemNumber::new(self.count, self.step.unwrap_or(meta.step) == Step::Process)
    }
}

impl Settings {
    /// `count` is how many systems the world has been given, with this one.
    pub fn numbering(&self, count: u64) -> Numbering {
        let step = self.step;
        Numbering { count, step }
    }

    pub fn apply(&self, name: &str, count: u64, meta: &mut SystemMeta) -> Result<Rank> {
        if self.parallel && !mem::replace(&mut meta.parallel, true) && !meta.may_be_parallel {
            let problem = "it cannot be made parallel; a function takes `ParallelCommands` for `Commands`, \
                           and no local or `&mut World`, and a derived system says `#[system(parallel)]`";
            return Err(Error::invalid_system(name, problem));
        }
        meta.state.take_if(|_| self.stateless);
        meta.rules.append(&self.rules);
        Ok(Rank {
            step: self.step.unwrap_or(meta.step),
            order: self.order.or(meta.order).unwrap_or(DEFAULT_ORDER),
            number: self.numbering(count).of(meta),
        })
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
        self.into_config().with(|it| it.step = Some(step))
    }

    /// Runs it after a system, or after all members of a set, with a flush in between.
    fn after<K>(self, other: impl SystemOrSet<K>) -> SystemConfig {
        self.into_config()
            .with(|it| it.rules.after.push(other.into_label()))
    }

    /// Runs it before a system, or before all members of a set, with a flush in between.
    fn before<K>(self, other: impl SystemOrSet<K>) -> SystemConfig {
        self.into_config()
            .with(|it| it.rules.before.push(other.into_label()))
    }

    /// Makes it a member of a set, whose order and run conditions it then has. It may be in several.
    fn in_set(self, set: SystemSet) -> SystemConfig {
        self.into_config().with(|it| it.rules.sets.push(set))
    }

    /// Gives it updates and events only while a [condition](crate::When) holds. Its hooks still run. Of several
    /// conditions, all must hold.
    fn run_if<K>(self, condition: impl IntoWhen<K>) -> SystemConfig {
        self.into_config()
            .with(|it| it.rules.conditions.push(condition.into_when().0))
    }

    /// Updates it once each time that the world enters this state, and not with every run of its step.
    fn on_enter(self, state: impl State) -> SystemConfig {
        self.into_config()
            .with(|it| it.rules.triggers.push((Edge::Enter, AnyState::of(state))))
    }

    /// Updates it once each time that the world leaves this state, and not with every run of its step.
    fn on_exit(self, state: impl State) -> SystemConfig {
        self.into_config()
            .with(|it| it.rules.triggers.push((Edge::Exit, AnyState::of(state))))
    }

    /// Gives it this order instead, which decides what [`after`](Self::after) and [`before`](Self::before)
    /// leave open. Lower runs first, ties run in the order added, and the default is 50.
    fn with_order(self, order: i32) -> SystemConfig {
        self.into_config().with(|it| it.order = Some(order))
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
        self.into_config().with(|it| it.stateless = true)
    }

    /// Lets a function with typed parameters run beside its parallel neighbours. It cannot take
    /// [`Commands`](crate::Commands) or a local then. A derived system says `#[system(parallel)]` instead.
    fn parallel(self) -> SystemConfig {
        self.into_config().with(|it| it.parallel = true)
    }

    /// Adds it disabled.
    fn disabled(self) -> SystemConfig {
        self.into_config().with(|it| it.enabled = false)
    }
}

impl<T: IntoSystem<Kind>, Kind> SystemOrSet<(Kind,)> for T {
    fn into_label(self) -> Label {
        Label::System(self.into_config().id)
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
        let build: Build = Box::new(|storage, numbering, name| {
            let meta = Short::<F, P, R>::check(&name, storage)?;
            let runner = Short::<F, P, R>::new(self, numbering.of(&meta), name);
            Ok((meta, Body::Derived(Some(Box::new(runner)))))
        });
        let check: Check = Box::new(|storage, name| Short::<F, P, R>::check(name, storage));
        SystemConfig::new(SystemId::of_function::<F>(), check, build)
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
    let mut config = derived_config::<S, Kind>(unbind, |runner| Box::new(ThreadBound::new(runner)));
    let (home, check) = (thread::current().id(), config.check);
    config.check = Box::new(move |storage, name| match thread::current().id() == home {
        true => check(storage, name),
        false => Err(wrong_thread::<S>()),
    });
    config
}

fn derived_config<S: Behave<Kind>, Kind: 'static>(
    take: impl FnOnce() -> Result<S> + Send + 'static,
    erase: fn(Derived<S, Kind>) -> Box<dyn Runner + Send>,
) -> SystemConfig {
    let build: Build = Box::new(move |storage, numbering, name| {
        let (meta, callbacks) = Declaration::<S>::check(&name, storage)?;
        let runner = Derived {
            system: take()?,
            callbacks,
            journal: Journal::default(),
            number: numbering.of(&meta),
            name,
            kind: PhantomData,
        };
        Ok((meta, Body::Derived(Some(erase(runner)))))
    });
    let check: Check = Box::new(|storage, name| Ok(Declaration::<S>::check(name, storage)?.0));
    SystemConfig::new(S::id(), check, build)
}

fn function_config<F: 'static>(function: Function) -> SystemConfig {
    let meta = SystemMeta::of_function::<F>;
    let build: Build = Box::new(move |_, _, _| Ok((meta(), Body::Function(Some(function)))));
    SystemConfig::new(
        SystemId::of_function::<F>(),
        Box::new(move |_, _| Ok(meta())),
        build,
    )
}
