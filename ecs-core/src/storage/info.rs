use std::any::TypeId;

use super::component::Component;
use super::set::SparseSet;
use super::type_info::Persistence;

/// Facts about one component type in one world.
#[derive(Clone, Copy)]
pub struct ComponentInfo<'w>(pub(crate) &'w SparseSet);

impl<'w> ComponentInfo<'w> {
    /// The component's [stable name](Component::name).
    pub fn name(self) -> &'w str {
        &self.0.type_info().name
    }

    /// Whether this is the component `T`.
    pub fn is<T: Component>(self) -> bool {
        self.0.type_info().rust_type() == TypeId::of::<T>()
    }

    /// What snapshots and saves do with it.
    pub fn persistence(self) -> Persistence {
        self.0.type_info().persistence
    }

    /// How many entities have it, without view entities.
    pub fn count(self) -> usize {
        self.0.index().len()
    }

    /// The heap memory of its set, spare room included, but not what the values themselves own.
    pub fn bytes(self) -> usize {
        self.0.heap_bytes()
    }
}

impl std::fmt::Debug for ComponentInfo<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ComponentInfo")
            .field("name", &self.name())
            .field("count", &self.count())
            .field("bytes", &self.bytes())
            .finish()
    }
}

impl SparseSet {
    pub(crate) fn info(&self) -> ComponentInfo<'_> {
        ComponentInfo(self)
    }
}
