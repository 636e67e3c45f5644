//! serde for [`Entity`].
//!
//! Our own writers and readers say that they are human-readable, so they meet an id as a newtype. They
//! pass its contents in the compact form, which spares printing and parsing it.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};
use serde::ser::{Impossible, Serialize, Serializer};

use super::error::ValueError;
use crate::entity::{Entity, ParseEntityError};

/// By this name, ids are recognised inside users' types.
pub(super) const ENTITY_NEWTYPE: &str = "EcsEntity";

/// As `"7v3"` in text, and as index and version otherwise.
impl Serialize for Entity {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.serialize_newtype_struct(ENTITY_NEWTYPE, &Id(*self))
        } else {
            (self.index(), self.version()).serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Entity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            return deserializer.deserialize_newtype_struct(ENTITY_NEWTYPE, EntityVisitor);
        }
        let (index, version) = <(u32, u32)>::deserialize(deserializer)?;
        Self::from_bits(u64::from(version) << 32 | u64::from(index))
            .ok_or_else(|| de::Error::custom("an entity's version must be odd"))
    }
}

struct EntityVisitor;

impl<'de> Visitor<'de> for EntityVisitor {
    type Value = Entity;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an entity id such as \"7v3\"")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<Entity, D::Error> {
        if !inner.is_human_readable() {
            let entity = Entity::from_bits(u64::deserialize(inner)?);
            return entity.ok_or_else(|| de::Error::custom(ParseEntityError));
        }
        // Formats that buffer a value first may hand the newtype over twice, or as a list of one.
        inner.deserialize_any(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Entity, A::Error> {
        self.visit_str(&items.next_element::<String>()?.unwrap_or_default())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Entity, E> {
        text.parse()
            .map_err(|_| E::invalid_value(de::Unexpected::Str(text), &self))
    }
}

/// The contents of the newtype.
struct Id(Entity);

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(&self.0)
        } else {
            serializer.serialize_u64(self.0.to_bits())
        }
    }
}

/// Reads as the contents of the newtype.
pub(super) struct IdReader(pub Entity);

impl<'de> Deserializer<'de> for IdReader {
    type Error = ValueError;

    fn is_human_readable(&self) -> bool {
        false
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        visitor.visit_u64(self.0.to_bits())
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option
        unit unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

/// The id in the contents of a newtype that is named `ENTITY_NEWTYPE`.
pub(super) fn id_in<T: Serialize + ?Sized>(contents: &T) -> Result<Entity, ValueError> {
    contents.serialize(IdWriter)
}

/// For an id that is to be saved or summed.
#[inline]
pub(crate) fn refuse_view(entity: Entity) -> Result<Entity, ValueError> {
    match entity.is_view() {
        true => Err(ValueError::new(format_args!(
            "{entity} is a view entity, whose id means nothing to the simulation; keep it in a `transient` type"
        ))),
        false => Ok(entity),
    }
}

struct IdWriter;

fn no_id() -> ValueError {
    ValueError::new(ParseEntityError)
}

macro_rules! refuse {
    ($($method:ident $(<$T:ident>)? ($($ty:ty),*) $(-> $Parts:ident)?;)*) => {$(
        fn $method$(<$T: Serialize + ?Sized>)?(
            self,
            $(_: $ty),*
        ) -> Result<refuse!(@output $($Parts)?), ValueError> {
            Err(no_id())
        }
    )*};
    (@output) => { Entity };
    (@output $Parts:ident) => { Self::$Parts };
}

impl Serializer for IdWriter {
    type Ok = Entity;
    type Error = ValueError;
    type SerializeSeq = Impossible<Entity, ValueError>;
    type SerializeTuple = Self::SerializeSeq;
    type SerializeTupleStruct = Self::SerializeSeq;
    type SerializeTupleVariant = Self::SerializeSeq;
    type SerializeMap = Self::SerializeSeq;
    type SerializeStruct = Self::SerializeSeq;
    type SerializeStructVariant = Self::SerializeSeq;

    fn is_human_readable(&self) -> bool {
        false
    }

    #[inline]
    fn serialize_u64(self, bits: u64) -> Result<Entity, ValueError> {
        Entity::from_bits(bits).ok_or_else(no_id)
    }

    /// An id that serde has buffered is text already.
    fn serialize_str(self, text: &str) -> Result<Entity, ValueError> {
        text.parse().map_err(ValueError::new)
    }

    refuse! {
        serialize_bool(bool); serialize_char(char); serialize_bytes(&[u8]);
        serialize_i8(i8); serialize_i16(i16); serialize_i32(i32); serialize_i64(i64);
        serialize_u8(u8); serialize_u16(u16); serialize_u32(u32);
        serialize_f32(f32); serialize_f64(f64);
        serialize_none(); serialize_some<T>(&T); serialize_unit(); serialize_unit_struct(&str);
        serialize_unit_variant(&str, u32, &str);
        serialize_newtype_struct<T>(&str, &T);
        serialize_newtype_variant<T>(&str, u32, &str, &T);
        serialize_seq(Option<usize>) -> SerializeSeq;
        serialize_tuple(usize) -> SerializeSeq;
        serialize_tuple_struct(&str, usize) -> SerializeSeq;
        serialize_tuple_variant(&str, u32, &str, usize) -> SerializeSeq;
        serialize_map(Option<usize>) -> SerializeSeq;
        serialize_struct(&str, usize) -> SerializeSeq;
        serialize_struct_variant(&str, u32, &str, usize) -> SerializeSeq;
    }
}
