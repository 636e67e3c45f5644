//! The quick way from a block to a Rust value, for a type that asks for exactly what was written.
//!
//! It converts nothing, passes over nothing and explains nothing. Whatever it refuses goes to the full
//! reader in `de`, which decides what is an error.

use std::marker::PhantomData;

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, Visitor};

use super::super::de::Variant;
use super::super::error::ValueError;
use super::super::id::{ENTITY_NEWTYPE, IdReader};
use super::super::tree::{MAX_DEPTH, Names};
use super::cursor::{Cursor, Run};
use super::tag::Tag;

type Result<T = ()> = std::result::Result<T, ValueError>;

pub(super) struct Exact<'a> {
    pub cursor: Cursor<'a>,
    /// Each failure leaves it raised, so a type that turns an error into a default cannot hide one.
    depth: usize,
}

impl<'a> Exact<'a> {
    pub fn new(cursor: Cursor<'a>) -> Self {
        Self { cursor, depth: 0 }
    }

    /// The next value of the block. After `None`, the reader is of no more use.
    #[inline(always)]
    pub fn value<T: Deserialize<'a>>(&mut self, run: &mut Run) -> Option<T> {
        self.cursor.enter_item(run).ok()?;
        let value = T::deserialize(&mut *self).ok()?;
        (self.depth == 0 && self.cursor.is_next(Tag::End)).then_some(value)
    }

    #[cold]
    #[inline(never)]
    fn refusal(&mut self) -> ValueError {
        self.depth += 1;
        ValueError::new("it is not as the type asks")
    }

    #[inline(always)]
    fn require(&mut self, holds: bool) -> Result {
        if holds { Ok(()) } else { Err(self.refusal()) }
    }

    #[inline(always)]
    fn expect(&mut self, tag: Tag) -> Result {
        let is_taken = self.cursor.take(tag);
        self.require(is_taken)
    }

    /// Takes a tag, and the data that `read` knows it to have.
    #[inline(always)]
    fn data<T>(&mut self, tag: Tag, read: impl FnOnce(&mut Cursor<'a>) -> Option<T>) -> Result<T> {
        let data = self.cursor.take(tag).then(|| read(&mut self.cursor));
        data.flatten().ok_or_else(|| self.refusal())
    }

    #[inline(always)]
    fn nested<R>(&mut self, read: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        self.depth += 1;
        self.require(self.depth < MAX_DEPTH / 2)?;
        let value = read(self)?;
        self.depth -= 1;
        Ok(value)
    }

    /// Reads parts that lie between a tag and `End`.
    #[inline(always)]
    fn within<R>(&mut self, tag: Tag, read: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        self.expect(tag)?;
        let value = self.nested(read)?;
        self.expect(Tag::End).map(|()| value)
    }

    /// Reads the contents of an option or a variant, which have a layout of their own.
    #[inline]
    fn aside<R>(&mut self, layout: u64, read: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        let step = self.cursor.place.step;
        self.cursor.enter(layout).map_err(|_| self.refusal())?;
        let value = self.nested(read)?;
        self.expect(Tag::End)?;
        self.cursor.place.step = step;
        Ok(value)
    }

    #[inline]
    fn items<R>(
        &mut self,
        tag: Tag,
        read: impl FnOnce(&mut Items<'_, 'a>) -> Result<R>,
    ) -> Result<R> {
        let left = self.data(tag, |it| it.length().ok())?;
        let (step, run) = (self.cursor.place.step, Run::default());
        self.nested(|reader| {
            let mut items = Items {
                reader,
                run,
                left,
                is_open: false,
            };
            let value = read(&mut items)?;
            items.reader.require(items.left == 0 && !items.is_open)?;
            reader.cursor.place.step = step;
            Ok(value)
        })
    }

    /// Takes the name of the first of these fields, if there is any.
    #[inline(always)]
    fn field(&mut self, names: Names) -> Result {
        let is_next = |&name| self.cursor.take_field() == Some(name);
        let is_next = names.first().is_none_or(is_next);
        self.require(is_next)
    }
}

macro_rules! fixed {
    ($($method:ident $ty:ty => $Tag:ident $visit:ident,)*) => {$(
        #[inline(always)]
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
            let value = <$ty>::from_le_bytes(self.data(Tag::$Tag, Cursor::bytes)?);
            $visit(value, visitor)
        }
    )*};
}

/// As for the full reader, a visitor sees the same for a number whatever type has written it.
#[inline(always)]
fn integer<'a, V: Visitor<'a>>(number: impl Into<i64>, visitor: V) -> Result<V::Value> {
    match number.into() {
        number @ 0.. => visitor.visit_u64(number.cast_unsigned()),
        number => visitor.visit_i64(number),
    }
}

#[inline(always)]
fn single<'a, V: Visitor<'a>>(number: f32, visitor: V) -> Result<V::Value> {
    visitor.visit_f32(number)
}

#[inline(always)]
fn double<'a, V: Visitor<'a>>(number: f64, visitor: V) -> Result<V::Value> {
    visitor.visit_f64(number)
}

impl<'a> Deserializer<'a> for &mut Exact<'a> {
    type Error = ValueError;

    fn deserialize_any<V: Visitor<'a>>(self, _: V) -> Result<V::Value> {
        Err(self.refusal())
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>> i128 u128 bytes byte_buf identifier ignored_any
    }

    fixed! {
        deserialize_u8 u8 => U8 integer, deserialize_i8 i8 => I8 integer,
        deserialize_u16 u16 => U16 integer, deserialize_i16 i16 => I16 integer,
        deserialize_u32 u32 => U32 integer, deserialize_i32 i32 => I32 integer,
        deserialize_f32 f32 => F32 single, deserialize_f64 f64 => F64 double,
    }

    fn deserialize_u64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_u64(self.data(Tag::U64, |it| it.number().ok())?)
    }

    fn deserialize_i64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        let number: i64 = self.data(Tag::I64, |it| it.postcard().ok())?;
        integer(number, visitor)
    }

    fn deserialize_bool<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_bool(self.data(Tag::Bool, |it| it.postcard().ok())?)
    }

    fn deserialize_str<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_str(self.data(Tag::String, |it| it.postcard().ok())?)
    }

    fn deserialize_string<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_str(visitor)
    }

    fn deserialize_char<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_str(visitor)
    }

    #[inline]
    fn deserialize_unit<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        self.expect(Tag::Unit).and_then(|()| visitor.visit_unit())
    }

    #[inline]
    fn deserialize_unit_struct<V: Visitor<'a>>(self, _: &str, visitor: V) -> Result<V::Value> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.data(Tag::Option, |it| it.number().ok())? {
            0 => visitor.visit_none(),
            layout => self.aside(layout, |reader| visitor.visit_some(reader)),
        }
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        name: &str,
        visitor: V,
    ) -> Result<V::Value> {
        if name == ENTITY_NEWTYPE {
            let entity = self.data(Tag::Entity, |it| it.entity().ok())?;
            return visitor.visit_newtype_struct(IdReader(entity));
        }
        self.within(Tag::Newtype, |reader| visitor.visit_newtype_struct(reader))
    }

    #[inline]
    fn deserialize_tuple<V: Visitor<'a>>(self, left: usize, visitor: V) -> Result<V::Value> {
        if left >= Tag::LONG_TUPLE {
            return self.deserialize_seq(visitor);
        }
        self.within(Tag::Tuple, |reader| {
            visitor.visit_seq(Parts { reader, left })
        })
    }

    #[inline]
    fn deserialize_tuple_struct<V: Visitor<'a>>(
        self,
        _: &str,
        left: usize,
        visitor: V,
    ) -> Result<V::Value> {
        self.within(Tag::TupleStruct, |reader| {
            visitor.visit_seq(Parts { reader, left })
        })
    }

    /// With all its fields in their order, a struct is read as a sequence, which matches no names.
    #[inline]
    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &str,
        left: Names,
        visitor: V,
    ) -> Result<V::Value> {
        self.within(Tag::Struct, |reader| {
            reader.field(left)?;
            visitor.visit_seq(Fields { reader, left })
        })
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        self.items(Tag::List, |items| visitor.visit_seq(items))
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        self.items(Tag::Map, |entries| visitor.visit_map(entries))
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, _: Names, visitor: V) -> Result<V::Value> {
        let layout = self.data(Tag::Variant, |it| it.number().ok())?;
        self.aside(layout, |reader| {
            let name = (reader.cursor.take_field()).ok_or_else(|| reader.refusal())?;
            visitor.visit_enum(Variant(name, reader))
        })
    }
}

impl<'a> de::VariantAccess<'a> for &mut Exact<'a> {
    type Error = ValueError;

    fn unit_variant(self) -> Result {
        self.expect(Tag::Unit)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'a>>(self, len: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_tuple(len, visitor)
    }

    fn struct_variant<V: Visitor<'a>>(self, known: Names, visitor: V) -> Result<V::Value> {
        self.deserialize_struct("", known, visitor)
    }
}

/// The parts of a tuple.
struct Parts<'r, 'a> {
    reader: &'r mut Exact<'a>,
    left: usize,
}

impl<'a> de::SeqAccess<'a> for Parts<'_, 'a> {
    type Error = ValueError;

    #[inline(always)]
    fn next_element<T: Deserialize<'a>>(&mut self) -> Result<Option<T>> {
        self.next_element_seed(PhantomData)
    }

    #[inline(always)]
    fn next_element_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(left) = self.left.checked_sub(1) else {
            return Ok(None);
        };
        self.left = left;
        seed.deserialize(&mut *self.reader).map(Some)
    }
}

/// The fields of a struct. The name of the next one has been taken already, so a type that stops
/// early, as it would if some of the names were aliases, does not come to `End`.
struct Fields<'r, 'a> {
    reader: &'r mut Exact<'a>,
    left: Names,
}

impl<'a> de::SeqAccess<'a> for Fields<'_, 'a> {
    type Error = ValueError;

    #[inline(always)]
    fn next_element<T: Deserialize<'a>>(&mut self) -> Result<Option<T>> {
        self.next_element_seed(PhantomData)
    }

    #[inline(always)]
    fn next_element_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let [_, left @ ..] = self.left else {
            return Ok(None);
        };
        self.left = left;
        let value = seed.deserialize(&mut *self.reader)?;
        self.reader.field(left).map(|()| Some(value))
    }
}

/// The items of a list, or the entries of a map.
struct Items<'r, 'a> {
    reader: &'r mut Exact<'a>,
    run: Run,
    left: usize,
    /// Whether one has been entered and not finished.
    is_open: bool,
}

impl<'a> Items<'_, 'a> {
    /// Enters the next one, if there is one.
    #[inline]
    fn enter(&mut self) -> Result<bool> {
        let Some(left) = self.left.checked_sub(1) else {
            return Ok(false);
        };
        let is_entered = !self.is_open && self.reader.cursor.enter_item(&mut self.run).is_ok();
        (self.left, self.is_open) = (left, true);
        self.reader.require(is_entered).map(|()| true)
    }

    /// Reads its last part.
    #[inline]
    fn finish<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value> {
        self.reader.require(self.is_open)?;
        let value = seed.deserialize(&mut *self.reader)?;
        self.reader.expect(Tag::End)?;
        self.is_open = false;
        Ok(value)
    }
}

impl<'a> de::SeqAccess<'a> for Items<'_, 'a> {
    type Error = ValueError;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.enter()?.then(|| self.finish(seed)).transpose()
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.left)
    }
}

impl<'a> de::MapAccess<'a> for Items<'_, 'a> {
    type Error = ValueError;

    fn next_key_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let key = self.enter()?.then(|| seed.deserialize(&mut *self.reader));
        key.transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value> {
        self.finish(seed)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.left)
    }
}
