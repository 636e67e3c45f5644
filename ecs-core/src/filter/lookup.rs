//! Looking up the components of single entities.
//!
//! Invariant: while a `Reader` lives nothing writes any value, and while a `Writer` lives nothing
//! else reaches any.

#![allow(unsafe_code, reason = "see the invariant above")]

use std::any::Any;
use std::borrow::Cow;

use super::condition::{Condition, MaybeDisabled};
use super::fetch::{Fetch, ReadOnlyFetch, check_aliasing};
use super::view::View;
use crate::entity::Entity;
use crate::error::{Error, Origin, Result};
use crate::links::{Index, Indexed, Links};
use crate::storage::bits::locate;
use crate::storage::{Component, ComponentId, ComponentMut, Mark, Storage};
use crate::workers::Workers;

impl<'w> View<'w> {
    /// # Safety
    /// For `'w`, nothing else writes what the row reads, or reaches what it writes. `Q` does not
    /// alias itself.
    #[inline(always)]
    pub(super) unsafe fn row<Q: Fetch, C: Condition>(self, entity: Entity) -> Option<Q::Item<'w>> {
        let (word, bit) = locate(entity.index());
        let source = Q::source(self);
        self.matches::<Q, C>(entity).then(|| {
            self.mark_written::<Q>(word);
            // SAFETY: the entity matches; the rest is the caller's promise.
            unsafe { Q::item(Q::cursor(source, word), bit) }
        })
    }

    /// # Safety
    /// As for [`row`](Self::row).
    #[inline]
    pub(super) unsafe fn rows<Q: Fetch, C: Condition, const N: usize>(
        self,
        entities: [Entity; N],
    ) -> Result<[Q::Item<'w>; N]> {
        for (position, &entity) in entities.iter().enumerate() {
            if !self.matches::<Q, C>(entity) {
                return Err(self.mismatch::<Q>(entity));
            }
            if entities[..position].contains(&entity) {
                return Err(Error::DuplicateEntity {
                    entity,
                    origin: Origin::NONE,
                });
            }
        }
        let source = Q::source(self);
        Ok(entities.map(|entity| {
            let (word, bit) = locate(entity.index());
            self.mark_written::<Q>(word);
            // SAFETY: the entities match and differ; the rest is the caller's promise.
            unsafe { Q::item(Q::cursor(source, word), bit) }
        }))
    }

    #[inline(always)]
    fn mark_written<Q: Fetch>(self, word: usize) {
        Q::visit_access(&mut |access| {
            if access.writes && self.storage.is_mirrored() {
                std::hint::cold_path();
                self.storage.mark_row_written(access.type_id, word);
            }
        });
    }

    #[inline(always)]
    pub(super) fn matches<Q: Fetch, C: Condition>(self, entity: Entity) -> bool {
        let (word, bit) = locate(entity.index());
        self.storage.records().contains(entity)
            && (Q::word(Q::source(self), word) & C::word(C::source(self), word)) >> bit & 1 != 0
            && !(self.hidden(Q::NAMES_DISABLED || C::NAMES_DISABLED))
                .is_some_and(|it| it.contains(entity.index()))
    }

    #[cold]
    fn mismatch<Q: Fetch>(self, entity: Entity) -> Error {
        if !self.storage.records().contains(entity) {
            return Error::NoSuchEntity {
                entity,
                origin: Origin::NONE,
            };
        }
        match Q::missing(Q::source(self), entity.index()).map(Cow::into_owned) {
            Some(component) => Error::MissingComponent {
                entity,
                component,
                origin: Origin::NONE,
            },
            None => Error::NotMatched {
                entity,
                origin: Origin::NONE,
            },
        }
    }
}

/// May read any component for `'w`.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'w>(View<'w>);

impl<'w> Reader<'w> {
    /// No system may be running, except the one whose borrowed pools the view comes from.
    #[inline(always)]
    pub fn new(view: View<'w>) -> Self {
        Self(view)
    }

    #[inline(always)]
    pub fn view(self) -> View<'w> {
        self.0
    }

    #[inline(always)]
    pub fn get<T: Component>(self, entity: Entity) -> Option<&'w T> {
        let set = self.0.storage.set_of::<T>();
        let is_resident = self.0.storage.records().contains(entity);
        let value = is_resident.then(|| set.value(entity.index()))??;
        // SAFETY: the slot holds a `T`, which nothing writes.
        Some(unsafe { &*value })
    }

    pub fn index<T: Indexed>(self) -> Index<'w, T> {
        Index::new(self.0.storage, self.0.hidden(false))
    }

    #[inline]
    pub fn fetch<Q: ReadOnlyFetch>(self, entity: Entity) -> Result<Q::Item<'w>> {
        // SAFETY: nothing writes, and reads cannot alias.
        unsafe { self.0.row::<Q, MaybeDisabled>(entity) }
            .ok_or_else(|| self.0.mismatch::<Q>(entity))
    }
}

/// May read and write any component for `'w`.
pub(crate) struct Writer<'w>(View<'w>);

impl<'w> Writer<'w> {
    #[inline(always)]
    pub fn new(storage: &'w mut Storage, links: &'w Links, workers: &'w Workers) -> Self {
        Self(View::outside(storage, links, workers))
    }

    /// # Safety
    /// For `'w`, nothing else reaches any value of the storage.
    #[inline(always)]
    pub unsafe fn assume(view: View<'w>) -> Self {
        Self(view)
    }

    #[inline(always)]
    pub(super) fn into_view(self) -> View<'w> {
        self.0
    }

    #[inline(always)]
    pub fn get_mut<T: Component>(self, entity: Entity) -> Option<ComponentMut<'w, T>> {
        // SAFETY: the writer is used up, so nothing else reaches the value.
        unsafe { self.0.row::<&mut T, MaybeDisabled>(entity) }
    }

    #[inline]
    pub fn fetch_many<Q: Fetch, const N: usize>(
        self,
        entities: [Entity; N],
    ) -> Result<[Q::Item<'w>; N]> {
        check_aliasing::<Q>(|| "a lookup".into())?;
        // SAFETY: `Q` does not alias itself, and the writer is used up.
        unsafe { self.0.rows::<Q, MaybeDisabled, N>(entities) }
    }

    /// Like `get_mut`, with the type erased. The value counts as changed.
    pub fn any_mut(self, id: ComponentId, index: u32) -> Option<&'w mut dyn Any> {
        let (set, writer) = (self.0.storage.set(id), self.0.system);
        let (value, changes) = (set.any_pointer(index)?, &set.changes);
        let mark = Mark {
            changes,
            writer,
            index,
        };
        mark.record(1);
        self.0.storage.mark_written(id, locate(index).0);
        // SAFETY: the slot holds a value, and the writer is used up.
        Some(unsafe { &mut *value })
    }
}
