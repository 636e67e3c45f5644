//! Reading a Rust value from a tree or from text.

use serde::de::DeserializeOwned;

use super::strict::Strict;
use crate::error::Result;
use crate::persist::value::{MAX_DEPTH, Value, ValueError};

/// A value to read, as either encoding holds it.
#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    Tree(&'a Value),
    Ron(&'a str),
}

/// ron counts up to four levels for each one of a `Value`, and a save has some of its own.
pub(crate) fn ron_options() -> ron::Options {
    ron::Options::default()
        .with_recursion_limit(4 * MAX_DEPTH + 32)
        // Where serde buffers a value, as for a tagged enum, `(1)` would come back as a list.
        .with_default_extension(ron::extensions::Extensions::UNWRAP_NEWTYPES)
}

pub(super) fn read_as<T: DeserializeOwned>(source: Source<'_>) -> Result<T, ValueError> {
    let text = match source {
        Source::Tree(value) => return value.read(),
        Source::Ron(text) => text,
    };
    let mut parser = ron::Deserializer::from_str_with_options(text, &ron_options())
        .map_err(|error| ValueError::new(error.code))?;
    T::deserialize(Strict(&mut parser)).map_err(|error| {
        let field = field_before(&text[..text.len() - parser.remainder().len()]);
        let is_missing = matches!(error, ron::Error::MissingStructField { .. });
        match field {
            Some(field) if !is_missing => ValueError::new(error).within(field),
            _ => ValueError::new(error),
        }
    })
}

/// The field whose value ron was reading, when it had got through `text`.
fn field_before(text: &str) -> Option<&str> {
    let (before, _) = text.rsplit_once(':')?;
    let is_separator = |character: char| !character.is_alphanumeric() && character != '_';
    let name = before.rsplit(is_separator).next()?;
    (!name.is_empty()).then_some(name)
}
