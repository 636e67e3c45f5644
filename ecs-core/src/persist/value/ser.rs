//! From a Rust value to a [`Value`].

use serde::ser::{self, Serialize};

use super::error::{ValueError, short_name};
use super::id::{ENTITY_NEWTYPE, id_in};
use super::tree::{MAX_DEPTH, Name, Value};
use super::type_names::{has_arbitrary_order, is_buffered, is_named_hash_set};

type Result<T = Value> = std::result::Result<T, ValueError>;

pub(crate) fn to_value<T: Serialize + ?Sized>(value: &T) -> Result {
    value.serialize(Writer {
        depth: 0,
        marks: Marks::Off,
    })
}

/// Wraps a list that serde has buffered, and that may therefore be a hash set.
pub(super) const BUFFERED: &str = "\0buffered";

/// The tree for a checksum, with each buffered list inside a variant named `BUFFERED`.
pub(crate) fn to_marked_value<T: Serialize + ?Sized>(value: &T) -> Result {
    value.serialize(Writer {
        depth: 0,
        marks: Marks::Outside,
    })
}

#[derive(Clone, Copy)]
struct Writer {
    depth: usize,
    marks: Marks,
}

/// Whether buffered lists are marked, and if so where the writer is.
#[derive(Clone, Copy, PartialEq)]
enum Marks {
    Off,
    Outside,
    /// At the top of a buffer, where a list is the fields of a tuple variant.
    AtTop,
    Inside,
}

impl Writer {
    fn deeper(self) -> Result<Self> {
        if self.depth == MAX_DEPTH {
            return Err(ValueError::too_deep());
        }
        let depth = self.depth + 1;
        Ok(Self { depth, ..self })
    }

    fn nested<T: Serialize + ?Sized>(self, value: &T) -> Result {
        let mut writer = self.deeper()?;
        writer.marks = match self.marks {
            Marks::Outside if is_buffered::<T>() => Marks::AtTop,
            Marks::AtTop => Marks::Inside,
            same => same,
        };
        value.serialize(writer)
    }

    fn parts<T>(self, len: usize, variant: Option<&'static str>) -> Result<Parts<T>> {
        Ok(Parts {
            writer: variant.map_or(Ok(self), |_| self.deeper())?,
            parts: Vec::with_capacity(len),
            variant,
        })
    }
}

#[inline]
pub(super) fn position_name(position: usize) -> Name {
    const COMMON: [&str; 16] = [
        "0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12", "13", "14", "15",
    ];
    let common = COMMON.get(position);
    common.map_or_else(|| position.to_string().into(), |&name| name.into())
}

macro_rules! scalars {
    ($($method:ident $ty:ty,)*) => {$(
        fn $method(self, value: $ty) -> Result {
            Ok(value.into())
        }
    )*};
}

impl ser::Serializer for Writer {
    type Ok = Value;
    type Error = ValueError;
    type SerializeSeq = Parts<Value>;
    type SerializeTuple = Parts<Value>;
    type SerializeTupleVariant = Parts<Value>;
    type SerializeMap = Parts<(Value, Value)>;
    type SerializeTupleStruct = Parts<(Name, Value)>;
    type SerializeStruct = Parts<(Name, Value)>;
    type SerializeStructVariant = Parts<(Name, Value)>;

    scalars! {
        serialize_bool bool, serialize_char char, serialize_str &str,
        serialize_f32 f32, serialize_f64 f64,
        serialize_i8 i8, serialize_i16 i16, serialize_i32 i32, serialize_i64 i64, serialize_i128 i128,
        serialize_u8 u8, serialize_u16 u16, serialize_u32 u32, serialize_u64 u64, serialize_u128 u128,
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result {
        Ok(Value::Bytes(bytes.into()))
    }

    fn serialize_none(self) -> Result {
        Ok(Value::Option(None))
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result {
        Ok(Some(self.nested(value)?).into())
    }

    fn serialize_unit(self) -> Result {
        Ok(Value::Unit)
    }

    fn serialize_unit_struct(self, _: &'static str) -> Result {
        Ok(Value::Unit)
    }

    fn serialize_unit_variant(self, _: &str, index: u32, variant: &'static str) -> Result {
        self.serialize_newtype_variant("", index, variant, &())
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &str, value: &T) -> Result {
        if name == ENTITY_NEWTYPE {
            return self.deeper().and_then(|_| id_in(value)).map(Value::Entity);
        }
        Ok(Value::Struct(vec![(position_name(0), self.nested(value)?)]))
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Result {
        let contents = Box::new(self.nested(value)?);
        Ok(Value::Variant(variant.into(), contents))
    }

    fn serialize_seq(self, len: Option<usize>) -> Result<Parts<Value>> {
        self.parts(len.unwrap_or(0), None)
    }

    fn serialize_tuple(self, len: usize) -> Result<Parts<Value>> {
        self.parts(len, None)
    }

    fn serialize_tuple_struct(self, _: &'static str, len: usize) -> Result<Parts<(Name, Value)>> {
        self.parts(len, None)
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        len: usize,
    ) -> Result<Parts<Value>> {
        self.parts(len, Some(variant))
    }

    fn serialize_map(self, len: Option<usize>) -> Result<Parts<(Value, Value)>> {
        self.parts(len.unwrap_or(0), None)
    }

    fn serialize_struct(self, _: &'static str, len: usize) -> Result<Parts<(Name, Value)>> {
        self.parts(len, None)
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        len: usize,
    ) -> Result<Parts<(Name, Value)>> {
        self.parts(len, Some(variant))
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result {
        let mut items = items.into_iter();
        let mut list = self.serialize_seq(Some(items.size_hint().0))?;
        items.try_for_each(|item| list.push_item(&item))?;
        let is_summed = self.marks != Marks::Off;
        if has_arbitrary_order::<I>() || is_summed && is_named_hash_set::<I>() {
            list.parts.sort_by_cached_key(Value::to_string);
        } else if self.marks == Marks::Inside && list.parts.len() > 1 {
            list.variant = Some(BUFFERED);
        }
        list.finish(Value::List)
    }

    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(
        self,
        entries: I,
    ) -> Result {
        let mut map = self.serialize_map(None)?;
        for (key, value) in entries {
            ser::SerializeMap::serialize_entry(&mut map, &key, &value)?;
        }
        if has_arbitrary_order::<I>() {
            map.parts.sort_by_cached_key(|(key, _)| key.to_string());
        }
        map.finish(Value::Map)
    }
}

struct Parts<T> {
    writer: Writer,
    parts: Vec<T>,
    variant: Option<&'static str>,
}

impl<T> Parts<T> {
    fn finish(self, whole: fn(Vec<T>) -> Value) -> Result {
        let whole = whole(self.parts);
        Ok(match self.variant {
            Some(variant) => Value::Variant(variant.into(), Box::new(whole)),
            None => whole,
        })
    }
}

impl Parts<Value> {
    fn push_item<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<()> {
        let item = self.writer.nested(item);
        let item = item.map_err(|error| error.within(self.parts.len()))?;
        self.parts.push(item);
        Ok(())
    }
}

impl Parts<(Name, Value)> {
    fn push_field(&mut self, name: impl Into<Name>, field: impl Serialize) -> Result<()> {
        let name = name.into();
        let field = self.writer.nested(&field);
        let field = field.map_err(|error| error.within(&name))?;
        self.parts.push((name, field));
        Ok(())
    }

    fn push_positional<T: Serialize + ?Sized>(&mut self, field: &T) -> Result<()> {
        self.push_field(position_name(self.parts.len()), field)
    }
}

macro_rules! compound {
    ($Trait:ident for $Part:ty => $Whole:ident: $method:ident($($name:ident)?) => $push:ident) => {
        impl ser::$Trait for Parts<$Part> {
            type Ok = Value;
            type Error = ValueError;

            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? part: &T) -> Result<()> {
                self.$push($($name,)? part)
            }

            fn end(self) -> Result {
                self.finish(Value::$Whole)
            }
        }
    };
}
compound!(SerializeSeq for Value => List: serialize_element() => push_item);
compound!(SerializeTuple for Value => List: serialize_element() => push_item);
compound!(SerializeTupleVariant for Value => List: serialize_field() => push_item);
compound!(SerializeTupleStruct for (Name, Value) => Struct: serialize_field() => push_positional);
compound!(SerializeStruct for (Name, Value) => Struct: serialize_field(name) => push_field);
compound!(SerializeStructVariant for (Name, Value) => Struct: serialize_field(name) => push_field);

impl ser::SerializeMap for Parts<(Value, Value)> {
    type Ok = Value;
    type Error = ValueError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        self.parts.push((self.writer.nested(key)?, Value::Unit));
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        let (key, slot) = self.parts.last_mut().ok_or_else(ValueError::no_key)?;
        let value = self.writer.nested(value);
        *slot = value.map_err(|error| error.within(key.as_segment()))?;
        Ok(())
    }

    fn end(self) -> Result {
        self.finish(Value::Map)
    }
}

impl Value {
    /// The tree of a Rust value.
    ///
    /// # Errors
    /// If its `Serialize` fails, or it is nested more than 64 deep.
    pub fn of<T: Serialize + ?Sized>(value: &T) -> crate::Result<Self> {
        to_value(value).map_err(|error| error.in_type(short_name::<T>()))
    }
}
