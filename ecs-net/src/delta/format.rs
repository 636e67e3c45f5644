//! The bytes of a delta.
//!
//! ```text
//! removed   a count, and the index of each row that is now empty
//! whole     a count, and the id of each row that has nothing but what follows
//! columns   to the end: a column's number, a count, and for each cell its index, its form and its value
//! ```
//!
//! Indices ascend within a list, and are written as the distance from the one before. A cell's form
//! shares that number, and is 0 for a value that has gone. So a change costs about two bytes and its value.

use ecs_core::Entity;

use super::column::{Columns, Role};
use crate::encoding::{Reader, put_number};
use crate::error::Malformed;

const FORM_BITS: u32 = 2;

/// Takes the rows of a delta.
pub(crate) trait Sink {
    fn remove(&mut self, index: u32);
    fn begin_whole(&mut self, entity: Entity);
    fn cell(&mut self, index: u32, column: usize, cell: &[u8]);
}

/// About how many bytes the rows would take.
#[derive(Default)]
pub(crate) struct DeltaSize(pub usize);

impl Sink for DeltaSize {
    fn remove(&mut self, _: u32) {
        self.0 += 2;
    }

    fn begin_whole(&mut self, _: Entity) {
        self.0 += 3;
    }

    fn cell(&mut self, _: u32, _: usize, cell: &[u8]) {
        self.0 += 1 + cell.len();
    }
}

/// Rows must be written in ascending index.
#[derive(Default)]
pub(crate) struct DeltaWriter {
    removed: List,
    whole: List,
    columns: Vec<List>,
}

#[derive(Default)]
struct List {
    bytes: Vec<u8>,
    count: u64,
    last: u32,
}

impl List {
    /// Returns where the rest of the item goes.
    #[inline]
    fn push(&mut self, index: u32, form: u8) -> &mut Vec<u8> {
        put_number(
            &mut self.bytes,
            u64::from(index - self.last) << FORM_BITS | u64::from(form),
        );
        (self.count, self.last) = (self.count + 1, index);
        &mut self.bytes
    }

    fn drain_into(&mut self, out: &mut Vec<u8>) {
        put_number(out, self.count);
        out.append(&mut self.bytes);
        (self.count, self.last) = (0, 0);
    }
}

impl Sink for DeltaWriter {
    fn remove(&mut self, index: u32) {
        self.removed.push(index, 0);
    }

    fn begin_whole(&mut self, entity: Entity) {
        put_number(self.whole.push(entity.index(), 0), entity.to_bits() >> 32);
    }

    #[inline]
    fn cell(&mut self, index: u32, column: usize, cell: &[u8]) {
        if self.columns.len() <= column {
            self.columns.resize_with(column + 1, List::default);
        }
        let (&form, value) = cell.split_first().unwrap_or((&0, &[]));
        self.columns[column]
            .push(index, form)
            .extend_from_slice(value);
    }
}

impl DeltaWriter {
    /// Appends the delta, and is then ready for another.
    pub fn finish(&mut self, out: &mut Vec<u8>) {
        self.removed.drain_into(out);
        self.whole.drain_into(out);
        for (column, list) in (0..).zip(&mut self.columns).filter(|(_, it)| it.count > 0) {
            put_number(out, column);
            list.drain_into(out);
        }
    }
}

/// A delta of which every value has been checked. Each list is in ascending index.
pub(crate) struct Delta<'a> {
    pub(super) removed: Vec<u32>,
    pub(super) whole: Vec<Entity>,
    pub(super) cells: Vec<Cell<'a>>,
}

pub(super) struct Cell<'a> {
    pub index: u32,
    pub column: usize,
    pub form: u8,
    pub value: &'a [u8],
}

impl<'a> Delta<'a> {
    pub fn read(mut reader: Reader<'a>, columns: &Columns) -> Result<Self, Malformed> {
        let (mut removed, mut whole, mut cells) = (Vec::new(), Vec::new(), Vec::new());
        read_list(&mut reader, |index, _, _| {
            require(index != 0, "it removes the row of the resources")?;
            removed.push(index);
            Ok(())
        })?;
        read_list(&mut reader, |index, _, reader| {
            let id = Entity::from_bits(u64::from(reader.read::<u32>()?) << 32 | u64::from(index));
            whole.push(id.ok_or_else(|| Malformed::new("it has an impossible id"))?);
            Ok(())
        })?;
        let mut least = 0;
        while !reader.0.is_empty() {
            let column: usize = reader.read()?;
            require(
                (least..columns.len()).contains(&column),
                "it names an unknown type",
            )?;
            least = column + 1;
            let is_resource = columns[column].role() == Role::Resource;
            read_list(&mut reader, |index, form, reader| {
                require(
                    is_resource == (index == 0),
                    "it mixes up entities and resources",
                )?;
                let value = match form {
                    0 => &[],
                    _ => reader.span(|it| columns[column].skip(form, it))?,
                };
                cells.push(Cell {
                    index,
                    column,
                    form,
                    value,
                });
                Ok(())
            })?;
        }
        cells.sort_by_key(|it| it.index);
        Ok(Self {
            removed,
            whole,
            cells,
        })
    }

    pub(super) fn has_whole(&self, index: u32) -> bool {
        self.whole
            .binary_search_by_key(&index, |it| it.index())
            .is_ok()
    }

    /// In the order of their columns.
    pub(super) fn cells_of(&self, index: u32) -> &[Cell<'a>] {
        let rest = &self.cells[self.cells.partition_point(|it| it.index < index)..];
        &rest[..rest.partition_point(|it| it.index == index)]
    }
}

fn read_list<'a>(
    reader: &mut Reader<'a>,
    mut item: impl FnMut(u32, u8, &mut Reader<'a>) -> Result<(), Malformed>,
) -> Result<(), Malformed> {
    let mut last = None;
    for _ in 0..reader.count()? {
        let head: u64 = reader.read()?;
        let index = u32::try_from(u64::from(last.unwrap_or(0)) + (head >> FORM_BITS)).ok();
        let index = index.filter(|&it| Some(it) > last);
        last = Some(index.ok_or_else(|| Malformed::new("its entities are out of order"))?);
        item(
            last.unwrap_or(0),
            head as u8 & ((1 << FORM_BITS) - 1),
            reader,
        )?;
    }
    Ok(())
}

pub(super) fn require(condition: bool, problem: &str) -> Result<(), Malformed> {
    condition
        .then_some(())
        .ok_or_else(|| Malformed::new(problem))
}
