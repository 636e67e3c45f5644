//! Finding and replacing parts of a value.

use super::error::ValueError;
use super::tree::{Name, Value, is_positional};
use crate::error::Result;

/// Vector types serialise as tuples, though their fields have these names.
pub(super) fn position_named(name: &str) -> Option<usize> {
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

fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split('.').filter(|segment| !segment.is_empty())
}

impl Value {
    step!(step);
    step!(step_mut, mut);

    /// The part at a path such as `stats.0.max`. The empty path is the whole.
    ///
    /// A path passes through `Some`, variants and newtypes without naming them. `x`, `y`, `z` and `w`
    /// also stand for the first four positions of a tuple or a list.
    pub fn get(&self, path: &str) -> Option<&Self> {
        segments(path).try_fold(self, Self::step).ok()
    }

    /// Like [`get`](Self::get), for writing.
    pub fn get_mut(&mut self, path: &str) -> Option<&mut Self> {
        self.find_mut(path).ok()
    }

    pub(crate) fn find_mut(&mut self, path: &str) -> Result<&mut Self, ValueError> {
        let part = segments(path).try_fold(self, Self::step_mut);
        part.map_err(|error| error.within(path))
    }

    /// Overrides the fields that `patch` has, at any depth, and keeps the rest. Anything but a struct
    /// replaces what was there.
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
    pub(super) fn as_segment(&self) -> String {
        match self {
            Self::String(text) => text.clone(),
            other => other.to_string(),
        }
    }
}
