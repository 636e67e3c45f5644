use std::fmt;
use std::ptr;

use super::condition::Condition;
use super::fetch::Fetch;
use super::iter::{Iter, Scan, Slices};
use super::lens::Lens;
use crate::entity::Entity;
use crate::error::Result;
use crate::util::Invariant;

/// The entities that match a filter, with access to what it fetches.
///
/// A pool is always behind a reference, like a slice: `&Pool` reads, and `&mut Pool` also writes.
/// Systems get theirs from [`Context::pools`](crate::Context::pools), and a [`Query`](crate::Query)
/// dereferences to one. Loops always run in ascending entity index.
///
/// ```
/// # use ecs_core::{Component, Pool, World};
/// # #[derive(Component)] struct Position(f32);
/// # #[derive(Component)] struct Velocity(f32);
/// fn advance(movers: &mut Pool<(&mut Position, &Velocity)>) {
///     movers.iter_mut().for_each(|(position, velocity)| position.0 += velocity.0);
/// }
///
/// let mut world = World::new();
/// let ball = world.spawn((Position(1.0), Velocity(2.0)));
/// advance(&mut *world.query_mut()?);
/// assert_eq!(world.get::<Position>(ball).unwrap().0, 3.0);
/// # Ok::<(), ecs_core::Error>(())
/// ```
// Invariant: `Q` does not alias itself. `&Pool` is a shared borrow of all that it fetches from its
// matches, and `&mut Pool` an exclusive borrow of what it writes.
#[repr(C)]
pub struct Pool<Q, C = ()> {
    /// Valid for as long as the pool is borrowed.
    lens: Lens<'static>,
    filter: Invariant<(Q, C)>,
    /// Swapping two pools would swap their rights, so a pool has no size to swap.
    unsized_tail: [()],
}

impl<Q: Fetch, C: Condition> Pool<Q, C> {
    /// # Safety
    /// While the pool is borrowed, nothing writes what it reads.
    #[inline(always)]
    pub(crate) unsafe fn from_ref<'a>(lens: &'a Lens<'_>) -> &'a Self {
        let pool = ptr::slice_from_raw_parts(ptr::from_ref(lens).cast::<()>(), 0) as *const Self;
        // SAFETY: a pool with an empty tail has the layout of its lens, whose lifetime is only ever
        // handed out shortened to `'a`.
        unsafe { &*pool }
    }

    /// # Safety
    /// While the pool is borrowed, nothing writes what it reads or reaches what it writes. `Q` does
    /// not alias itself.
    #[inline(always)]
    pub(crate) unsafe fn from_mut<'a>(lens: &'a mut Lens<'_>) -> &'a mut Self {
        let pool = ptr::slice_from_raw_parts_mut(ptr::from_mut(lens).cast::<()>(), 0) as *mut Self;
        // SAFETY: as in `from_ref`.
        unsafe { &mut *pool }
    }

    #[inline(always)]
    pub(crate) fn lens(&self) -> Lens<'_> {
        self.lens
    }

    /// The rows, read-only.
    #[inline(always)]
    pub fn iter(&self) -> Iter<'_, Q::ReadOnly, C> {
        // SAFETY: the pool's invariant.
        unsafe { Iter::new(self.lens) }
    }

    /// The rows.
    #[inline(always)]
    pub fn iter_mut(&mut self) -> Iter<'_, Q, C> {
        // SAFETY: the pool's invariant.
        unsafe { Iter::new(self.lens) }
    }

    /// The rows as read-only slices, one tuple for each run of neighbours.
    ///
    /// Where one run ends and the next begins depends on the memory layout. For exact replay, a
    /// result must not depend on it.
    #[inline]
    pub fn slices(&self) -> Slices<'_, Q::ReadOnly, C> {
        Slices(self.iter())
    }

    /// Like [`slices`](Self::slices), with write access. A tracked component counts as changed in
    /// every run that is handed out.
    #[inline]
    pub fn slices_mut(&mut self) -> Slices<'_, Q, C> {
        Slices(self.iter_mut())
    }

    /// The matching entities.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        let mut rows = self.iter();
        let records = self.lens.storage.records();
        std::iter::from_fn(move || rows.next_index()).map(|index| records.entity_at(index))
    }

    /// The number of matches, counted 64 entities at a time.
    pub fn len(&self) -> usize {
        Scan::<Q, C>::new(self.lens).count_matches()
    }

    /// Whether nothing matches.
    pub fn is_empty(&self) -> bool {
        Scan::<Q, C>::new(self.lens).next().is_none()
    }

    /// Whether this entity matches.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.lens.matches::<Q, C>(entity)
    }

    /// One entity's row, read-only, if it matches.
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<<Q::ReadOnly as Fetch>::Item<'_>> {
        // SAFETY: the pool's invariant.
        unsafe { self.lens().row::<Q::ReadOnly, C>(entity) }
    }

    /// One entity's row, if it matches.
    #[inline]
    pub fn get_mut(&mut self, entity: Entity) -> Option<Q::Item<'_>> {
        // SAFETY: the pool's invariant.
        unsafe { self.lens().row::<Q, C>(entity) }
    }

    /// The rows of several entities at once.
    ///
    /// # Errors
    /// If an entity does not match, or is given twice.
    #[inline]
    pub fn get_many_mut<const N: usize>(
        &mut self,
        entities: [Entity; N],
    ) -> Result<[Q::Item<'_>; N]> {
        // SAFETY: the pool's invariant.
        unsafe { self.lens().rows::<Q, C, N>(entities) }
    }

    /// The only row, read-only. `None` if there is none, or more than one.
    pub fn single(&self) -> Option<<Q::ReadOnly as Fetch>::Item<'_>> {
        only(self.iter())
    }

    /// The only row. `None` if there is none, or more than one.
    pub fn single_mut(&mut self) -> Option<Q::Item<'_>> {
        only(self.iter_mut())
    }
}

pub(super) fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

impl<'a, Q: Fetch, C: Condition> IntoIterator for &'a Pool<Q, C> {
    type Item = <Q::ReadOnly as Fetch>::Item<'a>;
    type IntoIter = Iter<'a, Q::ReadOnly, C>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, Q: Fetch, C: Condition> IntoIterator for &'a mut Pool<Q, C> {
    type Item = Q::Item<'a>;
    type IntoIter = Iter<'a, Q, C>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

impl<Q: Fetch, C: Condition> fmt::Debug for Pool<Q, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.entities()).finish()
    }
}
