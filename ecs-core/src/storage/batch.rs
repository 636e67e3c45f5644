//! Stores many new entities of one shape. Values go straight into the windows of direct sets, and
//! presence is recorded once for each word.

use std::mem;
use std::ops::Range;

use super::bits::{WORD_BITS, index_at, locate};
use super::component::Component;
use super::id::ComponentId;
use super::sets::Storage;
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

    /// Admits entities for as long as there are rows, and counts them in `filled`.
    ///
    /// # Safety
    /// The entities differ, and their indices have no residents. `fill` puts one value for each set,
    /// in order.
    #[inline(always)]
    pub unsafe fn extend<R>(
        &mut self,
        entities: &[Entity],
        filled: &mut usize,
        rows: &mut impl Iterator<Item = R>,
        fill: impl Fn(R, &mut Row<'_>),
    ) -> Option<()> {
        while let Some(&first) = entities.get(*filled) {
            let index = first.index();
            if !self.room.contains(&index) {
                let row = rows.next()?;
                self.storage.admit(first);
                *filled += 1;
                let place = Place::Storage(self.storage);
                fill(row, &mut Row { index, place });
                self.find_room();
                continue;
            }
            self.word = locate(index).0;
            let start = index_at(self.word, 0);
            let room =
                start.max(self.room.start)..start.saturating_add(WORD_BITS).min(self.room.end);
            // With no call in this loop, a row stays in registers.
            for entity in &entities[*filled..] {
                let index = entity.index();
                if !room.contains(&index) {
                    break;
                }
                let place = Place::Columns(&self.columns);
                fill(rows.next()?, &mut Row { index, place });
                self.storage.records.set_version(*entity);
                self.pending |= 1 << (index % WORD_BITS);
                *filled += 1;
            }
            self.commit();
        }
        Some(())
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
