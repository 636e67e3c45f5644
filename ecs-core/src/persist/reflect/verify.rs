//! Reading a value so that nothing in it is lost or changed without a word.

use std::any::Any;
use std::collections::{BTreeSet, HashMap};

use super::inquiry::{Answer, Hop, entries, named, retain};
use super::shape::{Shape, ShapeKind};
use crate::error::Result;
use crate::persist::value::{Value, ValueError, is_positional, join, with_guesses};
use crate::storage::{AnyBox, TypeInfo};

pub(super) const AMBIGUOUS: &str = "it would be read as another variant or type; give its untagged \
    enum a tag, or put the narrower variant first, and do not flatten what is ambiguous";

impl TypeInfo {
    /// Like `instance_of`, for a value that a person may have written.
    pub(super) fn checked_instance(&self, kind: &'static str, value: &Value) -> Result<AnyBox> {
        self.require_reflection(kind)?;
        let instance = self.read_checked(value);
        instance.map_err(|error| error.in_type(&self.name))
    }

    fn read_checked(&self, value: &Value) -> Result<AnyBox, ValueError> {
        let (read, has_guessed) = with_guesses(|| self.read_tree(value));
        let instance = match read {
            Ok(instance) if !has_guessed => return Ok(instance),
            Ok(instance) => instance,
            Err(error) => return self.read_without_extras(value).ok_or(error),
        };
        let result = self.value_of("type", &*instance).map_err(ValueError::new)?;
        let mut comparison = Comparison {
            info: self,
            whole: value,
            place: Vec::new(),
            is_read: BTreeSet::new(),
        };
        comparison.compare(value, Some(&result), "")?;
        Ok(instance)
    }

    /// A struct refuses fields that it writes but does not read, such as its `tag`. They may go, if
    /// the type then writes them again.
    pub(super) fn read_without_extras(&self, value: &Value) -> Option<AnyBox> {
        let (mut stripped, mut extras) = (value.clone(), Vec::new());
        strip(&mut stripped, &self.shape(), "", &mut extras);
        if extras.is_empty() {
            return None;
        }
        let instance = self.read_checked(&stripped).ok()?;
        let result = self.value_of("type", &*instance).ok()?;
        let are_written = extras.iter().all(|path| result.get(path).is_some());
        are_written.then_some(instance)
    }

    /// The paths of the parts that would come back from `tree` as other variants or types.
    pub(super) fn ambiguous_parts(&self, value: &dyn Any, tree: &Value) -> Vec<String> {
        let Some(reflection) = self.reflection().filter(|it| !it.shape.is_plain()) else {
            return Vec::new();
        };
        // A type that does not guess reads what its author meant, even if that drops something.
        let (Ok(copy), true) = with_guesses(|| self.read_tree(tree)) else {
            return Vec::new();
        };
        let parts = |value| (reflection.survey)(value).into_iter();
        let forms: HashMap<_, _> = parts(&*copy).map(|it| (it.path, it.form)).collect();
        let changed = parts(value).filter(|it| forms.get(&it.path) != Some(&it.form));
        changed.map(|it| it.path).collect()
    }
}

/// Takes out the fields that no struct on the way has.
fn strip(value: &mut Value, shape: &Shape, path: &str, extras: &mut Vec<String>) {
    if shape.kind() == ShapeKind::Struct && !shape.is_open() {
        retain(value, |name| {
            let is_member = shape.member(name).is_some();
            extras.extend((!is_member).then(|| join(path, name)));
            is_member
        });
    }
    for_each_part(value, shape, |name, part, shape| {
        let path = name.map_or_else(|| path.into(), |name| join(path, name));
        strip(part, shape, &path, extras);
    });
}

/// Visits the parts that may hold a struct, each with its name in a path if it has one.
pub(super) fn for_each_part(
    value: &mut Value,
    shape: &Shape,
    mut visit: impl FnMut(Option<&str>, &mut Value, &Shape),
) {
    let has_parts = |value: &Value| {
        use Value::{List, Map, Struct, Variant};
        matches!(
            value,
            Value::Option(Some(_)) | Variant(..) | List(_) | Struct(_) | Map(_)
        )
    };
    let is_wrapped = matches!(value, Value::Struct(fields) if is_positional(fields));
    match (shape.kind(), value) {
        (ShapeKind::Unknown, _) => {}
        (_, Value::Option(Some(inner))) => visit(None, inner, &shape.item(0)),
        // As people write them, these have no level of their own.
        (ShapeKind::Option, value) => visit(None, value, &shape.item(0)),
        (ShapeKind::Newtype, value) if !is_wrapped => visit(None, value, &shape.item(0)),
        (ShapeKind::Enum, Value::Struct(fields)) if fields.len() == 1 => {
            let (name, inner) = &mut fields[0];
            visit(None, inner, &shape.variant(name));
        }
        (_, Value::Variant(name, inner)) => visit(None, inner, &shape.variant(name)),
        (_, Value::List(items)) => {
            for (position, item) in items.iter_mut().enumerate().filter(|it| has_parts(it.1)) {
                visit(Some(&position.to_string()), item, &shape.item(position));
            }
        }
        (_, Value::Struct(fields)) => {
            for (name, field) in fields.iter_mut().filter(|it| has_parts(&it.1)) {
                visit(Some(name), field, &shape.field(name));
            }
        }
        (_, Value::Map(entries)) => {
            for (key, value) in entries.iter_mut().filter(|it| has_parts(&it.1)) {
                let name = key.as_segment();
                visit(Some(&name), value, &shape.field(&name));
            }
        }
        _ => {}
    }
}

/// Compares what a type was given with what it then writes. Where serde buffers a value, it passes
/// over unknown keys and takes the first variant that fits.
struct Comparison<'a> {
    info: &'a TypeInfo,
    whole: &'a Value,
    place: Vec<Hop>,
    /// The keys that are known to be read, each with a description of its table. Asking again for
    /// each item of a list would be quadratic.
    is_read: BTreeSet<(String, String)>,
}

impl Comparison<'_> {
    /// `route` is the path to `given`, without the positions in lists and the keys of maps.
    fn compare(
        &mut self,
        given: &Value,
        result: Option<&Value>,
        route: &str,
    ) -> Result<(), ValueError> {
        let result = result.map(unwrapped);
        match (given, result) {
            (Value::Entity(_) | Value::Variant(..), Some(Value::String(_))) => {
                Err(ValueError::new(AMBIGUOUS))
            }
            (Value::F64(number), Some(Value::F32(rounded)))
                if number.is_finite() && rounded.is_infinite() =>
            {
                Err(ValueError::new(format_args!(
                    "{number:e} is too large for an f32"
                )))
            }
            (Value::Option(Some(inner)), _) => self.within(Hop::Inside, inner, result, route),
            (Value::Variant(name, inner), _) => {
                let result = result.and_then(|it| part_named(it, name));
                self.within(Hop::Inside, inner, result, &join(route, name))
            }
            (Value::Struct(fields), _)
                if fields.len() == 1
                    && is_positional(fields)
                    && !matches!(result, Some(Value::Map(_))) =>
            {
                self.within(Hop::At(0), &fields[0].1, result, route)
            }
            (Value::List(items), _) => items.iter().enumerate().try_for_each(|(position, item)| {
                let result = match result {
                    Some(Value::List(items)) => items.get(position),
                    other => other.and_then(|it| Some(entries(it).nth(position)?.1)),
                };
                let compared = self.within(Hop::At(position), item, result, route);
                compared.map_err(|error| error.within(position))
            }),
            _ => self.tables(given, result, route),
        }
    }

    fn tables(
        &mut self,
        given: &Value,
        result: Option<&Value>,
        route: &str,
    ) -> Result<(), ValueError> {
        let written: HashMap<_, _> = result.into_iter().flat_map(named).collect();
        for (position, (name, value)) in entries(given).enumerate() {
            let part = match (name, result, given) {
                (Some(name), Some(Value::Variant(variant, inner)), _) if name == variant => {
                    Some(&**inner)
                }
                (Some(name), ..) => written.get(name).copied(),
                (None, Some(Value::Map(results)), Value::Map(entries)) => {
                    let same = results
                        .get(position)
                        .filter(|it| it.0 == entries[position].0);
                    same.map(|it| &it.1)
                }
                _ => None,
            };
            if part.is_none() {
                // A table that reads one key that is not text is a map, and reads them all.
                self.require_read(position, name.unwrap_or("?"), route, result)?;
            }
            let is_entry = matches!(result, Some(Value::Map(_))) && written.len() > 16;
            let route = join(route, name.filter(|_| !is_entry).unwrap_or_default());
            let compared = self.within(Hop::At(position), value, part, &route);
            compared.map_err(|error| error.within(name.unwrap_or("?")))?;
        }
        Ok(())
    }

    /// A key that is not written back is an alias, is skipped while it is empty, or is a mistake.
    fn require_read(
        &mut self,
        position: usize,
        name: &str,
        route: &str,
        result: Option<&Value>,
    ) -> Result<(), ValueError> {
        let names: Vec<_> = result.into_iter().flat_map(named).map(|it| it.0).collect();
        if self.is_read.insert((join(route, name), names.join("."))) {
            let place = [&self.place[..], &[Hop::At(position)]].concat();
            if self.info.ask(self.whole, &place) == Answer::Ignored {
                return Err(ValueError::unknown("field", name, names.into_iter()).within(name));
            }
        }
        Ok(())
    }

    fn within(
        &mut self,
        hop: Hop,
        given: &Value,
        result: Option<&Value>,
        route: &str,
    ) -> Result<(), ValueError> {
        self.place.push(hop);
        let compared = self.compare(given, result, route);
        self.place.pop();
        compared
    }
}

/// Without the `Some`s and newtypes around it.
fn unwrapped(value: &Value) -> &Value {
    match value {
        Value::Option(Some(inner)) => unwrapped(inner),
        Value::Struct(fields) if fields.len() == 1 && is_positional(fields) => {
            unwrapped(&fields[0].1)
        }
        other => other,
    }
}

/// A flattened variant is written as an entry.
fn part_named<'v>(value: &'v Value, name: &str) -> Option<&'v Value> {
    match value {
        Value::Variant(variant, inner) => (variant == name).then_some(inner),
        table => named(table).find(|it| it.0 == name).map(|it| it.1),
    }
}
