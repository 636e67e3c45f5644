//! A JSON Schema of a library's files.

use std::collections::BTreeSet;
use std::fmt::Write;

use ecs_core::{ComponentType, Shape, ShapeKind, ShapeMember, Value};

use super::library::Library;
use super::read::aspect_keys;
use super::tree::AXES;

/// A JSON object.
macro_rules! object {
    ($($key:literal: $value:expr),* $(,)?) => {
        Value::Struct(vec![$(($key.into(), Value::from($value))),*])
    };
}

impl Library {
    /// A [JSON Schema](https://json-schema.org) of the files that this library can read, in draft 7.
    /// With it, a TOML editor completes names, shows the components' doc comments and marks mistakes.
    ///
    /// It checks one file alone, so it knows nothing of what an aspect inherits. It accepts any value
    /// for a type that does not tell its [shape](ShapeKind::Unknown).
    pub fn json_schema(&self) -> String {
        let factories = self
            .0
            .builder
            .factories
            .iter()
            .map(|it| format!("@{}", it.name));
        let factories = Vec::from_iter(factories);
        let aspects = Vec::from_iter(self.aspects().map(|it| it.name()));
        let components = Vec::from_iter(self.component_types().flat_map(names));
        let schema = object! {
            "$schema": "http://json-schema.org/draft-07/schema#",
            "title": "Aspect file",
            "type": "object",
            "properties": object! {
                "format": object! {
                    "description": "The version of the file format. It is 1 if left out.",
                    "enum": Vec::from_iter(1..=Self::FORMAT),
                },
                "aspect": described("Templates for entities, by name.", table_of(reference("aspect"))),
                "component": described("Component types, by name.", table_of(table_of(field_definition()))),
            },
            "additionalProperties": false,
            "if": object! { "required": vec!["format"], "properties": object! { "format": object! { "const": 2 } } },
            "else": object! { "properties": object! { "aspect": table_of(reference("format1")) } },
            "definitions": object! {
                "aspect": self.aspect_schema(),
                "format1": self.format_1_schema(),
                "aspectName": suggesting(aspects, object! { "type": "string" }),
                "componentName": one_of(components),
                "factory": described("Made for each instance.", one_of(factories)),
                "link": described("Another entity of the same instance. It needs format 2.", suggesting(
                    vec!["@root", "@parent", "@self"],
                    object! { "type": "string", "pattern": "^(@(root|parent|self)(/.*)?|[0-9]+v[0-9]+)$" },
                )),
            },
        };
        let mut text = String::new();
        write_json(&mut text, &schema, 0);
        text + "\n"
    }

    fn aspect_schema(&self) -> Value {
        let one_or_more = |item: Value| any_of([item.clone(), list_of(item)]);
        let child = any_of([reference("aspectName"), reference("aspect")]);
        let own = [
            (
                "include",
                "The aspects that this one builds on.",
                one_or_more(reference("aspectName")),
            ),
            (
                "add",
                "Components to add with their defaults.",
                one_or_more(reference("componentName")),
            ),
            (
                "children",
                "Entities below this one. In format 2, the name of an inherited child overrides that.",
                any_of([
                    reference("aspectName"),
                    list_of(child.clone()),
                    table_of(child),
                ]),
            ),
            (
                "shared",
                "Whether it may arrive by several routes. It needs format 2.",
                object! { "type": "boolean" },
            ),
            (
                "remove",
                "Inherited components to take away. It needs format 2.",
                one_or_more(any_of([
                    reference("componentName"),
                    one_of(self.unregistered()),
                ])),
            ),
            (
                "remove_children",
                "Inherited children to take away. It needs format 2.",
                one_or_more(object! { "type": "string" }),
            ),
        ];
        let mut keys =
            Vec::from_iter(own.map(|(key, doc, schema)| (key.to_owned(), described(doc, schema))));
        for (key, doc) in [
            (
                "link_to",
                "Links from this entity, by relation. It needs format 2.",
            ),
            (
                "link_from",
                "Links to this entity, by relation. It needs format 2.",
            ),
            (
                "unlink_to",
                "Inherited links from this entity to take away. It needs format 2.",
            ),
            (
                "unlink_from",
                "Inherited links to this entity to take away. It needs format 2.",
            ),
        ] {
            let relations = self.0.builder.relations.iter().flat_map(|maker| {
                let shape = maker.ty.shape();
                let values = key
                    .starts_with("link")
                    .then(|| table_of(field(&shape, false)));
                let forms = [one_or_more(reference("link"))].into_iter().chain(values);
                let schema = described(shape.doc(), any_of(forms));
                maker
                    .names()
                    .map(move |name| (name.to_owned(), schema.clone()))
            });
            keys.push((key.into(), described(doc, closed(relations.collect()))));
        }
        for ty in self.component_types() {
            let shape = ty.shape();
            let schema = described(shape.doc(), any_of([field(&shape, true), empty_table()]));
            for name in names(ty) {
                let is_reserved = aspect_keys(true).contains(&name) || name.starts_with('@');
                // Format 1 has fewer keys of its own.
                if let Some((_, key)) = keys
                    .iter_mut()
                    .find(|it| it.0 == name && !aspect_keys(false).contains(&name))
                {
                    *key = any_of([key.clone(), schema.clone()]);
                }
                keys.push((
                    if is_reserved {
                        format!("@{name}")
                    } else {
                        name.into()
                    },
                    schema.clone(),
                ));
            }
        }
        closed(keys)
    }

    /// What format 1 forbids besides.
    fn format_1_schema(&self) -> Value {
        let is_new =
            |key: &&str| !aspect_keys(false).contains(key) && self.0.types.find(key).is_none();
        let new_keys = aspect_keys(true).iter().copied().filter(is_new);
        let children =
            object! { "items": reference("format1"), "additionalProperties": reference("format1") };
        let keys = new_keys
            .map(|key| (key, false.into()))
            .chain([("children", children)]);
        object! { "properties": Value::fields(keys) }
    }

    /// The components that only code can add.
    fn unregistered(&self) -> Vec<String> {
        let slots = self
            .aspects()
            .chain(self.0.layers.values())
            .flat_map(|it| it.components());
        let names = slots.filter(|name| self.0.types.find(name).is_none());
        BTreeSet::from_iter(names)
            .into_iter()
            .map(Into::into)
            .collect()
    }
}

fn names(ty: &ComponentType) -> impl Iterator<Item = &str> {
    [ty.name()].into_iter().chain(ty.aliases())
}

/// What a file can write for a value. One that `is_apart` is no part of an enum, an option or a map,
/// so that a factory can make it, and a table can set some of its items.
fn field(shape: &Shape, is_apart: bool) -> Value {
    let anything = Value::Struct(Vec::new());
    let form = |name: &'static str, schema: Value| {
        object! { "type": "object", "properties": Value::fields([(name, schema)]), "required": vec![name], "additionalProperties": false }
    };
    let pairs = || form("@map", object! { "type": "array" });
    let mut forms = match shape.kind() {
        _ if shape.is_recursive() => return anything,
        ShapeKind::Unit => vec![empty_table()],
        ShapeKind::Bool => vec![object! { "type": "boolean" }],
        ShapeKind::Int { min, max } => {
            let plain = object! { "type": "integer", "minimum": min, "maximum": max };
            let digits = || {
                form(
                    "@int",
                    object! { "type": "string", "pattern": "^[+-]?[0-9]+$" },
                )
            };
            [plain]
                .into_iter()
                .chain((max > i64::MAX as u128).then(digits))
                .collect()
        }
        ShapeKind::Float => vec![object! { "type": "number" }],
        ShapeKind::Char => vec![
            object! { "type": "string", "maxLength": 1, "pattern": "^[^@]" },
            one_of(vec!["@@"]),
        ],
        ShapeKind::String => vec![text()],
        ShapeKind::Bytes => vec![
            text(),
            list_of(object! { "type": "integer", "minimum": 0, "maximum": 255 }),
        ],
        ShapeKind::Entity => vec![reference("link")],
        ShapeKind::Option => vec![
            field(&shape.item(0), false),
            one_of(vec!["@none"]),
            form("@some", anything),
        ],
        ShapeKind::Newtype => vec![field(&shape.item(0), is_apart), form("0", anything)],
        ShapeKind::List => {
            let by_position = || {
                object! {
                    "type": "object",
                    "propertyNames": object! { "pattern": "^([0-9]+|[xyzw])$" },
                    "additionalProperties": field(&shape.item(0), true),
                }
            };
            [list_of(field(&shape.item(0), false))]
                .into_iter()
                .chain(is_apart.then(by_position))
                .collect()
        }
        ShapeKind::Tuple(len) => tuple(shape, len, is_apart),
        ShapeKind::Map => vec![table_of(field(&shape.item(0), false)), pairs()],
        ShapeKind::Struct => {
            let member = |it: &ShapeMember| {
                let schema = described(it.doc(), field(it.shape(), is_apart));
                Vec::from_iter(it.names().map(|name| (escaped(name), schema.clone())))
            };
            let fields = shape.members().iter().flat_map(member);
            let table = object! { "type": "object", "properties": Value::fields(fields), "additionalProperties": shape.is_open() };
            vec![table, pairs()]
        }
        ShapeKind::Enum => shape.members().iter().map(variant).collect(),
        _ => return anything,
    };
    forms.extend(is_apart.then(|| reference("factory")));
    any_of(forms)
}

fn tuple(shape: &Shape, len: usize, is_apart: bool) -> Vec<Value> {
    let items = |is_apart| (0..len).map(move |position| field(&shape.item(position), is_apart));
    let by_name = items(is_apart).enumerate().flat_map(|(position, schema)| {
        let names = [position.to_string()]
            .into_iter()
            .chain(AXES.get(position).map(|&it| it.into()));
        names.map(move |name| (name, schema.clone()))
    });
    vec![
        object! { "type": "array", "items": Vec::from_iter(items(false)), "minItems": len as u64, "maxItems": len as u64 },
        closed(by_name.collect()),
    ]
}

fn variant(member: &ShapeMember) -> Value {
    let name = escaped(member.name());
    let schema = match member.shape().kind() {
        ShapeKind::Unit => object! { "const": name },
        _ => object! {
            "type": "object",
            "properties": Value::fields([(name.clone(), field(member.shape(), false))]),
            "required": vec![name],
            "additionalProperties": false,
        },
    };
    described(member.doc(), schema)
}

/// A field of a component that a file defines: its default, or a table with its type.
fn field_definition() -> Value {
    let simple = vec!["bool", "int", "float", "string", "entity"];
    let lists = object! { "type": "string", "pattern": "^\\[+(bool|int|float|string|entity)\\]+$" };
    let keys = [
        ("type", any_of([one_of(simple), lists])),
        ("default", Value::Struct(Vec::new())),
    ];
    any_of([
        object! { "type": vec!["boolean", "number", "string", "array"] },
        closed(keys.map(|(key, schema)| (key.into(), schema)).into()),
    ])
}

fn escaped(name: &str) -> String {
    let at = if name.starts_with('@') { "@" } else { "" };
    format!("{at}{name}")
}

fn text() -> Value {
    object! { "type": "string", "pattern": "^([^@]|@@|$)" }
}

fn reference(definition: &str) -> Value {
    object! { "$ref": format!("#/definitions/{definition}") }
}

fn any_of(forms: impl IntoIterator<Item = Value>) -> Value {
    match <[Value; 1]>::try_from(Vec::from_iter(forms)) {
        Ok([only]) => only,
        Err(none) if none.is_empty() => false.into(),
        Err(forms) => object! { "anyOf": forms },
    }
}

fn one_of(names: Vec<impl Into<Value>>) -> Value {
    any_of((!names.is_empty()).then(|| object! { "enum": names }))
}

/// An editor offers the names, and takes whatever `schema` does.
fn suggesting(names: Vec<&str>, schema: Value) -> Value {
    any_of([one_of(names), schema])
}

fn list_of(item: Value) -> Value {
    object! { "type": "array", "items": item }
}

fn table_of(value: Value) -> Value {
    object! { "type": "object", "additionalProperties": value }
}

fn empty_table() -> Value {
    object! { "type": "object", "maxProperties": 0 }
}

fn closed(keys: Vec<(String, Value)>) -> Value {
    object! { "type": "object", "properties": Value::fields(keys), "additionalProperties": false }
}

fn described(doc: &str, schema: Value) -> Value {
    match schema {
        _ if doc.is_empty() => schema,
        // Draft 7 ignores what stands beside a reference.
        Value::Struct(mut keys)
            if keys
                .iter()
                .all(|it| it.0 != "$ref" && it.0 != "description") =>
        {
            keys.insert(0, ("description".into(), doc.into()));
            Value::Struct(keys)
        }
        other => object! { "description": doc, "allOf": vec![other] },
    }
}

/// Not by serde_json, whose `PartialEq`s would reach into every game that uses this crate, and break
/// inference there.
fn write_json(out: &mut String, value: &Value, depth: usize) {
    let (brackets, parts): (_, Vec<_>) = match value {
        Value::Struct(keys) => (
            ['{', '}'],
            keys.iter().map(|it| (Some(&*it.0), &it.1)).collect(),
        ),
        Value::List(items) => (['[', ']'], items.iter().map(|it| (None, it)).collect()),
        Value::String(text) => return write_string(out, text),
        number_or_bool => return out.push_str(&number_or_bool.to_string()),
    };
    out.push(brackets[0]);
    for (position, (key, part)) in parts.iter().enumerate() {
        out.extend([
            if position == 0 { "\n" } else { ",\n" },
            &"  ".repeat(depth + 1),
        ]);
        if let Some(key) = key {
            write_string(out, key);
            out.push_str(": ");
        }
        write_json(out, part, depth + 1);
    }
    if !parts.is_empty() {
        out.extend(["\n", &"  ".repeat(depth)]);
    }
    out.push(brackets[1]);
}

fn write_string(out: &mut String, text: &str) {
    out.push('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => out.extend(['\\', character]),
            ..' ' => _ = write!(out, "\\u{:04x}", u32::from(character)),
            _ => out.push(character),
        }
    }
    out.push('"');
}
