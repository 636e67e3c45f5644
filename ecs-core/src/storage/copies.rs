//! The components in a snapshot, and taking them.

use std::any::TypeId;
use std::sync::Arc;

use super::bits::PAGE_WORDS;
use super::id::ComponentId;
use super::page::ValuePage;
use super::paging::Paging;
use super::set::SparseSet;
use super::sets::Storage;
use super::type_info::TypeInfo;
use crate::owner::Owner;
use crate::pages::{CHUNK, Extent, Pages};

// A mirror's unit is a word, so its marks line up with the summaries of the presence bits.
const _: () = assert!(CHUNK == PAGE_WORDS);

/// Copies of the sets that are `copy` or `save`. No type has two, and flags come last.
#[derive(Default)]
pub(crate) struct SetCopies(pub Vec<SetCopy>);

#[derive(Clone)]
pub(crate) struct SetCopy {
    pub info: Arc<TypeInfo>,
    pub pages: Pages<ValuePage>,
}

impl SetCopy {
    /// Every value, with its entity index.
    #[cfg(feature = "serde")]
    pub fn any_values(&self) -> impl Iterator<Item = (u32, &dyn std::any::Any)> {
        self.pages.iter().flat_map(|(_, page)| {
            (page.indices().enumerate()).map(|(position, index)| (index, page.values.at(position)))
        })
    }
}

impl Owner for SetCopies {
    type Contents<'a> = &'a [SetCopy];

    fn copy_from(&mut self, Self(sets): &Self) {
        self.0.clone_from(sets);
    }

    fn contents(&self) -> &[SetCopy] {
        let Self(sets) = self;
        &sets[..sets.partition_point(|it| it.info.flag.is_none())]
    }
}

impl SparseSet {
    /// `None` if the type cannot be copied.
    pub(crate) fn copy(&mut self) -> Option<SetCopy> {
        let paging = *self.type_info().set_paging()?;
        let mut mirror = std::mem::take(&mut self.mirror);
        let pages = mirror.update(self.extent(&paging), |number, pages, spare| {
            let first_word = number * paging.words_per_page;
            let bits = std::array::from_fn(|at| match at < paging.words_per_page {
                true => self.index().word(first_word + at),
                false => 0,
            });
            let len = bits.iter().map(|it: &u64| it.count_ones() as usize).sum();
            let new = |room| ValuePage {
                first_word,
                bits,
                values: (paging.new_values)(room),
            };
            if let Some(page) = pages.rewrite((number, len), spare, new) {
                (page.first_word, page.bits) = (first_word, bits);
                (paging.clone_out)(self, page);
            }
        });
        if !paging.is_shareable {
            mirror.forget();
        }
        self.mirror = mirror;
        let info = self.type_info().clone();
        Some(SetCopy { info, pages })
    }

    pub(super) fn extent(&self, paging: &Paging) -> Extent<impl Fn(usize) -> u64 + use<'_>> {
        let present = self.index().bits();
        Extent {
            chunks: present.page_count(),
            used: |chunk| present.summary(chunk),
            units_per_page: paging.words_per_page,
        }
    }
}

impl Storage {
    /// The sets that snapshots are concerned with.
    pub(crate) fn lasting_sets(&self) -> impl Iterator<Item = &SparseSet> {
        self.sets[1..]
            .iter()
            .filter(|set| !set.type_info().is_transient() && !set.is_flag())
    }

    pub(crate) fn copy_into(&mut self, copies: &mut SetCopies) {
        // Only the sets hold state; the rest is derived from them and from the allocator.
        let Self {
            sets,
            ids: _,
            names: _,
            records: _,
            tidying: _,
            disabled: _,
            view: _,
            is_mirrored,
        } = self;
        *is_mirrored = true;
        // First, so that the pages which only the old copies held are filled again.
        copies.0.clear();
        for flags in [false, true] {
            let sets = sets.iter_mut().filter(|set| set.is_flag() == flags);
            copies.0.extend(sets.filter_map(SparseSet::copy));
        }
    }

    #[inline(always)]
    pub(crate) fn is_mirrored(&self) -> bool {
        self.is_mirrored
    }

    /// Notes that a value in this word is lent for writing.
    #[inline]
    pub(crate) fn mark_written(&self, id: ComponentId, word: usize) {
        let mark = |unmarked| unmarked & 1 << (word % CHUNK);
        self.set(id).mirror.mark_among(word / CHUNK, mark);
    }

    /// Like `mark_written`, for a Rust type.
    #[inline(never)]
    pub(crate) fn mark_row_written(&self, component: TypeId, word: usize) {
        self.mark_written(ComponentId(self.ids.get_or_zero(component)), word);
    }

    /// Notes what a loop may write. Among some words of a page, `visited` picks those with a match.
    #[inline(never)]
    pub(crate) fn mark_loop_written(&self, component: TypeId, visited: &dyn Fn(usize, u64) -> u64) {
        let set = self.set(ComponentId(self.ids.get_or_zero(component)));
        for page in 0..set.mirror.chunks() {
            set.mirror.mark_among(page, |unmarked| {
                match unmarked & set.index().bits().summary(page) {
                    0 => 0,
                    words => visited(page, words),
                }
            });
        }
    }

    /// Frees the pages that no snapshot shares.
    pub(crate) fn release_pages(&mut self) {
        self.sets
            .iter_mut()
            .for_each(|it| it.mirror.shrink_to_fit());
        self.is_mirrored = self.sets.iter().any(|it| it.mirror.chunks() > 0);
    }
}
