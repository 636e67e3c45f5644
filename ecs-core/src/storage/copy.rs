//! Copying and swapping whole sets, for snapshots.

use std::mem;

use super::bits::Bits;
use super::changes::{ChangeKind, SystemNumber};
use super::set::SparseSet;

impl SparseSet {
    /// Drops every value, and keeps the memory.
    pub(crate) fn clear(&mut self) {
        let mut index = mem::take(&mut self.index);
        // SAFETY: `index` describes the column, and the set has forgotten it.
        unsafe { self.drop_values(&index) };
        index.clear();
        self.index = index;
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
        self.dense.grow(index.slots_in_use());
        // SAFETY: both columns are of the copier's type. The index describes the source, and the
        // target has the same slots, all empty.
        unsafe { (copier.clone_column)(index, source.dense.start(), self.dense.start()) };
        self.index.copy_from(index);
        self.fit_window();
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
