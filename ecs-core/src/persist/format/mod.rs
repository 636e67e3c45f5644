//! The layout of a save, and its two encodings.
//!
//! ```text
//! owners --encode--> Document --binary or text--> bytes --binary or text--> Document --decode--> owners
//! ```

mod binary;
mod bytes;
mod decode;
mod document;
mod encode;
mod file;
mod format_1;
mod holders;
mod payload;
mod positions;
mod relations;
mod replace;
mod text;

pub use bytes::{Encoding, Save};
pub use decode::Skipped;

pub(crate) use decode::Decoder;
pub(crate) use document::{Document, SavedSystem, Whole, bad_save, inconsistent};
pub(crate) use encode::{saved_by_name, section};
pub(crate) use replace::replace;
