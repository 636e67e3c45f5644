use crate::links::Links;
use crate::storage::bits::Bits;
use crate::storage::{Storage, SystemNumber};
use crate::util::opaque_debug;
use crate::workers::Workers;

/// A world, as one system sees it. Every lookup and loop starts here.
///
/// A view is `Copy` and proves nothing about exclusive access. Pools, queries, readers and writers
/// derive that from a borrow.
#[derive(Clone, Copy)]
pub struct View<'w> {
    pub(crate) storage: &'w Storage,
    pub(crate) links: &'w Links,
    pub(crate) workers: &'w Workers,
    pub(crate) system: SystemNumber,
}

opaque_debug!(View<'_>);

impl<'w> View<'w> {
    /// The disabled entities, unless there never were any or the filter `names` them.
    #[inline(always)]
    pub(super) fn hidden(self, names: bool) -> Option<&'w Bits> {
        let id = self.storage.disabled_id().filter(|_| !names)?;
        Some(self.storage.set(id).index().bits())
    }

    /// For code that is not a derived system.
    #[inline(always)]
    pub(crate) fn outside(storage: &'w Storage, links: &'w Links, workers: &'w Workers) -> Self {
        let system = SystemNumber::OUTSIDE;
        Self {
            storage,
            links,
            workers,
            system,
        }
    }
}
