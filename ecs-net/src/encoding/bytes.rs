//! The numbers and byte strings that all our formats are made of, as postcard writes them.

use ecs_core::Entity;
use serde::{Deserialize, Serialize};

use crate::error::Malformed;

#[inline]
pub(crate) fn put_number(out: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

pub(crate) fn put_entity(out: &mut Vec<u8>, entity: Entity) {
    put_number(out, entity.index().into());
    put_number(out, entity.to_bits() >> 32);
}

/// For this crate's own types.
pub(crate) fn put(out: &mut Vec<u8>, value: &(impl Serialize + ?Sized)) {
    postcard::to_io(value, out).expect("postcard can write our own types to a vector");
}

/// The bytes that are still to be read. They may be anybody's.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    #[inline]
    pub fn read<T: Deserialize<'a>>(&mut self) -> Result<T, Malformed> {
        let (value, rest) = postcard::take_from_bytes(self.0).map_err(Malformed::new)?;
        self.0 = rest;
        Ok(value)
    }

    /// Reads a number of items that take at least a byte each, so it is safe to allocate for.
    pub fn count(&mut self) -> Result<usize, Malformed> {
        let count = self.read()?;
        (count <= self.0.len())
            .then_some(count)
            .ok_or_else(|| Malformed::new("it is cut short"))
    }

    /// The bytes that `skip` passes over.
    pub fn span(
        &mut self,
        skip: impl FnOnce(&mut Self) -> Result<(), Malformed>,
    ) -> Result<&'a [u8], Malformed> {
        let before = self.0;
        skip(self)?;
        Ok(&before[..before.len() - self.0.len()])
    }

    /// Reads all of `bytes` as one value.
    pub fn whole<T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, Malformed> {
        let mut reader = Self(bytes);
        let value = reader.read()?;
        reader.finish().map(|()| value)
    }

    pub fn finish(self) -> Result<(), Malformed> {
        (self.0.is_empty().then_some(())).ok_or_else(|| Malformed::new("it has bytes left over"))
    }
}
