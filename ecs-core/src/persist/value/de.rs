//! From a [`Value`] to a Rust value.

use std::any::type_name;

use serde::de::value::StrDeserializer;
use serde::de::{
    self, DeserializeOwned, DeserializeSeed, Deserializer, Error as _, IgnoredAny, Visitor,
};

use super::error::{ValueError, short_name};
use super::guess::note_guess;
use super::path::position_named;
use super::tree::{Name, Names, Value, is_positional};

type Result<T> = std::result::Result<T, ValueError>;

#[derive(Clone, Copy)]
pub(super) struct Reader<'a>(pub &'a Value);

fn read_items<'de, V: Visitor<'de>>(parts: Parts<'_>, visitor: V) -> Result<V::Value> {
    let mut items = Items { parts, read: 0 };
    let value = visitor.visit_seq(&mut items)?;
    items.finish().map(|()| value)
}

fn read_entries<'de, V: Visitor<'de>>(rest: Pairs<'_>, visitor: V) -> Result<V::Value> {
    visitor.visit_map(Entries::new(rest, None))
}

fn read_fields<'de, V: Visitor<'de>>(fields: &[(Name, Value)], visitor: V) -> Result<V::Value> {
    read_entries(Pairs::Fields(fields), visitor)
}

/// The fields of a tuple, in the order of the positions that name them.
fn by_position(fields: &[(Name, Value)], len: usize) -> Result<Vec<&Value>> {
    let mut items = vec![None; len];
    for (name, value) in fields {
        let item = position_named(name).and_then(|position| items.get_mut(position));
        let unknown = format_args!("there are only {len} fields, counted from 0");
        *item.ok_or_else(|| ValueError::new(unknown).within(name))? = Some(value);
    }
    if let Some(position) = items.iter().position(Option::is_none) {
        return Err(ValueError::new("this field needs a value").within(position));
    }
    Ok(items.into_iter().flatten().collect())
}

/// Checks a number that is to become an `f32`. serde would make it infinite without a word.
pub(super) fn narrowed(number: f64) -> Result<f64> {
    if number.is_finite() && (number as f32).is_infinite() {
        return Err(ValueError::new(format_args!(
            "{number:e} is too large for an f32"
        )));
    }
    Ok(number)
}

impl Reader<'_> {
    /// The first key that a struct of these fields would pass over, so that its value would be lost.
    fn unknown_field(self, known: Names) -> Option<String> {
        let unknown = |name: &str| (!known.contains(&name)).then(|| name.to_owned());
        match self.0 {
            Value::Struct(fields) => fields.iter().find_map(|(name, _)| unknown(name)),
            Value::Map(entries) => entries.iter().find_map(|(key, _)| match key {
                Value::String(name) => unknown(name),
                Value::Variant(name, inner) if **inner == Value::Unit => unknown(name),
                // The position of a field. Only the struct knows how many it has, apart from aliases.
                Value::Int(_) => None,
                other => Some(other.to_string()),
            }),
            Value::Variant(name, inner) if **inner != Value::Unit => unknown(name),
            _ => None,
        }
    }

    /// Shows the visitor what there is, whatever it has asked for.
    pub(super) fn visit<'de, V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.0 {
            Value::Unit => visitor.visit_unit(),
            Value::Bool(value) => visitor.visit_bool(*value),
            Value::Int(value) => match (u64::try_from(*value), i64::try_from(*value)) {
                (Ok(value), _) => visitor.visit_u64(value),
                (_, Ok(value)) => visitor.visit_i64(value),
                _ => visitor.visit_i128(*value),
            },
            Value::HugeInt(value) => visitor.visit_u128(*value),
            Value::F32(value) => visitor.visit_f32(*value),
            Value::F64(value) => visitor.visit_f64(*value),
            Value::String(text) => visitor.visit_str(text),
            Value::Bytes(bytes) => visitor.visit_bytes(bytes),
            Value::Entity(entity) => visitor.visit_string(entity.to_string()),
            Value::Option(None) => visitor.visit_none(),
            Value::Option(Some(inner)) => visitor.visit_some(Reader(inner)),
            Value::List(items) => read_items(Parts::List(items), visitor),
            Value::Map(entries) => read_entries(Pairs::Map(entries), visitor),
            Value::Struct(fields) if !is_positional(fields) => read_fields(fields, visitor),
            Value::Struct(fields) if fields.len() == 1 => Reader(&fields[0].1).visit(visitor),
            Value::Struct(fields) => read_items(Parts::Fields(fields), visitor),
            Value::Variant(name, inner) if matches!(**inner, Value::Unit) => {
                visitor.visit_str(name)
            }
            Value::Variant(name, inner) => {
                read_entries(Pairs::Variant(Some((name, inner))), visitor)
            }
        }
    }
}

macro_rules! visit_as_it_is {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            self.visit(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = ValueError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        note_guess::<V>();
        self.visit(visitor)
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match *self.0 {
            Value::F64(number) => visitor.visit_f64(narrowed(number)?),
            _ => self.visit(visitor),
        }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_unit_struct("", visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.0 {
            Value::Option(_) => self.visit(visitor),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        match self.0 {
            Value::Struct(fields) => match fields.first() {
                Some((name, _)) => Err(ValueError::unknown_field(name, &[])),
                None => visitor.visit_unit(),
            },
            _ => self.visit(visitor),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        match self.0 {
            Value::Struct(fields) if fields.len() == 1 && is_positional(fields) => visitor
                .visit_newtype_struct(Reader(&fields[0].1))
                .map_err(|error| error.within(0)),
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value> {
        let Value::Struct(fields) = self.0 else {
            return self.visit(visitor);
        };
        read_items(Parts::Picked(&by_position(fields, len)?), visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        len: usize,
        visitor: V,
    ) -> Result<V::Value> {
        self.deserialize_tuple(len, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        known: Names,
        visitor: V,
    ) -> Result<V::Value> {
        if let Some(name) = self.unknown_field(known) {
            return Err(ValueError::unknown_field(&name, known));
        }
        match self.0 {
            Value::Struct(fields) => read_fields(fields, visitor),
            Value::Unit => read_fields(&[], visitor),
            Value::Map(entries) => {
                visitor.visit_map(Entries::new(Pairs::Map(entries), Some(known)))
            }
            _ => self.visit(visitor),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.0 {
            Value::Struct(fields) => read_fields(fields, visitor),
            _ => self.visit(visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: Names, visitor: V) -> Result<V::Value> {
        match self.0 {
            Value::Variant(name, inner) => visitor.visit_enum(Variant(name, Reader(inner))),
            Value::String(name) => visitor.visit_enum(Variant(name, Reader(&Value::Unit))),
            Value::Struct(fields) if fields.len() == 1 => {
                visitor.visit_enum(Variant(&fields[0].0, Reader(&fields[0].1)))
            }
            Value::Map(entries) if let [(Value::String(name), inner)] = &entries[..] => {
                visitor.visit_enum(Variant(name, Reader(inner)))
            }
            _ => self.visit(visitor),
        }
    }

    visit_as_it_is! {
        deserialize_bool deserialize_char deserialize_f64 deserialize_seq
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
        deserialize_str deserialize_string deserialize_bytes deserialize_byte_buf
        deserialize_identifier deserialize_ignored_any
    }
}

// These two are enums and not iterators, since a user's visitor is compiled anew for each type that it
// is shown.

#[derive(Clone, Copy)]
enum Parts<'a> {
    List(&'a [Value]),
    Fields(&'a [(Name, Value)]),
    Picked(&'a [&'a Value]),
}

enum Pairs<'a> {
    Map(&'a [(Value, Value)]),
    Fields(&'a [(Name, Value)]),
    Variant(Option<(&'a str, &'a Value)>),
}

struct Items<'a> {
    parts: Parts<'a>,
    read: usize,
}

impl<'a> Items<'a> {
    fn len(&self) -> usize {
        match self.parts {
            Parts::List(items) => items.len(),
            Parts::Fields(fields) => fields.len(),
            Parts::Picked(items) => items.len(),
        }
    }

    fn next(&mut self) -> Option<&'a Value> {
        let item = match self.parts {
            Parts::List(items) => items.get(self.read)?,
            Parts::Fields(fields) => &fields.get(self.read)?.1,
            Parts::Picked(items) => items.get(self.read)?,
        };
        self.read += 1;
        Some(item)
    }

    fn finish(&self) -> Result<()> {
        match self.read < self.len() {
            true => Err(ValueError::wrong_length(self.read, self.len())),
            false => Ok(()),
        }
    }
}

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = ValueError;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let position = self.read;
        match self.next().map(|item| seed.deserialize(Reader(item))) {
            Some(Ok(item)) => Ok(Some(item)),
            Some(Err(error)) => Err(error.within(position)),
            None => Ok(None),
        }
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.len() - self.read)
    }
}

#[derive(Clone, Copy)]
enum Key<'a> {
    Name(&'a str),
    Value(&'a Value),
}

impl Key<'_> {
    #[cold]
    fn place(self, error: ValueError) -> ValueError {
        match self {
            Self::Name(name) => error.within(name),
            Self::Value(key) => error.within(key.as_segment()),
        }
    }
}

struct Entries<'a> {
    rest: Pairs<'a>,
    current: Option<(Key<'a>, &'a Value)>,
    /// The fields of the struct that reads a map, if one does.
    known: Option<Names>,
}

impl<'a> Entries<'a> {
    fn new(rest: Pairs<'a>, known: Option<Names>) -> Self {
        let current = None;
        Self {
            rest,
            current,
            known,
        }
    }

    /// The current entry, for a type of this name to read.
    fn entry_for(&self, reader: &str) -> Result<(Key<'a>, &'a Value)> {
        match (self.current.ok_or_else(ValueError::no_key)?, self.known) {
            ((Key::Value(Value::Int(position)), _), Some(known))
                if reader == type_name::<IgnoredAny>() =>
            {
                Err(ValueError::unknown_field(&position.to_string(), known))
            }
            (entry, _) => Ok(entry),
        }
    }

    fn advance(&mut self) -> Option<Key<'a>> {
        self.current = match &mut self.rest {
            Pairs::Map(rest) => rest.split_off_first().map(|it| (Key::Value(&it.0), &it.1)),
            Pairs::Fields(rest) => rest.split_off_first().map(|it| (Key::Name(&it.0), &it.1)),
            Pairs::Variant(only) => only.take().map(|it| (Key::Name(it.0), it.1)),
        };
        self.current.map(|(key, _)| key)
    }
}

impl<'de> de::MapAccess<'de> for Entries<'_> {
    type Error = ValueError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let key = match self.advance() {
            Some(Key::Name(name)) => seed.deserialize(StrDeserializer::new(name)),
            Some(Key::Value(key)) => seed.deserialize(Reader(key)),
            None => return Ok(None),
        };
        key.map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        let (key, value) = self.entry_for(type_name::<S::Value>())?;
        seed.deserialize(Reader(value)).map_err(|it| key.place(it))
    }
}

/// A variant's name, and what reads its contents.
pub(super) struct Variant<'a, C>(pub &'a str, pub C);

impl<'de, C: de::VariantAccess<'de, Error = ValueError>> de::EnumAccess<'de> for Variant<'_, C> {
    type Error = ValueError;
    type Variant = C;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, C)> {
        let name = StrDeserializer::<ValueError>::new(self.0);
        Ok((seed.deserialize(name)?, self.1))
    }
}

impl<'de> de::VariantAccess<'de> for Reader<'_> {
    type Error = ValueError;

    fn unit_variant(self) -> Result<()> {
        match self.0 {
            Value::Unit => Ok(()),
            Value::Struct(fields) if fields.is_empty() => Ok(()),
            other => Err(ValueError::new(format_args!(
                "this variant holds nothing, but was given {other}"
            ))),
        }
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_tuple(len, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, known: Names, visitor: V) -> Result<V::Value> {
        self.deserialize_struct("", known, visitor)
    }
}

impl Value {
    /// The Rust value of this tree.
    ///
    /// # Errors
    /// If a field is missing, unknown or of the wrong kind. The error names it.
    pub fn to<T: DeserializeOwned>(&self) -> crate::Result<T> {
        T::deserialize(Reader(self)).map_err(|error| error.in_type(short_name::<T>()))
    }

    pub(crate) fn read<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(Reader(self))
    }
}
