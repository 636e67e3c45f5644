//! Values as TOML that reads back the same.

use ecs_core::{Entity, Value};
use toml_writer::{ToTomlKey, ToTomlValue, TomlKeyBuilder, TomlStringBuilder};

use crate::files::tree::{self, AXES};

pub fn key(name: &str) -> String {
    let builder = TomlKeyBuilder::new(name);
    builder
        .as_unquoted()
        .unwrap_or_else(|| builder.as_basic())
        .to_toml_key()
}

/// On one line, with no `@` escaped.
pub fn string(text: &str) -> String {
    TomlStringBuilder::new(text).as_basic().to_toml_value()
}

pub fn array(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", items.into_iter().collect::<Vec<_>>().join(", "))
}

fn escaped(text: &str) -> String {
    if text.starts_with('@') {
        format!("@{text}")
    } else {
        text.into()
    }
}

fn table<'a>(
    pairs: impl IntoIterator<Item = (&'a str, &'a Value)>,
    links: Links<'_>,
) -> Option<String> {
    let pair = |(name, part)| {
        Some(format!(
            "{} = {}",
            key(&escaped(name)),
            linked(part, links)?
        ))
    };
    let pairs: Vec<_> = pairs.into_iter().map(pair).collect::<Option<_>>()?;
    Some(if pairs.is_empty() {
        "{}".into()
    } else {
        format!("{{ {} }}", pairs.join(", "))
    })
}

fn list<'a>(items: impl IntoIterator<Item = &'a Value>, links: Links<'_>) -> Option<String> {
    items
        .into_iter()
        .map(|item| linked(item, links))
        .collect::<Option<Vec<_>>>()
        .map(array)
}

fn special(form: &str, text: &str) -> String {
    format!("{{ \"@{form}\" = {text} }}")
}

/// `None` if it holds an entity's id, which would mean nothing in another world.
pub fn value(whole: &Value) -> Option<String> {
    linked(whole, &|_| None)
}

/// How a file names an entity, if it can.
pub type Links<'a> = &'a dyn Fn(Entity) -> Option<String>;

/// Like [`value`], for a file that can name some entities.
pub fn linked(whole: &Value, links: Links<'_>) -> Option<String> {
    Some(match whole {
        Value::Entity(id) => string(&links(*id)?),
        Value::Unit => "{}".into(),
        Value::Bool(flag) => flag.to_string(),
        Value::Int(number) if i64::try_from(*number).is_ok() => number.to_string(),
        Value::Int(_) | Value::HugeInt(_) => special("int", &string(&whole.to_string())),
        Value::F32(number) => {
            // It is read as an `f64` first, and rounding twice is off for a few numbers.
            let short = whole.to_string().parse::<f64>().ok();
            float(
                short
                    .filter(|&short| short as f32 == *number)
                    .unwrap_or((*number).into()),
            )
        }
        Value::F64(number) => float(*number),
        Value::String(text) => string(&escaped(text)),
        Value::Bytes(bytes) => array(bytes.iter().map(u8::to_string)),
        Value::Option(None) => string("@none"),
        Value::Option(Some(inner)) => match linked(inner, links)? {
            text if text == string("@none") || text.starts_with("{ \"@some\"") => {
                special("some", &text)
            }
            text => text,
        },
        Value::List(items) => list(items, links)?,
        Value::Map(entries) => {
            // A key `0` would be taken for the field of a newtype.
            let named = entries.iter().map(|(name, part)| match name {
                Value::String(name) if name != "0" => Some((&**name, part)),
                _ => None,
            });
            match named
                .collect::<Option<Vec<_>>>()
                .filter(|it| !it.is_empty())
            {
                Some(named) => table(named, links)?,
                None => pairs(entries, links)?,
            }
        }
        Value::Struct(_) if let Some(inner) = tree::newtype(whole) => linked(inner, links)?,
        Value::Struct(fields) if fields.first().is_some_and(|it| it.0 == "0") => {
            list(fields.iter().map(|it| &it.1), links)?
        }
        Value::Struct(fields) => table(fields.iter().map(|(name, part)| (&**name, part)), links)?,
        Value::Variant(name, inner) if **inner == Value::Unit => string(&escaped(name)),
        Value::Variant(name, inner) => table([(&**name, &**inner)], links)?,
        _ => return None,
    })
}

fn pairs(entries: &[(Value, Value)], links: Links<'_>) -> Option<String> {
    let pairs = entries.iter().map(|(name, part)| list([name, part], links));
    Some(special("map", &array(pairs.collect::<Option<Vec<_>>>()?)))
}

/// Like [`linked`], in a form that replaces a struct, where a table would set only some fields.
pub fn whole(value: &Value, links: Links<'_>) -> Option<String> {
    match tree::innermost(value) {
        Value::Map(entries) => pairs(entries, links),
        Value::Struct(fields) if fields.first().is_none_or(|it| it.0 != "0") => {
            let entries = fields
                .iter()
                .map(|(name, part)| ((&**name).into(), part.clone()));
            pairs(&Vec::from_iter(entries), links)
        }
        other => linked(other, links),
    }
}

fn float(number: f64) -> String {
    if number.is_nan() {
        "nan".into()
    } else {
        format!("{number:?}")
    }
}

/// The keys that follow a component's name, as a person would write them: `.x` for `0.0` in a
/// newtype of a vector.
pub fn path(whole: &Value, path: &str) -> String {
    let (mut shape, mut keys, mut unwritten) = (Some(whole), String::new(), 0);
    for name in tree::names(path) {
        let (mut name, outer) = (&*name, shape);
        shape = outer.and_then(|it| it.get(&tree::join("", name)));
        if outer.and_then(tree::newtype).is_some() && name == "0" {
            unwritten += 1;
            continue;
        }
        if let Some(Value::Struct(fields)) = outer
            && fields.len() <= AXES.len()
            && fields
                .iter()
                .all(|it| matches!(it.1, Value::F32(_) | Value::F64(_)))
            && let Some(axis) = name
                .parse()
                .ok()
                .and_then(|position: usize| AXES.get(position))
        {
            name = axis;
        }
        // Right after a newtype, `0` would be its own field.
        keys += &".0".repeat(if name == "0" { unwritten } else { 0 });
        keys.extend([".", &key(&escaped(name))]);
        unwritten = 0;
    }
    keys
}
