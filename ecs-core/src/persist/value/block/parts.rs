//! The parts of a value in a block, as serde walks them.
//!
//! A user's visitor is compiled anew for each type that it is shown. So one type serves both tuples and
//! lists, and one both structs and maps.

use serde::de::value::StrDeserializer;
use serde::de::{DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::super::error::ValueError;
use super::cursor::{Place, Run};
use super::reader::{Expected, Reader};
use super::tag::Tag;

type Result<T = ()> = std::result::Result<T, ValueError>;

/// The parts of a tuple or the items of a list.
pub(super) struct Items<'r, 'a> {
    reader: &'r mut Reader<'a>,
    count: usize,
    /// That of a list. A tuple goes on until `End`.
    len: Option<usize>,
    run: Run,
    /// The step to come back to, if the items have layouts of their own.
    step: Option<usize>,
}

impl<'r, 'a> Items<'r, 'a> {
    #[inline]
    pub fn of_tuple(reader: &'r mut Reader<'a>) -> Self {
        reader.step_aside();
        Self::new(reader, None, None)
    }

    pub fn of_list(reader: &'r mut Reader<'a>) -> Result<Self> {
        let len = reader.cursor.length()?;
        let step = reader.step_aside();
        Ok(Self::new(reader, Some(len), Some(step)))
    }

    #[inline]
    fn new(reader: &'r mut Reader<'a>, len: Option<usize>, step: Option<usize>) -> Self {
        Self {
            reader,
            count: 0,
            len,
            run: Run::default(),
            step,
        }
    }

    pub fn visit<V: Visitor<'a>>(mut self, visitor: V) -> Result<V::Value> {
        let value = visitor.visit_seq(&mut self)?;
        self.finish().map(|()| value)
    }

    /// Enters the next one, if there is one.
    #[inline]
    fn enter(&mut self) -> Result<bool> {
        let cursor = &mut self.reader.cursor;
        if self
            .len
            .map_or_else(|| cursor.is_next(Tag::End), |len| len == self.count)
        {
            return Ok(false);
        }
        self.count += 1;
        if self.len.is_some() {
            cursor.enter_item(&mut self.run)?;
        }
        Ok(true)
    }

    /// Comes back up, if all have been read.
    pub fn finish(&mut self) -> Result {
        let read = self.count;
        match self.len {
            Some(len) if len != read => return Err(ValueError::wrong_length(read, len)),
            None if !self.reader.cursor.take(Tag::End) => {
                while self.next_element::<IgnoredAny>()?.is_some() {}
                return Err(ValueError::wrong_length(read, self.count));
            }
            _ => self.leave(),
        }
        Ok(())
    }

    fn leave(&mut self) {
        (self.reader).step_back(self.step.unwrap_or(self.reader.cursor.place.step));
    }
}

impl<'a> SeqAccess<'a> for Items<'_, 'a> {
    type Error = ValueError;

    fn next_element_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let position = self.count;
        if !self.enter()? {
            return Ok(None);
        }
        match self.reader.part(seed) {
            Ok(item) => Ok(Some(item)),
            Err(error) => Err(error.within(position)),
        }
    }

    fn size_hint(&self) -> Option<usize> {
        self.len.map(|len| len - self.count)
    }
}

#[derive(Clone, Copy)]
enum Key<'a> {
    /// A field's.
    Name(&'a str),
    /// Where that of an entry lies.
    At(Place),
}

/// The fields of a struct or a variant, or the entries of a map.
pub(super) struct Entries<'r, 'a> {
    items: Items<'r, 'a>,
    /// The one whose value is next.
    key: Option<Key<'a>>,
    expected: Expected<'r>,
}

impl<'r, 'a> Entries<'r, 'a> {
    #[inline]
    pub fn of_struct(reader: &'r mut Reader<'a>, expected: Expected<'r>) -> Self {
        Self::new(Items::of_tuple(reader), expected)
    }

    /// For a reader that has stepped aside into the variant, from `step`.
    pub fn of_variant(reader: &'r mut Reader<'a>, expected: Expected<'r>, step: usize) -> Self {
        Self::new(Items::new(reader, None, Some(step)), expected)
    }

    pub fn of_map(reader: &'r mut Reader<'a>, expected: Expected<'r>) -> Result<Self> {
        Ok(Self::new(Items::of_list(reader)?, expected))
    }

    #[inline]
    fn new(items: Items<'r, 'a>, expected: Expected<'r>) -> Self {
        Self {
            items,
            key: None,
            expected,
        }
    }

    pub fn visit<V: Visitor<'a>>(mut self, visitor: V) -> Result<V::Value> {
        let value = visitor.visit_map(&mut self)?;
        self.finish().map(|()| value)
    }

    fn advance(&mut self) -> Result<Option<Key<'a>>> {
        // A type may ask for a key and not for its value.
        if self.key.is_some() {
            self.next_value::<IgnoredAny>()?;
        }
        if self.items.enter()? {
            let cursor = &mut self.items.reader.cursor;
            self.key = Some(match self.items.len {
                Some(_) => Key::At(cursor.place),
                None => Key::Name(cursor.field()?),
            });
        }
        Ok(self.key)
    }

    /// Passes over those that have not been read, and comes back up.
    fn finish(&mut self) -> Result {
        while self.next_key::<IgnoredAny>()?.is_some() {}
        if self.items.len.is_none() {
            self.items.reader.cursor.expect(Tag::End)?;
        }
        self.items.leave();
        Ok(())
    }

    #[cold]
    fn place(&mut self, key: Key<'_>, error: ValueError) -> ValueError {
        match key {
            Key::Name(name) => error.within(name),
            Key::At(place) => error.within_key(self.items.reader.key_at(place)),
        }
    }

    #[cold]
    fn check_ignored(&mut self, key: Key<'_>) -> Result {
        let reader = &mut *self.items.reader;
        match key {
            Key::Name(name) => reader.check_ignored(self.expected, name, false),
            Key::At(_) if self.expected.is_none() => Ok(()),
            Key::At(place) => {
                let name = reader.key_at(place)?.as_segment();
                reader.check_ignored(self.expected, &name, true)
            }
        }
    }
}

impl<'a> MapAccess<'a> for Entries<'_, 'a> {
    type Error = ValueError;

    fn next_key_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let key = match self.advance()? {
            Some(Key::Name(name)) => seed.deserialize(StrDeserializer::new(name)),
            Some(Key::At(_)) => self.items.reader.part(seed),
            None => return Ok(None),
        };
        key.map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value> {
        let key = self.key.take().ok_or_else(ValueError::no_key)?;
        match self.items.reader.part(seed) {
            Ok(value) if self.items.reader.has_ignored => self.check_ignored(key).map(|()| value),
            Ok(value) => Ok(value),
            Err(error) => Err(self.place(key, error)),
        }
    }

    fn size_hint(&self) -> Option<usize> {
        self.items.size_hint()
    }
}
