use std::any::TypeId;
use std::mem;
use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use super::bits::{Ones, index_at, locate};
use super::changes::{ChangeKind, Changes, SystemNumber};
use super::column::Column;
use super::component::{Component, Tracking};
use super::index::{SparseIndex, Window};
use super::layout::Housekeeping;
use super::stretch::Stretch;
use super::type_info::{Persistence, TypeInfo};

/// The values of one component type.
///
/// Invariant: the slot of every present index holds an initialised value of that type, no two
/// indices share a slot, and the column has every slot of the window and of the packing. Every
/// method changes the index before it lets a destructor run, so a panic there can never cause a
/// second drop.
#[derive(Debug)]
pub struct SparseSet {
    pub(super) index: SparseIndex,
    pub(super) dense: Column,
    pub(crate) changes: Changes,
    pub(super) info: Arc<TypeInfo>,
    pub(super) drop: Option<unsafe fn(*mut u8)>,
}

impl SparseSet {
    pub(crate) fn new<T: Component>() -> Self {
        Self::described::<T>(T::describe().finish(T::name()))
    }

    pub(crate) fn described<T: Component>(info: Arc<TypeInfo>) -> Self {
        assert_eq!(info.rust_type(), TypeId::of::<T>());
        Self {
            index: SparseIndex::default(),
            dense: Column::new::<T>(),
            changes: Changes::default(),
            info,
            drop: mem::needs_drop::<T>().then_some(drop_value::<T>),
        }
    }

    pub(crate) fn empty_like(&self) -> Self {
        Self {
            index: SparseIndex::default(),
            dense: self.dense.empty_like(),
            changes: Changes::default(),
            info: self.info.clone(),
            drop: self.drop,
        }
    }

    pub(crate) fn type_info(&self) -> &Arc<TypeInfo> {
        &self.info
    }

    #[inline(always)]
    pub(crate) fn index(&self) -> &SparseIndex {
        &self.index
    }

    /// Slot 0. Writing through it takes exclusive access to that entity's value, which the
    /// filters arrange among themselves while they share the set.
    #[inline(always)]
    pub(crate) fn values<T>(&self) -> *mut T {
        if size_of::<T>() == 0 {
            ptr::dangling_mut()
        } else {
            self.dense.start().cast()
        }
    }

    /// The value at `index`, if there is one. Whether it may be used is for the caller to know.
    #[inline(always)]
    pub(crate) fn value<T>(&self, index: u32) -> Option<*mut T> {
        let is_present = self.index.bits().contains(index);
        is_present.then(|| self.values::<T>().wrapping_add(self.index.slot(index)))
    }

    /// Stores a value, and returns the one that it replaces.
    ///
    /// # Safety
    /// `T` is this set's type.
    #[inline(always)]
    pub(super) unsafe fn insert<T: Component>(
        &mut self,
        index: u32,
        value: T,
        housekeeping: &mut Housekeeping,
    ) -> Option<T> {
        debug_assert_eq!(self.info.rust_type(), TypeId::of::<T>());
        let slot = match self.index.window.slot(index) {
            Some(slot) => slot,
            None => self.find_slot(index, housekeeping),
        };
        let is_new = self.index.insert(index);
        // SAFETY: the column has the slot, which holds a value exactly if the index was present.
        let replaced = unsafe {
            let slot = self.values::<T>().add(slot);
            let replaced = (!is_new).then(|| slot.read());
            slot.write(value);
            replaced
        };
        if T::Tracking::TRACKED {
            let (word, bit) = locate(index);
            self.changes.record_insertion(word, 1 << bit, is_new);
        }
        replaced
    }

    /// Stores a value for each index in one loop, if they are all absent and in the window.
    ///
    /// # Safety
    /// `T` is this set's type.
    #[inline(always)]
    pub(super) unsafe fn try_fill<T>(
        &mut self,
        stretch: Stretch,
        mut make: impl FnMut(usize) -> T,
    ) -> bool {
        let Some(first) = self.index.window.first_slot(stretch) else {
            return false;
        };
        // A panic in `make` would leak the values before it.
        if mem::needs_drop::<T>() || self.index.word(stretch.word()) & stretch.bits() != 0 {
            return false;
        }
        let values = self.values::<T>();
        // SAFETY: these slots are in the window, and are empty.
        unsafe {
            (0..stretch.len()).for_each(|offset| values.add(first + offset).write(make(offset)));
            self.adopt_word(stretch.word(), stretch.bits());
        }
        true
    }

    /// The indices that have a slot without a lookup, and where index 0 would lie.
    pub(super) fn window(&self) -> (Range<u32>, *mut u8) {
        let Window { origin, len } = self.index.window;
        let offset = (origin as usize).wrapping_mul(self.dense.value_size());
        (
            origin..origin + len,
            self.dense.start().wrapping_sub(offset),
        )
    }

    /// # Safety
    /// These indices are in the window and absent, and values have been written to their slots.
    pub(super) unsafe fn adopt_word(&mut self, word: usize, bits: u64) {
        self.index.insert_word(word, bits);
        self.changes.record_insertion(word, bits, true);
    }

    /// # Safety
    /// `T` is this set's type.
    #[inline(always)]
    pub(super) unsafe fn take<T: Component>(&mut self, index: u32) -> Option<T> {
        if !self.index.remove(index) {
            return None;
        }
        debug_assert_eq!(self.info.rust_type(), TypeId::of::<T>());
        // SAFETY: the index was present, and now that it is not, nothing reads the slot again.
        Some(unsafe { self.values::<T>().add(self.index.slot(index)).read() })
    }

    /// Takes the value of each index in one loop, if they are all present and in the window.
    ///
    /// # Safety
    /// `T` is this set's type, or the set is empty.
    #[inline(always)]
    pub(super) unsafe fn try_drain<T>(
        &mut self,
        stretch: Stretch,
        mut take: impl FnMut(usize, T),
    ) -> bool {
        let Some(first) = self.index.window.first_slot(stretch) else {
            return false;
        };
        // A panic in `take` would leak the values after it.
        if mem::needs_drop::<T>() || !self.index.word(stretch.word()) & stretch.bits() != 0 {
            return false;
        }
        self.index.remove_word(stretch.word(), stretch.bits());
        let values = self.values::<T>();
        for offset in 0..stretch.len() {
            // SAFETY: as in `take`.
            take(offset, unsafe { values.add(first + offset).read() });
        }
        true
    }

    pub(super) fn has_destructor(&self) -> bool {
        self.drop.is_some()
    }

    /// Drops the value at `index`, if there is one.
    #[inline(always)]
    pub(super) fn discard(&mut self, index: u32) {
        if self.index.remove(index)
            && let Some(drop) = self.drop
        {
            // SAFETY: as in `take`; `drop` was made for this set's type.
            unsafe { drop(self.dense.slot(self.index.slot(index))) }
        }
    }

    /// Drops the values of those among 64 indices that have one.
    #[inline]
    pub(super) fn discard_word(&mut self, word: usize, indices: u64) {
        let losers = indices & self.index.word(word);
        if self.drop.is_none() {
            self.index.remove_word(word, losers);
        } else {
            Ones(losers).for_each(|bit| self.discard(index_at(word, bit)));
        }
    }

    /// If a destructor panics, the values behind it leak.
    ///
    /// # Safety
    /// `index` describes the values in the column, and nothing uses them again.
    pub(super) unsafe fn drop_values(&mut self, index: &SparseIndex) {
        if let Some(drop) = self.drop {
            // SAFETY: each present slot holds a value, and is visited once.
            index.for_each_run(|run| run.for_each(|slot| unsafe { drop(self.dense.slot(slot)) }));
        }
    }

    pub(super) fn observe(&mut self, system: SystemNumber, kind: ChangeKind) {
        self.changes.observe(system, kind, &self.index);
    }

    pub(crate) fn info(&self) -> ComponentInfo<'_> {
        ComponentInfo(self)
    }
}

impl Drop for SparseSet {
    fn drop(&mut self) {
        let index = mem::take(&mut self.index);
        // SAFETY: `index` describes the column, and the set has forgotten it.
        unsafe { self.drop_values(&index) }
    }
}

/// # Safety
/// `value` points to a `T` that is not used again.
unsafe fn drop_value<T>(value: *mut u8) {
    // SAFETY: the caller's promise.
    unsafe { value.cast::<T>().drop_in_place() }
}

/// Facts about one component type in one world.
#[derive(Clone, Copy)]
pub struct ComponentInfo<'w>(pub(crate) &'w SparseSet);

impl<'w> ComponentInfo<'w> {
    /// The component's [stable name](Component::name).
    pub fn name(self) -> &'w str {
        &self.0.info.name
    }

    /// Whether this is the component `T`.
    pub fn is<T: Component>(self) -> bool {
        self.0.info.rust_type() == TypeId::of::<T>()
    }

    /// What snapshots and saves do with it.
    pub fn persistence(self) -> Persistence {
        self.0.info.persistence
    }

    /// How many entities have it.
    pub fn count(self) -> usize {
        self.0.index.len()
    }

    /// The heap memory of its set, spare room included, but not what the values themselves own.
    pub fn bytes(self) -> usize {
        let set = self.0;
        set.dense.capacity() * set.dense.value_size()
            + set.index.heap_bytes()
            + set.changes.heap_bytes()
    }
}

impl std::fmt::Debug for ComponentInfo<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ComponentInfo")
            .field("name", &self.name())
            .field("count", &self.count())
            .field("bytes", &self.bytes())
            .finish()
    }
}
