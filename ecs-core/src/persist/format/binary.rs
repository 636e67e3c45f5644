//! The binary encoding.
//!
//! ```text
//! magic 8 | format u32 | length u64 | CRC-32 u32 | postcard: (document, shapes)    little-endian
//! ```
//!
//! Each value is a run of postcard tokens that describes itself, with the names of its fields kept
//! once, in `shapes`. That costs a byte for each field. In return a changed type is noticed or
//! migrated and never misread, an unknown one can be skipped, and nesting has a limit.

use std::any::Any;
use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::bytes::Save;
use super::codec::{Encoder, Failure, Kind, Payloads, require_readable};
use super::document::{Document, damaged, require_at_most, require_format};
use crate::entity::Entity;
use crate::error::{Error, Result, SaveFault, in_range};
use crate::persist::reflect::Source;
use crate::persist::value::{MAX_DEPTH, Name, Value};
use crate::storage::TypeInfo;

/// The first byte is not text, and the line ending shows up a transfer that changes line endings.
pub(crate) const MAGIC: &[u8; 8] = b"\xECSAVE\r\n\0";
const HEADER: usize = 24;
/// One byte of a file can call for a copy of a name, so this bounds the memory of a load.
const MAX_NAME_BYTES: usize = 256;

/// The order of the variants is part of the format.
#[derive(Serialize, Deserialize)]
enum Token<'a> {
    Unit,
    False,
    True,
    Int(i128),
    HugeInt(u128),
    F32(f32),
    F64(f64),
    String(&'a str),
    Bytes(&'a [u8]),
    Entity(Entity),
    None,
    Some,
    List(u32),
    Map(u32),
    /// With its shape.
    Struct(u32),
    /// With a shape of one name.
    Variant(u32),
}

#[derive(Default)]
pub(crate) struct BinaryEncoder {
    shapes: Vec<Vec<Name>>,
    numbers: HashMap<Vec<Name>, u32>,
    names: Vec<Name>,
}

impl BinaryEncoder {
    fn shape<'a>(&mut self, names: impl Iterator<Item = &'a Name>) -> u32 {
        self.names.clear();
        self.names.extend(names.cloned());
        if let Some(&number) = self.numbers.get(&self.names) {
            return number;
        }
        let number = self.shapes.len() as u32;
        self.numbers.insert(self.names.clone(), number);
        self.shapes.push(self.names.clone());
        number
    }

    fn write(&mut self, value: &Value, bytes: &mut Vec<u8>) -> postcard::Result<()> {
        let token = match value {
            Value::Unit => Token::Unit,
            Value::Bool(false) => Token::False,
            Value::Bool(true) => Token::True,
            Value::Int(value) => Token::Int(*value),
            Value::HugeInt(value) => Token::HugeInt(*value),
            Value::F32(value) => Token::F32(*value),
            Value::F64(value) => Token::F64(*value),
            Value::String(text) => Token::String(text),
            Value::Bytes(bytes) => Token::Bytes(bytes),
            Value::Entity(entity) => Token::Entity(*entity),
            Value::Option(None) => Token::None,
            Value::Option(Some(_)) => Token::Some,
            Value::List(items) => Token::List(items.len() as u32),
            Value::Map(entries) => Token::Map(entries.len() as u32),
            Value::Struct(fields) => Token::Struct(self.shape(fields.iter().map(|(name, _)| name))),
            Value::Variant(name, _) => Token::Variant(self.shape([name].into_iter())),
        };
        *bytes = postcard::to_extend(&token, std::mem::take(bytes))?;
        let mut write = |part| self.write(part, bytes);
        match value {
            Value::Option(Some(inner)) | Value::Variant(_, inner) => write(inner),
            Value::List(items) => items.iter().try_for_each(write),
            Value::Map(entries) => entries.iter().flat_map(|(k, v)| [k, v]).try_for_each(write),
            Value::Struct(fields) => fields.iter().map(|(_, field)| field).try_for_each(write),
            _ => Ok(()),
        }
    }
}

impl Encoder for BinaryEncoder {
    type Payload = Vec<u8>;

    fn value(&mut self, kind: Kind, info: &TypeInfo, value: &dyn Any) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let tree = info.value_of(kind, value)?;
        require_readable(info, kind, value, Source::Tree(&tree))?;
        self.write(&tree, &mut bytes).map_err(Error::custom)?;
        Ok(bytes)
    }

    fn finish(self, document: &Document<Vec<u8>>) -> Result<Vec<u8>> {
        let longest = self.shapes.iter().flatten().map(|name| name.len()).max();
        let (longest, limit) = (longest.unwrap_or(0) as f64, MAX_NAME_BYTES as f64);
        in_range("length of a field's name", longest, 0.0, limit)?;
        let mut bytes = postcard::to_extend(&(document, self.shapes), vec![0; HEADER])
            .map_err(Error::custom)?;
        let (header, body) = bytes.split_at_mut(HEADER);
        let (length, crc) = (
            (body.len() as u64).to_le_bytes(),
            crc32fast::hash(body).to_le_bytes(),
        );
        header
            .copy_from_slice(&[&MAGIC[..], &document.format.to_le_bytes(), &length, &crc].concat());
        Ok(bytes)
    }
}

pub(crate) struct BinaryPayloads<'a> {
    file: &'a [u8],
    shapes: Vec<Vec<&'a str>>,
}

pub(crate) fn parse_binary(file: &[u8]) -> Result<(Document<&[u8]>, BinaryPayloads<'_>)> {
    let header = || {
        let (format, rest) = file.get(MAGIC.len()..)?.split_first_chunk()?;
        let (length, rest) = rest.split_first_chunk()?;
        let (crc, body) = rest.split_first_chunk()?;
        Some((*format, *length, *crc, body))
    };
    let (format, length, crc, body) =
        header().ok_or_else(|| damaged("its header", "the file ends within it"))?;
    if !file.starts_with(MAGIC) {
        let problem = "it has been changed, perhaps by a transfer as text";
        return Err(damaged("its header", problem));
    }
    require_format(u32::from_le_bytes(format))?;
    let length = u64::from_le_bytes(length);
    if length != body.len() as u64 {
        let expected = length.saturating_add(HEADER as u64);
        let problem = format!("it should have {expected} bytes, and has {}", file.len());
        return Err(damaged("its end", problem));
    }
    if let Ok(((_, entities), _)) = postcard::take_from_bytes::<(u32, u64)>(body) {
        let entities = usize::try_from(entities).unwrap_or(usize::MAX);
        require_at_most(entities, Save::MAX_ENTITIES, "entities")?;
    }
    if u32::from_le_bytes(crc) != crc32fast::hash(body) {
        return Err(damaged("its contents", "they fail the integrity check"));
    }
    let unreadable = |error| damaged("its contents", error);
    let (mut document, mut rest): (Document<_>, _) =
        postcard::take_from_bytes(body).map_err(unreadable)?;
    if document.format == 2 {
        (document.kinds, rest) = postcard::take_from_bytes(rest).map_err(unreadable)?;
    }
    let (shapes, rest): (Vec<Vec<&str>>, _) =
        postcard::take_from_bytes(rest).map_err(unreadable)?;
    if !rest.is_empty()
        || document.format != u32::from_le_bytes(format)
        || shapes
            .iter()
            .flatten()
            .any(|name| name.len() > MAX_NAME_BYTES)
    {
        return Err(damaged("its contents", "they do not follow the format"));
    }
    Ok((document, BinaryPayloads { file, shapes }))
}

impl BinaryPayloads<'_> {
    /// A length in the file is not trusted: memory grows only as items are read.
    fn read(&self, bytes: &mut &[u8], depth: usize) -> Result<Value, Failure> {
        let damaged = |problem: &dyn ToString| (SaveFault::Damaged, problem.to_string());
        if depth > MAX_DEPTH {
            let problem = format!("values can be nested at most {MAX_DEPTH} deep");
            return Err((SaveFault::TooLarge, problem));
        }
        let token;
        (token, *bytes) = postcard::take_from_bytes(bytes).map_err(|error| damaged(&error))?;
        let mut part = || self.read(bytes, depth + 1);
        let no_shape = || damaged(&"a shape is missing");
        let shape = |number: u32| self.shapes.get(number as usize).ok_or_else(no_shape);
        Ok(match token {
            Token::Unit => Value::Unit,
            Token::False => Value::Bool(false),
            Token::True => Value::Bool(true),
            Token::Int(value) => Value::Int(value),
            Token::HugeInt(value) => value.into(),
            Token::F32(value) => Value::F32(value),
            Token::F64(value) => Value::F64(value),
            Token::String(text) => text.into(),
            Token::Bytes(bytes) => Value::Bytes(bytes.into()),
            Token::Entity(entity) => Value::Entity(entity),
            Token::None => Value::Option(None),
            Token::Some => Some(part()?).into(),
            Token::List(len) => Value::List((0..len).map(|_| part()).collect::<Result<_, _>>()?),
            Token::Map(len) => {
                let entries = (0..len).map(|_| Ok((part()?, part()?)));
                Value::Map(entries.collect::<Result<_, _>>()?)
            }
            Token::Struct(number) => {
                let names = shape(number)?.iter();
                let fields = names.map(|&name| Ok((name.to_owned().into(), part()?)));
                Value::Struct(fields.collect::<Result<_, _>>()?)
            }
            Token::Variant(number) => match shape(number)?[..] {
                [name] => Value::Variant(name.to_owned().into(), Box::new(part()?)),
                _ => return Err(damaged(&"a variant has no name")),
            },
        })
    }
}

impl<'a> Payloads<&'a [u8]> for BinaryPayloads<'a> {
    fn open<R>(&self, payload: &&[u8], read: impl FnOnce(Source) -> R) -> Result<R, Failure> {
        let mut rest = *payload;
        let value = self.read(&mut rest, 0)?;
        if rest.is_empty() {
            Ok(read(Source::Tree(&value)))
        } else {
            Err((SaveFault::Damaged, "bytes are left over".into()))
        }
    }

    fn position(&self, payload: &&'a [u8]) -> String {
        let offset = payload.as_ptr().addr() - self.file.as_ptr().addr();
        format!("byte {offset}")
    }
}
