//! The pages of the latest snapshot or restore, and what the world has written since.

use std::mem;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::node::{Page, Spare};
use super::tree::Pages;
use crate::util::{Ones, opaque_debug};

/// Writes are marked by *unit*, such as a word of 64 entities. So many units share one word of marks.
pub(crate) const CHUNK: usize = 64;

/// Invariant: the pages agree with the data wherever a unit has a mark that is not set. Beyond the marks
/// there are no pages, so until the first snapshot there is nothing to mark.
pub(crate) struct Mirror<P: Page> {
    /// Loops on several threads set them. Joining the threads publishes that.
    marks: Vec<AtomicU64>,
    pages: Pages<P>,
    spare: Spare<P>,
}

opaque_debug!(Mirror<P> where [P: Page]);

/// Where the data of a mirror lies.
#[derive(Clone, Copy)]
pub(crate) struct Extent<F> {
    pub chunks: usize,
    /// At least the units of a chunk that hold something.
    pub used: F,
    /// A power of two, up to `CHUNK`.
    pub units_per_page: usize,
}

impl Extent<()> {
    /// The first `units` units.
    pub fn dense(units: usize, units_per_page: usize) -> Extent<impl Fn(usize) -> u64 + Copy> {
        let unused = move |chunk: usize| ((chunk + 1) * CHUNK).saturating_sub(units) as u32;
        Extent {
            chunks: units.div_ceil(CHUNK),
            used: move |chunk| u64::MAX.unbounded_shr(unused(chunk)),
            units_per_page,
        }
    }
}

impl<P: Page> Default for Mirror<P> {
    fn default() -> Self {
        Self {
            marks: Vec::new(),
            pages: Pages::default(),
            spare: Spare::default(),
        }
    }
}

impl<P: Page> Mirror<P> {
    #[inline(always)]
    pub fn mark(&mut self, unit: usize) {
        if self.marks.is_empty() {
            return;
        }
        std::hint::cold_path();
        if let Some(marks) = self.marks.get_mut(unit / CHUNK) {
            *marks.get_mut() |= 1 << (unit % CHUNK);
        }
    }

    /// Marks what `written` picks from the units of a chunk that have no mark yet.
    #[inline(always)]
    pub fn mark_among(&self, chunk: usize, written: impl FnOnce(u64) -> u64) {
        if let Some(marks) = self.marks.get(chunk) {
            let units = written(!marks.load(Relaxed));
            if units != 0 {
                marks.fetch_or(units, Relaxed);
            }
        }
    }

    /// How many chunks have marks.
    pub fn chunks(&self) -> usize {
        self.marks.len()
    }

    /// Has `copy` rewrite each page that may be out of date, and returns a share of all.
    pub fn update(
        &mut self,
        extent: Extent<impl Fn(usize) -> u64>,
        mut copy: impl FnMut(usize, &mut Pages<P>, &mut Spare<P>),
    ) -> Pages<P> {
        // If `copy` panics, this leaves an empty mirror and not a half-written one.
        let mut this = mem::take(self);
        let Self {
            marks,
            pages,
            spare,
        } = &mut this;
        for_each_written(marks, &extent, |number| copy(number, pages, spare));
        spare.keep_for(pages.len());
        this.clear_marks(extent.chunks);
        *self = this;
        self.pages.clone()
    }

    /// The pages in which the data may differ from `target`, in ascending order.
    pub fn differences(
        &self,
        extent: Extent<impl Fn(usize) -> u64>,
        target: &Pages<P>,
    ) -> Vec<usize> {
        let mut numbers = Vec::new();
        for_each_written(&self.marks, &extent, |number| numbers.push(number));
        self.pages
            .differences(target, &mut |number| numbers.push(number));
        // Two runs that are each in order, which this sort merges.
        numbers.sort();
        numbers.dedup();
        numbers
    }

    /// The data, which now lies in so many chunks, has been made equal to `pages`. Returns the old pages.
    pub fn adopt(&mut self, pages: &Pages<P>, chunks: usize) -> Pages<P> {
        self.clear_marks(chunks);
        mem::replace(&mut self.pages, pages.clone())
    }

    /// Gives up the pages, so that all data counts as written.
    pub fn forget(&mut self) -> Pages<P> {
        self.marks.clear();
        mem::take(&mut self.pages)
    }

    /// Keeps only what a snapshot shares.
    pub fn shrink_to_fit(&mut self) {
        self.spare = Spare::default();
        if !self.pages.is_shared() {
            *self = Self::default();
        }
    }

    fn clear_marks(&mut self, chunks: usize) {
        self.marks.iter_mut().for_each(|it| *it.get_mut() = 0);
        let len = self.marks.len().max(chunks);
        self.marks.resize_with(len, AtomicU64::default);
    }
}

fn for_each_written(
    marks: &[AtomicU64],
    extent: &Extent<impl Fn(usize) -> u64>,
    mut visit: impl FnMut(usize),
) {
    let marked = marks.iter().map(|it| it.load(Relaxed));
    let beyond = (marks.len()..extent.chunks).map(&extent.used);
    let (shift, mut last) = (extent.units_per_page.ilog2(), None);
    marked.chain(beyond).enumerate().for_each(|(chunk, units)| {
        for number in Ones(units).map(|unit| (chunk * CHUNK + unit as usize) >> shift) {
            if last.replace(number) != Some(number) {
                visit(number);
            }
        }
    });
}
