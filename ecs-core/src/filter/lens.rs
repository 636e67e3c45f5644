use std::borrow::Cow;

use super::access::check_aliasing;
use super::condition::Condition;
use super::fetch::{Fetch, ReadOnlyFetch};
use crate::entity::Entity;
use crate::error::{Error, Result};
use crate::storage::bits::locate;
use crate::storage::{Component, ComponentMut, Storage, SystemNumber};

/// The storage, as one system sees it. Every lookup and loop starts here.
///
/// A lens is `Copy` and proves nothing about exclusive access. Its `unsafe` methods ask the caller
/// for that, and the safe wrappers derive it from a `&mut` borrow.
#[derive(Clone, Copy, Debug)]
pub struct Lens<'w> {
    pub(crate) storage: &'w Storage,
    pub(crate) system: SystemNumber,
}

impl<'w> Lens<'w> {
    /// # Safety
    /// For `'w`, nothing else writes what the row reads, or reaches what it writes. `Q` does not
    /// alias itself.
    #[inline(always)]
    pub(crate) unsafe fn row<Q: Fetch, C: Condition>(self, entity: Entity) -> Option<Q::Item<'w>> {
        let (word, bit) = locate(entity.index());
        let source = Q::source(self);
        let matched = self.storage.records().contains(entity)
            && (Q::word(source, word) & C::word(C::source(self), word)) >> bit & 1 != 0;
        // SAFETY: the entity matches; the rest is the caller's promise.
        matched.then(|| unsafe { Q::item(Q::cursor(source, word), bit) })
    }

    /// # Safety
    /// As for [`row`](Self::row).
    #[inline]
    pub(crate) unsafe fn rows<Q: Fetch, C: Condition, const N: usize>(
        self,
        entities: [Entity; N],
    ) -> Result<[Q::Item<'w>; N]> {
        for (position, &entity) in entities.iter().enumerate() {
            if !self.matches::<Q, C>(entity) {
                return Err(self.mismatch::<Q>(entity));
            }
            if entities[..position].contains(&entity) {
                return Err(Error::DuplicateEntity { entity });
            }
        }
        let source = Q::source(self);
        Ok(entities.map(|entity| {
            let (word, bit) = locate(entity.index());
            // SAFETY: the entities match and differ; the rest is the caller's promise.
            unsafe { Q::item(Q::cursor(source, word), bit) }
        }))
    }

    #[inline]
    pub(crate) fn matches<Q: Fetch, C: Condition>(self, entity: Entity) -> bool {
        let (word, bit) = locate(entity.index());
        self.storage.records().contains(entity)
            && (Q::word(Q::source(self), word) & C::word(C::source(self), word)) >> bit & 1 != 0
    }

    #[inline(always)]
    fn value<T: Component>(self, entity: Entity) -> Option<*mut T> {
        let set = self.storage.set_of::<T>();
        let is_resident = self.storage.records().contains(entity);
        is_resident.then(|| set.value(entity.index()))?
    }

    /// # Safety
    /// For `'w`, nothing writes the entity's `T`.
    #[inline(always)]
    pub(crate) unsafe fn get<T: Component>(self, entity: Entity) -> Option<&'w T> {
        // SAFETY: the caller's promise.
        self.value(entity).map(|value| unsafe { &*value })
    }

    /// # Safety
    /// For `'w`, nothing else reaches the entity's `T`.
    #[inline(always)]
    pub(crate) unsafe fn get_mut<T: Component>(
        self,
        entity: Entity,
    ) -> Option<ComponentMut<'w, T>> {
        // SAFETY: the caller's promise.
        unsafe { self.row::<&mut T, ()>(entity) }
    }

    /// # Safety
    /// For `'w`, nothing writes what `Q` reads.
    #[inline]
    pub(crate) unsafe fn fetch<Q: ReadOnlyFetch>(self, entity: Entity) -> Result<Q::Item<'w>> {
        // SAFETY: the caller's promise; reads cannot alias.
        unsafe { self.row::<Q, ()>(entity) }.ok_or_else(|| self.mismatch::<Q>(entity))
    }

    /// # Safety
    /// For `'w`, nothing else reaches what `Q` fetches.
    #[inline]
    pub(crate) unsafe fn fetch_many_mut<Q: Fetch, const N: usize>(
        self,
        entities: [Entity; N],
    ) -> Result<[Q::Item<'w>; N]> {
        check_aliasing::<Q>(|| "a lookup".into())?;
        // SAFETY: checked just now, and the caller's promise.
        unsafe { self.rows::<Q, (), N>(entities) }
    }

    #[cold]
    fn mismatch<Q: Fetch>(self, entity: Entity) -> Error {
        if !self.storage.records().contains(entity) {
            return Error::NoSuchEntity { entity };
        }
        match Q::missing(Q::source(self), entity.index()).map(Cow::into_owned) {
            Some(component) => Error::MissingComponent { entity, component },
            None => Error::NotMatched { entity },
        }
    }
}
