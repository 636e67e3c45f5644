//! What a snapshot holds of one set, for a few words of entities.

use std::any::Any;
use std::panic::{RefUnwindSafe, UnwindSafe};

use super::bits::{Ones, index_at};
use crate::pages::Page;

const MOST_WORDS: usize = 8;

/// Smaller pages copy less that has not changed, and each costs an allocation and a count.
const PAGE_BYTES: usize = 4096;

/// How many words of entities share a page, for values of this size.
pub(super) fn words_per_page(value_size: usize) -> usize {
    let fitting = PAGE_BYTES / 64 / value_size.max(1);
    1 << fitting.clamp(1, MOST_WORDS).ilog2()
}

pub(crate) struct ValuePage {
    pub first_word: usize,
    /// Who has a value. The words beyond the page's are empty.
    pub bits: [u64; MOST_WORDS],
    /// Theirs, in index order and with no holes.
    pub values: Box<dyn Values>,
}

// Nothing in it changes once it is shared. Without these, no query could be passed to `catch_unwind`.
impl RefUnwindSafe for ValuePage {}
impl UnwindSafe for ValuePage {}

/// A `Vec` of some component.
pub(crate) trait Values: Any + Send + Sync {
    fn clear(&mut self);

    #[cfg(feature = "serde")]
    fn at(&self, position: usize) -> &dyn Any;
}

impl<T: Any + Send + Sync> Values for Vec<T> {
    fn clear(&mut self) {
        Vec::clear(self);
    }

    #[cfg(feature = "serde")]
    fn at(&self, position: usize) -> &dyn Any {
        &self[position]
    }
}

impl dyn Values {
    pub fn typed<T: Any>(&self) -> &[T] {
        let values = (self as &dyn Any).downcast_ref::<Vec<T>>();
        values.expect("a page is used by its own type")
    }

    pub(super) fn typed_mut<T: Any>(&mut self) -> &mut Vec<T> {
        let values = (self as &mut dyn Any).downcast_mut();
        values.expect("a page is used by its own type")
    }
}

impl Page for ValuePage {
    fn clear(&mut self) {
        self.values.clear();
    }
}

impl ValuePage {
    pub fn len(&self) -> usize {
        self.bits.iter().map(|it| it.count_ones() as usize).sum()
    }

    /// The entity index of each value.
    #[inline]
    pub fn indices(&self) -> impl Iterator<Item = u32> {
        let words = self.bits.iter().zip(self.first_word..);
        words.flat_map(|(&bits, word)| Ones(bits).map(move |bit| index_at(word, bit)))
    }
}
