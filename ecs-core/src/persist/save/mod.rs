//! Saves: a world, or a subtree of one, as bytes that later builds can read.
//!
//! ```text
//! world --write--> Document --binary or text--> bytes --binary or text--> Document --+--load--> world
//!                                                                                    +--merge-> world
//! ```
//!
//! Reading finishes, and every value is made, before the world is touched.

mod binary;
mod bytes;
mod codec;
mod decode;
mod document;
mod file;
mod load;
mod merge;
mod text;
mod write;

pub use bytes::{Encoding, Save};
pub use decode::Skipped;
pub use load::Loaded;
pub use merge::Merged;
