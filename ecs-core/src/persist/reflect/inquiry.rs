//! Questions about the parts of a type that serde buffers, where no probe reaches.
//!
//! Flattened fields and the contents of tagged enums are read from a copy, so their types never speak
//! to our deserializer. But they do answer: given a valid value with nonsense in one place, the type
//! says what it expected there, or shows that it never looks.

use super::source::Source;
use crate::persist::value::{Value, ValueError, repeated_field};
use crate::storage::{AnyBox, TypeInfo};

/// One step from a value to a part of it.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Hop {
    /// To what a `Some` or a variant holds.
    Inside,
    /// To an item, a field or the value of an entry, by position.
    At(usize),
    /// To a field or an entry, which need not be there yet.
    Named(String),
}

/// What a type makes of one place.
#[derive(Debug, PartialEq)]
pub(super) enum Answer {
    Ignored,
    /// The key is another name of this field, which is there too.
    AliasOf(String),
    Struct,
    /// A tuple or a list.
    Items,
    /// It names the variant of the enum around it.
    Tag,
    Other,
}

impl TypeInfo {
    pub(super) fn read_tree(&self, value: &Value) -> Result<AnyBox, ValueError> {
        let reflection = self.reflection();
        let reflection = reflection.ok_or_else(|| ValueError::new("it is not reflected"))?;
        reflection.read(reflection.version, Source::Tree(value))
    }

    /// The tree of what the type reads from `value`.
    pub(super) fn round_trip(&self, value: &Value) -> Result<Value, ValueError> {
        let tree = self.value_of("type", &*self.read_tree(value)?);
        tree.map_err(ValueError::new)
    }

    /// `whole` must be a value that the type accepts.
    pub(super) fn ask(&self, whole: &Value, place: &[Hop]) -> Answer {
        let with = |nonsense: Value| {
            let mut whole = whole.clone();
            *reach(&mut whole, place) = nonsense;
            self.round_trip(&whole)
        };
        let error = match with(true.into()) {
            Err(error) => error,
            Ok(first) if with("\u{1}".into()).is_ok_and(|it| it == first) => {
                return Answer::Ignored;
            }
            Ok(_) => return Answer::Other,
        };
        if let Some(field) = repeated_field(&error) {
            return Answer::AliasOf(field);
        }
        let problem = error.to_string();
        let expected = problem.strip_prefix("expected ").unwrap_or_default();
        let begins = |starts: &[&str]| starts.iter().any(|it| expected.starts_with(it));
        match () {
            () if begins(&["struct "]) => Answer::Struct,
            () if begins(&["tuple struct ", "a tuple", "an array", "a sequence"]) => Answer::Items,
            () if begins(&["variant identifier", "variant of enum"]) => Answer::Tag,
            () => Answer::Other,
        }
    }
}

/// The part at a place, which is added if it is not there.
pub(super) fn reach<'v>(whole: &'v mut Value, place: &[Hop]) -> &'v mut Value {
    place.iter().fold(whole, |value, hop| {
        let position = match hop {
            Hop::Inside => 0,
            Hop::At(position) => *position,
            Hop::Named(name) => position_of(value, name).unwrap_or_else(|| add(value, name)),
        };
        match value {
            Value::Option(Some(inner)) | Value::Variant(_, inner) => inner,
            Value::List(items) => &mut items[position],
            Value::Struct(fields) => &mut fields[position].1,
            Value::Map(entries) => &mut entries[position].1,
            other => other,
        }
    })
}

fn add(table: &mut Value, name: &str) -> usize {
    let empty = Value::Struct(Vec::new());
    match table {
        Value::Map(entries) => entries.push((name.into(), empty)),
        Value::Struct(fields) => fields.push((name.to_owned().into(), empty)),
        _ => *table = Value::fields([(name.to_owned(), empty)]),
    }
    entries(table).count() - 1
}

/// Keeps the fields or the entries whose names pass. A key that is not text has no name, and stays.
pub(super) fn retain(table: &mut Value, mut keeps: impl FnMut(&str) -> bool) {
    match table {
        Value::Struct(fields) => fields.retain(|(name, _)| keeps(name)),
        Value::Map(entries) => entries.retain(|(key, _)| name_of(key).is_none_or(&mut keeps)),
        _ => {}
    }
}

pub(super) fn position_of(table: &Value, name: &str) -> Option<usize> {
    entries(table).position(|(key, _)| key == Some(name))
}

/// The fields of a struct, or the entries of a map, each with its name if it has one.
pub(super) fn entries(table: &Value) -> impl Iterator<Item = (Option<&str>, &Value)> {
    let (fields, entries) = match table {
        Value::Struct(fields) => (&fields[..], &[][..]),
        Value::Map(entries) => (&[][..], &entries[..]),
        _ => (&[][..], &[][..]),
    };
    let fields = fields.iter().map(|(name, value)| (Some(&**name), value));
    fields.chain(entries.iter().map(|(key, value)| (name_of(key), value)))
}

/// Those that have names.
pub(super) fn named(table: &Value) -> impl Iterator<Item = (&str, &Value)> {
    entries(table).filter_map(|(name, value)| Some((name?, value)))
}

fn name_of(key: &Value) -> Option<&str> {
    match key {
        Value::String(name) => Some(name),
        _ => None,
    }
}
