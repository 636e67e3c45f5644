//! The values of a block, one after another.

use std::cell::Cell;

use serde::de::DeserializeOwned;

use super::super::error::ValueError;
use super::super::unread::Unread;
use super::cursor::{Cursor, Layout, Run};
use super::de::{MapId, Reader};
use super::tag::LAYOUT_PER_BYTE;

type Result<T = ()> = std::result::Result<T, ValueError>;

pub(crate) struct Values<'a> {
    layouts: Vec<Layout<'a>>,
    data: &'a [u8],
    map_id: Option<MapId<'a>>,
    /// Before the current value, which can be read any number of times.
    before: Progress,
    /// After it, once it has been read.
    after: Cell<Progress>,
}

#[derive(Clone, Copy)]
struct Progress {
    offset: usize,
    allowance: usize,
    run: Run,
}

impl<'a> Values<'a> {
    pub fn open(block: &'a [u8]) -> Result<Self> {
        let (layouts, data): (Vec<&[u8]>, _) =
            postcard::take_from_bytes(block).map_err(ValueError::damaged)?;
        let layouts = layouts.into_iter().map(Layout::parse);
        let start = Progress {
            offset: 0,
            allowance: block.len().saturating_mul(LAYOUT_PER_BYTE),
            run: Run::default(),
        };
        Ok(Self {
            layouts: (layouts.collect::<postcard::Result<_>>()).map_err(ValueError::damaged)?,
            data,
            map_id: None,
            before: start,
            after: start.into(),
        })
    }

    /// Has each entity id replaced as it is read.
    pub fn with_ids(self, map_id: MapId<'a>) -> Self {
        let map_id = Some(map_id);
        Self { map_id, ..self }
    }

    /// Reads the current value.
    #[inline]
    pub fn read<T: DeserializeOwned>(&self, unread: &Unread) -> Result<T> {
        let Progress {
            offset,
            allowance,
            mut run,
        } = self.before;
        let mut cursor = Cursor::new(&self.layouts, &self.data[offset..], allowance);
        cursor.enter_item(&mut run)?;
        let mut reader = Reader::new(cursor, unread, self.map_id);
        let value = reader.part(|reader| T::deserialize(reader))?;
        self.after.set(Progress {
            offset: self.data.len() - reader.cursor.data.len(),
            allowance: reader.cursor.allowance,
            run,
        });
        Ok(value)
    }

    /// Moves past the current value, which must have been read.
    #[inline]
    pub fn advance(&mut self) {
        self.before = self.after.get();
    }

    /// Checks that the value which was read last is the last.
    pub fn finish(&self) -> Result {
        let end = self.after.get();
        let may_be_padded = end.allowance < LAYOUT_PER_BYTE;
        if end.run.left > 0 || end.offset < self.data.len() && !may_be_padded {
            return Err(ValueError::damaged("bytes are left over"));
        }
        Ok(())
    }
}
