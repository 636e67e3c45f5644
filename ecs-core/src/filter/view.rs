use crate::storage::{Storage, SystemNumber};

/// The storage, as one system sees it. Every lookup and loop starts here.
///
/// A view is `Copy` and proves nothing about exclusive access. Pools, queries, readers and writers
/// derive that from a borrow.
#[derive(Clone, Copy, Debug)]
pub struct View<'w> {
    pub(crate) storage: &'w Storage,
    pub(crate) system: SystemNumber,
}
