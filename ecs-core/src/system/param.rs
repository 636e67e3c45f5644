//! The parameters of short systems.

use std::any::{Any, TypeId};
use std::ops::{Deref, DerefMut};

use super::call::Call;
use super::definition::Loan;
use super::event::{Event, On, address_key};
use super::needs::Needs;
use crate::change::{Commands, ParallelCommands};
use crate::filter::{Condition, Fetch, Query, ReadOnlyFetch, Structural};
use crate::links::{Hierarchy, Keys, Relations};
use crate::resource::{AsLocal, AsResource, Inputs, Res, ResMut, Resource, Unavailable};
use crate::time::Time;
use crate::util::{Invariant, Sealed, opaque_debug};

/// A parameter of a *short system*: a function or a closure that says by its signature what it uses.
///
/// | Parameter | Gives |
/// |---|---|
/// | [`Query<Q, C>`] | The entities that have the terms `Q` and meet the [`Condition`] `C`, which may be left out |
/// | `&R`, `&mut R` | A resource. Without it, the system is skipped and reported. |
/// | `Option<&R>`, `Option<&mut R>` | A resource, if the world has it |
/// | [`Local<&T>`](Local), `Local<&mut T>` | A [local](crate::World::insert_local) |
/// | [`Commands`], or [`ParallelCommands`] | Changes for the next flush |
/// | [`Time`], [`&Inputs`](Inputs), [`&Hierarchy`](Hierarchy), [`&Relations`](Relations), [`&Keys`](Keys) | The same as the fields of a [`Context`](crate::Context) |
/// | [`Event<E>`] | An event. The system then runs for each one, and not with its step. |
/// | [`On<E>`] | The same, for an event that was sent to an entity |
/// | [`Row<Q, C>`] | Beside an `On`: that entity's row. The system runs only if it matches. |
///
/// ```
/// use ecs_core::{Query, Time, prelude::*};
///
/// #[derive(Component)]
/// struct Height(f32);
///
/// fn rise(balloons: Query<&mut Height>, time: Time) {
///     for height in balloons {
///         height.0 += 60.0 * time.delta;
///     }
/// }
///
/// let mut world = World::new();
/// world.add_system(rise)?;
/// let balloon = world.spawn(Height(0.0));
/// world.tick()?;
/// assert_eq!(world.get::<Height>(balloon).unwrap().0, 1.0);
/// # Ok::<(), ecs_core::Error>(())
/// ```
pub trait Param: Sealed<Role> + 'static {
    /// The same type, borrowed for one call.
    type Item<'w>;

    #[doc(hidden)]
    const ROLE: Role = Role::Data;

    #[doc(hidden)]
    fn declare(_: &mut Needs<'_>, _name: &'static str) {}

    #[doc(hidden)]
    fn take<'w>(loan: &mut Loan<'w>) -> Result<Self::Item<'w>, Skip>;
}

/// A [`Param`] that changes nothing, and so may be one of a [run condition](crate::When).
pub trait ReadOnlyParam: Param + Sealed<Reading> {}

/// Seals `ReadOnlyParam`. Sealing `Param` is not enough, since a crate may implement a trait for `&mut` of its
/// own resource.
#[derive(Debug)]
pub enum Reading {}

/// What a parameter means for its system, beyond the data that it reaches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Data,
    Local,
    Commands,
    ParallelCommands,
    Event,
    On,
    Row,
}

/// Why a function is not called.
#[derive(Debug)]
pub enum Skip {
    Unavailable(Unavailable),
    /// The call is not meant for it.
    Silently,
}

impl From<Unavailable> for Skip {
    fn from(why: Unavailable) -> Self {
        Self::Unavailable(why)
    }
}

/// Marks what is not `Send`, and so stays on one thread.
///
/// Around a system, it lets that be added: `world.add_system(Local(Renderer::new(gpu)))`. On any other
/// thread the system is skipped and reported, and if the world is dropped there, it leaks.
///
/// Around a reference, it is the [`Param`] for a [local](crate::World::insert_local):
/// `fn draw(Local(window): Local<&mut Window>)`.
#[derive(Debug)]
pub struct Local<S>(pub S);

/// The row of the entity that an [`On`] has reached. It dereferences to what `Q` fetches.
pub struct Row<'w, Q: Fetch, C = ()>(Q::Item<'w>, Invariant<C>);

opaque_debug!(Row<'_, Q, C> where [Q: Fetch, C]);

impl<'w, Q: Fetch, C> Row<'w, Q, C> {
    /// What `Q` fetches, to take a tuple apart.
    #[inline(always)]
    pub fn into_inner(self) -> Q::Item<'w> {
        self.0
    }
}

impl<'w, Q: Fetch, C> Deref for Row<'w, Q, C> {
    type Target = Q::Item<'w>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<Q: Fetch, C> DerefMut for Row<'_, Q, C> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// Keeps what a parameter declares next to what it takes, since soundness needs the two to agree.
macro_rules! params {
    ($(
        impl[$($generics:tt)*] $Self:ty => $Item:ty, $role:ident;
        $(declare |$needs:ident, $name:pat_param| $declare:expr;)?
        take |$loan:ident| $take:expr;
    )*) => {$(
        impl<$($generics)*> Sealed<Role> for $Self {}

        impl<$($generics)*> Param for $Self {
            type Item<'w> = $Item;

            const ROLE: Role = Role::$role;

            $(fn declare($needs: &mut Needs<'_>, $name: &'static str) {
                $declare
            })?

            #[inline(always)]
            fn take<'w>($loan: &mut Loan<'w>) -> Result<Self::Item<'w>, Skip> {
                $take
            }
        }
    )*};
}

params! {
    impl[Q: Fetch + 'static, C: Condition + 'static] Query<'static, Q, C> => Query<'w, Q, C>, Data;
    declare |needs, name| needs.filter::<Q>(name, C::expr);
    take |loan| Ok(loan.query());

    impl[R: Resource] &'static R => &'w R, Data;
    declare |needs, name| needs.resource::<AsResource, Res<R>>(name);
    take |loan| Ok(loan.resource()?);

    impl[R: Resource] &'static mut R => &'w mut R, Data;
    declare |needs, name| needs.resource::<AsResource, ResMut<R>>(name);
    take |loan| Ok(loan.resource_mut()?);

    impl[R: Resource] Option<&'static R> => Option<&'w R>, Data;
    declare |needs, name| needs.resource::<AsResource, Res<R>>(name);
    take |loan| Ok(loan.resource().ok());

    impl[R: Resource] Option<&'static mut R> => Option<&'w mut R>, Data;
    declare |needs, name| needs.resource::<AsResource, ResMut<R>>(name);
    take |loan| Ok(loan.resource_mut().ok());

    impl[T: 'static] Local<&'static T> => Local<&'w T>, Local;
    declare |needs, name| needs.resource::<AsLocal, Res<T>>(name);
    take |loan| Ok(Local(loan.local()?));

    impl[T: 'static] Local<&'static mut T> => Local<&'w mut T>, Local;
    declare |needs, name| needs.resource::<AsLocal, ResMut<T>>(name);
    take |loan| Ok(Local(loan.local_mut()?));

    impl[] Commands<'static> => Commands<'w>, Commands;
    take |loan| Ok(loan.commands.take().expect("a system with commands runs alone"));

    impl[] ParallelCommands<'static> => ParallelCommands<'w>, ParallelCommands;
    take |loan| Ok(loan.journal.take().expect("a system has one kind of commands").commands());

    impl[] Time => Time, Data;
    take |loan| Ok(*loan.shared.time);

    impl[] &'static Inputs => &'w Inputs, Data;
    take |loan| Ok(loan.shared.tick_input);

    impl[] &'static Hierarchy => &'w Hierarchy, Data;
    take |loan| Ok(loan.shared.links.hierarchy());

    impl[] &'static Relations => &'w Relations, Data;
    take |loan| Ok(loan.shared.links.relations());

    impl[] &'static Keys => &'w Keys, Data;
    take |loan| Ok(loan.shared.links.keys());

    impl[E: Any + Send + Sync] Event<'static, E> => Event<'w, E>, Event;
    declare |needs, _| needs.meta.events.push(TypeId::of::<E>());
    take |loan| match loan.call {
        Call::Event(_, event) => event.downcast_ref().map(Event).ok_or(Skip::Silently),
        _ => Err(Skip::Silently),
    };

    impl[E: Any + Send + Sync] On<'static, E> => On<'w, E>, On;
    declare |needs, _| needs.meta.events.push(address_key::<E>());
    take |loan| match loan.call {
        Call::EventAt(_, visit) => visit.on().ok_or(Skip::Silently),
        _ => Err(Skip::Silently),
    };

    impl[Q: Fetch + 'static, C: Structural + 'static] Row<'static, Q, C> => Row<'w, Q, C>, Row;
    declare |needs, name| needs.filter::<Q>(name, C::expr);
    take |loan| match loan.call {
        Call::EventAt(_, visit) => {
            let row = loan.query::<Q, C>().into_row(visit.entity);
            Ok(Row(row.ok_or(Skip::Silently)?, Invariant::default()))
        }
        _ => Err(Skip::Silently),
    };
}

macro_rules! read_only {
    ($(impl[$($generics:tt)*] $Self:ty;)*) => {$(
        impl<$($generics)*> Sealed<Reading> for $Self {}
        impl<$($generics)*> ReadOnlyParam for $Self {}
    )*};
}

read_only! {
    impl[Q: ReadOnlyFetch + 'static, C: Structural + 'static] Query<'static, Q, C>;
    impl[R: Resource] &'static R;
    impl[R: Resource] Option<&'static R>;
    impl[] Time;
    impl[] &'static Inputs;
    impl[] &'static Hierarchy;
    impl[] &'static Relations;
    impl[] &'static Keys;
}
