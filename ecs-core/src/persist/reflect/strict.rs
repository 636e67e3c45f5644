//! A deserializer that passes over nothing unnoticed, so that a misspelt field is never lost.
//!
//! serde_ignored cannot stand in for it: that refuses maps whose keys are tuples or structs.

use std::borrow::Cow;
use std::fmt;

use serde::de::value::StrDeserializer;
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess, VariantAccess, Visitor,
};

use crate::error::Result;
use crate::persist::value::{Names, Unread, note_guess};

/// Wraps each part of serde's protocol in turn, to stay in between at every depth.
pub(super) struct Strict<'u, T>(pub T, pub &'u Unread);

macro_rules! pass_visitor {
    ($Error:ty: $($method:ident($($name:ident: $ty:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $($name: $ty,)* visitor: V) -> Result<V::Value, $Error> {
            self.0.$method($($name,)* Strict(visitor, self.1))
        }
    )*};
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Strict<'_, D> {
    type Error = D::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        note_guess::<V>();
        self.0.deserialize_any(Strict(visitor, self.1))
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, D::Error> {
        Err(Error::custom("there is no such field"))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        known: Names,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        let fields = Fields::new(Strict(visitor, self.1), name, known);
        self.0.deserialize_struct(name, known, fields)
    }

    pass_visitor! { D::Error:
        deserialize_bool() deserialize_char() deserialize_f32() deserialize_f64()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_str() deserialize_string() deserialize_bytes() deserialize_byte_buf()
        deserialize_option() deserialize_unit() deserialize_seq() deserialize_map()
        deserialize_identifier()
        deserialize_unit_struct(name: &'static str)
        deserialize_newtype_struct(name: &'static str)
        deserialize_tuple(len: usize)
        deserialize_tuple_struct(name: &'static str, len: usize)
        deserialize_enum(name: &'static str, variants: Names)
    }
}

macro_rules! pass_scalars {
    ($($method:ident($($ty:ty as $name:ident)?))*) => {$(
        fn $method<E: Error>(self $(, $name: $ty)?) -> Result<V::Value, E> {
            self.0.$method($($name)?)
        }
    )*};
}

macro_rules! pass_parts {
    ($($method:ident($Part:ident))*) => {$(
        fn $method<P: $Part<'de>>(self, part: P) -> Result<V::Value, P::Error> {
            self.0.$method(Strict(part, self.1))
        }
    )*};
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Strict<'_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    pass_scalars! {
        visit_unit() visit_none() visit_bool(bool as it) visit_char(char as it)
        visit_i8(i8 as it) visit_i16(i16 as it) visit_i32(i32 as it) visit_i64(i64 as it)
        visit_u8(u8 as it) visit_u16(u16 as it) visit_u32(u32 as it) visit_u64(u64 as it)
        visit_i128(i128 as it) visit_u128(u128 as it) visit_f32(f32 as it) visit_f64(f64 as it)
        visit_str(&str as it) visit_borrowed_str(&'de str as it) visit_string(String as it)
        visit_bytes(&[u8] as it) visit_borrowed_bytes(&'de [u8] as it) visit_byte_buf(Vec<u8> as it)
    }

    pass_parts! {
        visit_some(Deserializer) visit_newtype_struct(Deserializer)
        visit_seq(SeqAccess) visit_map(MapAccess) visit_enum(EnumAccess)
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Strict<'_, S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<S::Value, D::Error> {
        self.0.deserialize(Strict(deserializer, self.1))
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Strict<'_, A> {
    type Error = A::Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        self.0.next_element_seed(Strict(seed, self.1))
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Strict<'_, A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        self.0.next_key_seed(Strict(seed, self.1))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.0.next_value_seed(Strict(seed, self.1))
    }
}

impl<'de, 'u, A: EnumAccess<'de>> EnumAccess<'de> for Strict<'u, A> {
    type Error = A::Error;
    type Variant = Contents<'de, 'u, A::Variant>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Self::Variant), A::Error> {
        let (name, contents) = self.0.variant_seed(Identifier)?;
        let variant = seed.deserialize(StrDeserializer::<A::Error>::new(&name))?;
        Ok((variant, Contents(contents, self.1, name)))
    }
}

/// What a variant holds, with its name.
pub(super) struct Contents<'de, 'u, A>(A, &'u Unread, Cow<'de, str>);

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Contents<'de, '_, A> {
    type Error = A::Error;

    fn unit_variant(self) -> Result<(), A::Error> {
        self.0.unit_variant()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, A::Error> {
        self.0.newtype_variant_seed(Strict(seed, self.1))
    }

    pass_visitor! { A::Error: tuple_variant(len: usize) }

    fn struct_variant<V: Visitor<'de>>(
        self,
        known: Names,
        visitor: V,
    ) -> Result<V::Value, A::Error> {
        let fields = Fields::new(Strict(visitor, self.1), &self.2, known);
        self.0.struct_variant(known, fields)
    }
}

/// Wraps the visitor of a struct, and then its fields.
struct Fields<'u, T> {
    inner: Strict<'u, T>,
    /// The name of the struct or the variant.
    owner: &'u str,
    known: Names,
    /// Whether the value that comes next may be passed over.
    is_unread: bool,
}

impl<'u, T> Fields<'u, T> {
    fn new(inner: Strict<'u, T>, owner: &'u str, known: Names) -> Self {
        Self {
            inner,
            owner,
            known,
            is_unread: false,
        }
    }
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Fields<'_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.expecting(f)
    }

    /// ron has no other form for a struct.
    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<V::Value, A::Error> {
        let Strict(visitor, unread) = self.inner;
        visitor.visit_map(Fields::new(Strict(fields, unread), self.owner, self.known))
    }
}

impl<'de, A: MapAccess<'de>> Fields<'_, A> {
    #[inline(never)]
    fn next_name(&mut self) -> Result<Option<Cow<'de, str>>, A::Error> {
        let Strict(fields, unread) = &mut self.inner;
        let name = fields.next_key_seed(Identifier)?;
        if let Some(name) = &name {
            self.is_unread =
                !self.known.contains(&&**name) && unread.admit(self.owner, name, self.known);
        }
        Ok(name)
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Fields<'_, A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        match self.next_name()? {
            Some(name) => seed.deserialize(StrDeserializer::new(&name)).map(Some),
            None => Ok(None),
        }
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        match self.is_unread {
            true => self.inner.0.next_value_seed(seed),
            false => self.inner.next_value_seed(seed),
        }
    }
}

/// Reads the name of a field or a variant.
struct Identifier;

impl<'de> DeserializeSeed<'de> for Identifier {
    type Value = Cow<'de, str>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

impl<'de> Visitor<'de> for Identifier {
    type Value = Cow<'de, str>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name")
    }

    fn visit_borrowed_str<E>(self, name: &'de str) -> Result<Self::Value, E> {
        Ok(name.into())
    }

    fn visit_str<E>(self, name: &str) -> Result<Self::Value, E> {
        Ok(name.to_owned().into())
    }
}
