use std::ops::Range;

use super::bits::{WORD_BITS, index_at, locate, span_mask};
use crate::entity::Entity;

/// Entities that follow each other in a list, differ, and lie in one word. Bulk calls work on one
/// stretch at a time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stretch {
    bits: u64,
    word: u32,
    len: u8,
    /// Whether each index is one more than the last.
    is_run: bool,
}

impl Stretch {
    #[inline]
    pub fn split(mut entities: &[Entity]) -> impl Iterator<Item = (Self, &[Entity])> {
        std::iter::from_fn(move || {
            let stretch = Self::starting(entities)?;
            Some((stretch, entities.split_off(..stretch.len())?))
        })
    }

    /// Whether a sample finds so few neighbours that going one entity at a time is quicker.
    pub fn are_short(entities: &[Entity]) -> bool {
        let pairs = entities.windows(2).step_by(entities.len() / 16 + 1);
        let word = |entity: Entity| locate(entity.index()).0;
        let apart = pairs.clone().filter(|it| word(it[0]) != word(it[1]));
        2 * apart.count() > pairs.len()
    }

    #[inline]
    fn starting(entities: &[Entity]) -> Option<Self> {
        let first = entities.first()?.index();
        let (word, bit) = locate(first);
        let rest_of_word = &entities[..entities.len().min((WORD_BITS - bit) as usize)];
        let gap = |(offset, it): (usize, &Entity)| it.index() ^ first.wrapping_add(offset as u32);
        let mut gaps = rest_of_word.iter().enumerate().map(gap);
        // Looking at all of them with no branch is faster than looking for the first gap.
        let is_run = gaps.nth(1) == Some(0) && gaps.fold(0, |all, gap| all | gap) == 0;
        let (mut bits, mut len) = (0, 0);
        if is_run {
            len = rest_of_word.len() as u8;
            bits = span_mask(bit, len.into());
        } else {
            for (its_word, bit) in entities.iter().map(|entity| locate(entity.index())) {
                if its_word != word || bits >> bit & 1 != 0 {
                    break;
                }
                (bits, len) = (bits | 1 << bit, len + 1);
            }
        }
        let word = word as u32;
        Some(Self {
            bits,
            word,
            len,
            is_run,
        })
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.len.into()
    }

    #[inline(always)]
    pub fn word(self) -> usize {
        self.word as usize
    }

    #[inline(always)]
    pub fn bits(self) -> u64 {
        self.bits
    }

    /// The lowest index and the highest.
    #[inline(always)]
    pub(super) fn ends(self) -> [u32; 2] {
        [self.bits.trailing_zeros(), self.bits.ilog2()].map(|bit| index_at(self.word(), bit))
    }

    /// Visits the position and the index of each entity until `visit` gives `None`. For a run it
    /// reads no ids, so that the loop can be vectorised.
    #[inline(always)]
    pub(super) fn try_for_each(
        self,
        entities: &[Entity],
        mut visit: impl FnMut(usize, usize) -> Option<()>,
    ) -> Option<()> {
        if self.is_run {
            let first = self.ends()[0] as usize;
            for position in 0..entities.len() {
                visit(position, first + position)?;
            }
        } else {
            for (position, entity) in entities.iter().enumerate() {
                visit(position, entity.index() as usize)?;
            }
        }
        Some(())
    }

    #[inline(always)]
    pub(super) fn run(self) -> Option<Range<usize>> {
        let first = self.ends()[0] as usize;
        self.is_run.then_some(first..first + self.len())
    }
}
