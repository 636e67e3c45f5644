//! From a Rust value into a block.

use serde::ser::{self, Serialize, SerializeMap as _};

use super::super::digest::Digest;
use super::super::error::ValueError;
use super::super::id::{ENTITY_NEWTYPE, id_in, refuse_view};
use super::super::ser::to_value;
use super::super::sum::sum;
use super::super::tree::{MAX_DEPTH, Name, Value};
use super::super::type_names::has_arbitrary_order;
use super::tag::Tag;
use super::writer::{Run, Start, Writer};

type Result<T = ()> = std::result::Result<T, ValueError>;

#[inline]
pub(crate) fn write_value<T: Serialize + ?Sized>(writer: &mut Writer, value: &T) -> Result {
    value.serialize(Serializer { writer, depth: 0 })
}

/// Writes a struct whose names are known only at run time.
pub(crate) fn write_fields(writer: &mut Writer, fields: &[(Name, Value)]) -> Result {
    let mut parts = Serializer { writer, depth: 0 }.parts(Tag::Struct);
    for (name, field) in fields {
        parts.field(name, field)?;
    }
    parts.finish()
}

struct Serializer<'a> {
    writer: &'a mut Writer,
    depth: usize,
}

impl<'a> Serializer<'a> {
    #[inline(always)]
    fn deeper(&mut self) -> Result<Serializer<'_>> {
        if self.depth >= MAX_DEPTH {
            return Err(ValueError::too_deep());
        }
        let (writer, depth) = (&mut *self.writer, self.depth + 1);
        Ok(Serializer { writer, depth })
    }

    #[inline(always)]
    fn parts(self, tag: Tag) -> Parts<'a> {
        let list = match tag {
            Tag::List | Tag::Map => Some((self.writer.begin(tag), Run::default())),
            _ => {
                self.writer.tag(tag);
                None
            }
        };
        Parts {
            to: self,
            count: 0,
            list,
            entry: None,
            variant: None,
        }
    }

    #[inline]
    fn begin_variant(&mut self, name: &str) -> Start {
        let start = self.writer.begin(Tag::Variant);
        self.writer.field(name);
        start
    }

    #[inline]
    fn variant_parts(mut self, name: &str, tag: Tag) -> Result<Parts<'a>> {
        let variant = Some(self.begin_variant(name));
        self.depth = self.deeper()?.depth;
        Ok(Parts {
            variant,
            ..self.parts(tag)
        })
    }
}

/// The items of a hash table in an order that depends only on them, so that equal states give equal
/// bytes.
fn in_steady_order<T, K: Serialize>(
    items: impl Iterator<Item = T>,
    key: impl Fn(&T) -> &K,
) -> impl Iterator<Item = T> {
    let rank = |key: &K| match sum(Digest::default(), key) {
        Ok(digest) => digest.0,
        Err(_) => to_value(key).map_or(0, |key| Digest::of([&key])),
    };
    let mut ranked = Vec::from_iter(items.map(|item| (rank(key(&item)), item)));
    ranked.sort_unstable_by_key(|&(rank, _)| rank);
    ranked.into_iter().map(|(_, item)| item)
}

macro_rules! fixed {
    ($($method:ident $ty:ty => $Tag:ident,)*) => {$(
        #[inline]
        fn $method(self, value: $ty) -> Result {
            self.writer.fixed(Tag::$Tag, value.to_le_bytes());
            Ok(())
        }
    )*};
}

impl<'a> ser::Serializer for Serializer<'a> {
    type Ok = ();
    type Error = ValueError;
    type SerializeSeq = Parts<'a>;
    type SerializeTuple = Parts<'a>;
    type SerializeTupleVariant = Parts<'a>;
    type SerializeMap = Parts<'a>;
    type SerializeTupleStruct = Parts<'a>;
    type SerializeStruct = Parts<'a>;
    type SerializeStructVariant = Parts<'a>;

    fixed! {
        serialize_u8 u8 => U8, serialize_u16 u16 => U16, serialize_u32 u32 => U32,
        serialize_i8 i8 => I8, serialize_i16 i16 => I16, serialize_i32 i32 => I32,
        serialize_u128 u128 => U128, serialize_i128 i128 => I128,
        serialize_f32 f32 => F32, serialize_f64 f64 => F64,
    }

    #[inline]
    fn serialize_bool(self, value: bool) -> Result {
        self.writer.fixed(Tag::Bool, [value.into()]);
        Ok(())
    }

    #[inline]
    fn serialize_u64(self, value: u64) -> Result {
        self.writer.number(Tag::U64, value);
        Ok(())
    }

    #[inline]
    fn serialize_i64(self, value: i64) -> Result {
        let zigzag = (value << 1 ^ value >> 63).cast_unsigned();
        self.writer.number(Tag::I64, zigzag);
        Ok(())
    }

    fn serialize_char(self, value: char) -> Result {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    #[inline]
    fn serialize_str(self, text: &str) -> Result {
        self.writer.counted(Tag::String, text.as_bytes());
        Ok(())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result {
        self.writer.counted(Tag::Bytes, bytes);
        Ok(())
    }

    #[inline]
    fn serialize_none(self) -> Result {
        self.writer.number(Tag::Option, 0);
        Ok(())
    }

    fn serialize_some<T: Serialize + ?Sized>(mut self, value: &T) -> Result {
        let start = self.writer.begin(Tag::Option);
        value.serialize(self.deeper()?)?;
        self.writer.end_contents(start);
        Ok(())
    }

    #[inline]
    fn serialize_unit(self) -> Result {
        self.writer.tag(Tag::Unit);
        Ok(())
    }

    #[inline]
    fn serialize_unit_struct(self, _: &str) -> Result {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, name: &'static str, _: u32, variant: &'static str) -> Result {
        self.serialize_newtype_variant(name, 0, variant, &())
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(mut self, name: &str, value: &T) -> Result {
        if name == ENTITY_NEWTYPE {
            self.deeper()?
                .writer
                .entity(id_in(value).and_then(refuse_view)?);
            return Ok(());
        }
        self.writer.tag(Tag::Newtype);
        value.serialize(self.deeper()?)?;
        self.writer.tag(Tag::End);
        Ok(())
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        mut self,
        _: &str,
        _: u32,
        variant: &str,
        value: &T,
    ) -> Result {
        let start = self.begin_variant(variant);
        value.serialize(self.deeper()?)?;
        self.writer.end_contents(start);
        Ok(())
    }

    #[inline]
    fn serialize_seq(self, _: Option<usize>) -> Result<Parts<'a>> {
        Ok(self.parts(Tag::List))
    }

    #[inline(always)]
    fn serialize_tuple(self, len: usize) -> Result<Parts<'a>> {
        let is_long = len >= Tag::LONG_TUPLE;
        Ok(self.parts(if is_long { Tag::List } else { Tag::Tuple }))
    }

    /// Skipped fields can leave it looking like another kind of struct, and it must load as one.
    #[inline]
    fn serialize_tuple_struct(self, _: &str, len: usize) -> Result<Parts<'a>> {
        Ok(self.parts(match len {
            0 => Tag::Struct,
            1 => Tag::Newtype,
            _ => Tag::TupleStruct,
        }))
    }

    #[inline]
    fn serialize_tuple_variant(self, _: &str, _: u32, name: &str, _: usize) -> Result<Parts<'a>> {
        self.variant_parts(name, Tag::Tuple)
    }

    #[inline]
    fn serialize_map(self, _: Option<usize>) -> Result<Parts<'a>> {
        Ok(self.parts(Tag::Map))
    }

    #[inline(always)]
    fn serialize_struct(self, _: &str, _: usize) -> Result<Parts<'a>> {
        Ok(self.parts(Tag::Struct))
    }

    #[inline]
    fn serialize_struct_variant(self, _: &str, _: u32, name: &str, _: usize) -> Result<Parts<'a>> {
        self.variant_parts(name, Tag::Struct)
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result {
        let (mut list, mut items) = (self.parts(Tag::List), items.into_iter());
        let add = |item| list.item(&item);
        match has_arbitrary_order::<I>() {
            true => in_steady_order(items, |item| item).try_for_each(add)?,
            false => items.try_for_each(add)?,
        }
        list.finish()
    }

    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(
        self,
        entries: I,
    ) -> Result {
        let (mut map, mut entries) = (self.parts(Tag::Map), entries.into_iter());
        let add = |(key, value)| map.serialize_entry(&key, &value);
        match has_arbitrary_order::<I>() {
            true => in_steady_order(entries, |(key, _)| key).try_for_each(add)?,
            false => entries.try_for_each(add)?,
        }
        map.finish()
    }
}

/// A tuple, a struct, a list or a map that is being written.
struct Parts<'a> {
    to: Serializer<'a>,
    count: usize,
    /// For a list or a map.
    list: Option<(Start, Run)>,
    /// The entry of a map that waits for its value.
    entry: Option<Start>,
    /// The variant of which this is the contents.
    variant: Option<Start>,
}

impl Parts<'_> {
    #[inline(always)]
    fn part<T: Serialize + ?Sized>(&mut self, part: &T) -> Result {
        part.serialize(self.to.deeper()?)
    }

    #[inline(always)]
    fn end_item(&mut self, start: Start) {
        // The run is lent as a copy. Its own address would keep all of `self` out of registers.
        if let Some((first, mut run)) = self.list {
            self.to.writer.end_item(start, &mut run);
            self.list = Some((first, run));
        }
        self.count += 1;
    }

    #[inline(always)]
    fn item<T: Serialize + ?Sized>(&mut self, item: &T) -> Result {
        let (start, position) = (self.to.writer.begin_item(), self.count);
        self.part(item).map_err(|error| error.within(position))?;
        self.end_item(start);
        Ok(())
    }

    #[inline(always)]
    fn field<T: Serialize + ?Sized>(&mut self, name: &str, field: &T) -> Result {
        self.to.writer.field(name);
        self.part(field).map_err(|error| error.within(name))
    }

    #[inline(always)]
    fn finish(self) -> Result {
        let writer = self.to.writer;
        match self.list {
            Some((start, _)) => writer.end_items(start, self.count),
            None => writer.tag(Tag::End),
        }
        if let Some(start) = self.variant {
            writer.end_contents(start);
        }
        Ok(())
    }
}

macro_rules! compound {
    ($Trait:ident: $method:ident($($name:ident)?) => $add:ident) => {
        impl ser::$Trait for Parts<'_> {
            type Ok = ();
            type Error = ValueError;

            #[inline(always)]
            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? part: &T) -> Result {
                self.$add($($name,)? part)
            }

            #[inline(always)]
            fn end(self) -> Result {
                self.finish()
            }
        }
    };
}
compound!(SerializeSeq: serialize_element() => item);
compound!(SerializeTuple: serialize_element() => item);
compound!(SerializeTupleVariant: serialize_field() => item);
compound!(SerializeTupleStruct: serialize_field() => item);
compound!(SerializeStruct: serialize_field(name) => field);
compound!(SerializeStructVariant: serialize_field(name) => field);

impl ser::SerializeMap for Parts<'_> {
    type Ok = ();
    type Error = ValueError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result {
        self.entry = Some(self.to.writer.begin_item());
        self.part(key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        let start = self.entry.take().ok_or_else(ValueError::no_key)?;
        self.part(value)?;
        self.end_item(start);
        Ok(())
    }

    fn serialize_entry<K, V>(&mut self, key: &K, value: &V) -> Result
    where
        K: Serialize + ?Sized,
        V: Serialize + ?Sized,
    {
        self.serialize_key(key)?;
        let written = self.serialize_value(value);
        written.map_err(|error| error.within_key(to_value(key)))
    }

    fn end(self) -> Result {
        self.finish()
    }
}
