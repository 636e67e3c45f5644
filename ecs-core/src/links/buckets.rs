//! From a key to the indices of the entities that have it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::Hash;
use std::slice;

use crate::util::Sealed;

/// Above this, keeping a vector sorted costs more than a tree does.
const MOST_IN_VECTOR: usize = 256;

/// Entity indices in ascending order, which is what makes a lookup the same whatever the world's past.
#[derive(Debug)]
pub enum Bucket {
    One(u32),
    Few(Vec<u32>),
    Many(BTreeSet<u32>),
}

impl Default for Bucket {
    fn default() -> Self {
        Self::Few(Vec::new())
    }
}

impl Bucket {
    #[inline]
    pub(super) fn iter(&self) -> impl Iterator<Item = u32> {
        let (few, many) = match self {
            Self::One(index) => (slice::from_ref(index), None),
            Self::Few(indices) => (&indices[..], None),
            Self::Many(indices) => (&[][..], Some(indices)),
        };
        few.iter().chain(many.into_iter().flatten()).copied()
    }

    pub(super) fn insert(&mut self, index: u32) {
        match self {
            Self::One(other) => *self = Self::Few(vec![index.min(*other), index.max(*other)]),
            Self::Few(indices) if indices.is_empty() => *self = Self::One(index),
            Self::Few(indices) if indices.len() < MOST_IN_VECTOR => {
                indices.insert(indices.partition_point(|&it| it < index), index);
            }
            Self::Few(indices) => *self = Self::Many(indices.drain(..).chain([index]).collect()),
            Self::Many(indices) => _ = indices.insert(index),
        }
    }

    /// Returns whether the bucket is spent.
    fn remove(&mut self, index: u32) -> bool {
        match self {
            Self::One(only) => *only == index,
            Self::Few(indices) => {
                _ = indices.binary_search(&index).map(|at| indices.remove(at));
                indices.is_empty()
            }
            Self::Many(indices) => indices.remove(&index) && indices.is_empty(),
        }
    }
}

/// A `HashMap` or a `BTreeMap` of buckets.
#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "`{K}` cannot be the key of this index",
    note = "a key is `Clone` and `Eq`, and `Hash` for `index` or `Ord` for `ordered_index`",
    note = "floats are neither; compute a key from them, as in `index(Cell = cell_of)`"
)]
pub trait Buckets<K>: Sealed<Bucket> + Default + Send + Sync + 'static {
    fn add(&mut self, key: K, index: u32);
    fn take(&mut self, key: &K, index: u32);
    fn bucket(&self, key: &K) -> Option<&Bucket>;
}

macro_rules! buckets {
    ($Map:ident: $Bound:ident) => {
        impl<K> Sealed<Bucket> for $Map<K, Bucket> {}

        #[diagnostic::do_not_recommend]
        impl<K: Eq + $Bound + Send + Sync + 'static> Buckets<K> for $Map<K, Bucket> {
            fn add(&mut self, key: K, index: u32) {
                self.entry(key).or_default().insert(index);
            }

            fn take(&mut self, key: &K, index: u32) {
                if self.get_mut(key).is_some_and(|bucket| bucket.remove(index)) {
                    self.remove(key);
                }
            }

            #[inline]
            fn bucket(&self, key: &K) -> Option<&Bucket> {
                self.get(key)
            }
        }
    };
}
buckets!(HashMap: Hash);
buckets!(BTreeMap: Ord);

#[doc(hidden)]
pub type Hashed<K> = HashMap<K, Bucket>;
#[doc(hidden)]
pub type Ordered<K> = BTreeMap<K, Bucket>;
