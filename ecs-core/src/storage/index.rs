//! The sparse half of a set: which entity indices are present, and where their values lie.
//!
//! ```text
//! direct   slot = index - origin     for a type that many entities have; the others leave holes
//! packed   slot = looked up          for a rare type; see `packing`
//! ```

use std::mem;
use std::ops::Range;

use super::bits::{Bits, Ones, index_at, locate};
use super::packing::{Packing, Slots};
use super::stretch::Stretch;
use crate::util::for_each_run_of;

/// The indices that own the slots 0, 1, 2, ... of a direct set.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Window {
    pub origin: u32,
    pub len: u32,
}

impl Window {
    /// As many indices as there are slots, or all that are left.
    pub fn new(origin: u32, slots: usize) -> Self {
        let len = slots.min((u32::MAX - origin) as usize) as u32;
        Self { origin, len }
    }

    #[inline(always)]
    pub fn slot(self, index: u32) -> Option<usize> {
        let slot = index.wrapping_sub(self.origin);
        (slot < self.len).then_some(slot as usize)
    }

    /// False if there are none.
    pub fn covers_all(self, indices: &Bits) -> bool {
        let ends = |span: Range<u32>| self.slot(span.start).and(self.slot(span.end - 1));
        indices.span().and_then(ends).is_some()
    }

    #[inline(always)]
    pub fn covers(self, stretch: Stretch) -> bool {
        let [lowest, highest] = stretch.ends();
        self.slot(lowest).and(self.slot(highest)).is_some()
    }
}

/// Invariant: the window is empty or the packing is, and every present index has a slot in one.
#[derive(Debug, Default)]
pub struct SparseIndex {
    present: Bits,
    len: usize,
    pub(super) window: Window,
    pub(super) packing: Packing,
}

impl SparseIndex {
    #[inline(always)]
    pub fn bits(&self) -> &Bits {
        &self.present
    }

    /// Which of 64 indices are present.
    #[inline(always)]
    pub fn word(&self, word: usize) -> u64 {
        *self.present.word(word)
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn is_direct(&self) -> bool {
        self.window.len != 0
    }

    /// Whether present indices that are neighbours always have neighbouring slots.
    #[inline(always)]
    pub fn is_in_order(&self) -> bool {
        self.packing.disorder() == 0
    }

    #[inline(always)]
    pub fn slots(&self, word: usize) -> Slots<'_> {
        if self.is_direct() {
            Slots::linear((index_at(word, 0) as isize).wrapping_sub(self.window.origin as isize))
        } else {
            self.packing.slots(word)
        }
    }

    /// The slot of a present index.
    #[inline(always)]
    pub(super) fn slot(&self, index: u32) -> usize {
        let (word, bit) = locate(index);
        (self.window.slot(index)).unwrap_or_else(|| self.packing.slots(word).of(bit))
    }

    /// Marks present an index that has a slot. Returns its word as it was.
    #[inline(always)]
    pub(super) fn insert(&mut self, index: u32) -> u64 {
        let before = self.present.insert(index);
        self.len += usize::from(before >> locate(index).1 & 1 == 0);
        before
    }

    /// The usual case of `insert` or `remove`, which takes no call: an index of the window whose word
    /// has others. Returns its slot, or does nothing.
    #[inline(always)]
    pub(super) fn try_flip(&mut self, index: u32, is_present: bool) -> Option<usize> {
        let slot = self.window.slot(index)?;
        self.present.try_flip(index, is_present).then(|| {
            self.len = if is_present {
                self.len - 1
            } else {
                self.len + 1
            };
            slot
        })
    }

    /// Marks present some indices of one word, which have slots. Returns the word as it was.
    #[inline(always)]
    pub(super) fn insert_word(&mut self, word: usize, bits: u64) -> u64 {
        let present = self.present.occupy(word);
        let before = mem::replace(present, *present | bits);
        self.len += count_few(bits & !before);
        before
    }

    /// Marks an index absent, and leaves it its slot. Returns whether it was present.
    #[inline(always)]
    pub(super) fn remove(&mut self, index: u32) -> bool {
        let was_present = self.present.remove(index);
        if was_present {
            self.len -= 1;
        }
        was_present
    }

    /// Marks absent some indices of one word. Returns the word as it was.
    #[inline(always)]
    pub(super) fn remove_word(&mut self, word: usize, bits: u64) -> u64 {
        let before = self.present.remove_word(word, bits);
        self.len -= count_few(before & bits);
        before
    }

    /// See [`Bits::insert_in_page`]. The indices must have slots. Returns whether it did.
    #[inline(always)]
    pub(super) fn insert_in_page(&mut self, page: usize, new: &Bits, mask: &Bits) -> bool {
        let count = self.present.insert_in_page(page, new, mask);
        count.inspect(|count| self.len += count).is_some()
    }

    /// See [`Bits::remove_in_page`]. Returns whether it did.
    #[inline(always)]
    pub(super) fn remove_in_page(&mut self, page: usize, words: u64, indices: &Bits) -> bool {
        let count = self.present.remove_in_page(page, words, indices);
        count.inspect(|count| self.len -= count).is_some()
    }

    /// Untidiness that is not worth a rearrangement, which visits every page whatever it holds.
    #[inline(always)]
    fn slack(&self) -> usize {
        32 + 8 * self.present.page_count()
    }

    /// Whether more than one packed slot in `one_in` is out of order.
    #[inline(always)]
    pub(super) fn is_disordered(&self, one_in: usize) -> bool {
        self.packing.disorder() > self.len / one_in + self.slack()
    }

    /// Whether more than half of the packed slots are holes.
    #[inline(always)]
    pub(super) fn is_hollow(&self) -> bool {
        self.packing.slot_count() > 2 * self.len + self.slack()
    }

    /// How many slots it takes to hold the values where they lie.
    pub(super) fn slots_in_use(&self) -> usize {
        match self.present.span() {
            Some(span) if self.is_direct() => (span.end - self.window.origin) as usize,
            _ => self.packing.slot_count(),
        }
    }

    /// How many slots it takes to add so many values behind those.
    pub(super) fn slots_needed(&self, additional: usize) -> usize {
        self.slots_in_use()
            .saturating_add(additional.saturating_sub(self.packing.vacancies()))
    }

    /// Makes a direct set packed, with each value in the slot that it has.
    pub(super) fn pack_in_place(&mut self) {
        if self.is_direct() {
            let slots = self.slots_in_use();
            let origin = mem::take(&mut self.window).origin;
            self.packing.adopt(&self.present, origin, slots);
        }
    }

    /// The slots of the present indices, in index order, with neighbours joined.
    #[inline]
    pub(super) fn for_each_run(&self, mut visit: impl FnMut(Range<usize>)) {
        let mut run = 0..0;
        let mut add = |first: usize, len: usize| {
            if first != run.end {
                visit(std::mem::replace(&mut run, first..first));
            }
            run.end += len;
        };
        self.present.words().for_each(|(word, &bits)| {
            let slots = self.slots(word);
            if bits == !0 && self.is_in_order() {
                add(slots.of(0), u64::BITS as usize);
            } else {
                Ones(bits).for_each(|bit| add(slots.of(bit), 1));
            }
        });
        visit(run);
    }

    /// The slots of some indices of one word, which have slots, in index order. Neighbours are joined
    /// where there are few enough gaps for that to pay.
    #[inline(always)]
    pub(super) fn for_each_run_in(
        &self,
        word: usize,
        bits: u64,
        mut visit: impl FnMut(usize, usize),
    ) {
        let slots = self.slots(word);
        if self.is_in_order() {
            for_each_run_of(
                bits,
                #[inline(always)]
                |bit, len| visit(slots.of(bit), len),
            );
        } else {
            Ones(bits).for_each(|bit| visit(slots.of(bit), 1));
        }
    }

    /// Gives the indices of the window their slots, or without one packs the present indices.
    pub(super) fn lay_out(&mut self, window: Option<Window>) {
        self.window = window.unwrap_or_default();
        if self.is_direct() {
            self.packing.clear();
        } else {
            self.packing.renumber(&self.present);
        }
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.present.shrink_to_fit();
        self.packing.shrink_to_fit();
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.present.heap_bytes() + self.packing.heap_bytes()
    }
}

/// Baseline x86-64 has no instruction for counting bits, and most changes concern one entity a word.
#[inline(always)]
fn count_few(bits: u64) -> usize {
    if bits & bits.wrapping_sub(1) == 0 {
        usize::from(bits != 0)
    } else {
        bits.count_ones() as usize
    }
}
