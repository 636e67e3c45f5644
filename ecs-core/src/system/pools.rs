//! A system's way to components, and the proof that lets it hold several pools at once.
//!
//! Invariant: what a system may write is reached only through its `Pools`, and nothing else writes
//! what it may read.

#![allow(unsafe_code, reason = "see the invariant above")]

use std::marker::PhantomData;
use std::mem::MaybeUninit;

use crate::filter::{Condition, Fetch, Pool, View};
use crate::util::{Invariant, Sealed, opaque_debug};

const MAX_SPLIT: usize = 6;

/// Any component of any entity, from inside a system that is not parallel. See
/// [`Context::pools`](crate::Context::pools).
pub struct Pools<'w, S> {
    pub(super) view: View<'w>,
    /// Each `&mut Pool` of a split needs a view of its own to point to.
    split: [MaybeUninit<View<'w>>; MAX_SPLIT],
    brand: Invariant<(&'w (), S)>,
}

opaque_debug!(Pools<'_, S> where [S]);

impl<'w, S> Pools<'w, S> {
    #[inline(always)]
    pub(super) fn new(view: View<'w>) -> Self {
        Self {
            view,
            split: [MaybeUninit::uninit(); MAX_SPLIT],
            brand: PhantomData,
        }
    }
}

/// Stands for the filter `Name` of the system `S`.
pub struct Filter<S, Name, Q, C, const WRITES: bool>(Invariant<(S, Name, Q, C)>);

opaque_debug!(Filter<S, Name, Q, C, WRITES> where [S, Name, Q, C, const WRITES: bool]);

#[doc(hidden)]
impl<S, Name, Q, C, const WRITES: bool> Filter<S, Name, Q, C, WRITES> {
    /// # Safety
    /// `S` must declare this filter.
    #[inline(always)]
    pub unsafe fn new() -> Self {
        Self(PhantomData)
    }

    #[inline(always)]
    pub fn pool<'a>(self, pools: &'a Pools<'_, S>) -> &'a Pool<Q, C> {
        // SAFETY: `&Pools` keeps out every writer.
        unsafe { Pool::from_ref(&pools.view) }
    }

    #[inline(always)]
    pub fn pool_mut<'a>(self, pools: &'a mut Pools<'_, S>) -> &'a mut Pool<Q, C> {
        // SAFETY: `&mut Pools` keeps out everything else, and adding `S` checked `Q` for aliasing.
        unsafe { Pool::from_mut(&mut pools.view) }
    }
}

/// The filters `A` and `B` of a system never reach the same value if one of them writes it.
///
/// # Safety
/// The system must declare the pair as disjoint, so that adding it proves this.
#[diagnostic::on_unimplemented(
    message = "the filters `{A}` and `{B}` of `{Self}` cannot be used at the same time",
    label = "one may write a component that the other reaches",
    note = "give them conditions that exclude each other, such as `if Player` and `if !Player`, or \
            use them one after the other"
)]
pub unsafe trait Disjoint<A, B> {}

#[derive(Debug)]
pub enum Picked {}

/// One filter in a split.
pub trait Pick<S>: Sealed<Picked> {
    type Name;
    type Borrow<'a>;

    /// # Safety
    /// For `'a`, nothing may write what the filter reads, or reach what it writes.
    unsafe fn borrow<'a>(view: &'a mut View<'_>) -> Self::Borrow<'a>;
}

impl<S, Name, Q, C, const WRITES: bool> Sealed<Picked> for Filter<S, Name, Q, C, WRITES> {}

impl<S, Name, Q: Fetch + 'static, C: Condition + 'static> Pick<S> for Filter<S, Name, Q, C, false> {
    type Name = Name;
    type Borrow<'a> = &'a Pool<Q, C>;

    #[inline(always)]
    unsafe fn borrow<'a>(view: &'a mut View<'_>) -> &'a Pool<Q, C> {
        // SAFETY: the caller's promise.
        unsafe { Pool::from_ref(view) }
    }
}

impl<S, Name, Q: Fetch + 'static, C: Condition + 'static> Pick<S> for Filter<S, Name, Q, C, true> {
    type Name = Name;
    type Borrow<'a> = &'a mut Pool<Q, C>;

    #[inline(always)]
    unsafe fn borrow<'a>(view: &'a mut View<'_>) -> &'a mut Pool<Q, C> {
        // SAFETY: the caller's promise, and adding `S` checked `Q` for aliasing.
        unsafe { Pool::from_mut(view) }
    }
}

/// A tuple of filters that are pairwise disjoint.
#[diagnostic::on_unimplemented(
    message = "`split` needs a tuple of two to six of this system's filters",
    note = "write it as `split(|f| (f.first, f.second))`"
)]
#[doc(hidden)]
pub trait Split<S: 'static>: Sealed<Picked> {
    type Borrows<'a>;

    fn borrow<'a>(self, pools: &'a mut Pools<'_, S>) -> Self::Borrows<'a>;
}

macro_rules! split {
    ($($P:ident $view:ident),* where $($A:ident $B:ident),*) => {
        impl<$($P),*> Sealed<Picked> for ($($P,)*) {}

        impl<S: 'static, $($P: Pick<S>),*> Split<S> for ($($P,)*)
        where
            $(S: Disjoint<$A::Name, $B::Name>),*
        {
            type Borrows<'a> = ($($P::Borrow<'a>,)*);

            #[inline(always)]
            fn borrow<'a>(self, pools: &'a mut Pools<'_, S>) -> Self::Borrows<'a> {
                let [$($view,)* ..] = &mut pools.split;
                // SAFETY: `&mut Pools` keeps out everything else, and the filters are disjoint.
                unsafe { ($($P::borrow($view.write(pools.view)),)*) }
            }
        }
    };
}

split!(A a, B b where A B);
split!(A a, B b, C c where A B, A C, B C);
split!(A a, B b, C c, D d where A B, A C, B C, A D, B D, C D);
split!(A a, B b, C c, D d, E e where A B, A C, B C, A D, B D, C D, A E, B E, C E, D E);
split!(A a, B b, C c, D d, E e, F f
    where A B, A C, B C, A D, B D, C D, A E, B E, C E, D E, A F, B F, C F, D F, E F);
