use std::ops::Range;

use super::bits::{WORD_BITS, locate, span_mask};
use crate::entity::Entity;

/// One or more consecutive indices, all in one word.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stretch {
    first: u32,
    len: u32,
}

impl Stretch {
    /// The indices of these entities, in the same order.
    pub fn split(mut entities: &[Entity]) -> impl Iterator<Item = (Self, &[Entity])> {
        std::iter::from_fn(move || {
            let first = entities.first()?.index();
            let room = (WORD_BITS - locate(first).1) as usize;
            let gaps = || {
                let offsets = entities[..room.min(entities.len())].iter().enumerate();
                offsets.map(|(offset, entity)| entity.index() ^ first.wrapping_add(offset as u32))
            };
            // Looking at all of them with no branch is faster than looking for the first gap.
            let len = match entities
                .get(1)
                .map(|second| second.index().wrapping_sub(first))
            {
                Some(1) if gaps().fold(0, |all, gap| all | gap) == 0 => gaps().len(),
                Some(1) => gaps().take_while(|&gap| gap == 0).count(),
                _ => 1,
            };
            let stretch = Self {
                first,
                len: len as u32,
            };
            Some((stretch, entities.split_off(..len)?))
        })
    }

    #[inline(always)]
    pub(super) fn first(self) -> u32 {
        self.first
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.len as usize
    }

    #[inline(always)]
    pub fn word(self) -> usize {
        locate(self.first).0
    }

    #[inline(always)]
    pub fn bits(self) -> u64 {
        span_mask(locate(self.first).1, self.len)
    }

    #[inline(always)]
    pub(super) fn indices(self) -> Range<u32> {
        self.first..self.first + self.len
    }
}
