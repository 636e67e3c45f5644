//! The one error type of the crate.

mod kinds;
mod message;

pub use kinds::{CustomError, Error, Result, SaveFault};

pub(crate) use kinds::in_range;
pub(crate) use message::Printable;
