/// Defines the lookups that `World` and `Pools` share, on their methods `reader`, `writer` and
/// `before_loop`. The arguments become each method's bounds.
macro_rules! component_access {
    ($($bounds:tt)*) => {
        /// Whether the entity has a `T`.
        #[inline]
        pub fn has<T: $crate::Component>(&self, entity: $crate::Entity) -> bool
        where $($bounds)*
        {
            self.reader().has::<T>(entity)
        }

        /// The entity's `T`, if it has one.
        #[inline]
        pub fn get<T: $crate::Component>(&self, entity: $crate::Entity) -> Option<&T>
        where $($bounds)*
        {
            self.reader().get(entity)
        }

        /// The entity's `T` for writing, if it has one.
        #[inline]
        pub fn get_mut<T: $crate::Component>(
            &mut self,
            entity: $crate::Entity,
        ) -> Option<$crate::ComponentMut<'_, T>>
        where $($bounds)*
        {
            self.writer().get_mut::<T>(entity)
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
            self.reader().fetch::<Q>(entity)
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
            self.writer().fetch_many::<Q, N>(entities)
        }

        /// Finds entities by the key of their `T`.
        pub fn index<T: $crate::Indexed>(&self) -> $crate::Index<'_, T>
        where $($bounds)*
        {
            self.reader().index()
        }

        /// A one-off, read-only filter. Add a condition with [`when`](crate::Query::when).
        #[inline]
        pub fn query<Q: $crate::ReadOnlyFetch>(&self) -> $crate::Query<'_, Q>
        where $($bounds)*
        {
            $crate::Query::shared(self.reader())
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
            $crate::Query::exclusive(self.writer())
        }
    };
}

pub(crate) use component_access;
