//! The typed loops behind a fingerprint.

use std::any::Any;
use std::ops::Range;

use serde::Serialize;

use crate::error::Result;
use crate::persist::value::Print;
use crate::resource::{BufferCopies, Buffers};
use crate::storage::ValuePage;

/// The digest that a checksum takes of a value, for what `Print` cannot do, or else the error.
pub(crate) type Slow<'a> = &'a dyn Fn(&dyn Any) -> Result<u64>;

pub(crate) struct Prints {
    pub value: fn(&dyn Any, Slow<'_>) -> Result<u64>,
    /// The sum over a page's words, so that it does not matter where pages end.
    pub page: fn(&ValuePage, Slow<'_>) -> Result<u64>,
    /// For the `BufferCopies` of this type.
    pub buffers: fn(&dyn Any, Slow<'_>) -> Result<u64>,
}

impl Prints {
    pub(super) fn of<T: Any + Serialize>() -> Self {
        Self {
            value: |value, slow| {
                let typed: &T = value.downcast_ref().expect("a type prints its own values");
                print(typed, slow).map(Print::finish)
            },
            page: Self::of_any_page,
            buffers: |_, _| unreachable!("only buffers are kept as buffers"),
        }
    }

    fn of_any_page(page: &ValuePage, slow: Slow<'_>) -> Result<u64> {
        by_word(page, |positions, start| {
            let mut values = positions.map(|position| slow(page.values.at(position)));
            values.try_fold(start, |all, digest| Ok(all.word(digest?)))
        })
    }

    pub(super) fn of_page<T: Any + Serialize>(page: &ValuePage, slow: Slow<'_>) -> Result<u64> {
        let values = page.values.typed::<T>();
        by_word(page, |positions, start| {
            (values[positions].iter())
                .try_fold(start, |all, value| Ok(all.then(print(value, slow)?)))
        })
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
fn print<T: Any + Serialize>(value: &T, slow: Slow<'_>) -> Result<Print> {
    let start = Print::new(0);
    match start.value(value) {
        Some(print) => Ok(print),
        None => {
            std::hint::cold_path();
            Ok(start.word(slow(value)?))
        }
    }
}

/// The sum over a page's words. `add` adds the values at some positions to a print.
#[inline(always)]
fn by_word(page: &ValuePage, add: impl Fn(Range<usize>, Print) -> Result<Print>) -> Result<u64> {
    let (mut sum, mut end) = (0u64, 0);
    for (&bits, word) in page
        .bits
        .iter()
        .zip(page.first_word..)
        .filter(|it| *it.0 != 0)
    {
        let start = end;
        end += bits.count_ones() as usize;
        sum = sum.wrapping_add(add(start..end, Print::new(word as u64).word(bits))?.finish());
    }
    Ok(sum)
}
