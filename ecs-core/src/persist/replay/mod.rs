//! Replay files: a save, the input of each tick, and a checksum now and then.
//!
//! ```text
//! world --Recording--> records --> file --> records --Timeline--> stretches of ticks --Replay--> world
//! ```
//!
//! A file only grows. When the recorded world goes back, a record says so, and the reader drops the
//! abandoned ticks.

mod input;
mod playback;
mod recorder;
mod recording;
mod records;
mod timeline;
mod tokens;

pub use playback::Replay;
pub use recorder::Recorder;
pub use recording::Recording;
