//! Takes a block apart. Nothing in it is trusted.

use super::super::error::ValueError;
use super::tag::Tag;
use crate::entity::Entity;

type Result<T = ()> = std::result::Result<T, ValueError>;

/// The layouts of a block.
#[derive(Default)]
pub(super) struct Layouts<'a> {
    /// Those of all layouts. Each layout gets `End` and `Stop` behind it.
    tags: Vec<Tag>,
    /// For each tag: its name, if it is a `Field`.
    names: Vec<&'a str>,
    /// For each layout: where its tags start, and its size in the file.
    extents: Vec<(usize, usize)>,
}

impl<'a> Layouts<'a> {
    /// Returns the rest of the block too.
    pub fn parse(block: &'a [u8]) -> postcard::Result<(Self, &'a [u8])> {
        let (table, rest): (Vec<&[u8]>, _) = postcard::take_from_bytes(block)?;
        let mut all = Self::default();
        for mut layout in table {
            all.extents.push((all.tags.len(), layout.len()));
            while !layout.is_empty() {
                let (tag, mut name);
                ((tag, layout), name) = (postcard::take_from_bytes(layout)?, "");
                if tag == Tag::Field {
                    (name, layout) = postcard::take_from_bytes(layout)?;
                }
                all.tags.push(tag);
                all.names.push(name);
            }
            all.tags.extend([Tag::End, Tag::Stop]);
            all.names.extend([""; 2]);
        }
        Ok((all, rest))
    }
}

/// The start of a value: all of a plain one, or what it takes to read the parts of another.
pub(super) enum Head<'a> {
    Unit,
    Bool(bool),
    Unsigned(u64),
    Negative(i64),
    U128(u128),
    I128(i128),
    F32(f32),
    F64(f64),
    String(&'a str),
    Bytes(&'a [u8]),
    Entity(Entity),
    Option,
    Variant,
    List,
    Map,
    Tuple,
    Newtype,
    Struct,
}

impl Head<'_> {
    /// A visitor sees the same for a number, whatever type has written it.
    fn integer(number: impl Into<i128>) -> Self {
        let number = number.into();
        let small = u64::try_from(number).map(Self::Unsigned);
        let small = small.or_else(|_| i64::try_from(number).map(Self::Negative));
        small.unwrap_or(Self::I128(number))
    }
}

/// What is left of the neighbours that share a layout.
#[derive(Clone, Copy, Default)]
pub(super) struct Run {
    layout: u64,
    pub left: u8,
}

/// A place in a block. It has offsets and not slices, since it is noted before each value.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// The position of the next tag.
    pub step: usize,
    /// In the data.
    pub offset: usize,
    /// The bytes of layout that may still be followed.
    pub allowance: usize,
}

pub(super) struct Cursor<'a> {
    layouts: &'a Layouts<'a>,
    tags: &'a [Tag],
    data: &'a [u8],
    pub place: Place,
}

#[cold]
fn cut_off() -> ValueError {
    ValueError::damaged("a value is cut off")
}

#[cold]
fn malformed() -> ValueError {
    ValueError::damaged("a value does not follow the format")
}

impl<'a> Cursor<'a> {
    #[inline]
    pub fn new(layouts: &'a Layouts<'a>, data: &'a [u8], place: Place) -> Self {
        Self {
            layouts,
            tags: &layouts.tags,
            data,
            place,
        }
    }

    #[inline]
    pub fn peek(&self) -> Tag {
        *self.tags.get(self.place.step).unwrap_or(&Tag::Stop)
    }

    #[inline]
    pub fn is_next(&self, tag: Tag) -> bool {
        self.tags.get(self.place.step) == Some(&tag)
    }

    /// Takes the next tag if it is this one.
    #[inline]
    pub fn take(&mut self, tag: Tag) -> bool {
        let is_next = self.is_next(tag);
        if is_next {
            self.place.step += 1;
        }
        is_next
    }

    #[inline]
    pub fn expect(&mut self, tag: Tag) -> Result {
        self.take(tag).then_some(()).ok_or_else(malformed)
    }

    #[inline]
    pub fn field(&mut self) -> Result<&'a str> {
        self.take_field().ok_or_else(malformed)
    }

    #[inline(always)]
    pub fn take_field(&mut self) -> Option<&'a str> {
        let name = self.layouts.names.get(self.place.step).copied();
        name.filter(|_| self.take(Tag::Field))
    }

    /// Whether this is the layout of a variant that holds nothing.
    pub fn is_unit_variant(&self) -> bool {
        self.tags.get(self.place.step + 1) == Some(&Tag::Unit)
    }

    /// Goes on with another layout.
    #[inline]
    pub fn enter(&mut self, number: u64) -> Result {
        let position = usize::try_from(number.wrapping_sub(1)).ok();
        let extent = position.and_then(|it| self.layouts.extents.get(it));
        let &(step, bytes) = extent.ok_or_else(malformed)?;
        self.place.allowance = (self.place.allowance.checked_sub(bytes)).ok_or_else(cut_off)?;
        self.place.step = step;
        Ok(())
    }

    /// Enters the layout of the next item of a list, or of the next value of the block.
    #[inline]
    pub fn enter_item(&mut self, run: &mut Run) -> Result {
        if run.left == 0 {
            (run.layout, [run.left]) = (self.number()?, self.fixed()?);
        }
        run.left = run.left.checked_sub(1).ok_or_else(malformed)?;
        self.enter(run.layout)
    }

    #[inline]
    pub fn fixed<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.bytes().ok_or_else(cut_off)
    }

    #[inline(always)]
    pub fn bytes<const N: usize>(&mut self) -> Option<[u8; N]> {
        let bytes = *self.data.get(self.place.offset..)?.first_chunk()?;
        self.place.offset += N;
        Some(bytes)
    }

    #[inline]
    pub fn postcard<T: serde::Deserialize<'a>>(&mut self) -> Result<T> {
        let rest = &self.data[self.place.offset..];
        let (value, rest) = postcard::take_from_bytes(rest).map_err(ValueError::damaged)?;
        self.place.offset = self.data.len() - rest.len();
        Ok(value)
    }

    pub fn number(&mut self) -> Result<u64> {
        self.postcard()
    }

    pub fn text(&mut self) -> Result<&'a str> {
        self.postcard()
    }

    pub fn entity(&mut self) -> Result<Entity> {
        self.postcard()
    }

    /// The length of a list or a map. It is one that the block could hold.
    pub fn length(&mut self) -> Result<usize> {
        let length = usize::try_from(self.number()?).ok();
        length
            .filter(|&it| it <= self.place.allowance)
            .ok_or_else(cut_off)
    }

    pub fn head(&mut self) -> Result<Head<'a>> {
        let tag = self.peek();
        if !matches!(tag, Tag::Field | Tag::End | Tag::Stop) {
            self.place.step += 1;
        }
        Ok(match tag {
            Tag::Unit => Head::Unit,
            Tag::Bool => Head::Bool(self.postcard()?),
            Tag::U8 => Head::integer(u8::from_le_bytes(self.fixed()?)),
            Tag::I8 => Head::integer(i8::from_le_bytes(self.fixed()?)),
            Tag::U16 => Head::integer(u16::from_le_bytes(self.fixed()?)),
            Tag::I16 => Head::integer(i16::from_le_bytes(self.fixed()?)),
            Tag::U32 => Head::integer(u32::from_le_bytes(self.fixed()?)),
            Tag::I32 => Head::integer(i32::from_le_bytes(self.fixed()?)),
            Tag::U64 => Head::Unsigned(self.number()?),
            Tag::I64 => Head::integer(self.postcard::<i64>()?),
            Tag::U128 => {
                let number = u128::from_le_bytes(self.fixed()?);
                i128::try_from(number).map_or(Head::U128(number), Head::integer)
            }
            Tag::I128 => Head::integer(i128::from_le_bytes(self.fixed()?)),
            Tag::F32 => Head::F32(f32::from_le_bytes(self.fixed()?)),
            Tag::F64 => Head::F64(f64::from_le_bytes(self.fixed()?)),
            Tag::String => Head::String(self.text()?),
            Tag::Bytes => Head::Bytes(self.postcard()?),
            Tag::Entity => Head::Entity(self.entity()?),
            Tag::Option => Head::Option,
            Tag::Variant => Head::Variant,
            Tag::List => Head::List,
            Tag::Map => Head::Map,
            Tag::Tuple | Tag::TupleStruct => Head::Tuple,
            Tag::Newtype => Head::Newtype,
            Tag::Struct => Head::Struct,
            Tag::Field | Tag::End | Tag::Stop => return Err(malformed()),
        })
    }
}
