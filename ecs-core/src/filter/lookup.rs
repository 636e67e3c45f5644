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
use crate::storage::{Component, ComponentId, ComponentMut, Mark, Storage, SystemNumber};
use crate::workers::Workers;

impl<'w> View<'w> {
    /// # Safety
    /// For `'w`, nothing else writes what the row reads, or reaches what it writes. `Q` does not
    /// alias itself.
    #[inline(always)]
    pub(super) unsafe fn row<Q: Fetch, C: Condition>(self, entity: Entity) -> Option<Q::Item<'w>> {
        let (half, source, index) = self.find::<Q, C>(entity)?;
        let (word, bit) = locate(index);
        mark_written::<Q>(half, word);
        // SAFETY: the entity matches; the rest is the caller's promise.
        Some(unsafe { Q::item(Q::cursor(source, word), bit) })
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
        Ok(entities.map(|entity| {
            let (word, bit) = locate(entity.index());
            let (half, word) = self.storage.half_at(word);
            mark_written::<Q>(half, word);
            // SAFETY: the entities match and differ; the rest is the caller's promise.
            unsafe { Q::item(Q::cursor(Q::source(self, half), word), bit) }
        }))
    }

    #[inline(always)]
    pub(super) fn matches<Q: Fetch, C: Condition>(self, entity: Entity) -> bool {
        self.find::<Q, C>(entity).is_some()
    }

    /// If an entity matches: its half, the sets there, and its index.
    #[inline(always)]
    fn find<Q: Fetch, C: Condition>(
        self,
        entity: Entity,
    ) -> Option<(&'w Storage, Q::Source<'w>, u32)> {
        let (mut half, mut index) = (self.storage, entity.index());
        // Before any branch, so that a loop finds the simulation's sets only once.
        let (mut fetch, mut condition) = (Q::source(self, half), C::source(self, half));
        if !half.records().contains(entity) {
            std::hint::cold_path();
            (half, index) = half.view_resident(entity, self.system)?;
            (fetch, condition) = (Q::source(self, half), C::source(self, half));
        }
        let (word, bit) = locate(index);
        let matches = (Q::word(fetch, word) & C::word(condition, word)) >> bit & 1 != 0
            && !(half.hidden(Q::NAMES_DISABLED || C::NAMES_DISABLED))
                .is_some_and(|it| it.contains(index));
        matches.then_some((half, fetch, index))
    }

    #[cold]
    fn mismatch<Q: Fetch>(self, entity: Entity) -> Error {
        let Some((half, index)) = self.resident(entity) else {
            return self.not_found(entity);
        };
        match Q::missing(Q::source(self, half), index).map(Cow::into_owned) {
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

    #[cold]
    pub(crate) fn not_found(self, entity: Entity) -> Error {
        if entity.is_view() && self.system.is_simulation() {
            return Error::view_entity(format!(
                "{entity} is a view entity, which no `Process` system can see; keep its id out of the simulation"
            ));
        }
        let origin = Origin::NONE;
        Error::NoSuchEntity { entity, origin }
    }
}

#[inline(always)]
fn mark_written<Q: Fetch>(half: &Storage, word: usize) {
    Q::visit_access(&mut |access| {
        if access.writes && half.is_mirrored() {
            std::hint::cold_path();
            half.mark_row_written(access.type_id, word);
        }
    });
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

    #[inline]
    pub fn has<T: Component>(self, entity: Entity) -> bool {
        let found = self.0.storage.set_for::<T>(entity, self.0.system);
        found.is_some_and(|(set, index)| set.index().bits().contains(index))
    }

    #[inline(always)]
    pub fn get<T: Component>(self, entity: Entity) -> Option<&'w T> {
        let (set, index) = self.0.storage.set_for::<T>(entity, self.0.system)?;
        let value = set.value(index)?;
        // SAFETY: the slot holds a `T`, which nothing writes.
        Some(unsafe { &*value })
    }

    pub fn index<T: Indexed>(self) -> Index<'w, T> {
        Index::new(self.0.storage, self.0.view_half(), false)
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
    pub fn new(
        storage: &'w mut Storage,
        links: &'w Links,
        workers: &'w Workers,
        system: SystemNumber,
    ) -> Self {
        Self(View::new(storage, links, workers, system))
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
    pub fn any_mut(self, id: ComponentId, entity: Entity) -> Option<&'w mut dyn Any> {
        let (half, index) = self.0.resident(entity)?;
        let (set, writer) = (half.set(id), self.0.system);
        let (value, changes) = (set.any_pointer(index)?, &set.changes);
        let mark = Mark {
            changes,
            writer,
            index,
        };
        mark.record(1);
        half.mark_written(id, locate(index).0);
        // SAFETY: the slot holds a value, and the writer is used up.
        Some(unsafe { &mut *value })
    }
}
