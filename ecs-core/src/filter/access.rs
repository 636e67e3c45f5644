use std::any::TypeId;
use std::borrow::Cow;

use super::fetch::Fetch;
use crate::error::{Error, Result};
use crate::storage::SparseSet;

/// One borrow of a component or a resource.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub(crate) type_id: TypeId,
    pub(crate) name: fn() -> Cow<'static, str>,
    pub(crate) writes: bool,
}

impl Access {
    #[inline(always)]
    pub(crate) fn new<T: 'static>(name: fn() -> Cow<'static, str>, writes: bool) -> Self {
        Self {
            type_id: TypeId::of::<T>(),
            name,
            writes,
        }
    }

    /// For finding clashes only: it has no name.
    pub(crate) fn read_of(set: &SparseSet) -> Self {
        Self {
            type_id: set.type_info().rust_type(),
            name: Cow::default,
            writes: false,
        }
    }

    #[inline(always)]
    pub(crate) fn clashes_with(&self, other: &Self) -> bool {
        (self.writes || other.writes) && self.type_id == other.type_id
    }
}

pub(crate) fn accesses<Q: Fetch>() -> Vec<Access> {
    let mut all = Vec::new();
    Q::visit_access(&mut |access| all.push(access));
    all
}

/// Refuses a fetch that would alias itself. An optimised build folds this to a constant.
#[inline(always)]
pub(crate) fn check_aliasing<Q: Fetch>(place: impl FnOnce() -> String) -> Result {
    let mut aliased = None;
    Q::visit_access(&mut |access| {
        let mut uses = 0;
        Q::visit_access(&mut |other| uses += u32::from(access.type_id == other.type_id));
        if access.writes && uses > 1 {
            aliased = Some(access.name);
        }
    });
    match aliased {
        None => Ok(()),
        Some(name) => Err(Error::AliasedComponent {
            component: name().into(),
            place: place(),
        }),
    }
}
