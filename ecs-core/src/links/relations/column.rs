//! The values of one relation, with their type erased.

use std::any::Any;

use crate::storage::AnyBox;

/// A `Vec<Option<R>>`. Only `clear` and a `resize` downwards run destructors.
pub(crate) trait Column: Any + Send + Sync {
    fn len(&self) -> usize;
    fn get(&self, position: usize) -> Option<&dyn Any>;
    fn get_mut(&mut self, position: usize) -> Option<&mut dyn Any>;
    fn resize(&mut self, len: usize);
    fn push_boxed(&mut self, value: AnyBox);

    /// Swaps `len` values from `position` with those of `other` from `other_position`.
    fn swap(&mut self, position: usize, other: &mut dyn Column, other_position: usize, len: usize);

    /// Takes a value out. If it has a destructor, it goes to the end of `spent`.
    fn retire(&mut self, position: usize, spent: &mut dyn Column);

    fn clear(&mut self);
    fn shrink_to_fit(&mut self);
}

const OWN_TYPE: &str = "a column is used by its own type";

impl dyn Column {
    #[inline]
    pub fn typed<R: Any>(&self) -> &[Option<R>] {
        let values = (self as &dyn Any).downcast_ref::<Vec<_>>();
        values.expect(OWN_TYPE)
    }

    #[inline]
    pub fn typed_mut<R: Any>(&mut self) -> &mut Vec<Option<R>> {
        (self as &mut dyn Any).downcast_mut().expect(OWN_TYPE)
    }
}

impl<R: Any + Send + Sync> Column for Vec<Option<R>> {
    fn len(&self) -> usize {
        Vec::len(self)
    }

    fn get(&self, position: usize) -> Option<&dyn Any> {
        Some(self[position].as_ref()?)
    }

    fn get_mut(&mut self, position: usize) -> Option<&mut dyn Any> {
        Some(self[position].as_mut()?)
    }

    fn push_boxed(&mut self, value: AnyBox) {
        self.push(Some(*value.downcast().expect(OWN_TYPE)));
    }

    fn resize(&mut self, len: usize) {
        self.resize_with(len, || None);
    }

    fn swap(&mut self, position: usize, other: &mut dyn Column, other_position: usize, len: usize) {
        self[position..][..len].swap_with_slice(&mut other.typed_mut()[other_position..][..len]);
    }

    fn retire(&mut self, position: usize, spent: &mut dyn Column) {
        let value = self[position].take();
        if std::mem::needs_drop::<R>() {
            spent.typed_mut().push(value);
        }
    }

    fn clear(&mut self) {
        Vec::clear(self);
    }

    fn shrink_to_fit(&mut self) {
        Vec::shrink_to_fit(self);
    }
}
