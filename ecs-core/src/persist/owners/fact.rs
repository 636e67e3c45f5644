//! What an owner says about one subject.

use std::any::Any;

use crate::entity::Entity;
use crate::error::Result;
use crate::persist::value::{Digest, Token, Value};
use crate::storage::TypeInfo;

/// A [`Value`] that borrows its parts, so that a checksum need not build it.
#[derive(Clone, Copy)]
pub(crate) enum Fact<'a> {
    Tree(&'a Value),
    /// A value of a user's type, with what errors call such a type.
    Instance(&'static str, &'a TypeInfo, &'a dyn Any),
    String(&'a str),
    Ids(&'a [Entity]),
    Option(Option<&'a Self>),
    Struct(&'a [(&'static str, Self)]),
}

impl Fact<'_> {
    pub fn to_value(self) -> Result<Value> {
        Ok(match self {
            Self::Tree(value) => value.clone(),
            Self::Instance(kind, info, value) => info.fact_of(kind, value)?,
            Self::String(text) => text.into(),
            Self::Ids(ids) => ids.to_vec().into(),
            Self::Option(inner) => inner.map(|it| it.to_value()).transpose()?.into(),
            Self::Struct(fields) => {
                let fields = fields.iter();
                let fields = fields.map(|&(name, it)| Ok((name.into(), it.to_value()?)));
                Value::Struct(fields.collect::<Result<_>>()?)
            }
        })
    }

    /// Adds what `to_value` would give.
    pub fn add_to(&self, digest: &mut Digest) -> Result {
        match *self {
            Self::Tree(value) => digest.value(value),
            Self::Instance(kind, info, value) => info.add_to_digest(kind, value, digest)?,
            Self::String(text) => digest.token(Token::String(text)),
            Self::Ids(ids) => {
                digest.token(Token::List(ids.len()));
                ids.iter().for_each(|&it| digest.token(Token::Entity(it)));
            }
            Self::Option(inner) => {
                let is_some = inner.is_some();
                digest.token(Token::Option { is_some });
                inner.map_or(Ok(()), |inner| inner.add_to(digest))?;
            }
            Self::Struct(fields) => {
                digest.token(Token::Struct(fields.len()));
                for (name, field) in fields {
                    digest.token(Token::Field(name));
                    field.add_to(digest)?;
                }
            }
        }
        Ok(())
    }
}
