//! Values as bytes.

mod bytes;
mod codec;
mod shape;
mod skips;
mod tree;

pub(crate) use bytes::{Reader, put, put_entity, put_number};
pub(crate) use codec::{COMPACT, Codec, IdMap};
pub(crate) use shape::describe;
