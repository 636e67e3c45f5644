//! Copying and swapping whole sets, for snapshots.

use std::mem;

use super::SparseSet;
use crate::storage::bits::Bits;
use crate::storage::index::SparseIndex;
use crate::storage::{ChangeKind, SystemNumber};

impl SparseSet {
    /// Drops every value, and keeps the memory.
    pub(crate) fn clear(&mut self) {
        if self.index.len() > 0 || self.index.slot_count() > 0 {
            let mut index = mem::take(&mut self.index);
            // SAFETY: `index` describes the column, and the set has forgotten it.
            unsafe { self.drop_values(&index) };
            index.copy_from(&SparseIndex::default());
            self.index = index;
        }
    }

    /// Becomes a clone of a set that is empty or can be copied, with the same layout. If a `Clone`
    /// panics, this set is left empty.
    pub(crate) fn copy_from(&mut self, source: &Self) {
        if self.info.rust_type() == source.info.rust_type() {
            self.clear();
            self.info.clone_from(&source.info);
        } else {
            *self = source.empty_like();
        }
        let (Some(copier), index) = (source.info.copier(), &source.index) else {
            return;
        };
        self.dense.grow(index.slot_count());
        let (from, to, size) = (
            source.dense.start(),
            self.dense.start(),
            self.dense.value_size(),
        );
        let clone_run = |first: usize, len| {
            // SAFETY: both columns are of the copier's type. These slots are filled in the source,
            // and are empty and in bounds in the target.
            unsafe { (copier.clone_run)(from.add(first * size), to.add(first * size), len) }
        };
        if size == 0 || index.len() == index.slot_count() {
            clone_run(0, index.len());
        } else {
            let (mut first, mut len) = (0, 0);
            index.for_each_slot(|slot| {
                if slot != first + len {
                    clone_run(first, len);
                    (first, len) = (slot, 0);
                }
                len += 1;
            });
            clone_run(first, len);
        }
        self.index.copy_from(index);
    }

    pub(in crate::storage) fn swap_values(&mut self, other: &mut Self) {
        assert_eq!(self.info.rust_type(), other.info.rust_type());
        mem::swap(&mut self.index, &mut other.index);
        mem::swap(&mut self.dense, &mut other.dense);
    }

    /// After `swap_values`. `kept` gives the entities that had the component before.
    pub(in crate::storage) fn restore_changes<'p>(
        &mut self,
        kept: impl Fn(usize) -> u64,
        pending: impl Fn(SystemNumber, ChangeKind) -> Option<&'p Bits>,
    ) {
        self.changes.restore(&self.index, kept, pending);
    }
}
