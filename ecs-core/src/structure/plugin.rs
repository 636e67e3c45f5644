//! Plugins. What one adds is first tried on stand-ins, and reaches the world only if all of it can.

use std::any::{TypeId, type_name};
use std::borrow::Cow;

use super::states::{Machine, Machines};
use crate::change::{Bundle, Outcome};
use crate::error::{Error, Origin, Result};
use crate::links::Relation;
use crate::resource::{Input, Resource};
use crate::system::{During, IntoSystem, SetConfig, State, Trial};
use crate::util::opaque_debug;
use crate::world::World;

/// A part of a game, which adds its systems, resources, states and types in one call. A function on
/// `&mut Setup` is a plugin too, and may return nothing.
///
/// ```
/// use ecs_core::{Plugin, Result, Setup, prelude::*};
///
/// #[derive(Resource)]
/// struct Gravity(f32);
///
/// struct Physics { gravity: f32 }
///
/// impl Plugin for Physics {
///     fn build(self, setup: &mut Setup) -> Result {
///         setup.insert_resource(Gravity(self.gravity));
///         Ok(())
///     }
/// }
///
/// fn platformer(setup: &mut Setup) {
///     setup.require(Physics { gravity: 9.8 });
/// }
///
/// let mut world = World::new();
/// world.add_plugin(Physics { gravity: 1.6 })?;
/// world.add_plugin(platformer)?;
/// assert_eq!(world.resource::<Gravity>().unwrap().0, 1.6);
/// # Ok::<(), ecs_core::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a plugin",
    note = "implement `Plugin` for it, or write a function that takes `&mut Setup`"
)]
pub trait Plugin: Sized + 'static {
    /// Says what is to be added.
    ///
    /// # Errors
    /// Any of its own. Nothing is added then.
    fn build(self, setup: &mut Setup<'_>) -> Result;

    /// Its name in errors. The default is its Rust path.
    fn name() -> Cow<'static, str> {
        type_name::<Self>().into()
    }
}

impl<F: FnOnce(&mut Setup<'_>) -> R + 'static, R: Outcome> Plugin for F {
    fn build(self, setup: &mut Setup<'_>) -> Result {
        self(setup).into_result()
    }
}

/// The types of the plugins that a world has.
#[derive(Clone, Default)]
struct Plugins(Vec<TypeId>);

/// The order in which things reach the world. Nothing is flushed from `Resources` to `Systems`, so no code of
/// the game's can come between and make a step fail that has passed its trial.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    Types,
    Resources,
    Rules,
    Systems,
    Deferred,
}

type Addition = Box<dyn FnOnce(&mut World) -> Result>;

/// Collects what a [`Plugin`] adds. Its methods can be chained, and the first that fails makes the plugin fail.
pub struct Setup<'w> {
    world: &'w World,
    /// Knows the world's component types, and holds the resources until they are added.
    stand_in: World,
    systems: Trial,
    states: Machines,
    plugins: Plugins,
    /// Each moves one resource from the stand-in to the world.
    resources: Vec<fn(&mut World, &mut World)>,
    additions: Vec<(Phase, Addition)>,
    outcome: Result,
}

opaque_debug!(Setup<'_>);

impl<'w> Setup<'w> {
    fn new(world: &'w World) -> Self {
        let mut stand_in = World::new();
        (stand_in.parts().sim.components).register_all_of(&world.sim().components);
        Self {
            world,
            stand_in,
            systems: Trial::new(&world.sim().systems),
            states: Machines::of(world).cloned().unwrap_or_default(),
            plugins: world.tick_hooks().data().cloned().unwrap_or_default(),
            resources: Vec::new(),
            additions: Vec::new(),
            outcome: Ok(()),
        }
    }

    /// The world, with nothing of this plugin or of those that it requires in it yet.
    pub fn world(&self) -> &'w World {
        self.world
    }

    /// The resource `R` as it will be, going by what has been said so far.
    pub fn resource<R: Resource>(&self) -> Option<&R> {
        self.stand_in.resource().or_else(|| self.world.resource())
    }

    /// Adds another plugin first, unless the world has one of its type or is about to.
    pub fn require<P: Plugin>(&mut self, plugin: P) -> &mut Self {
        if self.outcome.is_ok() && !self.has::<P>() {
            self.plugins.0.push(TypeId::of::<P>());
            let outcome = plugin.build(self);
            let outcome = std::mem::replace(&mut self.outcome, Ok(())).and(outcome);
            self.outcome = outcome.map_err(|cause| Error::PluginFailed {
                plugin: P::name().into(),
                cause: Box::new(cause),
                origin: Origin::NONE,
            });
        }
        self
    }

    /// Fails unless a `P` has been added already. It is for a plugin whose settings only the game can choose.
    pub fn require_added<P: Plugin>(&mut self) -> &mut Self {
        if !self.has::<P>() {
            let (plugin, origin) = (P::name().into(), Origin::NONE);
            self.check(Err(Error::MissingPlugin { plugin, origin }));
        }
        self
    }

    /// As [`World::add_system`].
    pub fn add_system<Kind>(&mut self, system: impl IntoSystem<Kind>) -> &mut Self {
        let config = system.into_config();
        let trial = self
            .systems
            .add_system(&config, &mut self.stand_in.parts().sim.components);
        self.check(trial).add(Phase::Systems, |world| {
            world.parts().add_system(config).map(drop)
        })
    }

    /// As [`World::configure_set`].
    pub fn configure_set(&mut self, set: SetConfig) -> &mut Self {
        let trial = self.systems.configure_set(&set);
        self.check(trial)
            .add(Phase::Rules, |world| world.configure_set(set))
    }

    /// As [`World::add_state`].
    pub fn add_state<S: State>(&mut self, initial: S) -> &mut Self {
        self.add_machine::<S>(Machine::new(initial))
    }

    /// As [`World::add_sub_state`].
    pub fn add_sub_state<S: State, P: State>(
        &mut self,
        initial: S,
        within: impl IntoIterator<Item = P>,
    ) -> &mut Self {
        self.add_machine::<S>(Machine::new(initial).within(within))
    }

    /// As [`World::insert_resource`].
    pub fn insert_resource<R: Resource>(&mut self, value: R) -> &mut Self {
        if self.stand_in.insert_resource(value).is_none() {
            self.resources.push(|from, to| {
                from.remove_resource::<R>()
                    .map(|value| to.insert_resource(value));
            });
        }
        self
    }

    /// As [`World::register`].
    pub fn register<B: Bundle + 'static>(&mut self) -> &mut Self {
        self.register_with(World::register::<B>)
    }

    /// As [`World::register_resource`].
    pub fn register_resource<R: Resource>(&mut self) -> &mut Self {
        self.register_with(World::register_resource::<R>)
    }

    /// As [`World::register_input`].
    pub fn register_input<I: Input>(&mut self) -> &mut Self {
        self.register_with(World::register_input::<I>)
    }

    /// As [`World::register_relation`].
    pub fn register_relation<R: Relation>(&mut self) -> &mut Self {
        self.register_with(World::register_relation::<R>)
    }

    /// Makes types known in any other way, such as those that are defined at run time. `register` runs twice:
    /// now on an empty world that knows the same component types, to see whether it fails, and then on the real one.
    pub fn register_with<R: Outcome>(
        &mut self,
        register: impl Fn(&mut World) -> R + 'static,
    ) -> &mut Self {
        let trial = register(&mut self.stand_in).into_result();
        self.check(trial)
            .add(Phase::Types, move |world| register(world).into_result())
    }

    /// Runs a function on the world once everything has been added, to spawn entities for example. It is too
    /// late to fail the plugin then, so the world's next `update`, `flush` or `emit` returns its error.
    pub fn defer<R: Outcome>(
        &mut self,
        finish: impl FnOnce(&mut World) -> R + 'static,
    ) -> &mut Self {
        self.add(Phase::Deferred, |world| finish(world).into_result())
    }

    fn add_machine<S: State>(&mut self, machine: Machine) -> &mut Self {
        self.stand_in.register::<During<S>>();
        let trial = self.states.add(machine.clone());
        self.check(trial)
            .add(Phase::Rules, |world| world.add_machine(machine))
    }

    fn has<P: Plugin>(&self) -> bool {
        self.plugins.0.contains(&TypeId::of::<P>())
    }

    fn check(&mut self, trial: Result) -> &mut Self {
        if self.outcome.is_ok() {
            self.outcome = trial;
        }
        self
    }

    fn add(
        &mut self,
        phase: Phase,
        addition: impl FnOnce(&mut World) -> Result + 'static,
    ) -> &mut Self {
        self.additions.push((phase, Box::new(addition)));
        self
    }
}

impl World {
    /// Flushes, and adds a [`Plugin`] with those that it requires. Types come first, then resources, then
    /// states and sets, and then the systems, in the order given.
    ///
    /// # Errors
    /// If the world has a plugin of this type already, or if it or one that it requires fails. Nothing has been
    /// added then.
    pub fn add_plugin<P: Plugin>(&mut self, plugin: P) -> Result {
        self.settle();
        if self.has_plugin::<P>() {
            let (plugin, origin) = (P::name().into(), Origin::NONE);
            return Err(Error::DuplicatePlugin { plugin, origin });
        }
        let mut setup = Setup::new(self);
        setup.require(plugin);
        let Setup {
            mut stand_in,
            plugins,
            resources,
            mut additions,
            outcome,
            ..
        } = setup;
        outcome?;

        *self.tick_hooks_mut().data_mut() = plugins;
        additions.push((
            Phase::Resources,
            Box::new(move |world| {
                resources
                    .iter()
                    .for_each(|hand_over| hand_over(&mut stand_in, world));
                Ok(())
            }),
        ));
        additions.sort_by_key(|(phase, _)| *phase);
        for (_, add) in additions {
            let outcome = add(self);
            self.report(outcome);
        }
        Ok(())
    }

    /// Whether a plugin of the type `P` has been added.
    pub fn has_plugin<P: Plugin>(&self) -> bool {
        let plugins = self.tick_hooks().data::<Plugins>();
        plugins.is_some_and(|it| it.0.contains(&TypeId::of::<P>()))
    }
}
