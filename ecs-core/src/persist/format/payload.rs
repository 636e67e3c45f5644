//! Encoded values, as a document holds them. Which kind there is follows from the document's own
//! encoding, so neither says so.

use std::borrow::Cow;

use ron::value::RawValue;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::holders::Holders;
use crate::entity::Entity;

pub(crate) type Ron<'a> = Cow<'a, RawValue>;

/// Any number of values in [binary](crate::persist::value::Values).
pub(crate) type Block<'a> = Cow<'a, [u8]>;

/// One value.
pub(crate) enum Payload<'a> {
    Text(Ron<'a>),
    Binary(Block<'a>),
}

/// The values of one component type, each with its entity.
pub(crate) enum Column<'a> {
    Text(Vec<(Entity, Ron<'a>)>),
    Binary(Holders<'a>, Block<'a>),
}

impl Column<'_> {
    pub fn len(&self) -> usize {
        match self {
            Self::Text(values) => values.len(),
            Self::Binary(holders, _) => holders.len(),
        }
    }
}

/// serde would write a slice byte by byte.
struct Bytes<'a>(&'a [u8]);

impl Serialize for Bytes<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}

impl Serialize for Payload<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Text(value) => value.serialize(serializer),
            Self::Binary(block) => serializer.serialize_bytes(block),
        }
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Payload<'a> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Ok(match from.is_human_readable() {
            true => Self::Text(Cow::Borrowed(Deserialize::deserialize(from)?)),
            false => Self::Binary(Cow::Borrowed(Deserialize::deserialize(from)?)),
        })
    }
}

impl Serialize for Column<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Text(values) => values.serialize(serializer),
            Self::Binary(holders, block) => (Bytes(&holders.0), Bytes(block)).serialize(serializer),
        }
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Column<'a> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        if from.is_human_readable() {
            let values = Vec::<(Entity, &RawValue)>::deserialize(from)?.into_iter();
            let values = values.map(|(entity, value)| (entity, Cow::Borrowed(value)));
            return Ok(Self::Text(values.collect()));
        }
        let (holders, block) = Deserialize::deserialize(from)?;
        Ok(Self::Binary(
            Holders(Cow::Borrowed(holders)),
            Cow::Borrowed(block),
        ))
    }
}
