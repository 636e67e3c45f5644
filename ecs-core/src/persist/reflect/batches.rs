//! The typed loops behind a binary save, which spare each component several calls through pointers.

use std::any::Any;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::persist::value::{Run, ValueError, Values, Writer, write_value};
use crate::storage::ValuePage;

#[derive(Clone, Copy)]
pub(crate) struct Batches {
    /// Appends the values of a page to a block.
    pub write: fn(&ValuePage, &mut Writer, &mut Run) -> Result<(), ValueError>,
    /// See [`Values::read_plain`]. The values are added to a `Vec` of the type, or else dropped.
    pub read: fn(&mut Values<'_>, usize, Option<&mut dyn Any>) -> usize,
}

impl Batches {
    pub(super) fn of<T: Any + Serialize + DeserializeOwned>() -> Self {
        Self {
            write: write::<T>,
            read: read::<T>,
        }
    }
}

fn write<T: Any + Serialize>(
    page: &ValuePage,
    writer: &mut Writer,
    run: &mut Run,
) -> Result<(), ValueError> {
    for value in page.values.typed::<T>() {
        let start = writer.begin_item();
        write_value(writer, value)?;
        writer.end_item(start, run);
    }
    Ok(())
}

fn read<T: Any + DeserializeOwned>(
    from: &mut Values<'_>,
    most: usize,
    to: Option<&mut dyn Any>,
) -> usize {
    let mut to = to.map(|it| {
        it.downcast_mut::<Vec<T>>()
            .expect("a type reads its own values")
    });
    from.read_plain(most, |value| {
        if let Some(to) = &mut to {
            to.push(value);
        }
    })
}
