//! Reading a Rust value from a tree, from text or from a block.

use std::any::Any;

use serde::de::DeserializeOwned;

use super::strict::Strict;
use crate::error::Result;
use crate::persist::value::{MAX_DEPTH, Unread, Value, ValueError, Values};
use crate::storage::AnyBox;

/// A value to read.
#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    Tree(&'a Value),
    Ron(&'a str),
    /// The current value of a block.
    Binary(&'a Values<'a>),
}

/// A value that has just been read, and lies on the stack. It is an `Option` of its type, so that it
/// can be taken once.
pub(crate) trait Fresh: Any {
    fn get(&self) -> &dyn Any;
    fn boxed(&mut self) -> AnyBox;
}

const TAKEN: &str = "a fresh value is taken only once";

impl<T: Any + Send + Sync> Fresh for Option<T> {
    fn get(&self) -> &dyn Any {
        self.as_ref().expect(TAKEN)
    }

    fn boxed(&mut self) -> AnyBox {
        Box::new(self.take().expect(TAKEN))
    }
}

impl dyn Fresh {
    pub(super) fn take<T: Any>(&mut self) -> T {
        let value = (self as &mut dyn Any).downcast_mut::<Option<T>>();
        value
            .expect("a type reads its own values")
            .take()
            .expect(TAKEN)
    }
}

/// ron counts up to four levels for each one of a `Value`, and a save has some of its own.
pub(crate) fn ron_options() -> ron::Options {
    ron::Options::default()
        .with_recursion_limit(4 * MAX_DEPTH + 32)
        // Where serde buffers a value, as for a tagged enum, `(1)` would come back as a list.
        .with_default_extension(ron::extensions::Extensions::UNWRAP_NEWTYPES)
}

/// What `write` gives ron, on one line.
pub(super) fn write_ron(
    write: &dyn Fn(&mut ron::Serializer<&mut String>) -> ron::Result<()>,
) -> Result<String, ValueError> {
    let (mut text, one_line) = (String::new(), ron::ser::PrettyConfig::new().depth_limit(0));
    let ron = ron::Serializer::with_options(&mut text, Some(one_line), &ron_options());
    ron.and_then(|mut it| write(&mut it))
        .map_err(ValueError::new)?;
    Ok(text)
}

#[inline]
pub(super) fn read_as<T: DeserializeOwned>(
    source: &Source<'_>,
    unread: &Unread,
) -> Result<T, ValueError> {
    match source {
        Source::Tree(value) => read_tree(value),
        Source::Ron(text) => read_ron(text, unread),
        Source::Binary(values) => values.read(unread),
    }
}

#[inline(never)]
fn read_tree<T: DeserializeOwned>(value: &Value) -> Result<T, ValueError> {
    value.read()
}

#[inline(never)]
fn read_ron<T: DeserializeOwned>(text: &str, unread: &Unread) -> Result<T, ValueError> {
    let mut parser = ron_parser(text)?;
    T::deserialize(Strict(&mut parser, unread)).map_err(|error| placed(error, text, &parser))
}

fn ron_parser(text: &str) -> Result<ron::Deserializer<'_>, ValueError> {
    ron::Deserializer::from_str_with_options(text, &ron_options())
        .map_err(|error| ValueError::new(error.code))
}

fn placed(error: ron::Error, text: &str, parser: &ron::Deserializer<'_>) -> ValueError {
    let field = field_before(&text[..text.len() - parser.remainder().len()]);
    let is_missing = matches!(error, ron::Error::MissingStructField { .. });
    match field {
        Some(field) if !is_missing => ValueError::new(error).within(field),
        _ => ValueError::new(error),
    }
}

/// The field whose value ron was reading, when it had got through `text`.
fn field_before(text: &str) -> Option<&str> {
    let (before, _) = text.rsplit_once(':')?;
    let is_separator = |character: char| !character.is_alphanumeric() && character != '_';
    let name = before.rsplit(is_separator).next()?;
    (!name.is_empty()).then_some(name)
}
