//! From a block to a Rust value.
//!
//! It accepts what the reader of a [`Value`] does, so that a type can change in the same ways.

use serde::Deserialize;
use serde::de::value::{SeqAccessDeserializer, StrDeserializer};
use serde::de::{self, DeserializeSeed, Deserializer, Error as _, IgnoredAny, Visitor};

use super::super::de::{Reader as TreeReader, Variant, narrowed};
use super::super::error::ValueError;
use super::super::guess::note_guess;
use super::super::id::{ENTITY_NEWTYPE, IdReader};
use super::super::ser::position_name;
use super::super::tree::{MAX_DEPTH, Names, Value};
use super::super::unread::Unread;
use super::cursor::{Cursor, Head, Place, Run};
use super::tag::Tag;
use crate::entity::Entity;

type Result<T> = std::result::Result<T, ValueError>;

pub(super) type MapId<'a> = &'a dyn Fn(Entity) -> Entity;

/// The name and the fields of the struct that was asked for, if one was.
type Expected<'e> = Option<(&'e str, Names)>;

pub(super) struct Reader<'a> {
    pub cursor: Cursor<'a>,
    /// It stays raised if a value fails halfway.
    depth: usize,
    /// Whether a type has asked to ignore a value, since the last field of a struct ended.
    has_ignored: bool,
    unread: &'a Unread,
    map_id: Option<MapId<'a>>,
}

impl<'a> Reader<'a> {
    #[inline]
    pub fn new(cursor: Cursor<'a>, unread: &'a Unread, map_id: Option<MapId<'a>>) -> Self {
        Self {
            cursor,
            depth: 0,
            has_ignored: false,
            unread,
            map_id,
        }
    }

    /// Lets a type read one value, and gets past that even if the type does not: it may never look,
    /// or turn an error into a default.
    #[inline(always)]
    pub fn part<R>(&mut self, read: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        let (
            Place {
                step,
                offset,
                allowance,
            },
            depth,
        ) = (self.cursor.place, self.depth);
        if depth > MAX_DEPTH {
            return Err(ValueError::too_deep());
        }
        let value = read(self)?;
        if self.depth != depth || self.cursor.place.step == step {
            self.skip_from(step, offset, allowance, depth)?;
        }
        Ok(value)
    }

    /// The place comes in pieces, so that `part` can keep it in registers.
    #[cold]
    #[inline(never)]
    fn skip_from(
        &mut self,
        step: usize,
        offset: usize,
        allowance: usize,
        depth: usize,
    ) -> Result<()> {
        (self.cursor.place, self.depth) = (
            Place {
                step,
                offset,
                allowance,
            },
            depth,
        );
        self.visit(IgnoredAny).map(drop)
    }

    /// Reads the parts of a value.
    #[inline]
    fn nested<R>(&mut self, read: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        self.depth += 1;
        let value = read(self)?;
        self.depth -= 1;
        Ok(value)
    }

    /// Reads parts that have layouts of their own.
    #[inline]
    fn aside<R>(&mut self, read: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        let step = self.cursor.place.step;
        let value = self.nested(read)?;
        self.cursor.place.step = step;
        Ok(value)
    }

    #[inline]
    fn newtype<R>(&mut self, read: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        let value = self.nested(|reader| reader.part(read))?;
        self.cursor.expect(Tag::End).map(|()| value)
    }

    fn variant<R>(&mut self, read: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        let layout = self.cursor.number()?;
        self.aside(|reader| reader.cursor.enter(layout).and_then(|()| read(reader)))
    }

    fn mapped(&self, entity: Entity) -> Entity {
        self.map_id.map_or(entity, |map| map(entity))
    }

    /// For the rare type that asks for another kind of value than there is, and may still take it.
    #[cold]
    fn tree(&mut self) -> Result<Value> {
        Value::deserialize(self)
    }

    /// Like `tree`, for the parts of a tuple struct or a newtype, with their positions as names.
    #[cold]
    fn positional_tree(&mut self) -> Result<Value> {
        let parts: Vec<Value> = self.nested(|reader| {
            let parts = Vec::deserialize(SeqAccessDeserializer::new(Parts { reader, count: 0 }))?;
            reader.cursor.expect(Tag::End).map(|()| parts)
        })?;
        Ok(Value::fields((0..).map(position_name).zip(parts)))
    }

    /// The key of a map that lies at an earlier place.
    #[cold]
    fn key_at(&mut self, place: Place) -> Result<Value> {
        let here = (self.cursor.place, self.depth);
        (self.cursor.place, self.depth) = (place, 0);
        let key = self.tree();
        (self.cursor.place, self.depth) = here;
        key
    }

    fn visit_option<V: Visitor<'a>>(&mut self, visitor: V) -> Result<V::Value> {
        match self.cursor.number()? {
            0 => visitor.visit_none(),
            layout => self.aside(|reader| {
                reader.cursor.enter(layout)?;
                reader.part(|reader| visitor.visit_some(reader))
            }),
        }
    }

    #[inline]
    fn visit_tuple<V: Visitor<'a>>(&mut self, visitor: V) -> Result<V::Value> {
        self.nested(|reader| {
            let mut parts = Parts { reader, count: 0 };
            let value = visitor.visit_seq(&mut parts)?;
            match parts.reader.cursor.take(Tag::End) {
                true => Ok(value),
                false => Err(left_over(parts.count, parts)),
            }
        })
    }

    fn visit_list<V: Visitor<'a>>(&mut self, visitor: V) -> Result<V::Value> {
        let len = self.cursor.length()?;
        self.aside(|reader| {
            let mut items = Items::new(reader, len);
            let value = visitor.visit_seq(&mut items)?;
            match items.count == len {
                true => Ok(value),
                false => Err(ValueError::wrong_length(items.count, len)),
            }
        })
    }

    fn visit_map<V: Visitor<'a>>(&mut self, expected: Expected, visitor: V) -> Result<V::Value> {
        let len = self.cursor.length()?;
        self.aside(|reader| {
            let (items, key) = (Items::new(reader, len), None);
            let mut entries = Entries {
                items,
                key,
                expected,
            };
            let value = visitor.visit_map(&mut entries)?;
            skip_entries(entries).map(|()| value)
        })
    }

    fn visit_variant<V: Visitor<'a>>(
        &mut self,
        expected: Expected,
        visitor: V,
    ) -> Result<V::Value> {
        self.variant(|reader| match reader.cursor.is_unit_variant() {
            true => visitor.visit_str(reader.cursor.field()?),
            false => reader.visit_fields(expected, visitor),
        })
    }

    /// serde would pass over an unknown field, and a misspelt value would be lost.
    #[cold]
    fn check_ignored(&mut self, expected: Expected, name: &str, is_entry: bool) -> Result<()> {
        self.has_ignored = false;
        match expected {
            Some(expected @ (_, known))
                if !known.contains(&name) && !self.unread.admit_as(is_entry, expected, name) =>
            {
                Err(ValueError::unknown_field(name, known))
            }
            _ => Ok(()),
        }
    }

    /// Shows the visitor the parts up to `End`, by name.
    #[inline]
    fn visit_fields<V: Visitor<'a>>(&mut self, expected: Expected, visitor: V) -> Result<V::Value> {
        let mut fields = Fields {
            reader: self,
            name: None,
            expected,
        };
        let value = visitor.visit_map(&mut fields)?;
        if !fields.reader.cursor.take(Tag::End) {
            skip_entries(fields)?;
            self.cursor.expect(Tag::End)?;
        }
        Ok(value)
    }

    /// Like `visit`, for a type that asks for a struct, of this name and these fields, or for a map.
    #[inline]
    fn visit_struct<V: Visitor<'a>>(&mut self, expected: Expected, visitor: V) -> Result<V::Value> {
        match self.cursor.take(Tag::Struct) {
            true => self.nested(|reader| reader.visit_fields(expected, visitor)),
            false => self.visit_as_struct(expected, visitor),
        }
    }

    #[inline(never)]
    fn visit_as_struct<V: Visitor<'a>>(
        &mut self,
        expected: Expected,
        visitor: V,
    ) -> Result<V::Value> {
        let tree = if self.cursor.take(Tag::TupleStruct) || self.cursor.take(Tag::Newtype) {
            self.positional_tree()?
        } else if self.cursor.take(Tag::Unit) {
            Value::Unit
        } else if self.cursor.take(Tag::Map) {
            return self.visit_map(expected, visitor);
        } else if self.cursor.take(Tag::Variant) {
            return self.visit_variant(expected, visitor);
        } else {
            return self.visit(visitor);
        };
        match expected {
            Some((_, known)) => TreeReader(&tree).deserialize_struct("", known, visitor),
            None => TreeReader(&tree).deserialize_map(visitor),
        }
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
    fn visit<V: Visitor<'a>>(&mut self, visitor: V) -> Result<V::Value> {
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
            Head::List => self.visit_list(visitor),
            Head::Map => self.visit_map(None, visitor),
            Head::Tuple => self.visit_tuple(visitor),
            Head::Newtype => self.newtype(|reader| reader.visit(visitor)),
            Head::Struct => self.nested(|reader| reader.visit_fields(None, visitor)),
        }
    }
}

#[cold]
fn left_over(read: usize, mut rest: Parts<'_, '_>) -> ValueError {
    loop {
        match de::SeqAccess::next_element::<IgnoredAny>(&mut rest) {
            Ok(Some(_)) => {}
            Ok(None) => return ValueError::wrong_length(read, rest.count),
            Err(error) => return error,
        }
    }
}

/// For a type that has asked for a key and not for its value.
#[cold]
#[inline(never)]
fn skip_value<'a>(entries: &mut impl de::MapAccess<'a, Error = ValueError>) -> Result<()> {
    entries.next_value::<IgnoredAny>().map(drop)
}

#[inline(never)]
fn skip_entries<'a>(mut rest: impl de::MapAccess<'a, Error = ValueError>) -> Result<()> {
    while rest.next_key::<IgnoredAny>()?.is_some() {}
    Ok(())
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
        deserialize_bool deserialize_char deserialize_f64 deserialize_seq deserialize_identifier
        deserialize_u64 deserialize_i64 deserialize_u128 deserialize_i128
        deserialize_str deserialize_string deserialize_bytes deserialize_byte_buf
    }

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        note_guess::<V>();
        self.visit(visitor)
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
            false => self.nested(|reader| reader.part(|reader| visitor.visit_some(reader))),
        }
    }

    #[inline]
    fn deserialize_unit<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.cursor.peek() {
            Tag::Struct => TreeReader(&self.tree()?).deserialize_unit(visitor),
            _ => self.visit(visitor),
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
        let value = self.nested(|reader| reader.part(|it| visitor.visit_newtype_struct(it)));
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
            self.visit_tuple(visitor)
        } else if cursor.is_next(Tag::Struct) {
            TreeReader(&self.tree()?).deserialize_tuple(len, visitor)
        } else {
            self.visit(visitor)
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
            return self.variant(|reader| {
                let name = reader.cursor.field()?;
                reader.part(|reader| visitor.visit_enum(Variant(name, Contents { reader, name })))
            });
        }
        match self.cursor.peek() {
            Tag::String | Tag::Struct | Tag::Map => {
                TreeReader(&self.tree()?).deserialize_enum("", &[], visitor)
            }
            _ => self.visit(visitor),
        }
    }
}

/// The parts of a tuple.
struct Parts<'r, 'a> {
    reader: &'r mut Reader<'a>,
    count: usize,
}

impl<'a> de::SeqAccess<'a> for Parts<'_, 'a> {
    type Error = ValueError;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        if self.reader.cursor.is_next(Tag::End) {
            return Ok(None);
        }
        let position = self.count;
        self.count += 1;
        let part = self.reader.part(|reader| seed.deserialize(reader));
        part.map(Some).map_err(|error| error.within(position))
    }
}

/// The items of a list.
struct Items<'r, 'a> {
    reader: &'r mut Reader<'a>,
    run: Run,
    count: usize,
    len: usize,
}

impl<'r, 'a> Items<'r, 'a> {
    #[inline]
    fn new(reader: &'r mut Reader<'a>, len: usize) -> Self {
        Self {
            reader,
            run: Run::default(),
            count: 0,
            len,
        }
    }

    /// Enters the next one, if there is one.
    #[inline]
    fn enter(&mut self) -> Result<bool> {
        if self.count == self.len {
            return Ok(false);
        }
        self.count += 1;
        self.reader.cursor.enter_item(&mut self.run).map(|()| true)
    }
}

impl<'a> de::SeqAccess<'a> for Items<'_, 'a> {
    type Error = ValueError;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let position = self.count;
        if !self.enter()? {
            return Ok(None);
        }
        let item = self.reader.part(|reader| seed.deserialize(reader));
        item.map(Some).map_err(|error| error.within(position))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.len - self.count)
    }
}

/// The entries of a map.
struct Entries<'r, 'a> {
    items: Items<'r, 'a>,
    /// Where the key lies whose value is next.
    key: Option<Place>,
    expected: Expected<'r>,
}

impl<'a> de::MapAccess<'a> for Entries<'_, 'a> {
    type Error = ValueError;

    fn next_key_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        if self.key.is_some() {
            skip_value(self)?;
        }
        if !self.items.enter()? {
            return Ok(None);
        }
        let reader = &mut *self.items.reader;
        self.key = Some(reader.cursor.place);
        reader.part(|reader| seed.deserialize(reader)).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value> {
        let key = self.key.take().ok_or_else(ValueError::no_key)?;
        let reader = &mut *self.items.reader;
        let value = reader.part(|reader| seed.deserialize(reader));
        let value = value.map_err(|error| error.within_key(reader.key_at(key)))?;
        if reader.has_ignored && self.expected.is_some() {
            let name = reader.key_at(key)?.as_segment();
            reader.check_ignored(self.expected, &name, true)?;
        }
        Ok(value)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.items.len - self.items.count)
    }
}

/// The fields of a struct.
struct Fields<'r, 'a> {
    reader: &'r mut Reader<'a>,
    /// The one whose value is next.
    name: Option<&'a str>,
    expected: Expected<'r>,
}

impl<'a> de::MapAccess<'a> for Fields<'_, 'a> {
    type Error = ValueError;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        if self.name.is_some() {
            skip_value(self)?;
        }
        if self.reader.cursor.is_next(Tag::End) {
            return Ok(None);
        }
        let name = self.reader.cursor.field()?;
        self.name = Some(name);
        seed.deserialize(StrDeserializer::new(name)).map(Some)
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value> {
        let name = self.name.take().ok_or_else(ValueError::no_key)?;
        let value = self.reader.part(|reader| seed.deserialize(reader));
        let value = value.map_err(|error| error.within(name))?;
        if self.reader.has_ignored {
            self.reader.check_ignored(self.expected, name, false)?;
        }
        Ok(value)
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
