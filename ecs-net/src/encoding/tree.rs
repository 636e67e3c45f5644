//! A [`Value`] as bytes: for each node a tag, and its contents.

use ecs_core::Value;

use super::bytes::{Reader, put};
use crate::error::Malformed;

/// As deep as [`Value::of`] goes.
const MAX_DEPTH: usize = 64;

pub(super) fn write(value: &Value, out: &mut Vec<u8>) -> ecs_core::Result {
    match value {
        Value::Unit => out.push(0),
        Value::Bool(it) => put(out, &(1u8, it)),
        Value::Int(it) => put(out, &(2u8, it)),
        Value::HugeInt(it) => put(out, &(3u8, it)),
        Value::F32(it) => put(out, &(4u8, it)),
        Value::F64(it) => put(out, &(5u8, it)),
        Value::String(it) => put(out, &(6u8, it)),
        Value::Bytes(it) => put(out, &(7u8, it)),
        Value::Entity(it) => put(out, &(8u8, it)),
        Value::Option(None) => out.push(9),
        Value::Option(Some(inner)) => {
            out.push(10);
            write(inner, out)?;
        }
        Value::List(items) => {
            put(out, &(11u8, items.len()));
            items.iter().try_for_each(|item| write(item, out))?;
        }
        Value::Map(entries) => {
            put(out, &(12u8, entries.len()));
            for (key, value) in entries {
                write(key, out)?;
                write(value, out)?;
            }
        }
        Value::Struct(fields) => {
            put(out, &(13u8, fields.len()));
            for (name, value) in fields {
                put(out, name);
                write(value, out)?;
            }
        }
        Value::Variant(name, inner) => {
            put(out, &(14u8, name));
            write(inner, out)?;
        }
        other => return Err(ecs_core::Error::custom(format!("{other} cannot be sent"))),
    }
    Ok(())
}

pub(super) fn read(reader: &mut Reader<'_>) -> Result<Value, Malformed> {
    read_at(reader, 0)
}

fn read_at(reader: &mut Reader<'_>, depth: usize) -> Result<Value, Malformed> {
    if depth > MAX_DEPTH {
        return Err(Malformed::new("a value is nested too deep"));
    }
    let inner = |reader: &mut Reader<'_>| read_at(reader, depth + 1);
    let name = |reader: &mut Reader<'_>| reader.read::<String>().map(Into::into);
    Ok(match reader.read::<u8>()? {
        0 => Value::Unit,
        1 => Value::Bool(reader.read()?),
        2 => Value::Int(reader.read()?),
        3 => reader.read::<u128>()?.into(),
        4 => Value::F32(reader.read()?),
        5 => Value::F64(reader.read()?),
        6 => Value::String(reader.read()?),
        7 => Value::Bytes(reader.read::<&[u8]>()?.into()),
        8 => Value::Entity(reader.read()?),
        9 => Value::Option(None),
        10 => Value::Option(Some(inner(reader)?.into())),
        11 => Value::List(list(reader, inner)?),
        12 => Value::Map(list(reader, |it| Ok((inner(it)?, inner(it)?)))?),
        13 => Value::Struct(list(reader, |it| Ok((name(it)?, inner(it)?)))?),
        14 => Value::Variant(name(reader)?, inner(reader)?.into()),
        _ => return Err(Malformed::new("a value has an unknown tag")),
    })
}

fn list<T>(
    reader: &mut Reader<'_>,
    item: impl Fn(&mut Reader<'_>) -> Result<T, Malformed>,
) -> Result<Vec<T>, Malformed> {
    (0..reader.count()?).map(|_| item(reader)).collect()
}
