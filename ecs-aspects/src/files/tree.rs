//! Paths in trees of values, spelled as a [`FieldTree`](ecs_core::FieldTree) spells them.

use std::borrow::Cow;

use ecs_core::{Entity, Value};

pub(super) const AXES: [&str; 4] = ["x", "y", "z", "w"];

/// The path of the part `name` within the part at `path`.
pub(super) fn join(path: &str, name: &str) -> String {
    let dot = if path.is_empty() { "" } else { "." };
    [path, dot, &name.replace('.', "\\.")].concat()
}

/// The names that were [joined](join).
pub(super) fn names(path: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let mut previous = '.';
    let is_separator = move |next| std::mem::replace(&mut previous, next) != '\\' && next == '.';
    let names = path.split(is_separator).filter(|name| !name.is_empty());
    names.map(|name| match name.contains('.') {
        true => name.replace("\\.", ".").into(),
        false => name.into(),
    })
}

/// What a newtype holds.
pub(super) fn newtype(value: &Value) -> Option<&Value> {
    match value {
        Value::Struct(fields)
            if let [(name, inner)] = &fields[..]
                && name == "0" =>
        {
            Some(inner)
        }
        _ => None,
    }
}

/// The value without the newtypes around it.
pub(super) fn innermost(value: &Value) -> &Value {
    newtype(value).map_or(value, innermost)
}

/// The ids in a value.
pub(super) fn entities(value: &Value) -> Vec<Entity> {
    let mut found = Vec::new();
    value.clone().visit_entities(&mut |id| found.push(*id));
    found
}

/// About how many bytes a value takes.
pub(super) fn weight(value: &Value) -> usize {
    size_of::<Value>()
        + match value {
            Value::String(text) => text.len(),
            Value::Bytes(bytes) => bytes.len(),
            Value::Option(Some(inner)) | Value::Variant(_, inner) => weight(inner),
            Value::List(items) => items.iter().map(weight).sum(),
            Value::Map(entries) => entries
                .iter()
                .map(|(key, it)| weight(key) + weight(it))
                .sum(),
            Value::Struct(fields) => (fields.iter())
                .map(|(name, it)| size_of_val(name) + name.len() + weight(it))
                .sum(),
            _ => 0,
        }
}
