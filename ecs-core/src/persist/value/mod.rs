//! A tree of plain values, and the ways between it and any type that serde knows.

mod block;
mod buffered;
mod compare;
mod de;
mod digest;
mod error;
mod form;
mod guess;
mod id;
mod path;
mod print;
mod probe;
mod ser;
mod serde_impls;
mod sum;
mod survey;
mod tree;
mod type_names;
mod unread;
mod variant;

pub use tree::Value;

pub(crate) use block::{Run, Tag, Values, Writer, push_number, write_fields, write_value};
pub(crate) use buffered::settle_buffered_sets;
pub(crate) use digest::{Digest, Token};
pub(crate) use error::{ValueError, nearest};
pub(crate) use form::Form;
pub(crate) use guess::{forget_guesses, has_guessed, note_guess, with_guesses};
pub(crate) use id::refuse_view;
pub(crate) use path::{is_within, join, position_named, segments};
pub(crate) use print::Print;
pub(crate) use probe::{Alias, Findings, Probe, Request, Turn, repeated_field};
pub(crate) use ser::{to_marked_value, to_value};
pub(crate) use sum::sum;
pub(crate) use survey::{Part, survey};
pub(crate) use tree::{MAX_DEPTH, Names, is_positional};
pub(crate) use unread::{Unread, UnreadField};
