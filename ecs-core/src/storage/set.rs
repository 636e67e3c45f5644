mod copy;
#[cfg(feature = "serde")]
mod erased;

use std::any::TypeId;
use std::mem::{self, MaybeUninit};
use std::ptr;
use std::sync::Arc;

use super::changes::{ChangeKind, Changes, SystemNumber};
use super::column::Column;
use super::component::{Component, Tracking};
use super::index::{Claim, SparseIndex};
use super::type_info::{Persistence, TypeInfo};

/// The values of one component type.
///
/// Invariant: the slot of every present index holds an initialised value of that type, and no two
/// indices share a slot. Every method changes the index before it lets a destructor run, so a
/// panic there can never cause a second drop.
#[derive(Debug)]
pub struct SparseSet {
    index: SparseIndex,
    dense: Column,
    pub(crate) changes: Changes,
    /// Whether the storage has put this set on its list of sets to compact.
    pub(super) listed: bool,
    info: Arc<TypeInfo>,
    drop: Option<unsafe fn(*mut u8)>,
    gather: unsafe fn(&SparseIndex, *const u8, *mut u8),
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
            listed: false,
            info,
            drop: mem::needs_drop::<T>().then_some(drop_value::<T>),
            gather: gather::<T>,
        }
    }

    pub(crate) fn empty_like(&self) -> Self {
        Self {
            index: SparseIndex::default(),
            dense: self.dense.empty_like(),
            changes: Changes::default(),
            listed: false,
            info: self.info.clone(),
            drop: self.drop,
            gather: self.gather,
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

    /// Stores a value, and returns the one that it replaces.
    ///
    /// # Safety
    /// `T` is this set's type.
    #[inline(always)]
    pub(super) unsafe fn insert<T: Component>(
        &mut self,
        index: u32,
        value: T,
        scratch: &mut Vec<MaybeUninit<u8>>,
    ) -> Option<T> {
        debug_assert_eq!(self.info.rust_type(), TypeId::of::<T>());
        let needs_slot = size_of::<T>() != 0;
        if needs_slot && self.index.slot_count() == self.dense.capacity() {
            self.make_room(scratch);
        }
        let values = self.values::<T>();
        // SAFETY: there is room for one more slot than was in use, so any claimed slot is in
        // bounds. It holds a value exactly if the index was present.
        let replaced = unsafe {
            match self.index.insert(index, needs_slot) {
                Claim::Present(slot) => Some(values.add(slot).replace(value)),
                Claim::Vacant(slot) => {
                    values.add(slot).write(value);
                    None
                }
            }
        };
        if T::Tracking::TRACKED {
            self.changes.record_insertion(index, replaced.is_none());
        }
        replaced
    }

    /// Moves all the values to the indices from `first` upwards, if that takes only one copy.
    /// Returns whether it did.
    ///
    /// # Safety
    /// `T` is this set's type, and the last of those indices fits in a `u32`.
    #[inline]
    pub(super) unsafe fn append<T: Component>(&mut self, first: u32, values: &mut Vec<T>) -> bool {
        let (slot, len) = (self.index.slot_count(), values.len());
        let has_room = size_of::<T>() != 0 && slot + len <= self.dense.capacity();
        if T::Tracking::TRACKED || !has_room || !self.index.ends_before(first) {
            return false;
        }
        // SAFETY: the slots from `slot` upwards are unused and in bounds. The vector forgets the
        // values that move there.
        unsafe {
            values.set_len(0);
            ptr::copy_nonoverlapping(values.as_ptr(), self.values::<T>().add(slot), len);
        }
        self.index.append(first, len as u32);
        true
    }

    /// Makes sure of one spare slot. Holes go first, since a program may never flush.
    #[cold]
    fn make_room(&mut self, scratch: &mut Vec<MaybeUninit<u8>>) {
        if self.index.is_hollow() {
            self.compact(scratch);
        }
        self.dense.grow(self.index.slot_count() + 1);
    }

    /// # Safety
    /// `T` is this set's type.
    #[inline(always)]
    pub(super) unsafe fn take<T: Component>(&mut self, index: u32) -> Option<T> {
        let slot = self.index.remove(index)?;
        debug_assert_eq!(self.info.rust_type(), TypeId::of::<T>());
        // SAFETY: the index was present, and now that it is not, nothing reads the slot again.
        Some(unsafe { self.values::<T>().add(slot).read() })
    }

    /// Drops the value at `index`, if there is one.
    #[inline]
    pub(super) fn discard(&mut self, index: u32) {
        if let Some(slot) = self.index.remove(index)
            && let Some(drop) = self.drop
        {
            // SAFETY: as in `take`; `drop` was made for this set's type.
            unsafe { drop(self.dense.start().add(slot * self.dense.value_size())) }
        }
    }

    /// Removes some present indices of one word at once, unless their values need dropping. Returns
    /// whether it did.
    #[inline(always)]
    pub(super) fn forget_word(&mut self, word: usize, bits: u64) -> bool {
        if self.drop.is_none() {
            self.index.remove_word(word, bits);
        }
        self.drop.is_none()
    }

    #[inline(always)]
    pub(super) fn is_untidy(&self) -> bool {
        self.index.is_disordered(10) || self.index.is_hollow()
    }

    /// Puts the values in index order, with no holes. Runs no user code.
    pub(super) fn compact(&mut self, scratch: &mut Vec<MaybeUninit<u8>>) {
        if self.dense.value_size() == 0 {
            return;
        }
        let bytes = self.index.len() * self.dense.value_size();
        scratch.reserve(bytes);
        let scratch = scratch.as_mut_ptr().cast::<u8>();
        // SAFETY: `gather` was made for this set's type and fills `bytes` of the scratch memory,
        // which the column has room for since it held them. `renumber` then describes that order.
        unsafe {
            (self.gather)(&self.index, self.dense.start(), scratch);
            ptr::copy_nonoverlapping(scratch, self.dense.start(), bytes);
        }
        self.index.renumber();
    }

    pub(super) fn reserve(&mut self, additional: usize) {
        // `insert` wants a spare slot even to replace a value, or to fill a hole.
        self.dense
            .grow((self.index.len() + 1).saturating_add(additional));
    }

    pub(super) fn shrink_to_fit(&mut self, scratch: &mut Vec<MaybeUninit<u8>>) {
        self.compact(scratch);
        self.dense.resize(self.index.slot_count());
        self.index.shrink_to_fit();
    }

    /// If a destructor panics, the values behind it leak.
    ///
    /// # Safety
    /// `index` describes the values in the column, and nothing uses them again.
    unsafe fn drop_values(&mut self, index: &SparseIndex) {
        if let Some(drop) = self.drop {
            let (start, size) = (self.dense.start(), self.dense.value_size());
            // SAFETY: each present slot holds a value, and is visited once.
            index.for_each_slot(|slot| unsafe { drop(start.add(slot * size)) });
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

/// Copies the present values to `target`, in index order.
///
/// # Safety
/// `values` is the column of `T` that `index` describes, and `target` has room for all of them.
unsafe fn gather<T>(index: &SparseIndex, values: *const u8, mut target: *mut u8) {
    let size = size_of::<T>();
    // SAFETY: the caller's promise. Copying bytes needs no alignment.
    index.for_each_slot(|slot| unsafe {
        ptr::copy_nonoverlapping(values.add(slot * size), target, size);
        target = target.add(size);
    });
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
