//! Finding entities by a component's value. An index is derived data: no snapshot, save or checksum holds it.

use std::borrow::Borrow;
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use super::buckets::{Bucket, Buckets, Ordered};
use crate::entity::Entity;
use crate::storage::bits::{Bits, Ones, index_at};
use crate::storage::{Component, Paged, Records, Storage, Tracked};
use crate::util::opaque_debug;

/// A component by which entities can be [looked up](Index). The derive implements it, for
/// `#[component(index)]` and its like.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no index",
    note = "add `#[component(index)]` to its definition, or `index(Key = function)` to look it up by a key"
)]
pub trait Indexed: Component<Tracking = Tracked> {
    /// What it is looked up by.
    type Key: Clone + PartialEq + Send + Sync + 'static;

    #[doc(hidden)]
    type Buckets: Buckets<Self::Key>;

    /// It must depend on the value alone.
    fn key(&self) -> Self::Key;
}

struct Table<T: Indexed> {
    /// By entity index: under which key it is in the buckets.
    keys: Paged<Option<T::Key>>,
    buckets: T::Buckets,
}

impl<T: Indexed> Default for Table<T> {
    fn default() -> Self {
        Self {
            keys: Paged::default(),
            buckets: T::Buckets::default(),
        }
    }
}

impl<T: Indexed> Table<T> {
    fn update(&mut self, index: u32, value: Option<&T>) {
        let (kept, key) = (self.keys.occupy(index), value.map(T::key));
        if *kept != key {
            kept.iter().for_each(|old| self.buckets.take(old, index));
            kept.clone_from(&key);
            key.into_iter().for_each(|new| self.buckets.add(new, index));
        }
    }
}

/// Finds the entities whose `T` has some key. It is as of now, however the values were written.
///
/// ```
/// use ecs_core::{Component, World};
///
/// #[derive(Component)]
/// #[component(ordered_index(u32 = |it| it.0))]
/// struct Level(u32);
///
/// let mut world = World::new();
/// let [rat, wolf, troll] = [1, 5, 9].map(|level| world.spawn(Level(level)));
/// assert!(world.index::<Level>().get(5).eq([wolf]));
///
/// world.get_mut::<Level>(rat).unwrap().0 = 20;
/// assert!(world.index::<Level>().range(6..).eq([troll, rat]));
/// ```
///
/// Like a filter, it leaves out [disabled](crate::Disabled) entities. To narrow it by another, pass its
/// results to that pool's `get` or `contains`.
pub struct Index<'w, T: Indexed> {
    simulation: Half<'w, T>,
    view: Option<Half<'w, T>>,
}

/// The index of one half of the storage.
struct Half<'w, T: Indexed> {
    /// A world that has never known a `T` has none.
    table: Option<Arc<Table<T>>>,
    records: &'w Records,
    hidden: Option<&'w Bits>,
}

opaque_debug!(Index<'_, T> where [T: Indexed]);

impl<'w, T: Indexed> Half<'w, T> {
    fn new(storage: &'w Storage, names_disabled: bool) -> Self {
        let set = storage.set_of::<T>();
        let update = |table: &mut Table<T>, word, bits| {
            for index in Ones(bits).map(|bit| index_at(word, bit)) {
                table.update(index, set.any(index).and_then(|it| it.downcast_ref()));
            }
        };
        let upkeep = set.changes.upkeep.as_ref();
        Self {
            table: upkeep.map(|it| it.table(set.index().bits(), update)),
            records: storage.records(),
            hidden: storage.hidden(names_disabled),
        }
    }

    #[inline]
    fn bucket(&self, key: &T::Key) -> Option<(&Self, &Bucket)> {
        Some((self, self.table.as_ref()?.buckets.bucket(key)?))
    }

    #[inline]
    fn entities<'a>((half, bucket): (&'a Self, &'a Bucket)) -> impl Iterator<Item = Entity> {
        let is_shown = |index: &u32| !half.hidden.is_some_and(|it| it.contains(*index));
        (bucket.iter().filter(is_shown)).map(|index| half.records.entity_at(index))
    }
}

impl<'w, T: Indexed> Index<'w, T> {
    /// For `'w`, nothing may write any `T`.
    pub(crate) fn new(
        storage: &'w Storage,
        view: Option<&'w Storage>,
        names_disabled: bool,
    ) -> Self {
        const {
            assert!(
                T::__IS_INDEXED,
                "only `#[component(index)]` can implement `Indexed`"
            )
        };
        Self {
            simulation: Half::new(storage, names_disabled),
            view: view.map(|half| Half::new(half, names_disabled)),
        }
    }

    /// The entities that have this key, in ascending index.
    #[inline]
    pub fn get<K: Borrow<T::Key>>(
        &self,
        key: K,
    ) -> impl Iterator<Item = Entity> + use<'_, 'w, T, K> {
        let view = self.view.as_ref().and_then(|it| it.bucket(key.borrow()));
        let buckets = self.simulation.bucket(key.borrow()).into_iter().chain(view);
        buckets.flat_map(Half::entities)
    }

    /// The entities whose keys are in a range, by ascending key and then by ascending index. It needs an
    /// `ordered_index`. A range that ends before it starts is empty.
    pub fn range(&self, range: impl RangeBounds<T::Key>) -> impl Iterator<Item = Entity>
    where
        T: Indexed<Buckets = Ordered<<T as Indexed>::Key>>,
        T::Key: Ord,
    {
        // `BTreeMap` would panic.
        let is_empty = match (range.start_bound(), range.end_bound()) {
            (Bound::Included(start), Bound::Included(end)) => start > end,
            (
                Bound::Included(start) | Bound::Excluded(start),
                Bound::Included(end) | Bound::Excluded(end),
            ) => start >= end,
            _ => false,
        };
        let bounds = (range.start_bound(), range.end_bound());
        let [mut ours, mut theirs] = [Some(&self.simulation), self.view.as_ref()].map(|half| {
            let table = half.and_then(|it| it.table.as_ref()).filter(|_| !is_empty);
            let buckets = table.map(|it| it.buckets.range::<T::Key, _>(bounds));
            buckets.unwrap_or_default().peekable()
        });
        let merged = std::iter::from_fn(move || {
            let is_next = |(key, _): &(&T::Key, _)| ours.peek().is_none_or(|it| *key < it.0);
            match theirs.next_if(is_next) {
                Some((_, bucket)) => Some((self.view.as_ref()?, bucket)),
                None => Some((&self.simulation, ours.next()?.1)),
            }
        });
        merged.flat_map(Half::entities)
    }
}
