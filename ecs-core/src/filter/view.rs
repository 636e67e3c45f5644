use crate::entity::Entity;
use crate::links::Links;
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
    /// The half with the view entities, if there is one and this system sees it.
    #[inline(always)]
    pub(crate) fn view_half(self) -> Option<&'w Storage> {
        self.storage.view_for(self.system)
    }

    /// The half in which this system finds an entity, and its index there.
    #[inline(always)]
    pub(crate) fn resident(self, entity: Entity) -> Option<(&'w Storage, u32)> {
        self.storage.resident(entity, self.system)
    }

    #[inline(always)]
    pub(crate) fn new(
        storage: &'w Storage,
        links: &'w Links,
        workers: &'w Workers,
        system: SystemNumber,
    ) -> Self {
        Self {
            storage,
            links,
            workers,
            system,
        }
    }
}
