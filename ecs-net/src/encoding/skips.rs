//! Noticing `skip_serializing_if`. postcard leaves such a field out without a word, and its reader
//! may then take the next field for it.

use std::fmt::Error;

use serde::ser::{self, Serialize, Serializer};

/// For most types this compiles to `true`.
#[inline]
pub(super) fn writes_every_field(value: &impl Serialize) -> bool {
    value.serialize(Walk).is_ok()
}

/// Visits every part of a value, and fails at a skipped field.
struct Walk;

macro_rules! leaves {
    ($($method:ident($($argument:ty),*) -> $Output:ty = $output:expr;)*) => {$(
        #[inline]
        fn $method(self, $(_: $argument),*) -> Result<$Output, Error> {
            Ok($output)
        }
    )*};
    ($($method:ident($argument:ty))*) => { leaves!($($method($argument) -> () = ();)*); };
}

macro_rules! descend {
    ($method:ident($Receiver:ty $(, $argument:ty)*)) => {
        #[inline]
        fn $method<T: Serialize + ?Sized>(
            self: $Receiver,
            $(_: $argument,)*
            part: &T,
        ) -> Result<(), Error> {
            part.serialize(Walk)
        }
    };
}

impl Serializer for Walk {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    fn is_human_readable(&self) -> bool {
        false
    }

    leaves! {
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64)
        serialize_i128(i128) serialize_u128(u128) serialize_f32(f32) serialize_f64(f64)
        serialize_bool(bool) serialize_char(char) serialize_str(&str) serialize_bytes(&[u8])
        serialize_unit_struct(&str)
    }
    leaves! {
        serialize_none() -> () = ();
        serialize_unit() -> () = ();
        serialize_unit_variant(&str, u32, &str) -> () = ();
        serialize_seq(Option<usize>) -> Self = Self;
        serialize_tuple(usize) -> Self = Self;
        serialize_tuple_struct(&str, usize) -> Self = Self;
        serialize_tuple_variant(&str, u32, &str, usize) -> Self = Self;
        serialize_map(Option<usize>) -> Self = Self;
        serialize_struct(&str, usize) -> Self = Self;
        serialize_struct_variant(&str, u32, &str, usize) -> Self = Self;
    }
    descend!(serialize_some(Self));
    descend!(serialize_newtype_struct(Self, &str));
    descend!(serialize_newtype_variant(Self, &str, u32, &str));
}

macro_rules! compounds {
    ($($Trait:ident { $($methods:tt)* })*) => {$(
        impl ser::$Trait for Walk {
            type Ok = ();
            type Error = Error;

            leaves!(end() -> () = (););
            $($methods)*
        }
    )*};
}

macro_rules! named_fields {
    () => {
        descend!(serialize_field(&mut Self, &str));

        fn skip_field(&mut self, _: &str) -> Result<(), Error> {
            Err(Error)
        }
    };
}

compounds! {
    SerializeSeq { descend!(serialize_element(&mut Self)); }
    SerializeTuple { descend!(serialize_element(&mut Self)); }
    SerializeTupleStruct { descend!(serialize_field(&mut Self)); }
    SerializeTupleVariant { descend!(serialize_field(&mut Self)); }
    SerializeMap { descend!(serialize_key(&mut Self)); descend!(serialize_value(&mut Self)); }
    SerializeStruct { named_fields!(); }
    SerializeStructVariant { named_fields!(); }
}
