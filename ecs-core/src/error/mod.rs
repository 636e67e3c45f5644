//! The one error type of the crate.

mod blame;
mod kinds;
mod message;
mod origin;

pub use kinds::{CustomError, Error, ReplayFault, Result, SaveFault};

pub(crate) use kinds::in_range;
pub(crate) use message::Printable;
pub(crate) use origin::{Origin, Path};
