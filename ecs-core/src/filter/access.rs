use std::any::TypeId;
use std::borrow::Cow;

use crate::storage::SparseSet;

/// One borrow of a component or a resource.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub(crate) type_id: TypeId,
    pub(crate) name: fn() -> Cow<'static, str>,
    pub(crate) writes: bool,
    /// Whether it reaches every entity, and not only those that the filter matches.
    pub(crate) is_peek: bool,
}

impl Access {
    #[inline(always)]
    pub(crate) fn new<T: 'static>(name: fn() -> Cow<'static, str>, writes: bool) -> Self {
        Self {
            type_id: TypeId::of::<T>(),
            name,
            writes,
            is_peek: false,
        }
    }

    /// For finding clashes only: it has no name.
    pub(crate) fn read_of(set: &SparseSet) -> Self {
        Self {
            type_id: set.type_info().rust_type(),
            name: Cow::default,
            writes: false,
            is_peek: false,
        }
    }

    #[inline(always)]
    pub(crate) fn clashes_with(&self, other: &Self) -> bool {
        (self.writes || other.writes) && self.type_id == other.type_id
    }
}
