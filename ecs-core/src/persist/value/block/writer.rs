//! Puts a block together.

use std::collections::HashMap;

use super::tag::{LAYOUT_PER_BYTE, Tag};
use crate::entity::Entity;

#[derive(Default)]
pub(crate) struct Writer {
    data: Vec<u8>,
    /// Up to `top`, the layouts that are being written, with the innermost last. Beyond it lies what
    /// was written before, which the next item of a list will mostly repeat.
    open: Vec<u8>,
    top: usize,
    /// How often `open` has had to be changed.
    changes: u64,
    layouts: Vec<Box<[u8]>>,
    numbers: HashMap<Box<[u8]>, usize>,
    /// The bytes of layout that a reader will follow.
    followed: usize,
    has_ids: bool,
}

/// Where a value that has a layout of its own starts.
#[derive(Clone, Copy)]
pub(crate) struct Start {
    data: usize,
    layout: usize,
}

/// The latest neighbours of one layout, among the items of a list or the values of a block.
#[derive(Clone, Copy, Default)]
pub(crate) struct Run {
    layout: usize,
    /// The writer's `top` and `changes` after the last of them.
    mark: (usize, u64),
    /// Where their count lies in the data.
    count_at: usize,
    /// How many more the count can take.
    room: u8,
}

/// Gives the bytes of a varint.
#[inline]
fn varint(mut number: u64, mut push: impl FnMut(u8)) {
    while number >= 0x80 {
        push(number as u8 | 0x80);
        number >>= 7;
    }
    push(number as u8);
}

/// Appends what postcard would, several times as fast.
#[inline]
pub(crate) fn push_number(bytes: &mut Vec<u8>, number: u64) {
    varint(number, |byte| bytes.push(byte));
}

#[inline]
fn push_counted(bytes: &mut Vec<u8>, contents: &[u8]) {
    push_number(bytes, contents.len() as u64);
    bytes.extend_from_slice(contents);
}

impl Writer {
    #[inline]
    pub fn tag(&mut self, tag: Tag) {
        self.push_layout(tag as u8);
    }

    #[inline(always)]
    fn push_layout(&mut self, byte: u8) {
        let top = self.top;
        if self.open.get(top) != Some(&byte) {
            self.change_byte(byte);
        }
        self.top = top + 1;
    }

    #[cold]
    fn change_byte(&mut self, byte: u8) {
        self.change_layout(&[byte]);
    }

    #[inline(always)]
    pub fn field(&mut self, name: &str) {
        self.tag(Tag::Field);
        varint(name.len() as u64, |byte| self.push_layout(byte));
        self.extend_layout(name.as_bytes());
    }

    #[inline(always)]
    fn extend_layout(&mut self, bytes: &[u8]) {
        let end = self.top + bytes.len();
        if self.open.get(self.top..end) != Some(bytes) {
            self.change_layout(bytes);
        }
        self.top = end;
    }

    #[cold]
    fn change_layout(&mut self, bytes: &[u8]) {
        let end = self.top + bytes.len();
        self.open.resize(self.open.len().max(end), 0);
        self.open[self.top..end].copy_from_slice(bytes);
        self.changes += 1;
    }

    #[inline]
    pub(super) fn fixed<const N: usize>(&mut self, tag: Tag, bytes: [u8; N]) {
        self.tag(tag);
        self.data.extend_from_slice(&bytes);
    }

    #[inline]
    pub(super) fn number(&mut self, tag: Tag, number: u64) {
        self.tag(tag);
        push_number(&mut self.data, number);
    }

    #[inline]
    pub fn counted(&mut self, tag: Tag, bytes: &[u8]) {
        self.tag(tag);
        push_counted(&mut self.data, bytes);
    }

    #[inline]
    pub(super) fn entity(&mut self, entity: Entity) {
        self.has_ids = true;
        self.number(Tag::Entity, entity.index().into());
        push_number(&mut self.data, entity.version().into());
    }

    /// Makes room for so many more times what has been written. The first values may be far larger than
    /// the rest, so it asks for no more than a few megabytes.
    pub fn reserve_times(&mut self, times: usize) {
        let bytes = self.data.len().saturating_mul(times).min(8 << 20);
        self.data.reserve(bytes + bytes / 16);
    }

    /// Whether an entity id has been written.
    pub fn has_ids(&self) -> bool {
        self.has_ids
    }

    /// Starts an option, a variant, a list or a map, whose first number is known only at its end.
    #[inline]
    pub fn begin(&mut self, tag: Tag) -> Start {
        self.number(tag, 0);
        self.begin_item()
    }

    /// Ends the contents of an option or a variant.
    pub fn end_contents(&mut self, start: Start) {
        let layout = self.layout_since(start);
        self.close_layout(start);
        self.set_first_number(start, layout);
    }

    /// Ends a list or a map.
    #[inline]
    pub fn end_items(&mut self, start: Start, count: usize) {
        self.set_first_number(start, count);
    }

    #[inline]
    pub fn begin_item(&self) -> Start {
        Start {
            data: self.data.len(),
            layout: self.top,
        }
    }

    /// Ends an item of a list, an entry of a map or a value of the block.
    #[inline]
    pub fn end_item(&mut self, start: Start, run: &mut Run) {
        if run.room == 0 || run.mark != (self.top, self.changes) {
            self.check_run(start, run);
        }
        self.data[run.count_at] += 1;
        run.room -= 1;
        self.close_layout(start);
    }

    /// Starts another run, unless the item fits into this one after all.
    fn check_run(&mut self, start: Start, run: &mut Run) {
        if run.room == 0 || *self.layouts[run.layout - 1] != self.open[start.layout..self.top] {
            self.start_run(start, run);
        }
        run.mark = (self.top, self.changes);
    }

    /// Puts the header of an empty run before the data of an item.
    fn start_run(&mut self, start: Start, run: &mut Run) {
        let (layout, end) = (self.layout_since(start), self.data.len());
        push_number(&mut self.data, layout as u64);
        self.data.push(0);
        let header = self.data.len() - end;
        self.data[start.data..].rotate_right(header);
        (run.layout, run.count_at, run.room) = (layout, start.data + header - 1, u8::MAX);
    }

    /// Replaces the zero that `begin` wrote.
    fn set_first_number(&mut self, start: Start, number: usize) {
        if number < 0x80 {
            return self.data[start.data - 1] = number as u8;
        }
        self.data[start.data - 1] = number as u8 | 0x80;
        let end = self.data.len();
        push_number(&mut self.data, number as u64 >> 7);
        let rest = self.data.len() - end;
        self.data[start.data..].rotate_right(rest);
    }

    fn layout_since(&mut self, start: Start) -> usize {
        let layout = &self.open[start.layout..self.top];
        self.numbers.get(layout).copied().unwrap_or_else(|| {
            self.layouts.push(layout.into());
            self.numbers.insert(layout.into(), self.layouts.len());
            self.layouts.len()
        })
    }

    #[inline]
    fn close_layout(&mut self, start: Start) {
        self.followed = self.followed.saturating_add(self.top - start.layout);
        self.top = start.layout;
    }

    /// The layouts, the data and any padding.
    pub fn finish(self) -> Vec<u8> {
        let (mut block, mut table) = (self.data, Vec::new());
        push_number(&mut table, self.layouts.len() as u64);
        for layout in &self.layouts {
            push_counted(&mut table, layout);
        }
        let least = self.followed.div_ceil(LAYOUT_PER_BYTE);
        let len = least.max(table.len() + block.len());
        block.reserve_exact(len - block.len());
        block.splice(..0, table);
        block.resize(len, 0);
        block.shrink_to_fit();
        block
    }
}
