//! Storing, taking and dropping the values of one component type.
//!
//! Invariant: the slot of every present index holds a value of the set's type, and no two indices
//! share a slot. The index changes before any destructor runs, so a panic cannot cause a second
//! drop. Only the pools of running systems write values through `&SparseSet`, and while they exist
//! other code asks only what is present.

#![allow(unsafe_code, reason = "see the invariant above")]

use std::alloc;
use std::any::{Any, TypeId};
use std::mem;
use std::ptr;
use std::slice;
use std::sync::Arc;
use std::vec;

use super::bits::{Bits, Ones, PAGE_WORDS, index_at, locate, words_in};
use super::changes::{ChangeKind, Changes, SystemNumber};
use super::column::Column;
use super::component::{Component, Tracking};
use super::index::SparseIndex;
use super::layout::{LARGE, Layout, Tidying};
use super::page::ValuePage;
use super::stretch::Stretch;
use super::type_info::TypeInfo;
use crate::pages::Mirror;
use crate::util::{finally, for_each_run_of};

/// The values of one component type.
#[derive(Debug)]
#[repr(align(64))]
pub struct SparseSet {
    layout: Layout,
    /// Marked by word, whenever a value comes, goes or is lent for writing.
    pub(super) mirror: Mirror<ValuePage>,
    pub(crate) changes: Changes,
    info: Arc<TypeInfo>,
    drop: Option<unsafe fn(*mut u8)>,
    as_any: fn(*mut u8) -> *mut dyn Any,
}

impl SparseSet {
    pub(crate) fn new<T: Component>() -> Self {
        Self::described::<T>(T::describe().finish(T::name()))
    }

    pub(crate) fn described<T: Component>(info: Arc<TypeInfo>) -> Self {
        assert_eq!(info.rust_type(), TypeId::of::<T>());
        let drop = mem::needs_drop::<T>().then_some(drop_value::<T> as _);
        Self::from_parts(info, Column::new::<T>(), T::__IS_INDEXED, drop, |value| {
            value.cast::<T>()
        })
    }

    /// Not generic, so that it is compiled once.
    fn from_parts(
        info: Arc<TypeInfo>,
        column: Column,
        is_indexed: bool,
        drop: Option<unsafe fn(*mut u8)>,
        as_any: fn(*mut u8) -> *mut dyn Any,
    ) -> Self {
        // Snapshots would leave it out without a word.
        assert!(
            info.copier().is_none() || info.paging.is_some(),
            "`{}` is copied, and has no pages",
            info.name
        );
        Self {
            layout: Layout::new(column),
            mirror: Mirror::default(),
            changes: Changes::new(is_indexed),
            info,
            drop,
            as_any,
        }
    }

    pub(crate) fn empty_like(&self) -> Self {
        Self {
            layout: Layout::new(self.layout.column.empty_like()),
            mirror: Mirror::default(),
            changes: Changes::new(self.changes.upkeep.is_some()),
            info: self.info.clone(),
            ..*self
        }
    }

    pub(crate) fn is_flag(&self) -> bool {
        self.info.flag.is_some()
    }

    pub(crate) fn type_info(&self) -> &Arc<TypeInfo> {
        &self.info
    }

    #[inline(always)]
    pub(crate) fn index(&self) -> &SparseIndex {
        &self.layout.index
    }

    /// Slot 0. Writing through it takes exclusive access to that entity's value, which the
    /// filters arrange among themselves while they share the set.
    #[inline(always)]
    pub(crate) fn values<T>(&self) -> *mut T {
        if size_of::<T>() == 0 {
            ptr::dangling_mut()
        } else {
            self.layout.column.start().cast()
        }
    }

    /// The value at `index`, if there is one. Whether it may be used is for the caller to know.
    #[inline(always)]
    pub(crate) fn value<T>(&self, index: u32) -> Option<*mut T> {
        let is_present = self.layout.index.bits().contains(index);
        is_present.then(|| {
            self.values::<T>()
                .wrapping_add(self.layout.index.slot(index))
        })
    }

    /// Stores a value, and returns the one that it replaces. Calls `join` if no other index of the word
    /// was present.
    ///
    /// # Safety
    /// `T` is this set's type.
    #[inline(always)]
    pub(super) unsafe fn insert<T: Component>(
        &mut self,
        index: u32,
        value: T,
        tidying: &mut Tidying,
        join: impl FnOnce(),
    ) -> Option<T> {
        debug_assert_eq!(self.info.rust_type(), TypeId::of::<T>());
        let slot = self.layout.slot_for(index, tidying);
        let slot = self.values::<T>().wrapping_add(slot);
        let (before, (word, bit)) = (self.layout.index.insert(index), locate(index));
        self.mirror.mark(word);
        let is_new = before >> bit & 1 == 0;
        // SAFETY: the column has the slot, which holds a value exactly if the index was present.
        let replaced = unsafe {
            let replaced = (!is_new).then(|| slot.read());
            slot.write(value);
            replaced
        };
        if before == 0 {
            join();
        }
        if T::Tracking::TRACKED {
            self.changes.record_insertion(word, 1 << bit, is_new);
        }
        replaced
    }

    /// The slot of an index that has just been marked, if [that was easy](SparseIndex::try_flip).
    ///
    /// # Safety
    /// The caller takes the value if it `is_present`, or else writes one. `T` is this set's type.
    #[inline(always)]
    pub(super) unsafe fn try_flip<T>(&mut self, index: u32, is_present: bool) -> Option<*mut T> {
        let values = self.values::<T>();
        let slot = self.layout.index.try_flip(index, is_present)?;
        self.mirror.mark(locate(index).0);
        Some(values.wrapping_add(slot))
    }

    /// Where index 0 would lie, if the indices of the stretch are all in the window, and of them just
    /// `present` are.
    #[inline(always)]
    pub(super) fn column_for(&self, stretch: Stretch, present: u64) -> Option<*mut u8> {
        let Layout { index, column } = &self.layout;
        let fits =
            index.window.covers(stretch) && index.word(stretch.word()) & stretch.bits() == present;
        let offset = (index.window.origin as usize).wrapping_mul(column.value_size());
        fits.then(|| column.start().wrapping_sub(offset))
    }

    /// Marks some indices of one word present. Returns the word as it was.
    ///
    /// # Safety
    /// They are in the window, and values have been written to their slots.
    #[inline(always)]
    pub(super) unsafe fn adopt_word(&mut self, word: usize, bits: u64) -> u64 {
        let before = self.layout.index.insert_word(word, bits);
        self.mirror.mark(word);
        if self.changes.is_observed() {
            self.changes.record_insertion(word, bits & !before, true);
            self.changes.record_insertion(word, bits & before, false);
        }
        before
    }

    /// Like `adopt_word`, for the indices of a page that are both `new` and `resident`.
    ///
    /// # Safety
    /// As for `adopt_word`.
    #[inline(always)]
    pub(super) unsafe fn adopt_in_page(&mut self, page: usize, new: &Bits, resident: &Bits) {
        let is_bare = self.mirror.chunks() == 0 && !self.changes.is_observed();
        if is_bare && self.layout.index.insert_in_page(page, new, resident) {
            return;
        }
        for word in words_in(page, new.summary(page)) {
            let bits = new.word(word) & resident.word(word);
            if bits != 0 {
                // SAFETY: the caller's promise.
                unsafe { self.adopt_word(word, bits) };
            }
        }
    }

    /// # Safety
    /// `T` is this set's type.
    #[inline(always)]
    pub(super) unsafe fn take<T: Component>(&mut self, index: u32) -> Option<T> {
        if !self.layout.index.remove(index) {
            return None;
        }
        self.mirror.mark(locate(index).0);
        if T::__IS_INDEXED {
            self.changes
                .record_for_index(locate(index).0, 1 << locate(index).1);
        }
        debug_assert_eq!(self.info.rust_type(), TypeId::of::<T>());
        let slot = self
            .values::<T>()
            .wrapping_add(self.layout.index.slot(index));
        if size_of::<T>() >= LARGE {
            self.layout.vacate(index);
        }
        // SAFETY: the index was present, and now that it is not, nothing reads the slot again.
        Some(unsafe { slot.read() })
    }

    /// Moves the value at `index` to a set of the same type that has none there. No user code runs.
    pub(super) fn move_to(&mut self, index: u32, target: &mut Self, tidying: &mut Tidying) {
        assert_eq!(self.info.rust_type(), target.info.rust_type());
        assert!(self.index().bits().contains(index) && !target.index().bits().contains(index));
        let slot = target.layout.slot_for(index, tidying);
        let (from, to) = (self.layout.address(index), target.layout.column.slot(slot));
        // SAFETY: the slots are of one type and in two columns. The first holds a value, which it
        // forgets below, and the second holds none.
        unsafe { ptr::copy_nonoverlapping(from, to, self.layout.column.value_size()) };
        self.layout.index.remove(index);
        if self.layout.is_large() {
            self.layout.vacate(index);
        }
        target.layout.index.insert(index);
        let (word, bit) = locate(index);
        self.mirror.mark(word);
        target.mirror.mark(word);
        self.changes.record_for_index(word, 1 << bit);
        if target.changes.is_observed() {
            target.changes.record_insertion(word, 1 << bit, true);
        }
    }

    /// Like `take`, with the type erased.
    pub(super) fn take_boxed(&mut self, index: u32) -> Option<Box<dyn Any>> {
        let shape = alloc::Layout::for_value(self.any(index)?);
        let from = self.layout.address(index);
        let to = match shape.size() {
            0 => ptr::without_provenance_mut(shape.align()),
            // SAFETY: the size is not zero.
            _ => unsafe { alloc::alloc(shape) },
        };
        if to.is_null() {
            alloc::handle_alloc_error(shape);
        }
        // SAFETY: the slot holds a value, which the set forgets below, and `to` is memory for one that
        // a box may own.
        let value = unsafe {
            ptr::copy_nonoverlapping(from, to, shape.size());
            Box::from_raw((self.as_any)(to))
        };
        self.layout.index.remove(index);
        let (word, bit) = locate(index);
        self.mirror.mark(word);
        self.changes.record_for_index(word, 1 << bit);
        if self.layout.is_large() {
            self.layout.vacate(index);
        }
        Some(value)
    }

    /// Like `insert`, with the type erased, for an index that has no value. No user code runs.
    pub(super) fn insert_boxed(&mut self, index: u32, value: Box<dyn Any>, tidying: &mut Tidying) {
        assert!(
            (*value).type_id() == self.info.rust_type() && !self.index().bits().contains(index)
        );
        let (shape, slot) = (
            alloc::Layout::for_value(&*value),
            self.layout.slot_for(index, tidying),
        );
        let from = Box::into_raw(value).cast::<u8>();
        // SAFETY: the value is of the set's type and the slot is empty. The box's memory is freed as it
        // was allocated, and its value is not dropped.
        unsafe {
            ptr::copy_nonoverlapping(from, self.layout.column.slot(slot), shape.size());
            if shape.size() > 0 {
                alloc::dealloc(from, shape);
            }
        }
        self.layout.index.insert(index);
        let (word, bit) = locate(index);
        self.mirror.mark(word);
        if self.changes.is_observed() {
            self.changes.record_insertion(word, 1 << bit, true);
        }
    }

    /// Like `any`, for writing. The value does not count as changed.
    pub(super) fn any_mut(&mut self, index: u32) -> Option<&mut dyn Any> {
        let (word, bit) = locate(index);
        self.mirror.mark(word);
        self.changes.record_for_index(word, 1 << bit);
        // SAFETY: the slot holds a value, and `&mut self` keeps out everything else.
        self.any_pointer(index).map(|value| unsafe { &mut *value })
    }

    /// Drops the value at `index`, if there is one.
    #[inline(always)]
    pub(super) fn discard(&mut self, index: u32) {
        if !self.layout.index.remove(index) {
            return;
        }
        let (word, bit) = locate(index);
        self.mirror.mark(word);
        self.changes.record_for_index(word, 1 << bit);
        let value = self.layout.address(index);
        if self.layout.is_large() {
            self.layout.vacate(index);
        }
        if let Some(drop) = self.drop {
            // SAFETY: as in `take`; `drop` was made for this set's type.
            unsafe { drop(value) }
        }
    }

    /// Drops the values of some of 64 indices, if clearing their bits is all that it takes. Returns the
    /// word as it was, or else `None`.
    #[inline(always)]
    pub(super) fn forget_word(&mut self, word: usize, indices: u64) -> Option<u64> {
        let is_plain = self.drop.is_none() && !self.layout.is_large();
        let before = is_plain.then(|| self.layout.index.remove_word(word, indices))?;
        if self.mirror.chunks() > 0 && before & indices != 0 {
            self.mirror.mark(word);
        }
        self.changes.record_for_index(word, before & indices);
        Some(before)
    }

    /// Like `forget_word`, for some words of a page. Returns those in which it has left a value.
    #[inline(always)]
    pub(super) fn forget_in_page(&mut self, page: usize, words: u64, indices: &Bits) -> u64 {
        let is_bare = self.drop.is_none()
            && !self.layout.is_large()
            && self.mirror.chunks() == 0
            && self.changes.upkeep.is_none();
        if is_bare && self.layout.index.remove_in_page(page, words, indices) {
            return 0;
        }
        let keeps = |&word: &usize| {
            let indices = *indices.word(word);
            self.forget_word(word, indices).is_none() && self.index().word(word) & indices != 0
        };
        let left = words_in(page, words).filter(keeps);
        left.fold(0, |all, word| all | 1 << (word % PAGE_WORDS))
    }

    /// Drops the values of those among 64 indices that have one.
    #[inline(always)]
    pub(super) fn discard_word(&mut self, word: usize, indices: u64) {
        if self.forget_word(word, indices).is_none() {
            Ones(indices & self.index().word(word))
                .for_each(|bit| self.discard(index_at(word, bit)));
        }
    }

    pub(super) fn observe(&mut self, system: SystemNumber, kind: ChangeKind) {
        self.changes.observe(system, kind, &self.layout.index);
    }

    /// Adds clones of one word's values, in index order. No system may be running.
    #[inline]
    pub(super) fn clone_word<T: Component + Clone>(&self, word: usize, clones: &mut Vec<T>) {
        assert_eq!(self.info.rust_type(), TypeId::of::<T>());
        let (index, values) = (self.index(), self.values::<T>());
        index.for_each_run_in(
            word,
            index.word(word),
            #[inline(always)]
            |slot, len| {
                // SAFETY: these slots hold values, and by the invariant nothing writes them.
                clones.extend_from_slice(unsafe { slice::from_raw_parts(values.add(slot), len) });
            },
        );
    }

    /// Gives just the indices `bits` of a word a value, each the next of `new`. Old values that have a
    /// destructor go to `old`, so that no user code runs.
    #[inline]
    pub(super) fn move_in<T: Component>(
        &mut self,
        (word, bits): (usize, u64),
        new: &mut vec::IntoIter<T>,
        old: &mut Vec<T>,
        tidying: &mut Tidying,
    ) {
        assert_eq!(self.info.rust_type(), TypeId::of::<T>());
        assert!(new.len() >= bits.count_ones() as usize);
        if mem::needs_drop::<T>() {
            let present = Ones(self.index().word(word)).map(|bit| index_at(word, bit));
            // SAFETY: `T` is this set's type.
            old.extend(present.filter_map(|index| unsafe { self.take::<T>(index) }));
        }
        finally(
            new,
            // SAFETY: `T` is this set's type, no value that needs a drop is left, and `new` has one for each
            // bit, which it then gives up.
            |new| unsafe {
                let values = new.as_slice().as_ptr().cast();
                self.overwrite_word((word, bits), values, scatter::<T>, tidying);
            },
            |new| new.take(bits.count_ones() as usize).for_each(mem::forget),
        );
    }

    /// Like `move_in`, with the values copied from the front of `new`.
    #[inline]
    pub(super) fn copy_in<T: Component + Copy>(
        &mut self,
        (word, bits): (usize, u64),
        new: &mut &[T],
        tidying: &mut Tidying,
    ) {
        assert_eq!(self.info.rust_type(), TypeId::of::<T>());
        let values = new.split_off(..bits.count_ones() as usize);
        let values = values.expect("a page has a value for each bit").as_ptr();
        // SAFETY: `T` is this set's type and is `Copy`, and there is a value for each bit.
        unsafe { self.overwrite_word((word, bits), values.cast(), scatter::<T>, tidying) }
    }

    /// Not generic, so that it is compiled once.
    ///
    /// # Safety
    /// No value in the word needs a drop. `values` has one for each bit, which the set may own. They and
    /// `scatter` are of this set's type.
    unsafe fn overwrite_word(
        &mut self,
        (word, bits): (usize, u64),
        mut values: *const u8,
        scatter: unsafe fn(*const u8, *mut u8, u64),
        tidying: &mut Tidying,
    ) {
        self.discard_word(word, !bits);
        if bits == 0 {
            return;
        }
        let (lowest, size) = (bits.trailing_zeros(), self.layout.column.value_size());
        let slot_of = |bit| self.layout.index.window.slot(index_at(word, bit));
        if let (Some(first), Some(_)) = (slot_of(lowest), slot_of(bits.ilog2())) {
            // SAFETY: the column has the slots of the window; the rest is the caller's promise.
            unsafe { scatter(values, self.layout.column.slot(first), bits >> lowest) };
            self.layout.index.insert_word(word, bits);
            return;
        }
        for index in Ones(bits).map(|bit| index_at(word, bit)) {
            let slot = self.layout.slot_for(index, tidying);
            // SAFETY: the column has the slot that it has just given; the rest is the caller's promise.
            unsafe { ptr::copy_nonoverlapping(values, self.layout.column.slot(slot), size) };
            values = values.wrapping_add(size);
            self.layout.index.insert(index);
        }
    }

    /// See [`Changes::restore`].
    pub(super) fn restore_changes<'p>(
        &mut self,
        pending: impl Fn(SystemNumber, ChangeKind) -> Option<&'p Bits>,
    ) {
        self.changes.restore(&self.layout.index, pending);
    }

    /// Who the system's next update will see as added, or as changed.
    pub(crate) fn copy_unseen(&self, system: SystemNumber, kind: ChangeKind, copy: &mut Bits) {
        (self.changes).copy_upcoming((system, kind), self.index(), copy);
    }

    pub(super) fn restore_list(&mut self, kind: ChangeKind, entities: Option<&Bits>) {
        self.changes
            .restore_list(kind, &self.layout.index, entities);
    }

    /// Like `value`, with the type erased.
    pub(crate) fn any_pointer(&self, index: u32) -> Option<*mut dyn Any> {
        let is_present = self.layout.index.bits().contains(index);
        is_present.then(|| (self.as_any)(self.layout.address(index)))
    }

    /// The value at `index`. It must not be asked for while a system runs, except through its pools.
    pub(crate) fn any(&self, index: u32) -> Option<&dyn Any> {
        // SAFETY: the slot holds a value, and by the invariant nothing writes it.
        self.any_pointer(index).map(|value| unsafe { &*value })
    }

    /// Takes a new definition of the same run-time type, and lets `refit` adjust each value.
    pub(super) fn redefine<T: Component>(
        &mut self,
        info: &Arc<TypeInfo>,
        mut refit: impl FnMut(&mut T),
    ) {
        assert!(self.info.is_same_type(info) && info.rust_type() == TypeId::of::<T>());
        self.info = info.clone();
        self.mirror.forget();
        let values = self.values::<T>();
        // SAFETY: each present slot holds a `T`, and `&mut self` keeps out everything else.
        self.layout
            .index
            .for_each_run(|run| run.for_each(|slot| refit(unsafe { &mut *values.add(slot) })));
    }

    pub(crate) fn insert_checked<T: Component>(&mut self, index: u32, value: T) {
        assert_eq!(self.info.rust_type(), TypeId::of::<T>());
        // SAFETY: checked just now.
        drop(unsafe { self.insert(index, value, &mut Tidying::default(), || {}) });
    }

    pub(super) fn tidy(&mut self, tidying: &mut Tidying) {
        if self.layout.is_untidy() {
            self.layout.tidy(tidying);
        }
    }

    pub(super) fn reserve(&mut self, additional: usize, tidying: &mut Tidying) {
        self.layout.reserve(additional, tidying);
    }

    pub(super) fn shrink_to_fit(&mut self, tidying: &mut Tidying) {
        self.layout.shrink_to_fit(tidying);
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let Layout { index, column } = &self.layout;
        column.capacity() * column.value_size() + index.heap_bytes() + self.changes.heap_bytes()
    }
}

impl Drop for SparseSet {
    /// If a destructor panics, the values behind it leak.
    fn drop(&mut self) {
        let Layout { index, column } = &self.layout;
        if let Some(drop) = self.drop {
            // SAFETY: each present slot holds a value, and is visited once.
            index.for_each_run(|run| run.for_each(|slot| unsafe { drop(column.slot(slot)) }));
        }
    }
}

/// # Safety
/// `value` points to a `T` that is not used again.
unsafe fn drop_value<T>(value: *mut u8) {
    // SAFETY: the caller's promise.
    unsafe { value.cast::<T>().drop_in_place() }
}

/// Moves values that lie side by side to the slots whose bits are set.
///
/// # Safety
/// `values` has a `T` for each bit, and each bit's slot, counted from `slots`, has room for one.
unsafe fn scatter<T>(values: *const u8, slots: *mut u8, bits: u64) {
    let mut values = values.cast::<T>();
    // SAFETY: the caller's promise.
    for_each_run_of(bits, |bit, len| unsafe {
        ptr::copy_nonoverlapping(values, slots.cast::<T>().add(bit as usize), len);
        values = values.add(len);
    });
}
