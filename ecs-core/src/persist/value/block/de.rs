//! From a block to a Rust value.
//!
//! It accepts what the reader of a [`Value`] does, so that a type can change in the same ways.

use serde::Deserialize;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, Visitor};

use super::super::de::{Reader as TreeReader, Variant, narrowed};
use super::super::error::ValueError;
use super::super::guess::note_guess;
use super::super::id::{ENTITY_NEWTYPE, IdReader};
use super::super::ser::position_name;
use super::super::tree::{Names, Value};
use super::cursor::{Head, Place};
use super::parts::{Entries, Items};
use super::reader::{Expected, Opened, Reader};
use super::tag::Tag;

type Result<T> = std::result::Result<T, ValueError>;

impl<'a> Reader<'a> {
    /// For the rare type that asks for another kind of value than there is, and may still take it.
    #[cold]
    fn tree(&mut self) -> Result<Value> {
        Value::deserialize(self)
    }

    /// Like `tree`, but a tuple struct or a newtype stays one, with its positions as names.
    #[cold]
    fn shaped_tree(&mut self) -> Result<Value> {
        if !self.cursor.take(Tag::TupleStruct) && !self.cursor.take(Tag::Newtype) {
            return self.tree();
        }
        let mut items = Items::of_tuple(self);
        let parts = Vec::<Value>::deserialize(SeqAccessDeserializer::new(&mut items))?;
        items.finish()?;
        Ok(Value::fields((0..).map(position_name).zip(parts)))
    }

    /// The key of a map that lies at an earlier place.
    #[cold]
    pub(super) fn key_at(&mut self, place: Place) -> Result<Value> {
        let here = (self.cursor.place, self.depth);
        (self.cursor.place, self.depth) = (place, 0);
        let key = self.tree();
        (self.cursor.place, self.depth) = here;
        key
    }

    fn visit_option<V: Visitor<'a>>(&mut self, visitor: V) -> Result<V::Value> {
        match self.cursor.number()? {
            0 => visitor.visit_none(),
            layout => self.visit_some(Some(layout), visitor),
        }
    }

    fn visit_some<V: Visitor<'a>>(&mut self, layout: Option<u64>, visitor: V) -> Result<V::Value> {
        let opened = self.open(layout)?;
        let value = visitor.visit_some(&mut *self);
        self.close(opened, value.is_ok()).and(value)
    }

    fn visit_variant<V: Visitor<'a>>(
        &mut self,
        expected: Expected,
        visitor: V,
    ) -> Result<V::Value> {
        let step = self.enter_variant()?;
        if !self.cursor.is_unit_variant() {
            return Entries::of_variant(self, expected, step).visit(visitor);
        }
        let name = self.cursor.field()?;
        visitor.visit_str(name).inspect(|_| self.step_back(step))
    }

    /// Like `visit`, for a type that asks for a struct, of this name and these fields, or for a map.
    fn visit_struct<V: Visitor<'a>>(&mut self, expected: Expected, visitor: V) -> Result<V::Value> {
        if self.cursor.take(Tag::Struct) {
            Entries::of_struct(self, expected).visit(visitor)
        } else if self.cursor.take(Tag::Map) {
            Entries::of_map(self, expected)?.visit(visitor)
        } else if self.cursor.take(Tag::Variant) {
            self.visit_variant(expected, visitor)
        } else if let Some(items) = self.items()? {
            items.visit(visitor)
        } else if let Some((_, known)) = expected {
            TreeReader(&self.shaped_tree()?).deserialize_struct("", known, visitor)
        } else {
            TreeReader(&self.shaped_tree()?).deserialize_map(visitor)
        }
    }

    /// Goes down into a list or a tuple, if one is next.
    fn items(&mut self) -> Result<Option<Items<'_, 'a>>> {
        if self.cursor.take(Tag::List) {
            return Items::of_list(self).map(Some);
        }
        Ok(self.cursor.take(Tag::Tuple).then(|| Items::of_tuple(self)))
    }

    /// Like `visit`, which is too large to compile for each of the user's types.
    #[cold]
    fn visit_tree<V: Visitor<'a>>(&mut self, visitor: V) -> Result<V::Value> {
        TreeReader(&self.tree()?).visit(visitor)
    }

    #[inline(never)]
    fn visit_as_f32<V: Visitor<'a>>(&mut self, visitor: V) -> Result<V::Value> {
        match self.cursor.take(Tag::F64) {
            true => visitor.visit_f64(narrowed(f64::from_le_bytes(self.cursor.fixed()?))?),
            false => self.visit(visitor),
        }
    }

    /// Shows the visitor what there is, whatever it has asked for.
    #[inline(never)]
    pub(super) fn visit<V: Visitor<'a>>(&mut self, visitor: V) -> Result<V::Value> {
        match self.cursor.head()? {
            Head::Unit => visitor.visit_unit(),
            Head::Bool(value) => visitor.visit_bool(value),
            Head::Unsigned(value) => visitor.visit_u64(value),
            Head::Negative(value) => visitor.visit_i64(value),
            Head::U128(value) => visitor.visit_u128(value),
            Head::I128(value) => visitor.visit_i128(value),
            Head::F32(value) => visitor.visit_f32(value),
            Head::F64(value) => visitor.visit_f64(value),
            Head::String(text) => visitor.visit_str(text),
            Head::Bytes(bytes) => visitor.visit_bytes(bytes),
            Head::Entity(entity) => visitor.visit_string(self.mapped(entity).to_string()),
            Head::Option => self.visit_option(visitor),
            Head::Variant => self.visit_variant(None, visitor),
            Head::List => Items::of_list(self)?.visit(visitor),
            Head::Map => Entries::of_map(self, None)?.visit(visitor),
            Head::Tuple => Items::of_tuple(self).visit(visitor),
            Head::Struct => Entries::of_struct(self, None).visit(visitor),
            Head::Newtype => {
                let opened = self.open(None)?;
                let value = self.visit(visitor)?;
                self.close(opened, true)?;
                self.cursor.expect(Tag::End).map(|()| value)
            }
        }
    }
}

/// A number that was written by the same type needs no look at other kinds of value.
macro_rules! integers {
    ($($method:ident $ty:ty => $Tag:ident,)*) => {$(
        #[inline]
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
            if !self.cursor.take(Tag::$Tag) {
                return self.visit(visitor);
            }
            match i64::from(<$ty>::from_le_bytes(self.cursor.fixed()?)) {
                number @ 0.. => visitor.visit_u64(number.cast_unsigned()),
                number => visitor.visit_i64(number),
            }
        }
    )*};
}

macro_rules! visit_as_it_is {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
            self.visit(visitor)
        }
    )*};
}

impl<'a> Deserializer<'a> for &mut Reader<'a> {
    type Error = ValueError;

    integers! {
        deserialize_u8 u8 => U8, deserialize_u16 u16 => U16, deserialize_u32 u32 => U32,
        deserialize_i8 i8 => I8, deserialize_i16 i16 => I16, deserialize_i32 i32 => I32,
    }

    visit_as_it_is! {
        deserialize_bool deserialize_char deserialize_f64 deserialize_seq
        deserialize_u64 deserialize_i64 deserialize_u128 deserialize_i128
        deserialize_str deserialize_string deserialize_bytes deserialize_byte_buf
    }

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        note_guess::<V>();
        self.visit(visitor)
    }

    fn deserialize_identifier<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.cursor.take(Tag::String) {
            true => visitor.visit_str(self.cursor.text()?),
            false => self.visit_tree(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        self.visit(visitor).inspect(|_| self.has_ignored = true)
    }

    #[inline]
    fn deserialize_f32<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.cursor.take(Tag::F32) {
            true => visitor.visit_f32(f32::from_le_bytes(self.cursor.fixed()?)),
            false => self.visit_as_f32(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.cursor.take(Tag::Option) {
            true => self.visit_option(visitor),
            false => self.visit_some(None, visitor),
        }
    }

    #[inline]
    fn deserialize_unit<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        if self.cursor.take(Tag::Unit) {
            return visitor.visit_unit();
        }
        match self.cursor.peek() {
            Tag::Struct | Tag::TupleStruct | Tag::Newtype => {
                TreeReader(&self.shaped_tree()?).deserialize_unit(visitor)
            }
            _ => self.visit_tree(visitor),
        }
    }

    #[inline]
    fn deserialize_unit_struct<V: Visitor<'a>>(self, _: &str, visitor: V) -> Result<V::Value> {
        self.deserialize_unit(visitor)
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        name: &str,
        visitor: V,
    ) -> Result<V::Value> {
        if name == ENTITY_NEWTYPE && self.cursor.take(Tag::Entity) {
            let entity = self.cursor.entity()?;
            return visitor.visit_newtype_struct(IdReader(self.mapped(entity)));
        }
        let is_wrapped = self.cursor.take(Tag::Newtype);
        let value = self.open(None).and_then(|opened| {
            let value = visitor.visit_newtype_struct(&mut *self);
            self.close(opened, value.is_ok()).and(value)
        });
        if !is_wrapped {
            return value;
        }
        let value = value.map_err(|error| error.within(0))?;
        self.cursor.expect(Tag::End).map(|()| value)
    }

    #[inline]
    fn deserialize_tuple<V: Visitor<'a>>(self, len: usize, visitor: V) -> Result<V::Value> {
        let cursor = &mut self.cursor;
        if cursor.take(Tag::Tuple) || cursor.take(Tag::TupleStruct) || cursor.take(Tag::Newtype) {
            Items::of_tuple(self).visit(visitor)
        } else if cursor.is_next(Tag::Struct) {
            TreeReader(&self.tree()?).deserialize_tuple(len, visitor)
        } else if let Some(items) = self.items()? {
            items.visit(visitor)
        } else {
            self.visit_tree(visitor)
        }
    }

    #[inline]
    fn deserialize_tuple_struct<V: Visitor<'a>>(
        self,
        _: &str,
        len: usize,
        visitor: V,
    ) -> Result<V::Value> {
        self.deserialize_tuple(len, visitor)
    }

    #[inline]
    fn deserialize_struct<V: Visitor<'a>>(
        self,
        name: &str,
        known: Names,
        visitor: V,
    ) -> Result<V::Value> {
        self.visit_struct(Some((name, known)), visitor)
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        self.visit_struct(None, visitor)
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, _: Names, visitor: V) -> Result<V::Value> {
        if self.cursor.take(Tag::Variant) {
            let step = Some(self.enter_variant()?);
            let name = self.cursor.field()?;
            let start = self.begin_part()?;
            let value = visitor.visit_enum(Variant(name, Contents { reader: self, name }));
            return self.close(Opened { start, step }, value.is_ok()).and(value);
        }
        match self.cursor.peek() {
            Tag::String | Tag::Struct | Tag::Map => {
                TreeReader(&self.tree()?).deserialize_enum("", &[], visitor)
            }
            _ => self.visit_tree(visitor),
        }
    }
}

/// What a variant holds.
struct Contents<'r, 'a> {
    reader: &'r mut Reader<'a>,
    name: &'a str,
}

impl<'a> de::VariantAccess<'a> for Contents<'_, 'a> {
    type Error = ValueError;

    #[inline]
    fn unit_variant(self) -> Result<()> {
        match self.reader.cursor.take(Tag::Unit) {
            true => Ok(()),
            false => TreeReader(&self.reader.tree()?).unit_variant(),
        }
    }

    fn newtype_variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value> {
        seed.deserialize(self.reader)
    }

    fn tuple_variant<V: Visitor<'a>>(self, len: usize, visitor: V) -> Result<V::Value> {
        self.reader.deserialize_tuple(len, visitor)
    }

    fn struct_variant<V: Visitor<'a>>(self, known: Names, visitor: V) -> Result<V::Value> {
        self.reader.visit_struct(Some((self.name, known)), visitor)
    }
}
