//! Stores many new entities of one shape. Values go straight into the windows of direct sets, and
//! presence is recorded once for each word.

use std::mem;
use std::ops::Range;

use super::bits::locate;
use super::{Component, ComponentId, Storage};
use crate::entity::Entity;
use crate::util::opaque_debug;

/// Invariant: `columns[n]` is where index 0 would lie in the set `ids[n]`, and each of those sets has
/// the slots of `room`. The indices in `pending` have their values, and the sets do not know yet.
pub(crate) struct Batch<'a> {
    storage: &'a mut Storage,
    ids: &'a [ComponentId],
    columns: Vec<*mut u8>,
    room: Range<u32>,
    word: usize,
    pending: u64,
}

impl<'a> Batch<'a> {
    /// `ids` has no set twice.
    pub fn new(storage: &'a mut Storage, ids: &'a [ComponentId]) -> Self {
        let mut batch = Self {
            storage,
            ids,
            columns: Vec::with_capacity(ids.len()),
            room: 0..0,
            word: 0,
            pending: 0,
        };
        batch.find_room();
        batch
    }

    /// # Safety
    /// The entity's index has no resident. `fill` puts one value for each set, in order.
    #[inline(always)]
    pub unsafe fn push(&mut self, entity: Entity, fill: impl FnOnce(&mut Row<'_>)) {
        let index = entity.index();
        if !self.room.contains(&index) {
            return self.push_outside(entity, fill);
        }
        let (word, bit) = locate(index);
        if word != self.word {
            self.commit();
            self.word = word;
        }
        fill(&mut Row {
            index,
            place: Place::Columns(&self.columns),
        });
        self.storage.records.set_version(entity);
        self.pending |= 1 << bit;
    }

    #[inline(always)]
    fn push_outside(&mut self, entity: Entity, fill: impl FnOnce(&mut Row<'_>)) {
        // Making room moves only the values that the sets know of.
        self.commit();
        self.room = 0..0;
        self.storage.admit(entity);
        fill(&mut Row {
            index: entity.index(),
            place: Place::Storage(self.storage),
        });
        self.find_room();
    }

    #[inline(never)]
    fn find_room(&mut self) {
        let mut room = 0..self.storage.records.as_slice().len() as u32;
        self.columns.clear();
        for &id in self.ids {
            let (indices, column) = self.storage.set(id).window();
            room = room.start.max(indices.start)..room.end.min(indices.end);
            self.columns.push(column);
        }
        self.room = room;
    }

    #[inline(never)]
    fn commit(&mut self) {
        let bits = mem::take(&mut self.pending);
        if bits != 0 {
            self.storage.records.admit_word(self.word, bits, self.ids);
            for id in self.ids {
                // SAFETY: the batch's invariant.
                unsafe { self.storage.sets[id.index()].adopt_word(self.word, bits) };
            }
        }
    }
}

impl Drop for Batch<'_> {
    fn drop(&mut self) {
        self.commit();
    }
}

/// Takes the values of one entity in a [`Batch`].
pub struct Row<'a> {
    index: u32,
    place: Place<'a>,
}

enum Place<'a> {
    /// Those that are still to be written.
    Columns(&'a [*mut u8]),
    Storage(&'a mut Storage),
}

opaque_debug!(Row<'_>);

impl Row<'_> {
    /// # Safety
    /// The batch has another set, and it is that of `T`.
    #[inline(always)]
    pub(crate) unsafe fn put<T: Component>(&mut self, value: T) {
        match &mut self.place {
            // SAFETY: by the caller's promise and the batch's invariant, this is the empty slot of
            // the index in the set of `T`.
            Place::Columns(columns) => unsafe {
                let (column, rest) = columns.split_first().unwrap_unchecked();
                *columns = rest;
                let slot = column.cast::<T>().wrapping_add(self.index as usize);
                slot.write(value);
            },
            Place::Storage(storage) => storage.writer().insert(self.index, value),
        }
    }
}
