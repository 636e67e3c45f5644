//! Encoded values, as a document holds them. Which kind there is follows from the document's own
//! encoding, so neither says so.

use std::borrow::Cow;

use ron::value::RawValue;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::entity::Entity;
use crate::persist::value::push_number;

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
    Binary(Vec<Entity>, Block<'a>),
}

impl Column<'_> {
    pub fn len(&self) -> usize {
        match self {
            Self::Text(values) => values.len(),
            Self::Binary(owners, _) => owners.len(),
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

/// Two numbers for each id: how far its index is past the one before, and its version.
fn pack(owners: &[Entity]) -> Vec<u8> {
    let (mut bytes, mut last) = (Vec::with_capacity(2 * owners.len()), 0);
    for entity in owners {
        push_number(&mut bytes, entity.index().wrapping_sub(last).into());
        push_number(&mut bytes, entity.version().into());
        last = entity.index();
    }
    bytes
}

fn unpack(mut bytes: &[u8]) -> Option<Vec<Entity>> {
    let (mut owners, mut index) = (Vec::with_capacity(bytes.len() / 2), 0_u32);
    while !bytes.is_empty() {
        let (distance, version): (u32, u32);
        ((distance, version), bytes) = match *bytes {
            [distance @ ..0x80, version @ ..0x80, ref rest @ ..] => {
                ((distance.into(), version.into()), rest)
            }
            _ => postcard::take_from_bytes(bytes).ok()?,
        };
        index = index.wrapping_add(distance);
        owners.push(Entity::from_bits(
            u64::from(version) << 32 | u64::from(index),
        )?);
    }
    Some(owners)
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
            Self::Binary(owners, block) => {
                (Bytes(&pack(owners)), Bytes(block)).serialize(serializer)
            }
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
        let (owners, block) = Deserialize::deserialize(from)?;
        let owners = unpack(owners).ok_or_else(|| D::Error::custom("an id is damaged"))?;
        Ok(Self::Binary(owners, Cow::Borrowed(block)))
    }
}
