//! The layout of a save, and its two encodings.
//!
//! ```text
//! owners --> Document --binary or text--> bytes --binary or text--> Document --> owners, or a merge
//! ```

mod binary;
mod bytes;
mod codec;
mod decode;
mod document;
mod file;
mod replace;
mod text;

pub use bytes::{Encoding, Save};
pub use decode::Skipped;

pub(crate) use binary::BinaryEncoder;
pub(crate) use codec::{Encoder, Payloads, saved_by_name, section};
pub(crate) use decode::{Decoder, Purpose};
pub(crate) use document::{Document, SavedSystem, Whole, bad_save, inconsistent, require_at_most};
pub(crate) use replace::replace;
pub(crate) use text::TextEncoder;
