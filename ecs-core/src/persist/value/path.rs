//! Finding and replacing parts of a value.

use std::borrow::Cow;

use super::error::ValueError;
use super::tree::{Name, Value, is_positional};
use crate::error::Result;

/// Vector types serialise as tuples, though their fields have these names.
pub(crate) fn position_named(name: &str) -> Option<usize> {
    let axis = ["x", "y", "z", "w"].iter().position(|&axis| axis == name);
    axis.or_else(|| name.parse().ok())
}

fn field_named(fields: &[(Name, Value)], name: &str) -> Option<usize> {
    let exact = fields.iter().position(|(field, _)| field == name);
    let is_tuple = is_positional(fields) && fields.len() > 1;
    exact.or_else(|| position_named(name).filter(|&position| is_tuple && position < fields.len()))
}

/// Writes one step of a path, for `&` and for `&mut`.
macro_rules! step {
    ($name:ident $(, $mut:tt)?) => {
        fn $name(&$($mut)? self, segment: &str) -> Result<&$($mut)? Self, ValueError> {
            match self {
                Self::Option(Some(inner)) | Self::Variant(_, inner) => inner.$name(segment),
                Self::Struct(fields) => match field_named(fields, segment) {
                    Some(position) => Ok(&$($mut)? fields[position].1),
                    None if is_positional(fields) && fields.len() == 1 => fields[0].1.$name(segment),
                    None => Err(ValueError::unknown("field", segment, fields.iter().map(|(name, _)| &**name))),
                },
                Self::List(items) => match position_named(segment).filter(|&it| it < items.len()) {
                    Some(position) => Ok(&$($mut)? items[position]),
                    None => Err(ValueError::new(format_args!("the list has {} items, counted from 0", items.len()))),
                },
                Self::Map(entries) => match entries.iter().position(|(key, _)| key.as_segment() == segment) {
                    Some(position) => Ok(&$($mut)? entries[position].1),
                    None => Err(ValueError::new("the map has no such key")),
                },
                other => Err(ValueError::new(format_args!("the value {other} has no fields"))),
            }
        }
    };
}

/// The names in a path. A dot that belongs to a name has a backslash before it.
pub(crate) fn segments(path: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let mut previous = '.';
    let is_separator = move |next| std::mem::replace(&mut previous, next) != '\\' && next == '.';
    let names = path.split(is_separator).filter(|name| !name.is_empty());
    names.map(|name| match name.contains('.') {
        true => name.replace("\\.", ".").into(),
        false => name.into(),
    })
}

/// The path of the part `name` within the part at `path`.
pub(crate) fn join(path: &str, name: &str) -> String {
    let dot = if path.is_empty() { "" } else { "." };
    [path, dot, &name.replace('.', "\\.")].concat()
}

/// Whether the part at `inner` is the one at `outer`, or lies within it.
pub(crate) fn is_within(inner: &str, outer: &str) -> bool {
    let rest = inner.strip_prefix(outer);
    outer.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

impl Value {
    step!(step);
    step!(step_mut, mut);

    /// The part at a path such as `stats.0.max`. The empty path is the whole.
    ///
    /// A path passes through `Some`, variants and newtypes without naming them. `x`, `y`, `z` and `w`
    /// also stand for the first four positions of a tuple or a list. A dot within a name is written `\.`.
    pub fn get(&self, path: &str) -> Option<&Self> {
        let part = segments(path).try_fold(self, |part, name| part.step(&name));
        part.ok()
    }

    /// Like [`get`](Self::get), for writing.
    pub fn get_mut(&mut self, path: &str) -> Option<&mut Self> {
        self.find_mut(path).ok()
    }

    pub(crate) fn find_mut(&mut self, path: &str) -> Result<&mut Self, ValueError> {
        let part = segments(path).try_fold(self, |part, name| part.step_mut(&name));
        part.map_err(|error| error.within(path))
    }

    /// Overrides the fields that `patch` has, at any depth, and keeps the rest. Anything but a struct
    /// replaces what was there.
    ///
    /// It goes by the values alone, in which a tagged enum looks like a struct and a flattened struct
    /// like a map. [`FieldEdit::merge`](crate::FieldEdit::merge) goes by a component's type.
    pub fn merge(&mut self, patch: Self) {
        match (self, patch) {
            (Self::Struct(fields), patch)
                if is_positional(fields)
                    && fields.len() == 1
                    && !matches!(&patch, Self::Struct(patch) if is_positional(patch)) =>
            {
                fields[0].1.merge(patch);
            }
            (Self::Struct(fields), Self::Struct(patch)) => {
                for (name, value) in patch {
                    match field_named(fields, &name) {
                        Some(position) => fields[position].1.merge(value),
                        // Kept, so that converting to a Rust type names it as unknown.
                        None => fields.push((name, value)),
                    }
                }
            }
            (Self::Variant(name, inner), Self::Variant(patched, patch)) if *name == patched => {
                inner.merge(*patch)
            }
            (Self::Option(Some(inner)), patch @ Self::Struct(_)) => inner.merge(patch),
            (this, patch) => *this = patch,
        }
    }

    /// How a map's key is written in a path.
    pub(crate) fn as_segment(&self) -> String {
        match self {
            Self::String(text) => text.clone(),
            other => other.to_string(),
        }
    }
}
