//! What a [`Value`] does not keep of a Rust value: where each field lies, and which types it has.

use std::any::type_name;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use serde::ser::{self, Serialize};

use super::error::ValueError;
use super::path::join;
use super::ser::to_value;
use super::tree::Value;
use super::variant::variant_hash;

type Result<T = ()> = std::result::Result<T, ValueError>;

/// The whole, or a field at any depth. The items of a collection count as one with it.
pub(crate) struct Part {
    pub path: String,
    pub addresses: Range<usize>,
    /// A sum over its types and variants, without those of the parts that are listed apart.
    pub form: u64,
}

/// Each part comes before its own. The value must be within the limit on nesting.
pub(crate) fn survey<T: Serialize>(value: &T) -> Vec<Part> {
    // A value that cannot be written has been refused before it gets here.
    let write = |surveyor: Surveyor<'_>| _ = value.serialize(surveyor);
    survey_erased(addresses_of(value), variant_hash(value), &write)
}

fn survey_erased(addresses: Range<usize>, variant: u64, write: &dyn Fn(Surveyor<'_>)) -> Vec<Part> {
    let mut parts = Vec::new();
    let mut surveyor = Surveyor::start(&mut parts, String::new(), addresses);
    surveyor.note(variant);
    write(surveyor);
    parts
}

fn addresses_of<T: ?Sized>(value: &T) -> Range<usize> {
    let start = std::ptr::from_ref(value).addr();
    start..start + size_of_val(value)
}

struct Surveyor<'a> {
    parts: &'a mut Vec<Part>,
    /// The position of the part that is being written.
    current: usize,
    is_in_collection: bool,
    fields_so_far: usize,
}

impl<'a> Surveyor<'a> {
    fn start(parts: &'a mut Vec<Part>, path: String, addresses: Range<usize>) -> Self {
        parts.push(Part {
            path,
            addresses,
            form: 0,
        });
        Self {
            current: parts.len() - 1,
            parts,
            is_in_collection: false,
            fields_so_far: 0,
        }
    }

    fn note(&mut self, what: impl Hash) {
        let mut hasher = DefaultHasher::new();
        what.hash(&mut hasher);
        let form = &mut self.parts[self.current].form;
        *form = form.wrapping_add(hasher.finish());
    }

    fn noting(mut self, what: impl Hash) -> Result<Self> {
        self.note(what);
        Ok(self)
    }

    fn item<T: Serialize + ?Sized>(&mut self, item: &T) -> Result {
        self.contents(item, true)
    }

    fn contents<T: Serialize + ?Sized>(&mut self, value: &T, is_in_collection: bool) -> Result {
        // A `Value` does not promise to keep its form.
        if type_name::<T>().trim_start_matches('&') == type_name::<Value>() {
            return Ok(());
        }
        value.serialize(Surveyor {
            parts: self.parts,
            current: self.current,
            is_in_collection: self.is_in_collection || is_in_collection,
            fields_so_far: 0,
        })
    }

    fn field<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result {
        if self.is_in_collection {
            self.note(name);
            return self.item(value);
        }
        let path = join(&self.parts[self.current].path, name);
        Surveyor::start(self.parts, path, addresses_of(value)).contents(value, false)
    }

    fn positional<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        self.fields_so_far += 1;
        self.field(&(self.fields_so_far - 1).to_string(), value)
    }
}

macro_rules! scalars {
    ($($method:ident $ty:ty,)*) => {$(
        fn $method(self, _: $ty) -> Result {
            self.noting(stringify!($ty)).map(drop)
        }
    )*};
}

impl ser::Serializer for Surveyor<'_> {
    type Ok = ();
    type Error = ValueError;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeTupleStruct = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    scalars! {
        serialize_bool bool, serialize_char char, serialize_str &str, serialize_bytes &[u8],
        serialize_f32 f32, serialize_f64 f64,
        serialize_i8 i8, serialize_i16 i16, serialize_i32 i32, serialize_i64 i64, serialize_i128 i128,
        serialize_u8 u8, serialize_u16 u16, serialize_u32 u32, serialize_u64 u64, serialize_u128 u128,
    }

    fn serialize_none(self) -> Result {
        self.noting("none").map(drop)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result {
        self.noting("some")?.contents(value, false)
    }

    fn serialize_unit(self) -> Result {
        self.noting("unit").map(drop)
    }

    fn serialize_unit_struct(self, name: &'static str) -> Result {
        self.noting(name).map(drop)
    }

    fn serialize_unit_variant(self, name: &str, _: u32, variant: &str) -> Result {
        self.noting((name, variant)).map(drop)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &str, value: &T) -> Result {
        self.noting(name)?.positional(value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: &str,
        _: u32,
        variant: &str,
        value: &T,
    ) -> Result {
        self.noting((name, variant))?.contents(value, false)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Self> {
        self.noting("list")
    }

    fn serialize_tuple(self, _: usize) -> Result<Self> {
        self.noting("tuple")
    }

    fn serialize_tuple_struct(self, name: &str, _: usize) -> Result<Self> {
        self.noting(name)
    }

    fn serialize_tuple_variant(self, name: &str, _: u32, variant: &str, _: usize) -> Result<Self> {
        self.noting((name, variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self> {
        self.noting("map")
    }

    fn serialize_struct(self, name: &str, _: usize) -> Result<Self> {
        self.noting(name)
    }

    fn serialize_struct_variant(self, name: &str, _: u32, variant: &str, _: usize) -> Result<Self> {
        self.noting((name, variant))
    }
}

macro_rules! compound {
    ($Trait:ident: $method:ident($($name:ident)?) => $visit:ident) => {
        impl ser::$Trait for Surveyor<'_> {
            type Ok = ();
            type Error = ValueError;

            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? part: &T) -> Result {
                self.$visit($($name,)? part)
            }

            fn end(self) -> Result {
                Ok(())
            }
        }
    };
}
compound!(SerializeSeq: serialize_element() => item);
compound!(SerializeTuple: serialize_element() => positional);
compound!(SerializeTupleVariant: serialize_field() => positional);
compound!(SerializeTupleStruct: serialize_field() => positional);
compound!(SerializeStruct: serialize_field(name) => field);
compound!(SerializeStructVariant: serialize_field(name) => field);

impl ser::SerializeMap for Surveyor<'_> {
    type Ok = ();
    type Error = ValueError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result {
        self.item(key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        self.item(value)
    }

    /// A struct with flattened fields writes each of its own in this way.
    fn serialize_entry<K, V>(&mut self, key: &K, value: &V) -> Result
    where
        K: Serialize + ?Sized,
        V: Serialize + ?Sized,
    {
        if type_name::<K>() == "str" {
            return self.field(&to_value(key)?.as_segment(), value);
        }
        self.item(key).and_then(|()| self.item(value))
    }

    fn end(self) -> Result {
        Ok(())
    }
}
