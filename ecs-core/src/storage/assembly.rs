//! Putting the copy of a set together from values that come from no world, a page at a time.

use std::any::Any;
use std::sync::Arc;

use super::copies::SetCopy;
use super::page::ValuePage;
use super::paging::Paging;
use super::type_info::TypeInfo;
use crate::pages::{Pages, Spare};

pub(crate) struct Assembly {
    copy: SetCopy,
    paging: Paging,
    spare: Spare<ValuePage>,
}

impl Assembly {
    /// `None` if the type cannot be copied.
    pub fn new(info: &Arc<TypeInfo>) -> Option<Self> {
        let (info, paging, pages) = (info.clone(), *info.set_paging()?, Pages::default());
        let (copy, spare) = (SetCopy { info, pages }, Spare::default());
        Some(Self {
            copy,
            paging,
            spare,
        })
    }

    /// The index at which the page after that of `index` starts.
    pub fn page_end(&self, index: u32) -> u64 {
        (u64::from(index) + 1).next_multiple_of(self.paging.words_per_page as u64 * 64)
    }

    /// Starts the page of these ascending indices, which must be all that it is to have. The result
    /// is an empty `Vec` of the type, which must be given a value for each.
    pub fn page(&mut self, indices: &[u32]) -> Option<&mut dyn Any> {
        let number = *indices.first()? as usize / 64 / self.paging.words_per_page;
        let new = |room| ValuePage {
            first_word: number * self.paging.words_per_page,
            bits: Default::default(),
            values: (self.paging.new_values)(room),
        };
        let page = (self.copy.pages).rewrite((number, indices.len()), &mut self.spare, new)?;
        for &index in indices {
            page.bits[index as usize / 64 - page.first_word] |= 1 << (index % 64);
        }
        Some(&mut *page.values)
    }

    pub fn finish(self) -> SetCopy {
        self.copy
    }
}
