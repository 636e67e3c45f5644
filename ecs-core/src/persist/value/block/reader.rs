//! Where the full reader of a block stands, and how it goes down into a value and comes back up.
//!
//! Only `part` depends on the type that is read, so the rest is compiled once.

use serde::de::{DeserializeSeed, Error as _, IgnoredAny};

use super::super::error::ValueError;
use super::super::tree::{MAX_DEPTH, Names};
use super::super::unread::Unread;
use super::cursor::{Cursor, Place};
use crate::entity::Entity;

type Result<T> = std::result::Result<T, ValueError>;

pub(super) type MapId<'a> = &'a dyn Fn(Entity) -> Entity;

/// The name and the fields of the struct that was asked for, if one was.
pub(super) type Expected<'e> = Option<(&'e str, Names)>;

/// The place and the depth at which a value begins.
type Start = (Place, usize);

/// How to come back up from the one part of a value.
pub(super) struct Opened {
    pub start: Start,
    /// There is one if the part has a layout of its own.
    pub step: Option<usize>,
}

pub(super) struct Reader<'a> {
    pub cursor: Cursor<'a>,
    /// It stays raised if a value fails halfway.
    pub depth: usize,
    /// Whether a type has asked to ignore a value, since the last field of a struct ended.
    pub has_ignored: bool,
    unread: &'a Unread,
    map_id: Option<MapId<'a>>,
}

impl<'a> Reader<'a> {
    #[inline]
    pub fn new(cursor: Cursor<'a>, unread: &'a Unread, map_id: Option<MapId<'a>>) -> Self {
        Self {
            cursor,
            depth: 0,
            has_ignored: false,
            unread,
            map_id,
        }
    }

    /// Lets a type read one value, and gets past that even if the type does not: it may never look,
    /// or turn an error into a default.
    pub fn part<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value> {
        let start = self.begin_part()?;
        let value = seed.deserialize(&mut *self);
        self.end_part(start, value.is_ok()).and(value)
    }

    #[inline]
    pub fn begin_part(&self) -> Result<Start> {
        match self.depth > MAX_DEPTH {
            true => Err(ValueError::too_deep()),
            false => Ok((self.cursor.place, self.depth)),
        }
    }

    #[inline]
    fn end_part(&mut self, start: Start, is_read: bool) -> Result<()> {
        match is_read && (self.depth != start.1 || self.cursor.place.step == start.0.step) {
            true => self.skip_from(start),
            false => Ok(()),
        }
    }

    #[cold]
    fn skip_from(&mut self, start: Start) -> Result<()> {
        (self.cursor.place, self.depth) = start;
        self.visit(IgnoredAny).map(drop)
    }

    /// Goes down to parts that have layouts of their own, and gives the step to come back to.
    #[inline]
    pub fn step_aside(&mut self) -> usize {
        self.depth += 1;
        self.cursor.place.step
    }

    #[inline]
    pub fn step_back(&mut self, step: usize) {
        self.depth -= 1;
        self.cursor.place.step = step;
    }

    /// Goes down to the one part of an option, a newtype or a variant, in its own layout if it has one.
    pub fn open(&mut self, layout: Option<u64>) -> Result<Opened> {
        let step = self.step_aside();
        layout.map(|it| self.cursor.enter(it)).transpose()?;
        Ok(Opened {
            start: self.begin_part()?,
            step: layout.map(|_| step),
        })
    }

    pub fn close(&mut self, opened: Opened, is_read: bool) -> Result<()> {
        if is_read {
            self.end_part(opened.start, true)?;
            self.step_back(opened.step.unwrap_or(self.cursor.place.step));
        }
        Ok(())
    }

    /// Goes down into a variant, and gives the step to come back to.
    pub fn enter_variant(&mut self) -> Result<usize> {
        let layout = self.cursor.number()?;
        let step = self.step_aside();
        self.cursor.enter(layout).map(|()| step)
    }

    pub fn mapped(&self, entity: Entity) -> Entity {
        self.map_id.map_or(entity, |map| map(entity))
    }

    /// serde would pass over an unknown field, and a misspelt value would be lost.
    #[cold]
    pub fn check_ignored(&mut self, expected: Expected, name: &str, is_entry: bool) -> Result<()> {
        self.has_ignored = false;
        match expected {
            Some(expected @ (_, known))
                if !known.contains(&name) && !self.unread.admit_as(is_entry, expected, name) =>
            {
                Err(ValueError::unknown_field(name, known))
            }
            _ => Ok(()),
        }
    }
}
