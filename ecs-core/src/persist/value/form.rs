//! What a value is made of, apart from its numbers, its text and its order.

use std::any::type_name;

use serde::ser::{self, Serialize};

use super::digest::Digest;
use super::error::ValueError;
use super::ser::to_value;
use super::tree::Value;
use super::unread::UnreadField;
use super::variant::variant_hash;

type Result<T = ()> = std::result::Result<T, ValueError>;

/// A sum over the types, fields and variants in a value. It tells apart what a [`Value`] does not,
/// such as a `u8` and a `u32`, or two structs with the same fields.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Form(u64);

impl Form {
    /// The value must be known to be within the limit on nesting. The `unread` fields are left out,
    /// and those that it writes are marked.
    pub fn of<T: Serialize>(value: &T, unread: &mut [UnreadField]) -> Option<Self> {
        let sum = variant_hash(value);
        let mut walker = Walker { sum, unread };
        walker.part(value).ok().map(|()| Self(walker.sum))
    }
}

struct Walker<'a> {
    sum: u64,
    unread: &'a mut [UnreadField],
}

impl Walker<'_> {
    fn note(&mut self, what: &str, name: &str) -> &mut Self {
        let mut digest = Digest::default();
        digest.bytes(what.as_bytes());
        digest.bytes(name.as_bytes());
        self.sum = self.sum.wrapping_add(digest.0);
        self
    }

    fn leaf(&mut self, what: &str, name: &str) -> Result {
        self.note(what, name);
        Ok(())
    }

    fn part<T: Serialize + ?Sized>(&mut self, part: &T) -> Result {
        // A `Value` does not promise to keep its form.
        if type_name::<T>().trim_start_matches('&') == type_name::<Value>() {
            return Ok(());
        }
        part.serialize(self)
    }
}

macro_rules! scalars {
    ($($method:ident $ty:ty,)*) => {$(
        fn $method(self, _: $ty) -> Result {
            self.leaf(stringify!($ty), "")
        }
    )*};
}

impl<'w, 'a> ser::Serializer for &'w mut Walker<'a> {
    type Ok = ();
    type Error = ValueError;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeTupleStruct = Self;
    type SerializeStruct = Fields<'w, 'a>;
    type SerializeStructVariant = Fields<'w, 'a>;

    scalars! {
        serialize_bool bool, serialize_char char, serialize_str &str, serialize_bytes &[u8],
        serialize_f32 f32, serialize_f64 f64,
        serialize_i8 i8, serialize_i16 i16, serialize_i32 i32, serialize_i64 i64, serialize_i128 i128,
        serialize_u8 u8, serialize_u16 u16, serialize_u32 u32, serialize_u64 u64, serialize_u128 u128,
    }

    fn serialize_none(self) -> Result {
        self.leaf("none", "")
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result {
        self.note("some", "").part(value)
    }

    fn serialize_unit(self) -> Result {
        self.leaf("unit", "")
    }

    fn serialize_unit_struct(self, name: &'static str) -> Result {
        self.leaf("struct", name)
    }

    fn serialize_unit_variant(self, name: &str, _: u32, variant: &'static str) -> Result {
        self.leaf(name, variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &str, value: &T) -> Result {
        self.note("struct", name).part(value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: &str,
        _: u32,
        variant: &str,
        value: &T,
    ) -> Result {
        self.note(name, variant).part(value)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Self> {
        Ok(self.note("list", ""))
    }

    fn serialize_tuple(self, _: usize) -> Result<Self> {
        Ok(self.note("tuple", ""))
    }

    fn serialize_tuple_struct(self, name: &str, _: usize) -> Result<Self> {
        Ok(self.note("struct", name))
    }

    fn serialize_tuple_variant(self, name: &str, _: u32, variant: &str, _: usize) -> Result<Self> {
        Ok(self.note(name, variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self> {
        Ok(self.note("map", ""))
    }

    fn serialize_struct(self, owner: &'static str, _: usize) -> Result<Fields<'w, 'a>> {
        let walker = self.note("struct", owner);
        Ok(Fields { walker, owner })
    }

    fn serialize_struct_variant(
        self,
        name: &str,
        _: u32,
        owner: &'static str,
        _: usize,
    ) -> Result<Fields<'w, 'a>> {
        let walker = self.note(name, owner);
        Ok(Fields { walker, owner })
    }
}

macro_rules! compound {
    ($Trait:ident: $($method:ident),*) => {
        impl ser::$Trait for &mut Walker<'_> {
            type Ok = ();
            type Error = ValueError;

            $(fn $method<T: Serialize + ?Sized>(&mut self, part: &T) -> Result {
                self.part(part)
            })*

            fn end(self) -> Result {
                Ok(())
            }
        }
    };
}
compound!(SerializeSeq: serialize_element);
compound!(SerializeTuple: serialize_element);
compound!(SerializeTupleVariant: serialize_field);
compound!(SerializeTupleStruct: serialize_field);

impl ser::SerializeMap for &mut Walker<'_> {
    type Ok = ();
    type Error = ValueError;

    /// A struct that flattens a field is written as a map, which does not tell its name.
    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result {
        if !self.unread.is_empty()
            && let Ok(Value::String(name)) = to_value(key)
        {
            let fields = self.unread.iter_mut().filter(|it| it.name == name);
            fields.for_each(|it| it.is_written |= it.is_entry);
        }
        self.part(key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        self.part(value)
    }

    fn end(self) -> Result {
        Ok(())
    }
}

struct Fields<'w, 'a> {
    walker: &'w mut Walker<'a>,
    /// The name of the struct or the variant.
    owner: &'static str,
}

impl Fields<'_, '_> {
    /// Returns whether the field is among the unread.
    fn mark(&mut self, name: &str) -> bool {
        let mut unread = self.walker.unread.iter_mut();
        let field = unread.find(|it| it.is(self.owner, name));
        field.map(|it| it.is_written = true).is_some()
    }
}

macro_rules! fields {
    ($($Trait:ident)*) => {$(
        impl ser::$Trait for Fields<'_, '_> {
            type Ok = ();
            type Error = ValueError;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &str, field: &T) -> Result {
                match self.mark(name) {
                    true => Ok(()),
                    false => self.walker.note("field", name).part(field),
                }
            }

            fn skip_field(&mut self, name: &str) -> Result {
                self.mark(name);
                Ok(())
            }

            fn end(self) -> Result {
                Ok(())
            }
        }
    )*};
}
fields!(SerializeStruct SerializeStructVariant);
