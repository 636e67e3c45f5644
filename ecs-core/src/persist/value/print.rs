//! The quick hash behind fingerprints: one multiplication for each number in a value.
//!
//! It tells apart what a checksum does, and is blind to the same: which NaN a float is, and the order of
//! maps and hash sets. Unlike a checksum's, its numbers are free to change.

use std::fmt::{self, Display};

use serde::ser::{self, Serialize};

use super::type_names::{has_arbitrary_order, is_buffered, is_named_hash_set};

/// Passed by value and no wider than this, so that it stays in a register even where serde's code is not
/// inlined.
#[derive(Clone, Copy)]
pub(crate) struct Print(u64);

/// What comes next, where one type can be written in several ways.
#[derive(Clone, Copy)]
enum Tag {
    Unit = 1,
    Bool,
    Unsigned,
    Signed,
    Float,
    Bytes,
    Text,
    None,
    Some,
    Start,
    End,
    Unordered,
}

const ODD: [u64; 2] = [0x9e37_79b9_7f4a_7c15, 0xd1b5_4a32_d192_ed03];

impl Print {
    /// Neighbouring seeds start far apart, so that a small change in a value cannot make up for one.
    #[inline(always)]
    pub fn new(seed: u64) -> Self {
        Self(seed.wrapping_add(1).wrapping_mul(ODD[0]))
    }

    #[inline(always)]
    pub fn word(self, word: u64) -> Self {
        let product = u128::from(self.0 ^ word) * u128::from(ODD[1]);
        Self(product as u64 ^ (product >> 64) as u64)
    }

    /// Quicker than `word`. The rotation puts the half that a change reaches least beyond the next 32 bits.
    #[inline(always)]
    fn half(self, half: u32) -> Self {
        Self(
            (self.0 ^ u64::from(half))
                .wrapping_mul(ODD[1])
                .rotate_left(32),
        )
    }

    pub fn bytes(self, bytes: &[u8]) -> Self {
        let (words, rest) = bytes.as_chunks();
        let print = self.tag(Tag::Bytes).word(bytes.len() as u64);
        let print = (words.iter()).fold(print, |print, word| print.word(u64::from_le_bytes(*word)));
        print.word(first_bytes(rest))
    }

    /// `None` if only a checksum's way can sum the value, or say why it cannot be summed.
    #[inline(always)]
    pub fn value<T: Serialize + ?Sized>(self, value: &T) -> Option<Self> {
        self.nested(value).ok()
    }

    /// Adds a print to a short list of them. It is quicker than `word`, since a print is mixed already.
    #[inline(always)]
    pub fn then(self, next: Self) -> Self {
        Self(self.0.wrapping_add(next.0).wrapping_mul(ODD[0]))
    }

    /// A number that can be added to others without their differences cancelling out.
    #[inline(always)]
    pub fn finish(self) -> u64 {
        self.word(ODD[0]).0
    }

    /// Constants in a row fold into one addition.
    #[inline(always)]
    fn constant(self, constant: u64) -> Self {
        Self(self.0.wrapping_add(constant.wrapping_mul(ODD[0])))
    }

    #[inline(always)]
    fn tag(self, tag: Tag) -> Self {
        self.constant(tag as u64)
    }

    /// A field's name, as far as the compiler is sure to fold it.
    #[inline(always)]
    fn field(self, name: &str) -> Self {
        let name = name.as_bytes();
        let last = first_bytes(&name[name.len().saturating_sub(8)..]);
        self.constant(
            Self::new(name.len() as u64)
                .word(first_bytes(name))
                .word(last)
                .0,
        )
    }

    #[inline(always)]
    fn variant(self, position: u32, name: &str) -> Self {
        self.field(name).word(position.into())
    }

    #[inline(always)]
    fn mark(self, tag: Tag) -> Self {
        self.tag(tag).word(0)
    }

    #[inline(always)]
    fn nested<T: Serialize + ?Sized>(self, value: &T) -> Result {
        // serde's buffer hides which of its lists are hash sets.
        if is_buffered::<T>() {
            return Err(NeedsChecksum);
        }
        value.serialize(self)
    }
}

#[inline(always)]
fn first_bytes(bytes: &[u8]) -> u64 {
    let (mut word, len) = ([0; 8], bytes.len().min(8));
    word[..len].copy_from_slice(&bytes[..len]);
    u64::from_le_bytes(word)
}

type Result<T = Print> = std::result::Result<T, NeedsChecksum>;

#[derive(Debug)]
pub(crate) struct NeedsChecksum;

impl Display for NeedsChecksum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the value must be summed as a checksum does")
    }
}

impl std::error::Error for NeedsChecksum {}

impl ser::Error for NeedsChecksum {
    fn custom<T: Display>(_: T) -> Self {
        Self
    }
}

macro_rules! integers {
    ($tag:ident, $add:ident: $($method:ident $ty:ty),*) => {$(
        #[inline(always)]
        fn $method(self, value: $ty) -> Result {
            Ok(self.tag(Tag::$tag).$add(value as _))
        }
    )*};
}

impl ser::Serializer for Print {
    type Ok = Self;
    type Error = NeedsChecksum;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;
    type SerializeMap = Unordered;

    /// The compact forms, as of an `Entity`, are quicker.
    #[inline(always)]
    fn is_human_readable(&self) -> bool {
        false
    }

    integers!(Bool, half: serialize_bool bool);
    integers!(Text, half: serialize_char char);
    integers!(Unsigned, half: serialize_u8 u8, serialize_u16 u16, serialize_u32 u32);
    integers!(Signed, half: serialize_i8 i8, serialize_i16 i16, serialize_i32 i32);
    integers!(Unsigned, word: serialize_u64 u64);
    integers!(Signed, word: serialize_i64 i64);

    fn serialize_u128(self, value: u128) -> Result {
        self.word((value >> 64) as u64).serialize_u64(value as u64)
    }

    fn serialize_i128(self, value: i128) -> Result {
        self.word((value >> 64) as u64).serialize_i64(value as i64)
    }

    #[inline(always)]
    fn serialize_f32(self, value: f32) -> Result {
        // A NaN is above infinity. Tested as an integer and by a branch, it costs least where there is none.
        if value.to_bits() << 1 > f32::INFINITY.to_bits() << 1 {
            std::hint::cold_path();
            return Ok(self.mark(Tag::Float));
        }
        Ok(self.half(value.to_bits()))
    }

    #[inline(always)]
    fn serialize_f64(self, value: f64) -> Result {
        let bits = if value.is_nan() {
            u64::MAX
        } else {
            value.to_bits()
        };
        Ok(self.tag(Tag::Float).word(bits))
    }

    fn serialize_str(self, text: &str) -> Result {
        Ok(self.tag(Tag::Text).bytes(text.as_bytes()))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result {
        Ok(self.bytes(bytes))
    }

    #[inline(always)]
    fn serialize_none(self) -> Result {
        Ok(self.mark(Tag::None))
    }

    #[inline(always)]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result {
        self.mark(Tag::Some).nested(value)
    }

    #[inline(always)]
    fn serialize_unit(self) -> Result {
        Ok(self.mark(Tag::Unit))
    }

    #[inline(always)]
    fn serialize_unit_struct(self, _: &'static str) -> Result {
        self.serialize_unit()
    }

    #[inline(always)]
    fn serialize_unit_variant(self, _: &str, position: u32, name: &'static str) -> Result {
        Ok(self.variant(position, name))
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Result {
        self.nested(value)
    }

    #[inline(always)]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        position: u32,
        name: &'static str,
        value: &T,
    ) -> Result {
        self.variant(position, name).nested(value)
    }

    #[inline(always)]
    fn serialize_seq(self, _: Option<usize>) -> Result {
        Ok(self.mark(Tag::Start))
    }

    #[inline(always)]
    fn serialize_tuple(self, len: usize) -> Result {
        Ok(self.constant((len as u64) << 8))
    }

    #[inline(always)]
    fn serialize_tuple_struct(self, _: &'static str, len: usize) -> Result {
        self.serialize_tuple(len)
    }

    #[inline(always)]
    fn serialize_tuple_variant(
        self,
        _: &str,
        position: u32,
        name: &'static str,
        _: usize,
    ) -> Result {
        Ok(self.variant(position, name))
    }

    #[inline(always)]
    fn serialize_struct(self, _: &'static str, len: usize) -> Result {
        self.serialize_tuple(len)
    }

    #[inline(always)]
    fn serialize_struct_variant(
        self,
        _: &str,
        position: u32,
        name: &'static str,
        len: usize,
    ) -> Result {
        self.variant(position, name).serialize_tuple(len)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Unordered> {
        Ok(Unordered::after(self))
    }

    #[inline]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result {
        let mut items = items.into_iter();
        if has_arbitrary_order::<I>() || is_named_hash_set::<I>() {
            let mut set = Unordered::after(self);
            items.try_for_each(|item| ser::SerializeMap::serialize_value(&mut set, &item))?;
            return ser::SerializeMap::end(set);
        }
        let print = items.try_fold(self.mark(Tag::Start), |print, item| print.nested(&item))?;
        Ok(print.mark(Tag::End))
    }
}

macro_rules! compound {
    ($Trait:ident: $method:ident($($name:ident)?) $(, $end:ident)?) => {
        impl ser::$Trait for Print {
            type Ok = Self;
            type Error = NeedsChecksum;

            #[inline(always)]
            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? part: &T) -> Result<()> {
                *self = self$(.field($name))?.nested(part)?;
                Ok(())
            }

            #[inline(always)]
            fn end(self) -> Result {
                Ok(self$(.mark(Tag::$end))?)
            }
        }
    };
}
compound!(SerializeSeq: serialize_element(), End);
compound!(SerializeTuple: serialize_element());
compound!(SerializeTupleStruct: serialize_field());
compound!(SerializeTupleVariant: serialize_field());
compound!(SerializeStruct: serialize_field(name));
compound!(SerializeStructVariant: serialize_field(name));

/// The entries of a map or the items of a set, each printed alone and then summed.
pub(crate) struct Unordered {
    before: Print,
    key: Print,
    sum: u64,
}

impl Unordered {
    fn after(before: Print) -> Self {
        let (key, sum) = (Print::new(0), 0);
        Self { before, key, sum }
    }
}

impl ser::SerializeMap for Unordered {
    type Ok = Print;
    type Error = NeedsChecksum;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        self.key = Print::new(0).nested(key)?;
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.sum = self.sum.wrapping_add(self.key.nested(value)?.finish());
        Ok(())
    }

    fn end(self) -> Result {
        Ok(self.before.tag(Tag::Unordered).word(self.sum))
    }
}
