//! Changes to many entities, one stretch at a time: values go straight into the windows of direct
//! sets, and presence changes once for each word.
//!
//! Invariant: an index is marked present only when all its values are written, and is marked even if
//! the next row panics.

#![allow(unsafe_code, reason = "see the invariant above")]

use std::mem;
use std::ptr;

use super::bits::locate;
use super::component::Component;
use super::id::ComponentId;
use super::sets::Storage;
use super::stretch::Stretch;
use crate::entity::Entity;
use crate::util::{finally, opaque_debug};

/// A larger bundle goes one entity at a time.
const MAX_SETS: usize = 32;

/// Values that always go to the same sets, with no code of the user's involved.
///
/// # Safety
/// If `list_sets` succeeds, `put` gives the row one value for each listed set, in the same order.
pub(crate) unsafe trait Plain: Sized {
    fn list_sets(storage: &mut Storage, sets: &mut SetList) -> Option<()>;

    /// # Safety
    /// The row's sets are those that `list_sets` gave.
    unsafe fn put(self, row: &mut Row<'_>);
}

/// Sets that all differ. It lies on the stack, so that its length is a constant to the compiler.
#[derive(Debug)]
pub struct SetList {
    ids: [ComponentId; MAX_SETS],
    len: usize,
}

impl SetList {
    #[inline(always)]
    pub(crate) fn of<R: Plain>(storage: &mut Storage) -> Option<Self> {
        let (ids, len) = ([ComponentId::NONE; MAX_SETS], 0);
        let mut sets = Self { ids, len };
        R::list_sets(storage, &mut sets).map(|()| sets)
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, id: ComponentId) -> Option<()> {
        let is_new = self.ids().iter().all(|&other| other != id);
        *self.ids.get_mut(self.len).filter(|_| is_new)? = id;
        self.len += 1;
        Some(())
    }

    #[inline(always)]
    pub(crate) fn ids(&self) -> &[ComponentId] {
        &self.ids[..self.len]
    }
}

/// Takes the values of one entity.
pub struct Row<'a>(usize, Place<'a>);

enum Place<'a> {
    /// Where index 0 would lie, in each set that is still to be written.
    Columns(&'a [*mut u8]),
    Storage(&'a mut Storage),
}

opaque_debug!(Row<'_>);

impl Row<'_> {
    /// # Safety
    /// The row has another set, and it is that of `T`.
    #[inline(always)]
    pub(crate) unsafe fn put<T: Component>(&mut self, value: T) {
        match &mut self.1 {
            // SAFETY: by the caller's promise, this is the empty slot of the index in the set of `T`.
            Place::Columns(columns) => unsafe {
                let column = columns.split_off_first().unwrap_unchecked();
                column.cast::<T>().wrapping_add(self.0).write(value);
            },
            Place::Storage(storage) => storage.writer().insert(self.0 as u32, value),
        }
    }
}

impl Storage {
    /// Like `admit`, for many. Returns their indices.
    pub(crate) fn admit_many(&mut self, entities: &[Entity]) -> Vec<Stretch> {
        let admit = |(stretch, entities)| {
            self.records.admit_stretch(stretch, entities);
            stretch
        };
        Stretch::split(entities).map(admit).collect()
    }

    pub(crate) fn are_residents(&self, entities: &[Entity]) -> bool {
        Stretch::split(entities).all(|(stretch, these)| self.records.contains_all(stretch, these))
    }

    /// The indices of these entities, if they are all residents.
    pub(crate) fn stretches_of_residents(&self, entities: &[Entity]) -> Option<Vec<Stretch>> {
        Stretch::split(entities)
            .map(|(stretch, these)| self.records.contains_all(stretch, these).then_some(stretch))
            .collect()
    }

    /// Gives each resident what `rows` returns for its position, until that is `None`, and counts
    /// them in `filled`. `R` must have a `SetList`, and `stretches` must be those of `entities`.
    #[inline(always)]
    pub(crate) fn fill<R: Plain>(
        &mut self,
        entities: &[Entity],
        stretches: &[Stretch],
        filled: &mut usize,
        mut rows: impl FnMut(usize) -> Option<R>,
    ) -> Option<()> {
        let sets = SetList::of::<R>(self).expect("the bundle is plain");
        for &stretch in stretches {
            let (start, mut columns) = (*filled, [ptr::null_mut(); MAX_SETS]);
            let entities = &entities[start..][..stretch.len()];
            let mut is_vacant = entities.len() > 1;
            for (&id, column) in sets.ids().iter().zip(&mut columns) {
                match is_vacant.then(|| self.set(id).column_for(stretch, 0)) {
                    Some(Some(found)) => *column = found,
                    _ => is_vacant = false,
                }
            }
            if !is_vacant {
                for entity in entities {
                    let row = &mut Row(entity.index() as usize, Place::Storage(self));
                    // SAFETY: such a row takes any value.
                    unsafe { rows(*filled)?.put(row) };
                    *filled += 1;
                }
                continue;
            }
            finally(
                &mut (&mut *self, 0),
                #[inline(always)]
                |(_, written)| {
                    stretch.try_for_each(
                        entities,
                        #[inline(always)]
                        |position, index| {
                            let row = &mut Row(index, Place::Columns(&columns));
                            // SAFETY: these are the columns of the listed sets, and the slots are empty.
                            unsafe { rows(start + position)?.put(row) };
                            *written = position + 1;
                            Some(())
                        },
                    )
                },
                #[inline(always)]
                |(storage, written)| {
                    *filled += *written;
                    let bit = |entity: &Entity| 1 << locate(entity.index()).1;
                    let bits = stretch.bits() ^ entities[*written..].iter().map(bit).sum::<u64>();
                    storage.records.join_word(stretch.word(), bits, sets.ids());
                    for id in sets.ids().iter().filter(|_| bits != 0) {
                        // SAFETY: the values of these indices have just been written.
                        unsafe { storage.sets[id.index()].adopt_word(stretch.word(), bits) };
                    }
                },
            )?;
        }
        Some(())
    }

    /// Like `take` for each of these entities that is a resident.
    #[inline]
    pub(crate) fn take_each<T: Component>(
        &mut self,
        entities: &[Entity],
        take: &mut impl FnMut(Entity, T),
    ) {
        let id = self.id::<T>();
        for (stretch, entities) in Stretch::split(entities) {
            // With a destructor, a panic in `take` would leak the values after it.
            if !mem::needs_drop::<T>()
                && entities.len() > 1
                && let Some(column) = self.set(id).column_for(stretch, stretch.bits())
                && self.records.contains_all(stretch, entities)
            {
                self.sets[id.index()].disown_word(stretch.word(), stretch.bits());
                stretch.try_for_each(entities, |position, index| {
                    // SAFETY: the set is that of `T`, and has given up this value.
                    let value = unsafe { column.cast::<T>().wrapping_add(index).read() };
                    take(entities[position], value);
                    Some(())
                });
                continue;
            }
            for &entity in entities {
                if let Some(value) = self.take(entity) {
                    take(entity, value);
                }
            }
        }
    }

    /// Ends the residence of those among 64 entities whose components have no destructors, so that
    /// nobody can tell the order. Returns those that still reside.
    pub(crate) fn evict_plain(&mut self, word: usize, entities: u64) -> u64 {
        let mut plain = entities & self.records.residents().word(word);
        for id in self.records.sets_joined_by(word, plain) {
            let set = &self.sets[id.index()];
            if set.has_destructor() {
                plain &= !set.index().word(word);
            }
        }
        for id in self.records.sets_joined_by(word, plain) {
            self.sets[id.index()].discard_word(word, plain);
        }
        self.records.dismiss_word(word, plain);
        entities & self.records.residents().word(word)
    }
}
