//! A tree of plain values, and the ways between it and any type that serde knows.

mod buffered;
mod compare;
mod de;
mod error;
mod form;
mod guess;
mod path;
mod probe;
mod ser;
mod serde_impls;
mod tree;

pub use tree::Value;

pub(crate) use buffered::settle_buffered_sets;
pub(crate) use compare::Digest;
pub(crate) use error::{ValueError, nearest};
pub(crate) use form::Form;
pub(crate) use guess::{note_guess, with_guesses};
pub(crate) use probe::{Findings, Probe, Turn};
pub(crate) use ser::{to_marked_value, to_value};
pub(crate) use tree::{MAX_DEPTH, Name, Names};
