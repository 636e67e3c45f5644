//! Component types that a file defines.

use ecs_core::{ComponentType, Error, FieldDefinition, FieldType, Value};

use super::Types;
use super::node::{Node, Pair};
use crate::files::problem::Report;
use crate::files::types;

const SIMPLE_TYPES: [(&str, FieldType); 5] = [
    ("bool", FieldType::Bool),
    ("int", FieldType::Int),
    ("float", FieldType::Float),
    ("string", FieldType::String),
    ("entity", FieldType::Entity),
];

/// How a file writes a field's type.
pub fn type_name(ty: &FieldType) -> Option<String> {
    match ty {
        FieldType::List(item) => Some(format!("[{}]", type_name(item)?)),
        _ => SIMPLE_TYPES
            .iter()
            .find(|(_, it)| it == ty)
            .map(|(name, _)| (*name).into()),
    }
}

impl Types {
    pub(super) fn add_runtime(&mut self, definitions: &[&Pair<'_>], report: &mut Report) {
        for (position, definition) in definitions.iter().enumerate() {
            let name = &definition.key;
            let Some(ty) = define(definition, report) else {
                self.broken.push(name.clone());
                continue;
            };
            match self.find(name).map(|known| known.component_type().fields()) {
                None => _ = self.by_name.insert(name.clone(), types::runtime_type(ty)),
                // Two exports may each bring the same type.
                Some(fields) if fields == ty.fields() => {}
                Some(_) => {
                    let first = definitions[..position].iter().find(|it| it.key == *name);
                    let first = first.map_or_else(|| "in code".into(), |it| it.place.to_string());
                    report.add(
                        definition.place,
                        format_args!("the component `{name}` is also defined {first}; rename one"),
                    );
                }
            }
        }
    }
}

fn define(
    Pair {
        key: name,
        place,
        node,
    }: &Pair<'_>,
    report: &mut Report,
) -> Option<ComponentType> {
    let pairs = node.table("a table of fields with their defaults", report)?;
    let check = |fields: &[FieldDefinition], report: &mut Report| {
        let defined = ComponentType::define(name, fields.iter().cloned());
        let place_of = |error: &Error| match error {
            Error::InvalidValue { field, .. } if !field.is_empty() => node.place_of(field),
            _ => *place,
        };
        defined
            .map_err(|error| report.add(place_of(&error), error))
            .ok()
    };
    check(&[], report)?;
    let checked = |pair| {
        let field = field(pair, report)?;
        check(std::slice::from_ref(&field), report).map(|_| field)
    };
    let fields: Vec<_> = pairs.iter().filter_map(checked).collect();
    check(&fields, report).filter(|_| fields.len() == pairs.len())
}

/// `points = 10`, or `points = { type = "float", default = 10 }`.
fn field(pair: &Pair<'_>, report: &mut Report) -> Option<FieldDefinition> {
    if let Some(link) = pair.node.links().first() {
        report.add(
            link.place,
            "a default cannot be a link; set the field in an aspect",
        );
        return None;
    }
    let (mut ty, mut default) = (None, None);
    if pair.node.fields().is_none() {
        default = Some(pair.node.value(report)?);
    }
    for Pair { key, place, node } in pair.node.fields().unwrap_or_default() {
        match &**key {
            "type" => ty = Some(named_type(node, report)?),
            "default" => default = Some(node.value(report)?),
            _ => {
                report.add_unknown(
                    *place,
                    ("key", key),
                    ["type", "default"],
                    "a field has a `type` and a `default`",
                );
                return None;
            }
        }
    }
    let Some(ty) = ty.or_else(|| type_of(default.as_ref()?)) else {
        report.add(
            pair.place,
            format_args!(
                "the type of `{}` is unclear; write it as in `{{ type = \"[int]\" }}`",
                pair.key
            ),
        );
        return None;
    };
    let default = default.unwrap_or_else(|| match ty {
        FieldType::Bool => false.into(),
        FieldType::String => "".into(),
        FieldType::Entity => Value::Option(None),
        FieldType::List(_) => Value::List(Vec::new()),
        _ => 0.into(),
    });
    Some(FieldDefinition::new(&pair.key, ty, default))
}

fn named_type(node: &Node<'_>, report: &mut Report) -> Option<FieldType> {
    let (mut name, mut lists) = (node.text("a type in quotes", report)?, 0);
    while lists < crate::Library::MAX_DEPTH
        && let Some(item) = name.strip_prefix('[').and_then(|it| it.strip_suffix(']'))
    {
        (name, lists) = (item, lists + 1);
    }
    let Some((_, simple)) = SIMPLE_TYPES.into_iter().find(|(known, _)| *known == name) else {
        let remedy = "use `bool`, `int`, `float`, `string`, `entity`, or a list such as `[int]`";
        report.add_unknown(
            node.place,
            ("type", name),
            SIMPLE_TYPES.map(|it| it.0),
            remedy,
        );
        return None;
    };
    Some((0..lists).fold(simple, |item, _| FieldType::List(Box::new(item))))
}

fn type_of(default: &Value) -> Option<FieldType> {
    Some(match default {
        Value::Bool(_) => FieldType::Bool,
        Value::Int(_) => FieldType::Int,
        Value::F64(_) => FieldType::Float,
        Value::String(_) => FieldType::String,
        Value::List(items) => {
            let float = items.iter().find(|item| matches!(item, Value::F64(_)));
            FieldType::List(Box::new(type_of(float.or(items.first())?)?))
        }
        _ => return None,
    })
}
