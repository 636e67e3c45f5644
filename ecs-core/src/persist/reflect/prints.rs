//! The typed loops behind a fingerprint.

use std::any::Any;

use serde::Serialize;

use crate::error::Result;
use crate::persist::value::Print;
use crate::resource::{BufferCopies, Buffers};
use crate::storage::ValuePage;

/// The digest that a checksum takes of a value, for what `Print` cannot do, or else the error.
pub(crate) type Slow<'a> = &'a dyn Fn(&dyn Any) -> Result<u64>;

pub(crate) struct Prints {
    pub value: fn(&dyn Any, Slow<'_>) -> Result<u64>,
    /// The sum over a page's values, so that it does not matter where pages end.
    pub page: fn(&ValuePage, Slow<'_>) -> Result<u64>,
    /// For the `BufferCopies` of this type.
    pub buffers: fn(&dyn Any, Slow<'_>) -> Result<u64>,
}

impl Prints {
    pub(super) fn of<T: Any + Serialize>() -> Self {
        Self {
            value: |value, slow| {
                let typed: &T = value.downcast_ref().expect("a type prints its own values");
                print(0, typed, slow)
            },
            page: |page, slow| {
                let mut values = page.indices().enumerate();
                values.try_fold(0, |sum: u64, (position, index)| {
                    let print = Print::new(index.into()).word(slow(page.values.at(position))?);
                    Ok(sum.wrapping_add(print.finish()))
                })
            },
            buffers: |_, _| unreachable!("only buffers are kept as buffers"),
        }
    }

    pub(super) fn of_page<T: Any + Serialize>(page: &ValuePage, slow: Slow<'_>) -> Result<u64> {
        let (mut values, mut sum) = (page.values.typed::<T>().iter(), 0u64);
        for indices in page.indices_by_word() {
            for (index, value) in indices.zip(&mut values) {
                sum = sum.wrapping_add(print(index.into(), value, slow)?);
            }
        }
        Ok(sum)
    }

    pub(super) fn of_buffers<T: Any + Serialize + Clone>(
        copies: &dyn Any,
        slow: Slow<'_>,
    ) -> Result<u64> {
        let copies: &BufferCopies<T> = copies
            .downcast_ref()
            .expect("a type prints its own buffers");
        let mut all = Print::new(0);
        for (number, pages) in &copies.buffers {
            let digest = pages.digest(&mut |number, elements| {
                let start = Print::new(number as u64);
                let alone = || Buffers::from_sorted([(0, elements.clone())]);
                (start.value(elements))
                    .map_or_else(|| slow(&alone()).map(|it| start.word(it)), Ok)
                    .map(Print::finish)
            });
            all = all.word(*number).word(digest?);
        }
        Ok(all.finish())
    }
}

#[inline(always)]
fn print<T: Any + Serialize>(seed: u64, value: &T, slow: Slow<'_>) -> Result<u64> {
    let start = Print::new(seed);
    match start.value(value) {
        Some(print) => Ok(print.finish()),
        None => {
            std::hint::cold_path();
            Ok(start.word(slow(value)?).finish())
        }
    }
}
