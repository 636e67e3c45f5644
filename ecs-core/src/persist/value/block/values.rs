//! The values of a block, one after another.

use std::cell::Cell;
use std::marker::PhantomData;

use serde::de::DeserializeOwned;

use super::super::error::ValueError;
use super::super::unread::Unread;
use super::cursor::{Cursor, Layouts, Place, Run};
use super::exact::Exact;
use super::reader::{MapId, Reader};
use super::tag::LAYOUT_PER_BYTE;

type Result<T = ()> = std::result::Result<T, ValueError>;

pub(crate) struct Values<'a> {
    layouts: Layouts<'a>,
    data: &'a [u8],
    map_id: Option<MapId<'a>>,
    /// Before the current value, which can be read any number of times.
    before: (Place, Run),
    /// After it, once it has been read.
    after: Cell<(Place, Run)>,
}

impl<'a> Values<'a> {
    pub fn open(block: &'a [u8]) -> Result<Self> {
        let (layouts, data) = Layouts::parse(block).map_err(ValueError::damaged)?;
        let start = Place {
            step: 0,
            offset: 0,
            allowance: block.len().saturating_mul(LAYOUT_PER_BYTE),
        };
        Ok(Self {
            layouts,
            data,
            map_id: None,
            before: (start, Run::default()),
            after: (start, Run::default()).into(),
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
        let (mut reader, run) = self.reader(unread)?;
        let value = reader.part(PhantomData::<T>)?;
        self.after.set((reader.cursor.place, run));
        Ok(value)
    }

    /// A reader at the current value, and what is left of the run after that.
    fn reader<'r>(&'r self, unread: &'r Unread) -> Result<(Reader<'r>, Run)> {
        let (place, mut run) = self.before;
        let mut cursor = Cursor::new(&self.layouts, self.data, place);
        cursor.enter_item(&mut run)?;
        Ok((Reader::new(cursor, unread, self.map_id), run))
    }

    /// Reads at most so many values, with their ids as they are, and returns how many it has moved past.
    /// It stops before one that takes [`read`](Self::read), since it is not exactly what its type asks for.
    #[inline]
    pub fn read_plain<T: DeserializeOwned>(
        &mut self,
        most: usize,
        mut take: impl FnMut(T),
    ) -> usize {
        let ((mut place, mut run), mut count) = (self.before, 0);
        let (mut reader, mut ahead) = (
            Exact::new(Cursor::new(&self.layouts, self.data, place)),
            run,
        );
        while count < most
            && let Some(value) = reader.value(&mut ahead)
        {
            (place, run, count) = (reader.cursor.place, ahead, count + 1);
            take(value);
        }
        self.before = (place, run);
        self.after.set(self.before);
        count
    }

    /// Moves past the current value, which must have been read.
    #[inline]
    pub fn advance(&mut self) {
        self.before = self.after.get();
    }

    /// Checks that the value which was read last is the last.
    pub fn finish(&self) -> Result {
        let (end, run) = self.after.get();
        let may_be_padded = end.allowance < LAYOUT_PER_BYTE;
        if run.left > 0 || end.offset < self.data.len() && !may_be_padded {
            return Err(ValueError::damaged("bytes are left over"));
        }
        Ok(())
    }
}
