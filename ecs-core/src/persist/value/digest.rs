//! The hash behind checksums, and the words that stand for each kind of value.
//!
//! Released checksums fix every number in this file.

use super::tree::Value;
use crate::entity::Entity;

/// A 64-bit hash that is the same on every platform. It finds accidents, not forgeries.
#[derive(Clone, Copy, Default)]
pub(crate) struct Digest(pub u64);

impl Digest {
    /// For each `word` the step is one to one, so one differing word always changes the result.
    #[inline]
    pub fn word(&mut self, word: u64) {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        let mixed = (self.0 ^ word).wrapping_add(GOLDEN_RATIO);
        let mixed = mixed.wrapping_mul(GOLDEN_RATIO);
        let mixed = (mixed ^ mixed >> 32).wrapping_mul(GOLDEN_RATIO);
        self.0 = mixed ^ mixed >> 29;
    }

    #[inline]
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.word(bytes.len() as u64);
        let (words, rest) = bytes.as_chunks();
        for &word in words {
            self.word(u64::from_be_bytes(word));
        }
        if !rest.is_empty() {
            self.word((rest.iter()).fold(0, |word, &byte| word << 8 | u64::from(byte)));
        }
    }

    #[inline]
    fn tagged(&mut self, tag: u64, word: u64) {
        self.word(tag);
        self.word(word);
    }

    #[inline]
    fn wide(&mut self, tag: u64, value: u128) {
        self.tagged(tag, value as u64);
        self.word((value >> 64) as u64);
    }

    /// Adds a token. The parts that it announces must follow.
    #[inline(always)]
    pub fn token(&mut self, token: Token<'_>) {
        match token {
            Token::Unit => self.word(0),
            Token::Bool(value) => self.tagged(1, value.into()),
            Token::Int(value) => self.wide(2, value as u128),
            Token::HugeInt(value) => self.wide(3, value),
            Token::F32(value) => self.tagged(4, float_bits(value.into())),
            Token::F64(value) => self.tagged(5, float_bits(value)),
            Token::String(text) => {
                self.word(6);
                self.bytes(text.as_bytes());
            }
            Token::Bytes(bytes) => {
                self.word(7);
                self.bytes(bytes);
            }
            Token::Entity(entity) => self.tagged(8, entity.to_bits()),
            Token::Option { is_some } => self.tagged(9, is_some.into()),
            Token::List(len) => self.tagged(10, len as u64),
            Token::Map { sum } => self.tagged(11, sum),
            Token::Struct(len) => self.tagged(12, len as u64),
            Token::Field(name) => self.bytes(name.as_bytes()),
            Token::Variant(name) => {
                self.word(13);
                self.bytes(name.as_bytes());
            }
        }
    }

    pub fn value(&mut self, value: &Value) {
        match value {
            Value::Unit => self.token(Token::Unit),
            Value::Bool(value) => self.token(Token::Bool(*value)),
            Value::Int(value) => self.token(Token::Int(*value)),
            Value::HugeInt(value) => self.token(Token::HugeInt(*value)),
            Value::F32(value) => self.token(Token::F32(*value)),
            Value::F64(value) => self.token(Token::F64(*value)),
            Value::String(text) => self.token(Token::String(text)),
            Value::Bytes(bytes) => self.token(Token::Bytes(bytes)),
            Value::Entity(entity) => self.token(Token::Entity(*entity)),
            Value::Option(inner) => {
                let is_some = inner.is_some();
                self.token(Token::Option { is_some });
                inner.iter().for_each(|inner| self.value(inner));
            }
            Value::List(items) => {
                self.token(Token::List(items.len()));
                items.iter().for_each(|item| self.value(item));
            }
            Value::Map(entries) => {
                let entries = entries.iter().map(|(key, value)| Self::of([key, value]));
                let sum = entries.fold(0, u64::wrapping_add);
                self.token(Token::Map { sum });
            }
            Value::Struct(fields) => {
                self.token(Token::Struct(fields.len()));
                for (name, field) in fields {
                    self.token(Token::Field(name));
                    self.value(field);
                }
            }
            Value::Variant(name, inner) => {
                self.token(Token::Variant(name));
                self.value(inner);
            }
        }
    }

    pub(super) fn of<const N: usize>(values: [&Value; N]) -> u64 {
        let mut digest = Self::default();
        values.iter().for_each(|value| digest.value(value));
        digest.0
    }
}

/// A [`Value`] without its parts.
#[derive(Clone, Copy)]
pub(crate) enum Token<'a> {
    Unit,
    Bool(bool),
    Int(i128),
    HugeInt(u128),
    F32(f32),
    F64(f64),
    String(&'a str),
    Bytes(&'a [u8]),
    Entity(Entity),
    Option {
        is_some: bool,
    },
    List(usize),
    /// Each entry has a digest of its own, and these are added up, so that their order is lost.
    Map {
        sum: u64,
    },
    Struct(usize),
    /// `skip_serializing_if` lets one type have different fields in one position.
    Field(&'a str),
    Variant(&'a str),
}

/// All NaNs have the same.
#[inline]
pub(super) fn float_bits(value: f64) -> u64 {
    if value.is_nan() {
        u64::MAX
    } else {
        value.to_bits()
    }
}
