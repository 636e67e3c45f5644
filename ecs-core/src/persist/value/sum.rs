//! From a Rust value straight to the digest that its [`Value`](super::Value) would have.

use std::fmt::{self, Display, Write};

use serde::ser::{self, Serialize};

use super::digest::{Digest, Token};
use super::id::{ENTITY_NEWTYPE, id_in, refuse_view};
use super::ser::{position_name, to_marked_value};
use super::tree::MAX_DEPTH;
use super::type_names::{has_arbitrary_order, is_buffered, is_named_hash_set};

type Result<T = Digest> = std::result::Result<T, NeedsTree>;

/// The digest after `value`.
pub(crate) fn sum<T: Serialize + ?Sized>(digest: Digest, value: &T) -> Result {
    value.serialize(Summer {
        digest,
        depth: 0,
        is_in_buffer: false,
    })
}

/// Only the value's tree gives its digest, or says why it has none. A length was wrong or not
/// given, serde has buffered a list that may be a hash set, or the value cannot be written.
#[derive(Debug)]
pub(crate) struct NeedsTree;

impl Display for NeedsTree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the value cannot be summed in one pass")
    }
}

impl std::error::Error for NeedsTree {}

impl ser::Error for NeedsTree {
    fn custom<T: Display>(_: T) -> Self {
        Self
    }
}

/// Passed by value, so that the digest stays in a register.
#[derive(Clone, Copy)]
struct Summer {
    digest: Digest,
    depth: u32,
    is_in_buffer: bool,
}

impl Summer {
    #[inline(always)]
    fn after(mut self, token: Token<'_>) -> Self {
        self.digest.token(token);
        self
    }

    #[inline]
    fn deeper(mut self) -> Result<Self> {
        self.depth += 1;
        (self.depth as usize <= MAX_DEPTH)
            .then_some(self)
            .ok_or(NeedsTree)
    }

    #[inline]
    fn nested<T: Serialize + ?Sized>(mut self, value: &T) -> Result {
        self.is_in_buffer |= is_buffered::<T>();
        value.serialize(self.deeper()?)
    }

    #[inline]
    fn list(self, len: usize) -> Result<Parts> {
        Ok(Parts::new(self.after(Token::List(len)), len))
    }

    #[inline]
    fn fields(self, len: usize) -> Result<Parts> {
        Ok(Parts::new(self.after(Token::Struct(len)), len))
    }

    fn items(self, len: usize, mut items: impl Iterator<Item: Serialize>) -> Result {
        let mut list = self.list(len)?;
        items.try_for_each(|item| list.item(&item))?;
        list.finish()
    }

    /// The tree of a hash set is sorted by how its items print.
    fn hash_set(self, items: impl Iterator<Item: Serialize>) -> Result {
        let (mut printed, mut sorted) = (String::new(), Vec::with_capacity(items.size_hint().0));
        for item in items {
            let (start, tree) = (printed.len(), to_marked_value(&item).or(Err(NeedsTree))?);
            write!(printed, "{tree}").or(Err(NeedsTree))?;
            sorted.push((start..printed.len(), item));
        }
        sorted.sort_by_key(|(range, _)| &printed.as_bytes()[range.clone()]);
        self.items(sorted.len(), sorted.into_iter().map(|(_, item)| item))
    }
}

macro_rules! scalars {
    ($($Token:ident: $($method:ident $ty:ty),*;)*) => {$($(
        #[inline]
        fn $method(self, value: $ty) -> Result {
            Ok(self.after(Token::$Token(value.into())).digest)
        }
    )*)*};
}

impl ser::Serializer for Summer {
    type Ok = Digest;
    type Error = NeedsTree;
    type SerializeSeq = Parts;
    type SerializeTuple = Parts;
    type SerializeTupleVariant = Parts;
    type SerializeMap = Entries;
    type SerializeTupleStruct = Parts;
    type SerializeStruct = Parts;
    type SerializeStructVariant = Parts;

    scalars! {
        Bool: serialize_bool bool;
        Int: serialize_i8 i8, serialize_i16 i16, serialize_i32 i32, serialize_i64 i64;
        Int: serialize_u8 u8, serialize_u16 u16, serialize_u32 u32, serialize_u64 u64;
        Int: serialize_i128 i128;
        F32: serialize_f32 f32;
        F64: serialize_f64 f64;
        String: serialize_str &str;
        Bytes: serialize_bytes &[u8];
    }

    fn serialize_u128(self, value: u128) -> Result {
        let token = i128::try_from(value).map_or(Token::HugeInt(value), Token::Int);
        Ok(self.after(token).digest)
    }

    fn serialize_char(self, value: char) -> Result {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    #[inline]
    fn serialize_none(self) -> Result {
        Ok(self.after(Token::Option { is_some: false }).digest)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result {
        self.after(Token::Option { is_some: true }).nested(value)
    }

    #[inline]
    fn serialize_unit(self) -> Result {
        Ok(self.after(Token::Unit).digest)
    }

    #[inline]
    fn serialize_unit_struct(self, _: &str) -> Result {
        self.serialize_unit()
    }

    #[inline]
    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Result {
        self.after(Token::Variant(variant)).nested(&())
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &str, value: &T) -> Result {
        if name == ENTITY_NEWTYPE {
            let entity = id_in(value).and_then(refuse_view).or(Err(NeedsTree))?;
            return Ok(self.deeper()?.after(Token::Entity(entity)).digest);
        }
        let fields = self.after(Token::Struct(1));
        fields.after(Token::Field("0")).nested(value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &str,
        value: &T,
    ) -> Result {
        self.after(Token::Variant(variant)).nested(value)
    }

    #[inline]
    fn serialize_seq(self, len: Option<usize>) -> Result<Parts> {
        self.list(len.ok_or(NeedsTree)?)
    }

    #[inline]
    fn serialize_tuple(self, len: usize) -> Result<Parts> {
        self.list(len)
    }

    #[inline]
    fn serialize_tuple_struct(self, _: &str, len: usize) -> Result<Parts> {
        self.fields(len)
    }

    #[inline]
    fn serialize_tuple_variant(self, _: &str, _: u32, variant: &str, len: usize) -> Result<Parts> {
        self.after(Token::Variant(variant)).deeper()?.list(len)
    }

    #[inline]
    fn serialize_map(self, _: Option<usize>) -> Result<Entries> {
        Ok(Entries {
            summer: self,
            key: None,
            sum: 0,
        })
    }

    #[inline]
    fn serialize_struct(self, _: &str, len: usize) -> Result<Parts> {
        self.fields(len)
    }

    #[inline]
    fn serialize_struct_variant(self, _: &str, _: u32, variant: &str, len: usize) -> Result<Parts> {
        self.after(Token::Variant(variant)).deeper()?.fields(len)
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result {
        let items = items.into_iter();
        if has_arbitrary_order::<I>() || is_named_hash_set::<I>() {
            return self.hash_set(items);
        }
        match items.size_hint() {
            (2.., _) if self.is_in_buffer => Err(NeedsTree),
            (len, most) if most == Some(len) => self.items(len, items),
            _ => {
                let items = Vec::from_iter(items);
                self.items(items.len(), items.into_iter())
            }
        }
    }
}

/// The items of a list or the fields of a struct, whose number is in the digest already.
struct Parts {
    summer: Summer,
    announced: usize,
    count: usize,
}

impl Parts {
    #[inline]
    fn new(summer: Summer, announced: usize) -> Self {
        Self {
            summer,
            announced,
            count: 0,
        }
    }

    #[inline]
    fn item<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<()> {
        self.summer.digest = self.summer.nested(item)?;
        self.count += 1;
        Ok(())
    }

    #[inline]
    fn field<T: Serialize + ?Sized>(&mut self, name: &str, field: &T) -> Result<()> {
        self.summer.digest.token(Token::Field(name));
        self.item(field)
    }

    #[inline]
    fn positional<T: Serialize + ?Sized>(&mut self, field: &T) -> Result<()> {
        self.field(&position_name(self.count), field)
    }

    #[inline]
    fn finish(self) -> Result {
        let is_right = self.count == self.announced;
        is_right.then_some(self.summer.digest).ok_or(NeedsTree)
    }
}

macro_rules! compound {
    ($Trait:ident: $method:ident($($name:ident)?) => $add:ident) => {
        impl ser::$Trait for Parts {
            type Ok = Digest;
            type Error = NeedsTree;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? part: &T) -> Result<()> {
                self.$add($($name,)? part)
            }

            #[inline]
            fn end(self) -> Result {
                self.finish()
            }
        }
    };
}
compound!(SerializeSeq: serialize_element() => item);
compound!(SerializeTuple: serialize_element() => item);
compound!(SerializeTupleVariant: serialize_field() => item);
compound!(SerializeTupleStruct: serialize_field() => positional);
compound!(SerializeStruct: serialize_field(name) => field);
compound!(SerializeStructVariant: serialize_field(name) => field);

struct Entries {
    summer: Summer,
    /// The digest of the entry that waits for its value.
    key: Option<Digest>,
    sum: u64,
}

impl ser::SerializeMap for Entries {
    type Ok = Digest;
    type Error = NeedsTree;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        let digest = Digest::default();
        let key = Summer {
            digest,
            ..self.summer
        }
        .nested(key)?;
        self.key.replace(key).map_or(Ok(()), |_| Err(NeedsTree))
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        let digest = self.key.take().ok_or(NeedsTree)?;
        let entry = Summer {
            digest,
            ..self.summer
        }
        .nested(value)?;
        self.sum = self.sum.wrapping_add(entry.0);
        Ok(())
    }

    #[inline]
    fn end(self) -> Result {
        let whole = self.summer.after(Token::Map { sum: self.sum });
        self.key.map_or(Ok(whole.digest), |_| Err(NeedsTree))
    }
}
