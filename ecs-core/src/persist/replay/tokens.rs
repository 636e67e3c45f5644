//! A value as two runs of postcard: its form, which repeats from tick to tick, and its data.
//!
//! ```text
//! Aim { at: (3.5, 7.0), fire: true }     form   Struct(2) "at" List(2) F32 F32 "fire" True
//!                                        data   3.5 7.0
//! ```
//!
//! The form names every field, so a changed type is noticed or migrated, and never misread.

use serde::{Deserialize, Serialize};

use crate::persist::value::{MAX_DEPTH, Value};

/// The order of the variants is part of the format.
#[derive(Serialize, Deserialize)]
enum Token {
    Unit,
    False,
    True,
    Int,
    HugeInt,
    F32,
    F64,
    String,
    Bytes,
    Entity,
    None,
    Some,
    List(usize),
    Map(usize),
    /// Each field follows its name.
    Struct(usize),
    /// The contents follow the name.
    Variant,
}

#[derive(Default)]
pub struct Packer {
    pub form: Vec<u8>,
    pub data: Vec<u8>,
}

impl Packer {
    pub fn form(&mut self, part: impl Serialize) -> postcard::Result<()> {
        postcard::to_io(&part, &mut self.form).map(drop)
    }

    fn leaf(&mut self, token: Token, data: impl Serialize) -> postcard::Result<()> {
        self.form(token)?;
        postcard::to_io(&data, &mut self.data).map(drop)
    }

    fn named(&mut self, name: &str, value: &Value) -> postcard::Result<()> {
        self.form(name)?;
        self.value(value)
    }

    pub fn value(&mut self, value: &Value) -> postcard::Result<()> {
        match value {
            Value::Unit => self.form(Token::Unit),
            Value::Bool(false) => self.form(Token::False),
            Value::Bool(true) => self.form(Token::True),
            Value::Int(number) => self.leaf(Token::Int, number),
            Value::HugeInt(number) => self.leaf(Token::HugeInt, number),
            Value::F32(number) => self.leaf(Token::F32, number),
            Value::F64(number) => self.leaf(Token::F64, number),
            Value::String(text) => self.leaf(Token::String, text),
            Value::Bytes(bytes) => self.leaf(Token::Bytes, bytes),
            Value::Entity(entity) => self.leaf(Token::Entity, entity),
            Value::Option(None) => self.form(Token::None),
            Value::Option(Some(inner)) => {
                self.form(Token::Some)?;
                self.value(inner)
            }
            Value::List(items) => {
                self.form(Token::List(items.len()))?;
                items.iter().try_for_each(|item| self.value(item))
            }
            Value::Map(entries) => {
                self.form(Token::Map(entries.len()))?;
                let mut parts = entries.iter().flat_map(|(key, value)| [key, value]);
                parts.try_for_each(|part| self.value(part))
            }
            Value::Struct(fields) => {
                self.form(Token::Struct(fields.len()))?;
                (fields.iter()).try_for_each(|(name, field)| self.named(name, field))
            }
            Value::Variant(name, inner) => {
                self.form(Token::Variant)?;
                self.named(name, inner)
            }
        }
    }
}

/// What is left to read. Each method gives `None` if the bytes do not follow the format.
pub struct Unpacker<'a> {
    pub form: &'a [u8],
    pub data: &'a [u8],
}

impl<'a> Unpacker<'a> {
    pub fn form<T: Deserialize<'a>>(&mut self) -> Option<T> {
        take(&mut self.form)
    }

    fn named(&mut self, depth: usize) -> Option<(String, Value)> {
        Some((self.form()?, self.value(depth)?))
    }

    /// A length is not trusted: memory grows only as items are read.
    pub fn value(&mut self, depth: usize) -> Option<Value> {
        let inner = (depth <= MAX_DEPTH).then_some(depth + 1)?;
        Some(match self.form()? {
            Token::Unit => Value::Unit,
            Token::False => Value::Bool(false),
            Token::True => Value::Bool(true),
            Token::Int => Value::Int(take(&mut self.data)?),
            Token::HugeInt => take::<u128>(&mut self.data)?.into(),
            Token::F32 => Value::F32(take(&mut self.data)?),
            Token::F64 => Value::F64(take(&mut self.data)?),
            Token::String => Value::String(take(&mut self.data)?),
            Token::Bytes => Value::Bytes(take::<&[u8]>(&mut self.data)?.into()),
            Token::Entity => Value::Entity(take(&mut self.data)?),
            Token::None => Value::Option(None),
            Token::Some => Some(self.value(inner)?).into(),
            Token::List(len) => {
                Value::List((0..len).map(|_| self.value(inner)).collect::<Option<_>>()?)
            }
            Token::Map(len) => {
                let entries = (0..len).map(|_| Some((self.value(inner)?, self.value(inner)?)));
                Value::Map(entries.collect::<Option<_>>()?)
            }
            Token::Struct(len) => {
                let fields = (0..len).map(|_| self.named(inner));
                Value::fields(fields.collect::<Option<Vec<_>>>()?)
            }
            Token::Variant => {
                let (name, contents) = self.named(inner)?;
                Value::Variant(name.into(), contents.into())
            }
        })
    }
}

fn take<'a, T: Deserialize<'a>>(bytes: &mut &'a [u8]) -> Option<T> {
    let value;
    (value, *bytes) = postcard::take_from_bytes(bytes).ok()?;
    Some(value)
}
