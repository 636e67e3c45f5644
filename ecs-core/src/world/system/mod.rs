//! Systems: what the derive declares, what a callback gets, and how the world keeps and calls them.

mod config;
mod conflict;
mod context;
mod declaration;
mod definition;
mod env;
mod loan;
mod manage;
mod mode;
mod pools;
mod runner;
mod table;

pub use config::{IntoSystem, Local, SystemConfig, SystemId};
pub use context::Context;
pub use declaration::Declaration;
pub use definition::{Behavior, DeclaresEvent, Listen, System};
pub use loan::{AsLocal, AsResource, Lender, Loan};
pub use mode::{Mode, Parallel, Serial, SerialSystem};
pub use pools::{Disjoint, Filter, Pools, Split};
pub use table::Timing;

pub(crate) use declaration::{DeclaredFilter, Outline};
pub(crate) use env::{Env, Shared};
pub(crate) use mode::Stage;
pub(crate) use runner::{Call, Runner};
pub(crate) use table::{Body, Slot, Systems};
