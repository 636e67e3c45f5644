//! The buffers of one element type in a snapshot.
//!
//! A buffer is lent whole, so nobody knows which of its elements were written. Where elements can be
//! compared exactly, the pages that turn out the same stay shared.

use std::any::Any;
use std::mem;

use super::buffers::{Buffer, Buffers, Element, Entry};
use super::copies::{AnyBufferCopies, NewCopies};
use crate::pages::{Pages, Spare};
use crate::storage::{AnyBox, Description};

/// In elements and not in bytes, so that a fingerprint is the same on every platform.
const PAGE: usize = 4096;

/// Whether two slices have the same bits.
pub type AreSame<T> = fn(&[T], &[T]) -> bool;

#[doc(hidden)]
impl<T: Element + Clone> Description<Buffers<T>> {
    pub fn buffers_in_pages(mut self, is_shareable: bool, are_same: AreSame<T>) -> Self {
        let new: NewCopies = Box::new(move || {
            Box::new(BufferCopies {
                is_shareable,
                are_same,
                buffers: Vec::new(),
                staged: None,
            })
        });
        self.info.paging = Some(Box::new(new));
        self
    }
}

pub(crate) struct BufferCopies<T> {
    /// Whether an element changes only through `&mut`.
    is_shareable: bool,
    are_same: AreSame<T>,
    /// With their numbers, in ascending order.
    pub buffers: Vec<(u64, Pages<Vec<T>>)>,
    /// During a restore: the new buffers. Those that the world has already are left without elements.
    staged: Option<Buffers<T>>,
}

impl<T: Element + Clone> AnyBufferCopies for BufferCopies<T> {
    fn clear(&mut self) {
        self.buffers.clear();
        self.staged = None;
    }

    fn copy_from(&mut self, source: &dyn AnyBufferCopies) {
        let source: &Self = (source as &dyn Any)
            .downcast_ref()
            .expect("the types match");
        self.buffers.clone_from(&source.buffers);
    }

    fn capture(&mut self, live: &mut dyn Any) {
        let Buffers { entries, spare, .. } = typed::<T>(live);
        self.buffers.clear();
        for entry in entries {
            let Some(elements) = &entry.elements else {
                continue;
            };
            if entry.is_written {
                // If a `Clone` panics, this leaves no pages and not half-written ones.
                let mut pages = mem::take(&mut entry.pages);
                update(&mut pages, elements, self.are_same, spare);
                (entry.pages, entry.is_written) = (pages, !self.is_shareable);
            }
            let pages = match self.is_shareable {
                true => entry.pages.clone(),
                false => mem::take(&mut entry.pages),
            };
            self.buffers.push((entry.number, pages));
        }
        spare.keep_for(self.buffers.iter().map(|(_, pages)| pages.len()).sum());
    }

    fn stage(&mut self, live: Option<&dyn Any>) {
        let live = live.and_then(<dyn Any>::downcast_ref::<Buffers<T>>);
        let staged = self.staged.get_or_insert_with(|| {
            let mut staged = Buffers::from_sorted([]);
            staged
                .entries
                .extend(self.buffers.iter().map(|(number, pages)| Entry {
                    number: *number,
                    elements: None,
                    pages: if self.is_shareable {
                        pages.clone()
                    } else {
                        Pages::default()
                    },
                    is_written: !self.is_shareable,
                }));
            staged
        });
        for (entry, (number, pages)) in staged.entries.iter_mut().zip(&self.buffers) {
            let own = live.and_then(|it| it.entries.get(it.position(Buffer::new(*number)).ok()?));
            let is_there = own.is_some_and(|it| {
                it.elements.is_some() && !it.is_written && it.pages.is_same(pages)
            });
            if !is_there {
                entry.elements.get_or_insert_with(|| join(pages));
            }
        }
    }

    fn take_staged(&mut self, live: Option<&mut dyn Any>) -> Option<AnyBox> {
        let mut staged = self.staged.take()?;
        if let Some(live) = live.map(typed::<T>) {
            for entry in staged.entries.iter_mut().filter(|it| it.elements.is_none()) {
                entry.elements = live.remove(Buffer::new(entry.number));
            }
            staged.spare = mem::take(&mut live.spare);
        }
        Some(Box::new(staged))
    }

    #[cfg(feature = "serde")]
    fn assemble(&self) -> AnyBox {
        let buffers = self
            .buffers
            .iter()
            .map(|(number, pages)| (*number, join(pages)));
        Box::new(Buffers::from_sorted(buffers))
    }

    fn release_pages(&self, live: &mut dyn Any) {
        let Buffers { entries, spare, .. } = typed::<T>(live);
        *spare = Spare::default();
        for entry in entries.iter_mut().filter(|it| !it.pages.is_shared()) {
            (entry.pages, entry.is_written) = (Pages::default(), true);
        }
    }
}

fn typed<T: Element>(live: &mut dyn Any) -> &mut Buffers<T> {
    live.downcast_mut().expect("the types match")
}

fn update<T: Clone>(
    pages: &mut Pages<Vec<T>>,
    elements: &[T],
    are_same: AreSame<T>,
    spare: &mut Spare<Vec<T>>,
) {
    let mut chunks = elements.chunks(PAGE);
    for number in 0..pages.len().max(chunks.len()) {
        let chunk = chunks.next().unwrap_or_default();
        if !pages
            .get(number)
            .is_some_and(|old| old.len() == chunk.len() && are_same(old, chunk))
            && let Some(page) = pages.rewrite((number, chunk.len()), spare, Vec::with_capacity)
        {
            page.extend_from_slice(chunk);
        }
    }
}

fn join<T: Clone>(pages: &Pages<Vec<T>>) -> Vec<T> {
    let mut elements = Vec::with_capacity(pages.iter().map(|(_, page)| page.len()).sum());
    (pages.iter()).for_each(|(_, page)| elements.extend_from_slice(page));
    elements
}
