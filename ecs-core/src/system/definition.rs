//! [`System`], and the types that it and the derive are defined by.
//!
//! Invariant: a context or a loan exists only for a system whose declaration has been checked. Every
//! other one is then suspended, or belongs to a parallel system that has no conflict with it. From a
//! loan, each parameter takes what it has declared, once. A run condition has a loan too: it only reads, and
//! is asked while every context is suspended.

#![allow(unsafe_code, reason = "see the invariant above")]

use std::any::Any;
use std::ops::DerefMut;

use super::call::Call;
use super::event::Visit;
use super::id::SystemId;
use super::mode::{Mode, Serial};
use super::needs::Needs;
use super::pools::Pools;
use crate::change::{Commands, Journal, Shared};
use crate::entity::Entity;
use crate::error::Result;
use crate::filter::{Condition, Fetch, Query, Reader, View, Writer, component_access};
use crate::links::{Hierarchy, Keys, Relations};
use crate::resource::{Inputs, Resource, ResourceView, Unavailable};
use crate::storage::SystemNumber;
use crate::time::Time;
use crate::util::opaque_debug;

/// What a system declares: its step and order, filters, hooks, resources and listeners.
///
/// Implement it with [the derive](macro@crate::System), and write the callbacks in [`Behavior`](crate::Behavior).
///
/// # Safety
/// Only the derive may implement it. The world checks the declaration for aliasing, and trusts the
/// generated types to reach nothing else and to give nothing away.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system",
    note = "add `#[derive(System)]` to its definition"
)]
pub unsafe trait System: Sized + 'static {
    /// The type of [`Context::pools`], with a method for each `#[filter]`.
    type Pools<'w>: DerefMut<Target = Pools<'w, Self>>;

    /// [`Parallel`](crate::Parallel) for a `#[system(parallel)]`, or else [`Serial`].
    type Mode: Mode;

    /// The type of [`Context::res`], with a field for each `#[resource]`.
    type Resources<'w>;

    /// The id of this system, unless it was added under [a name](crate::IntoSystem::named).
    fn id() -> SystemId {
        SystemId::of::<Self>(Self::NAME)
    }

    #[doc(hidden)]
    const NAME: &'static str;

    #[doc(hidden)]
    fn declare(declaration: &mut Declaration<'_, Self>);

    #[doc(hidden)]
    fn wrap_pools(pools: Pools<'_, Self>) -> Self::Pools<'_>;

    #[doc(hidden)]
    fn borrow_resources(resources: ResourceView<'_>) -> Result<Self::Resources<'_>, Unavailable>;
}

/// A system that is not `parallel`, and so may reach beyond what it declares.
#[diagnostic::on_unimplemented(
    message = "the parallel system `{Self}` can reach only what it declares",
    note = "declare a filter, use `cx.commands.send` for `emit`, or remove `parallel`"
)]
pub trait SerialSystem: System<Mode = Serial> {}

#[diagnostic::do_not_recommend]
impl<S: System<Mode = Serial>> SerialSystem for S {}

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
    /// The links of every relation.
    pub relations: &'w Relations,
    /// The unique names of entities.
    pub keys: &'w Keys,
    pub(super) reach: <S::Mode as Mode>::Reach<'w>,
}

opaque_debug!(Context<'_, S> where [S: System]);

/// The [`Context`] of a listener that holds the row of an event's entity. It has no `pools`, which could
/// reach that row again. To read other entities, give the filter a [`Peek`](crate::Peek).
#[non_exhaustive]
pub struct RowContext<'w, S: System> {
    /// A field for each `#[resource]`.
    pub res: S::Resources<'w>,
    /// As [`Context::commands`].
    pub commands: <S::Mode as Mode>::Commands<'w>,
    /// The step's duration, the tick number and the interpolation factor.
    pub time: Time,
    /// The input of the running tick.
    pub inputs: &'w Inputs,
    /// Parents and children.
    pub hierarchy: &'w Hierarchy,
    /// The links of every relation.
    pub relations: &'w Relations,
    /// The unique names of entities.
    pub keys: &'w Keys,
}

opaque_debug!(RowContext<'_, S> where [S: System]);

// The bound is on each method, because only there does rustc show its note.
impl<S> Pools<'_, S> {
    component_access!(S: SerialSystem);

    #[inline(always)]
    pub(crate) fn reader(&self) -> Reader<'_>
    where
        S: SerialSystem,
    {
        Reader::new(self.view)
    }

    #[inline(always)]
    pub(crate) fn writer(&mut self) -> Writer<'_>
    where
        S: SerialSystem,
    {
        // SAFETY: a serial system runs alone, and `&mut self` keeps out its other pools.
        unsafe { Writer::assume(self.view) }
    }

    #[inline(always)]
    fn before_loop(&mut self) {}
}

pub type HookFn<S> = fn(&mut S, Entity, &mut Context<'_, S>);

pub type RowFn<S> = fn(&mut S, &Visit<'_>, &mut Pools<'_, S>, &mut RowContext<'_, S>);

pub(super) enum Listener<S: System> {
    Everywhere(fn(&mut S, &dyn Any, &mut Context<'_, S>)),
    InFilter(RowFn<S>),
}

/// The callbacks that attributes name, in the order declared.
pub(super) struct Callbacks<S: System> {
    /// Enter and exit.
    pub hooks: Vec<(HookFn<S>, HookFn<S>)>,
    pub reactions: Vec<HookFn<S>>,
    pub listeners: Vec<Listener<S>>,
}

/// Collects what `S` declares.
#[doc(hidden)]
pub struct Declaration<'a, S: System> {
    pub(super) needs: Needs<'a>,
    pub(super) callbacks: Callbacks<S>,
}

opaque_debug!(Declaration<'_, S> where [S: System]);

/// What the parameters of a short system are taken from, for one call.
pub struct Loan<'w> {
    pub(super) shared: &'w Shared<'w>,
    pub(super) call: Call<'w>,
    pub(super) system: SystemNumber,
    pub(super) commands: Option<Commands<'w>>,
    pub(super) journal: Option<&'w mut Journal>,
}

opaque_debug!(Loan<'_>);

impl<'w> Loan<'w> {
    #[inline(always)]
    pub(super) fn query<Q: Fetch, C: Condition>(&self) -> Query<'w, Q, C> {
        let (shared, system) = (self.shared, self.system);
        let view = View::new(shared.storage, shared.links, shared.workers, system);
        // SAFETY: the system's filters alias neither themselves nor each other.
        unsafe { Query::assume(view) }
    }

    #[inline(always)]
    pub(super) fn resource<R: Resource>(&self) -> Result<&'w R, Unavailable> {
        let value = ResourceView::new(self.shared.resources).pointer();
        // SAFETY: no other parameter writes it.
        Ok(unsafe { value.ok_or(Unavailable::Missing(R::name))?.as_ref() })
    }

    #[inline(always)]
    pub(super) fn resource_mut<R: Resource>(&self) -> Result<&'w mut R, Unavailable> {
        let value = ResourceView::new(self.shared.resources).pointer();
        // SAFETY: no other parameter reaches it.
        Ok(unsafe { value.ok_or(Unavailable::Missing(R::name))?.as_mut() })
    }

    pub(super) fn local<T: 'static>(&self) -> Result<&'w T, Unavailable> {
        // SAFETY: this is the value's thread, and no other parameter writes it.
        Ok(unsafe { self.shared.resources.local_pointer()?.as_ref() })
    }

    pub(super) fn local_mut<T: 'static>(&self) -> Result<&'w mut T, Unavailable> {
        // SAFETY: this is the value's thread, and no other parameter reaches it.
        Ok(unsafe { self.shared.resources.local_pointer()?.as_mut() })
    }
}
