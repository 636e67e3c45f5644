//! Values of a set as `dyn Any`, for reflection and saves.

use std::any::{Any, TypeId};
use std::sync::Arc;

use super::component::Component;
use super::layout::Housekeeping;
use super::set::SparseSet;
use super::type_info::{AnyBox, TypeInfo};

impl SparseSet {
    /// The value at `index`, if there is one and its type is reflected. The pointer is valid; whether
    /// it may be read or written is for the caller to know.
    pub(crate) fn any_value(&self, index: u32) -> Option<*mut dyn Any> {
        let is_present = self.index.bits().contains(index);
        let slot = is_present.then(|| self.index.slot(index))?;
        Some((self.info.eraser?.as_any)(self.dense.slot(slot)))
    }

    /// Every value with its entity index, if the type is reflected.
    ///
    /// # Safety
    /// Nothing writes the values meanwhile.
    pub(crate) unsafe fn any_values(&self) -> impl Iterator<Item = (u32, &dyn Any)> {
        // SAFETY: the caller's promise.
        self.index
            .bits()
            .indices()
            .filter_map(|index| Some((index, unsafe { &*self.any_value(index)? })))
    }

    /// Takes a new definition of the same run-time type, and lets `refit` adjust each value.
    pub(in crate::storage) fn redefine<T: Component>(
        &mut self,
        info: &Arc<TypeInfo>,
        mut refit: impl FnMut(&mut T),
    ) {
        assert!(self.info.is_same_type(info) && info.rust_type() == TypeId::of::<T>());
        self.info = info.clone();
        let values = self.values::<T>();
        // SAFETY: each present slot holds a `T`, and `&mut self` keeps out everything else.
        self.index
            .for_each_run(|run| run.for_each(|slot| refit(unsafe { &mut *values.add(slot) })));
    }

    /// Does nothing unless the value is of this set's type, and that is reflected.
    pub(crate) fn insert_any(&mut self, index: u32, value: AnyBox) {
        if let Some(eraser) = self.info.eraser {
            (eraser.insert)(self, index, value);
        }
    }

    pub(in crate::storage) fn insert_checked<T: Component>(&mut self, index: u32, value: T) {
        assert_eq!(self.info.rust_type(), TypeId::of::<T>());
        // SAFETY: checked just now.
        drop(unsafe { self.insert(index, value, &mut Housekeeping::default()) });
    }
}
