use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use super::access::check_aliasing;
use super::condition::{Condition, Structural};
use super::fetch::{Fetch, ReadOnlyFetch};
use super::iter::Iter;
use super::lens::Lens;
use super::pool::{Pool, only};
use crate::error::Result;
use crate::util::Invariant;

/// A one-off filter. It has all the methods of a [`Pool`].
///
/// ```
/// # use ecs_core::{Component, Entity, Not, Or, World};
/// # #[derive(Component)] struct Cat;
/// # #[derive(Component)] struct Dog;
/// # #[derive(Component)] struct Asleep;
/// let mut world = World::new();
/// let cat = world.spawn(Cat);
/// world.spawn((Dog, Asleep));
///
/// let awake = world.query::<Entity>().when::<(Or<(Cat, Dog)>, Not<Asleep>)>();
/// assert_eq!(awake.single(), Some(cat));
/// ```
// Invariant: `Q` does not alias itself, and for `'w` the query has the rights of a `&mut Pool`.
#[must_use = "a query does nothing until it is iterated"]
pub struct Query<'w, Q, C = ()> {
    lens: Lens<'w>,
    filter: Invariant<(Q, C)>,
}

impl<'w, Q: Fetch> Query<'w, Q> {
    /// # Safety
    /// For `'w`, nothing writes what `Q` reads.
    #[inline(always)]
    pub(crate) unsafe fn shared(lens: Lens<'w>) -> Self
    where
        Q: ReadOnlyFetch,
    {
        Self {
            lens,
            filter: PhantomData,
        }
    }

    /// # Safety
    /// For `'w`, nothing else reaches what `Q` fetches.
    #[inline(always)]
    pub(crate) unsafe fn exclusive(lens: Lens<'w>) -> Result<Self> {
        check_aliasing::<Q>(|| "a query".into())?;
        Ok(Self {
            lens,
            filter: PhantomData,
        })
    }
}

impl<'w, Q: Fetch, C: Condition> Query<'w, Q, C> {
    /// Keeps only the entities that also meet the [`Condition`] `D`.
    #[inline(always)]
    pub fn when<D: Structural>(self) -> Query<'w, Q, (C, D)> {
        Query {
            lens: self.lens,
            filter: PhantomData,
        }
    }

    /// The only row. `None` if there is none, or more than one.
    pub fn single(self) -> Option<Q::Item<'w>> {
        only(self.into_iter())
    }
}

impl<Q: Fetch, C: Condition> Deref for Query<'_, Q, C> {
    type Target = Pool<Q, C>;

    #[inline(always)]
    fn deref(&self) -> &Pool<Q, C> {
        // SAFETY: the query's invariant.
        unsafe { Pool::from_ref(&self.lens) }
    }
}

impl<Q: Fetch, C: Condition> DerefMut for Query<'_, Q, C> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Pool<Q, C> {
        // SAFETY: the query's invariant.
        unsafe { Pool::from_mut(&mut self.lens) }
    }
}

impl<'w, Q: Fetch, C: Condition> IntoIterator for Query<'w, Q, C> {
    type Item = Q::Item<'w>;
    type IntoIter = Iter<'w, Q, C>;

    #[inline(always)]
    fn into_iter(self) -> Iter<'w, Q, C> {
        // SAFETY: the query's invariant.
        unsafe { Iter::new(self.lens) }
    }
}

impl<Q: Fetch, C: Condition> fmt::Debug for Query<'_, Q, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
