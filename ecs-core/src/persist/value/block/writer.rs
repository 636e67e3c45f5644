//! Puts a block together.

use std::collections::HashMap;

use super::tag::{LAYOUT_PER_BYTE, Tag};
use crate::entity::Entity;

#[derive(Default)]
pub(crate) struct Writer {
    data: Vec<u8>,
    /// The layouts that are being written, with the innermost last.
    open: Vec<u8>,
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
#[derive(Default)]
pub(crate) struct Run {
    layout: usize,
    /// Where their count lies in the data.
    count_at: usize,
    /// How many more the count can take.
    room: u8,
}

#[inline]
fn push_number(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

#[inline]
fn push_counted(bytes: &mut Vec<u8>, contents: &[u8]) {
    push_number(bytes, contents.len() as u64);
    bytes.extend_from_slice(contents);
}

impl Writer {
    #[inline]
    pub fn tag(&mut self, tag: Tag) {
        self.open.push(tag as u8);
    }

    #[inline]
    pub fn field(&mut self, name: &str) {
        self.tag(Tag::Field);
        push_counted(&mut self.open, name.as_bytes());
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
            layout: self.open.len(),
        }
    }

    /// Ends an item of a list, an entry of a map or a value of the block.
    #[inline]
    pub fn end_item(&mut self, start: Start, run: &mut Run) {
        if run.room == 0 || *self.layouts[run.layout - 1] != self.open[start.layout..] {
            *run = self.insert_run(start);
        }
        self.data[run.count_at] += 1;
        run.room -= 1;
        self.close_layout(start);
    }

    /// Puts the header of an empty run before the data of an item.
    fn insert_run(&mut self, start: Start) -> Run {
        let (layout, end) = (self.layout_since(start), self.data.len());
        push_number(&mut self.data, layout as u64);
        self.data.push(0);
        let header = self.data.len() - end;
        self.data[start.data..].rotate_right(header);
        Run {
            layout,
            count_at: start.data + header - 1,
            room: u8::MAX,
        }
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
        let layout = &self.open[start.layout..];
        self.numbers.get(layout).copied().unwrap_or_else(|| {
            self.layouts.push(layout.into());
            self.numbers.insert(layout.into(), self.layouts.len());
            self.layouts.len()
        })
    }

    #[inline]
    fn close_layout(&mut self, start: Start) {
        self.followed = self.followed.saturating_add(self.open.len() - start.layout);
        self.open.truncate(start.layout);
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
