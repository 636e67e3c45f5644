//! The matches of one filter: a system's [`Pool`], and the one-off [`Query`].
//!
//! Invariant: `Q` does not alias itself. `&Pool` is a shared borrow of all that it fetches from its
//! matches, and `&mut Pool` an exclusive borrow of what it writes. A query owns such a borrow.

#![allow(unsafe_code, reason = "see the invariant above")]

use std::cmp::Ordering;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::ptr;

use super::access::Access;
use super::condition::{Condition, Structural};
use super::expr::Expr;
use super::fetch::{Fetch, ReadOnlyFetch, check_aliasing};
use super::iter::{Iter, Slices};
use super::lookup::{Reader, Writer};
use super::sorted::Sorted;
use super::view::View;
use crate::entity::Entity;
use crate::error::Result;
use crate::links::Relation;
use crate::storage::Storage;
use crate::util::{Invariant, Sealed};

/// The entities that match a filter, with access to what it fetches.
///
/// A pool is always behind a reference, like a slice: `&Pool` reads, and `&mut Pool` also writes.
/// Systems get theirs from [`Context::pools`](crate::Context::pools), and a [`Query`](crate::Query)
/// dereferences to one. Loops run in ascending entity index, unless they say otherwise.
///
/// ```
/// # use ecs_core::{Component, Pool, World};
/// # #[derive(Component)] struct Position(f32);
/// # #[derive(Component)] struct Velocity(f32);
/// fn advance(movers: &mut Pool<(&mut Position, &Velocity)>) {
///     movers.for_each(|(position, velocity)| position.0 += velocity.0);
/// }
///
/// let mut world = World::new();
/// let ball = world.spawn((Position(1.0), Velocity(2.0)));
/// advance(&mut *world.query_mut()?);
/// assert_eq!(world.get::<Position>(ball).unwrap().0, 3.0);
/// # Ok::<(), ecs_core::Error>(())
/// ```
#[repr(C)]
pub struct Pool<Q, C = ()> {
    /// Valid for as long as the pool is borrowed.
    view: View<'static>,
    filter: Invariant<(Q, C)>,
    /// Swapping two pools would swap their rights, so a pool has no size to swap.
    unsized_tail: [()],
}

impl<Q, C> Pool<Q, C> {
    /// # Safety
    /// While the pool is borrowed, nothing writes what it reads.
    #[inline(always)]
    pub(crate) unsafe fn from_ref<'a>(view: &'a View<'_>) -> &'a Self {
        let pool = ptr::slice_from_raw_parts(ptr::from_ref(view).cast::<()>(), 0) as *const Self;
        // SAFETY: a pool with an empty tail has the layout of its view, whose lifetime is only ever
        // handed out shortened to `'a`.
        unsafe { &*pool }
    }

    /// # Safety
    /// While the pool is borrowed, nothing writes what it reads or reaches what it writes. `Q` does
    /// not alias itself.
    #[inline(always)]
    pub(crate) unsafe fn from_mut<'a>(view: &'a mut View<'_>) -> &'a mut Self {
        let pool = ptr::slice_from_raw_parts_mut(ptr::from_mut(view).cast::<()>(), 0) as *mut Self;
        // SAFETY: as in `from_ref`.
        unsafe { &mut *pool }
    }
}

impl<Q: Fetch, C: Condition> Pool<Q, C> {
    #[inline(always)]
    pub(crate) fn view(&self) -> View<'_> {
        self.view
    }

    /// The rows, read-only.
    #[inline(always)]
    pub fn iter(&self) -> Iter<'_, Q::ReadOnly, C> {
        // SAFETY: the pool's invariant.
        unsafe { Iter::new(self.view) }
    }

    /// The rows.
    #[inline(always)]
    pub fn iter_mut(&mut self) -> Iter<'_, Q, C> {
        // SAFETY: the pool's invariant.
        unsafe { Iter::new(self.view) }
    }

    /// Visits each row. It is the fastest loop: neighbouring rows go through vectorised code. Use
    /// `for` where a loop must `break` or `return`.
    #[inline(always)]
    pub fn for_each<'a>(&'a mut self, visit: impl FnMut(Q::Item<'a>)) {
        self.iter_mut().for_each(visit);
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
        std::iter::from_fn(move || rows.next_entity())
    }

    /// The number of matches, counted 64 entities at a time.
    pub fn len(&self) -> usize {
        self.iter().count()
    }

    /// Whether nothing matches.
    pub fn is_empty(&self) -> bool {
        self.iter().next_index().is_none()
    }

    /// Whether this entity matches.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.view.matches::<Q, C>(entity)
    }

    /// One entity's row, read-only, if it matches.
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<<Q::ReadOnly as Fetch>::Item<'_>> {
        // SAFETY: the pool's invariant.
        unsafe { self.view().row::<Q::ReadOnly, C>(entity) }
    }

    /// One entity's row, if it matches.
    #[inline]
    pub fn get_mut(&mut self, entity: Entity) -> Option<Q::Item<'_>> {
        // SAFETY: the pool's invariant.
        unsafe { self.view().row::<Q, C>(entity) }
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
        unsafe { self.view().rows::<Q, C, N>(entities) }
    }

    /// The rows, read-only, in ascending order of a key. Rows with equal keys come in ascending entity
    /// index. Once a thread has sorted as many rows by a key of this type, it allocates nothing.
    ///
    /// ```
    /// # use ecs_core::{Component, World};
    /// #[derive(Component)]
    /// struct Sprite { layer: i8, glyph: char }
    ///
    /// let mut world = World::new();
    /// world.spawn_batch([(1, '@'), (0, '.'), (1, 'g')].map(|(layer, glyph)| Sprite { layer, glyph }));
    /// let sprites = world.query::<&Sprite>();
    /// let drawn: String = sprites.sorted_by_key(|it| it.layer).map(|it| it.glyph).collect();
    /// assert_eq!(drawn, ".@g");
    /// ```
    pub fn sorted_by_key<K: Ord + 'static>(
        &self,
        key: impl FnMut(<Q::ReadOnly as Fetch>::Item<'_>) -> K,
    ) -> impl ExactSizeIterator<Item = <Q::ReadOnly as Fetch>::Item<'_>> {
        (self.order_by_key(key)).map(|entity| self.get(entity).expect(STILL_MATCHES))
    }

    /// Like [`sorted_by_key`](Self::sorted_by_key), with write access. All keys are taken first.
    pub fn sorted_by_key_mut<K: Ord + 'static>(
        &mut self,
        key: impl FnMut(<Q::ReadOnly as Fetch>::Item<'_>) -> K,
    ) -> impl ExactSizeIterator<Item = Q::Item<'_>> {
        let (order, view) = (self.order_by_key(key), self.view());
        // SAFETY: the pool's invariant. Each entity comes once, since even a faulty `Ord` only
        // rearranges them.
        order.map(move |entity| unsafe { view.row::<Q, C>(entity) }.expect(STILL_MATCHES))
    }

    /// Like [`sorted_by_key`](Self::sorted_by_key), for what is not `Ord`, as in
    /// `sorted_by(|a, b| a.depth.total_cmp(&b.depth))`. It is slower, since it looks up the rows for each
    /// comparison.
    pub fn sorted_by<'a>(
        &'a self,
        mut compare: impl FnMut(
            <Q::ReadOnly as Fetch>::Item<'a>,
            <Q::ReadOnly as Fetch>::Item<'a>,
        ) -> Ordering,
    ) -> impl ExactSizeIterator<Item = <Q::ReadOnly as Fetch>::Item<'a>> {
        let row = |entity| self.get(entity).expect(STILL_MATCHES);
        let mut order = Sorted::of(self.entities().map(|entity| ((), entity)));
        (order.rows).sort_unstable_by(|&(_, a), &(_, b)| compare(row(a), row(b)).then(a.cmp(&b)));
        order.map(row)
    }

    fn order_by_key<K: Ord>(
        &self,
        key: impl FnMut(<Q::ReadOnly as Fetch>::Item<'_>) -> K,
    ) -> Sorted<K> {
        let mut order = Sorted::of(self.iter().map(key).zip(self.entities()));
        // A stable sort would allocate. The entity decides a tie instead.
        order.rows.sort_unstable();
        order
    }

    /// The rows, read-only, of the matches that have a link of `R` to `target`. They come in the order in
    /// which they were linked, view entities last, and it costs only as much as there are links.
    pub fn linked_to<R: Relation>(
        &self,
        target: Entity,
    ) -> impl Iterator<Item = <Q::ReadOnly as Fetch>::Item<'_>> {
        (self.sources::<R>(target)).filter_map(|entity| self.get(entity))
    }

    /// Like [`linked_to`](Self::linked_to), with write access.
    pub fn linked_to_mut<R: Relation>(
        &mut self,
        target: Entity,
    ) -> impl Iterator<Item = Q::Item<'_>> {
        let view = self.view();
        // SAFETY: the pool's invariant, and no entity is twice among the sources.
        (self.sources::<R>(target)).filter_map(move |source| unsafe { view.row::<Q, C>(source) })
    }

    /// Like [`linked_to`](Self::linked_to), for the matches that `source` has a link to.
    pub fn linked_from<R: Relation>(
        &self,
        source: Entity,
    ) -> impl Iterator<Item = <Q::ReadOnly as Fetch>::Item<'_>> {
        let targets = self.view().links.relations().targets::<R>(source);
        targets.filter_map(|entity| self.get(entity))
    }

    /// Like [`linked_from`](Self::linked_from), with write access.
    pub fn linked_from_mut<R: Relation>(
        &mut self,
        source: Entity,
    ) -> impl Iterator<Item = Q::Item<'_>> {
        let view = self.view();
        let targets = view.links.relations().targets::<R>(source);
        // SAFETY: the pool's invariant, and no entity is twice in one list of links.
        targets.filter_map(move |target| unsafe { view.row::<Q, C>(target) })
    }

    fn sources<R: Relation>(&self, target: Entity) -> impl Iterator<Item = Entity> {
        let relations = self.view().links.relations();
        let has_more = self.view.view_half().is_some() && !target.is_view();
        let more = has_more.then(|| relations.view_sources::<R>(target));
        (relations.sources::<R>(target)).chain(more.into_iter().flatten())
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

const STILL_MATCHES: &str = "the matches stay the same while a pool is borrowed";

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

/// [`Pool::for_each`] for the shared pool of a filter that only reads. The prelude brings it in.
pub trait ForEach<'a, Q: Fetch>: Sealed<Query<'a, Q>> {
    /// Visits each row.
    fn for_each(self, visit: impl FnMut(Q::Item<'a>));
}

impl<'a, Q, C> Sealed<Query<'a, Q>> for &'a Pool<Q, C> {}

impl<'a, Q: ReadOnlyFetch, C: Condition> ForEach<'a, Q> for &'a Pool<Q, C> {
    #[inline(always)]
    fn for_each(self, visit: impl FnMut(Q::Item<'a>)) {
        self.iter().for_each(visit);
    }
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

/// A one-off filter, or a parameter of a short system. It has all the methods of a [`Pool`].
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
#[must_use = "a query does nothing until it is iterated"]
pub struct Query<'w, Q, C = ()> {
    view: View<'w>,
    filter: Invariant<(Q, C)>,
}

impl<'w, Q: Fetch> Query<'w, Q> {
    #[inline(always)]
    pub(crate) fn shared(reader: Reader<'w>) -> Self
    where
        Q: ReadOnlyFetch,
    {
        let (view, filter) = (reader.view(), PhantomData);
        Self { view, filter }
    }

    #[inline(always)]
    pub(crate) fn exclusive(writer: Writer<'w>) -> Result<Self> {
        check_aliasing::<Q>(|| "a query".into())?;
        let (view, filter) = (writer.into_view(), PhantomData);
        Ok(Self { view, filter })
    }
}

impl<'w, Q: Fetch, C: Condition> Query<'w, Q, C> {
    /// # Safety
    /// For `'w`, nothing else writes what it reads or reaches what it writes. `Q` does not alias itself.
    #[inline(always)]
    pub(crate) unsafe fn assume(view: View<'w>) -> Self {
        let filter = PhantomData;
        Self { view, filter }
    }

    /// Gives up the query for one entity's row, if it matches.
    #[inline(always)]
    pub(crate) fn into_row(self, entity: Entity) -> Option<Q::Item<'w>> {
        // SAFETY: the query has the rights of a `&mut Pool`, and is used up.
        unsafe { self.view.row::<Q, C>(entity) }
    }

    /// Keeps only the entities that also meet the [`Condition`] `D`.
    #[inline(always)]
    pub fn when<D: Structural>(self) -> Query<'w, Q, (C, D)> {
        Query {
            view: self.view,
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
        // SAFETY: the query has the rights of a `&mut Pool`.
        unsafe { Pool::from_ref(&self.view) }
    }
}

impl<Q: Fetch, C: Condition> DerefMut for Query<'_, Q, C> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Pool<Q, C> {
        // SAFETY: the query has the rights of a `&mut Pool`.
        unsafe { Pool::from_mut(&mut self.view) }
    }
}

impl<'w, Q: Fetch, C: Condition> IntoIterator for Query<'w, Q, C> {
    type Item = Q::Item<'w>;
    type IntoIter = Iter<'w, Q, C>;

    #[inline(always)]
    fn into_iter(self) -> Iter<'w, Q, C> {
        // SAFETY: the query has the rights of a `&mut Pool`.
        unsafe { Iter::new(self.view) }
    }
}

impl<'a, Q: Fetch, C: Condition> IntoIterator for &'a Query<'_, Q, C> {
    type Item = <Q::ReadOnly as Fetch>::Item<'a>;
    type IntoIter = Iter<'a, Q::ReadOnly, C>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, Q: Fetch, C: Condition> IntoIterator for &'a mut Query<'_, Q, C> {
    type Item = Q::Item<'a>;
    type IntoIter = Iter<'a, Q, C>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

impl<Q: Fetch, C: Condition> fmt::Debug for Query<'_, Q, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

/// The term that reads other entities from inside a loop. Each row gets a [`Query`] of `Q` over the whole
/// world, and it has no say in which entities match.
///
/// ```
/// # use ecs_core::{Component, Entity, Peek, World};
/// #[derive(Component)] struct Beacon(f32);
/// #[derive(Component)] struct Ship { heading: f32, goal: Entity }
///
/// let mut world = World::new();
/// let goal = world.spawn(Beacon(90.0));
/// let ship = world.spawn(Ship { heading: 0.0, goal });
///
/// for (ship, beacons) in world.query_mut::<(&mut Ship, Peek<&Beacon>)>()? {
///     ship.heading = beacons.get(ship.goal).map_or(0.0, |beacon| beacon.0);
/// }
/// assert_eq!(world.get::<Ship>(ship).unwrap().heading, 90.0);
/// # Ok::<(), ecs_core::Error>(())
/// ```
///
/// The filter must not write what it peeks at. For that, see [`Pool::each`].
#[derive(Debug)]
pub struct Peek<Q>(PhantomData<Q>);

impl<Q> Sealed<Access> for Peek<Q> {}
impl<Q: ReadOnlyFetch> ReadOnlyFetch for Peek<Q> {}

impl<Q: ReadOnlyFetch> Fetch for Peek<Q> {
    type Item<'w> = Query<'w, Q>;
    type Slice<'w> = Query<'w, Q>;
    type ReadOnly = Self;
    type Source<'w> = View<'w>;
    type Cursor<'w> = View<'w>;

    const BOUNDED: bool = false;

    #[inline(always)]
    fn visit_access(visit: &mut impl FnMut(Access)) {
        Q::visit_access(&mut |access| {
            visit(Access {
                is_peek: true,
                ..access
            })
        });
    }

    fn expr(storage: &mut Storage) -> Expr {
        // Only to make its types known.
        Q::expr(storage);
        Expr::ALWAYS
    }

    #[inline(always)]
    fn source<'w>(view: View<'w>, _: &'w Storage) -> View<'w> {
        view
    }

    #[inline(always)]
    fn cursor<'w>(view: Self::Source<'w>, _: usize) -> Self::Cursor<'w> {
        view
    }

    #[inline(always)]
    fn direct_cursor<'w>(view: Self::Cursor<'w>, _: u32) -> Self::Cursor<'w> {
        view
    }

    #[inline(always)]
    fn in_order(_: View<'_>) -> bool {
        true
    }

    #[inline(always)]
    fn is_direct(_: View<'_>) -> bool {
        true
    }

    #[inline(always)]
    fn consecutive(_: View<'_>, _: u32, len: u32) -> u32 {
        len
    }

    #[inline(always)]
    fn continues(_: View<'_>, _: View<'_>) -> bool {
        true
    }

    #[inline(always)]
    unsafe fn item<'w>(view: Self::Cursor<'w>, _: u32) -> Self::Item<'w> {
        // SAFETY: nothing writes what the item reads. The checks for aliasing take `is_peek` to mean
        // that component of every entity.
        unsafe { Query::assume(view) }
    }

    #[inline(always)]
    unsafe fn slice<'w>(view: Self::Cursor<'w>, bit: u32, _: u32) -> Self::Slice<'w> {
        // SAFETY: the caller's promise.
        unsafe { Self::item(view, bit) }
    }

    #[inline(always)]
    unsafe fn row<'w>(
        view: Self::Cursor<'w>,
        bit: u32,
        _: &mut Self::Slice<'w>,
        _: usize,
    ) -> Self::Item<'w> {
        // SAFETY: the caller's promise.
        unsafe { Self::item(view, bit) }
    }
}
