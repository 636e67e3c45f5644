//! The traits that users implement for a system.

use super::call::Call;
use super::definition::{Context, System};
use super::mode::Mode;
use crate::change::{Hook, Outcome, Transition};
use crate::entity::Entity;

/// The callbacks of a [`System`]. Each does nothing by default.
///
/// ```
/// use ecs_core::{Behavior, Component, Context, System, World};
///
/// #[derive(Component)]
/// struct Height(f32);
///
/// #[derive(System)]
/// #[filter(balloons: &mut Height)]
/// struct Rise { speed: f32 }
///
/// impl Behavior for Rise {
///     fn update(&mut self, cx: &mut Context<Self>) {
///         for height in cx.pools.balloons() {
///             height.0 += self.speed * cx.time.delta;
///         }
///     }
/// }
///
/// let mut world = World::new();
/// world.add_system(Rise { speed: 60.0 })?;
/// let balloon = world.spawn(Height(0.0));
/// world.tick()?;
/// assert_eq!(world.get::<Height>(balloon).unwrap().0, 1.0);
/// # Ok::<(), ecs_core::Error>(())
/// ```
///
/// To use `?`, write `impl Behavior<Result>`, and have each callback return a [`Result`](crate::Result).
/// The running `update` of the world returns its error, with the system's name.
#[diagnostic::on_unimplemented(
    message = "the system `{Self}` has no `Behavior`",
    note = "add `impl Behavior for {Self}`"
)]
#[expect(unused_variables, reason = "the names document the callbacks")]
pub trait Behavior<R: Outcome = ()>: System {
    /// Runs once, before any other callback: when the system is added, or later when the last of
    /// its resources arrives.
    fn init(&mut self, cx: &mut Context<Self>) -> R {
        R::success()
    }

    /// Runs just before each [`update`](Self::update), with no flush between them.
    fn before_update(&mut self, cx: &mut Context<Self>) -> R {
        R::success()
    }

    /// Runs each time the system's step does, while the system is enabled.
    fn update(&mut self, cx: &mut Context<Self>) -> R {
        R::success()
    }

    /// Runs when the system goes from disabled to enabled.
    fn on_enabled(&mut self, cx: &mut Context<Self>) -> R {
        R::success()
    }

    /// Runs when the system goes from enabled to disabled.
    fn on_disabled(&mut self, cx: &mut Context<Self>) -> R {
        R::success()
    }

    /// Runs after the world has been restored, rolled back, rewound or loaded, and before any tick is
    /// replayed, even while the system is disabled. Rebuild derived data here, such as a path cache.
    ///
    /// It must change only what is transient, since the run that is being repeated had no such call.
    /// Its commands are applied before the restore returns. If a resource is missing, it runs when
    /// that arrives. A system that is still waiting for its [`init`](Self::init) gets only that.
    fn on_restored(&mut self, cx: &mut Context<Self>) -> R {
        R::success()
    }

    /// Reorders this system's hooks when an entity enters, or exits, several filters at once.
    ///
    /// They come in the default order: as declared for enter hooks, and reversed for exit hooks.
    fn order_hooks(&self, entity: Entity, transition: Transition, hooks: &mut [Hook]) {}
}

/// Handles events of type `E`, for a system with `#[listen(E)]`. To use `?`, write
/// `impl Listen<E, Result>`.
///
/// ```
/// use ecs_core::prelude::*;
///
/// struct Goal;
///
/// #[derive(System)]
/// #[listen(Goal)]
/// struct Referee { goals: u32 }
///
/// impl Listen<Goal> for Referee {
///     fn on(&mut self, _: &Goal, _: &mut Context<Self>) {
///         self.goals += 1;
///     }
/// }
///
/// let mut world = World::new();
/// world.add_system(Referee { goals: 0 })?;
/// world.emit(Goal)?;
/// assert_eq!(world.system::<Referee>().unwrap().goals, 1);
/// # Ok::<(), ecs_core::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` listens for `{E}`, but has no handler for it",
    note = "add `impl Listen<{E}> for {Self}`"
)]
pub trait Listen<E, R: Outcome = ()>: System + DeclaresEvent<E> {
    /// Runs for each event, while the system is enabled.
    fn on(&mut self, event: &E, cx: &mut Context<Self>) -> R;
}

/// The derive implements it for each `#[listen(E)]`, so a handler that would never run is an error.
#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "`{Self}` has a handler for `{E}`, but does not listen for it",
    note = "add `#[listen({E})]` to the definition of `{Self}`"
)]
pub trait DeclaresEvent<E> {}

/// The derive implements it for a system with hooks or listeners. `BARE` says that the system has no
/// `Behavior`, which the derive can find out only for a type that is not generic.
#[doc(hidden)]
pub trait Reacts<const BARE: bool>: System {}

/// Stands for the `Behavior` of a system that has none.
#[doc(hidden)]
#[derive(Debug)]
pub enum Bare {}

/// Calls a system's `Behavior<Kind>`, or nothing if it is [`Bare`].
pub(super) trait Behave<Kind>: System {
    #[inline(always)]
    fn behave(&mut self, _: &Call<'_>, _: &mut Context<Self>) {}

    fn reorder_hooks(&self, _: Entity, _: Transition, _: &mut [Hook]) {}
}

impl<S: System> Behave<Bare> for S {}

impl<S: Behavior<R>, R: Outcome> Behave<R> for S {
    #[inline(always)]
    fn behave(&mut self, call: &Call<'_>, cx: &mut Context<Self>) {
        let outcome = match call {
            Call::Init => self.init(cx),
            Call::BeforeUpdate => self.before_update(cx),
            Call::Update => self.update(cx),
            Call::Enabled => self.on_enabled(cx),
            Call::Disabled => self.on_disabled(cx),
            Call::Restored => self.on_restored(cx),
            Call::Hook(..) | Call::Change(..) | Call::Event(..) | Call::EventAt(..) => return,
        };
        S::Mode::finish(&mut cx.commands, outcome);
    }

    fn reorder_hooks(&self, entity: Entity, transition: Transition, hooks: &mut [Hook]) {
        self.order_hooks(entity, transition, hooks);
    }
}
