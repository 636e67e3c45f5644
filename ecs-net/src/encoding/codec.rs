//! One of the game's values, to and from bytes.
//!
//! An *encoded* value is a byte for its form, and then the value. The compact form is postcard, which
//! has no names. Some of serde's attributes need names, so such a value goes as a tree instead.

use std::marker::PhantomData;

use ecs_core::{Entity, Shape, Value};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::bytes::Reader;
use super::{shape, skips, tree};
use crate::error::{Malformed, Result};

pub(crate) const COMPACT: u8 = 1;
const TREE: u8 = 2;

/// Turns the ids of one world into those of another.
pub(crate) type IdMap<'a> = &'a mut dyn FnMut(Entity) -> Entity;

pub(crate) struct Codec<T> {
    may_be_compact: bool,
    may_hold_ids: bool,
    of: PhantomData<fn() -> T>,
}

impl<T> Clone for Codec<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Codec<T> {}

impl<T: Serialize + DeserializeOwned> Codec<T> {
    pub fn new(shape: &Shape) -> Self {
        Self {
            may_be_compact: shape::is_bounded(shape),
            may_hold_ids: shape::may_hold_ids(shape),
            of: PhantomData,
        }
    }

    /// Replaces the contents of `out`. `earlier` is empty or came from this function; if the value
    /// is still that, it need not be read back again.
    pub fn encode(self, value: &T, earlier: &[u8], out: &mut Vec<u8>) -> Result {
        out.clear();
        out.push(COMPACT);
        if self.may_be_compact
            && skips::writes_every_field(value)
            && postcard::to_io(value, &mut *out).is_ok()
            && (out == earlier || Reader::whole::<T>(&out[1..]).is_ok())
        {
            return Ok(());
        }
        out.clear();
        out.push(TREE);
        let value = Value::of(value)?;
        tree::write(&value, out)?;
        if out != earlier {
            value.to::<T>()?;
        }
        Ok(())
    }

    /// Reads what follows the form's byte.
    pub fn read(self, form: u8, reader: &mut Reader<'_>) -> Result<T, Malformed> {
        match form {
            COMPACT if self.may_be_compact => reader.read(),
            TREE => tree::read(reader)?.to().map_err(Malformed::new),
            _ => Err(Malformed::new(
                "a value has a form that its type never takes",
            )),
        }
    }

    pub fn decode(self, encoded: &[u8], ids: IdMap<'_>) -> Result<T, Malformed> {
        let mut reader = Reader(encoded);
        let value = self.read(reader.read()?, &mut reader)?;
        reader.finish()?;
        Ok(self
            .mapped(&value, ids)
            .map_err(Malformed::new)?
            .unwrap_or(value))
    }

    /// The value with other ids, or `None` if it holds none. Going through a tree finds them in
    /// any type, with nothing for the game to derive.
    pub fn mapped(self, value: &T, ids: IdMap<'_>) -> ecs_core::Result<Option<T>> {
        if !self.may_hold_ids {
            return Ok(None);
        }
        let (mut tree, mut has_ids) = (Value::of(value)?, false);
        tree.visit_entities(&mut |id| (*id, has_ids) = (ids(*id), true));
        has_ids.then(|| tree.to()).transpose()
    }
}
