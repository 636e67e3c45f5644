//! Finds out which enter and exit hooks are due, and runs them.
//!
//! A filter with hooks has one bit for each entity that has entered it. A change only notes which
//! words to look at again. There, the difference between those bits and what matches is what is
//! due. A bit flips just before its hook runs, so the two alternate whatever happens in between.

mod filter;
mod table;

pub use table::{Hook, Transition};

pub(crate) use filter::{Crossing, HookedFilter};
pub(crate) use table::{Hooks, Outlook, Staying};
