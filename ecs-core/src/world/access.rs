//! Reading and writing components in place.

use super::World;
use crate::entity::Entity;
use crate::filter::Lens;
use crate::storage::{ComponentInfo, SystemNumber};

/// The lookups that [`World`] and [`Pools`](crate::Pools) share.
///
/// `self.lens()` must be a view of the whole storage, which `&self` may read and `&mut self` may
/// write. `self.before_loop()` is a chance to compact. The arguments become each method's bounds.
macro_rules! component_access {
    ($($bounds:tt)*) => {
        /// Whether the entity has a `T`.
        #[inline]
        pub fn has<T: $crate::Component>(&self, entity: $crate::Entity) -> bool
        where $($bounds)*
        {
            self.lens().storage.has::<T>(entity)
        }

        /// The entity's `T`, if it has one.
        #[inline]
        pub fn get<T: $crate::Component>(&self, entity: $crate::Entity) -> Option<&T>
        where $($bounds)*
        {
            // SAFETY: `&self` keeps out every writer.
            unsafe { self.lens().get(entity) }
        }

        /// The entity's `T` for writing, if it has one.
        #[inline]
        pub fn get_mut<T: $crate::Component>(
            &mut self,
            entity: $crate::Entity,
        ) -> Option<$crate::ComponentMut<'_, T>>
        where $($bounds)*
        {
            // SAFETY: `&mut self` keeps out everything else.
            unsafe { self.lens().get_mut::<T>(entity) }
        }

        /// Several components of one entity, as in `fetch::<(&Position, Option<&Tint>)>(entity)`.
        ///
        /// # Errors
        /// If the entity is gone, or lacks a component.
        #[inline]
        pub fn fetch<Q: $crate::ReadOnlyFetch>(
            &self,
            entity: $crate::Entity,
        ) -> $crate::Result<Q::Item<'_>>
        where $($bounds)*
        {
            // SAFETY: `&self` keeps out every writer.
            unsafe { self.lens().fetch::<Q>(entity) }
        }

        /// Like [`fetch`](Self::fetch), with `&mut` terms allowed.
        ///
        /// # Errors
        /// Also if `Q` has a component twice and writes it.
        #[inline]
        pub fn fetch_mut<Q: $crate::Fetch>(
            &mut self,
            entity: $crate::Entity,
        ) -> $crate::Result<Q::Item<'_>>
        where $($bounds)*
        {
            self.fetch_many_mut::<Q, 1>([entity]).map(|[row]| row)
        }

        /// Like [`fetch_mut`](Self::fetch_mut), for several entities at once, as in
        /// `fetch_many_mut::<&mut Gold, _>([buyer, seller])`.
        ///
        /// # Errors
        /// Also if an entity is given twice.
        #[inline]
        pub fn fetch_many_mut<Q: $crate::Fetch, const N: usize>(
            &mut self,
            entities: [$crate::Entity; N],
        ) -> $crate::Result<[Q::Item<'_>; N]>
        where $($bounds)*
        {
            // SAFETY: `&mut self` keeps out everything else.
            unsafe { self.lens().fetch_many_mut::<Q, N>(entities) }
        }

        /// A one-off, read-only filter. Add a condition with [`when`](crate::Query::when).
        #[inline]
        pub fn query<Q: $crate::ReadOnlyFetch>(&self) -> $crate::Query<'_, Q>
        where $($bounds)*
        {
            // SAFETY: `&self` keeps out every writer.
            unsafe { $crate::Query::shared(self.lens()) }
        }

        /// Like [`query`](Self::query), with `&mut` terms allowed.
        ///
        /// # Errors
        /// If `Q` has a component twice and writes it.
        #[inline]
        pub fn query_mut<Q: $crate::Fetch>(&mut self) -> $crate::Result<$crate::Query<'_, Q>>
        where $($bounds)*
        {
            self.before_loop();
            // SAFETY: `&mut self` keeps out everything else.
            unsafe { $crate::Query::exclusive(self.lens()) }
        }
    };
}
pub(super) use component_access;

impl World {
    component_access!();

    #[inline(always)]
    pub(crate) fn lens(&self) -> Lens<'_> {
        Lens {
            storage: &self.storage,
            system: SystemNumber::OUTSIDE,
        }
    }

    #[inline(always)]
    fn before_loop(&mut self) {
        self.storage.tidy();
    }

    /// The entity's components, sorted by name, or `None` if it is gone.
    pub fn components_of(&self, entity: Entity) -> Option<Vec<ComponentInfo<'_>>> {
        if self.storage.records().contains(entity) {
            return Some(sorted(self.storage.infos_of(entity.index())));
        }
        self.is_alive(entity).then(Vec::new)
    }

    /// Every component type that this world has met, sorted by name.
    pub fn components(&self) -> Vec<ComponentInfo<'_>> {
        sorted(self.storage.infos())
    }
}

fn sorted<'w>(components: impl Iterator<Item = ComponentInfo<'w>>) -> Vec<ComponentInfo<'w>> {
    let mut components: Vec<_> = components.collect();
    components.sort_by_key(|component| component.name());
    components
}
