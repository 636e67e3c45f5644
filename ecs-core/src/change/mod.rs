//! How entities change: the queue, the flush that applies it, and the hooks around each change.
//!
//! This layer runs hooks through `HookRunner`, and knows nothing else of systems.

mod address;
mod bundle;
mod bypass;
mod cascade;
mod columns;
mod commands;
mod component_queue;
mod deferred;
mod factory;
mod flush;
mod hooks;
mod link_commands;
mod link_flags;
mod link_queue;
mod members;
mod outbox;
mod parallel;
mod parcel;
mod parts;
mod queue;
mod reports;
mod revival;
mod rules;
mod scope;

pub use address::Address;
pub use bundle::{AsTuple, Bundle, Inserter, IntoTuple};
pub use cascade::Limits;
pub use columns::Columns;
pub use commands::Commands;
pub use deferred::Outcome;
pub use members::{Hook, Transition};
pub use parallel::{ParallelCommands, ParallelTarget, Placeholder, Recorded};
pub use revival::Despawned;

pub(crate) use bypass::Route;
pub(crate) use cascade::{Cascade, Culprit};
pub(crate) use deferred::Deferred;
pub(crate) use hooks::Hooks;
pub(crate) use members::{DueHooks, HookRunner, HookedFilter, Moment, Staying};
pub(crate) use outbox::{Addressed, Courier, Outbox};
pub(crate) use parallel::Journal;
pub(crate) use parcel::{Destination, Members, Parcel};
pub(crate) use parts::Parts;
pub(crate) use queue::Queue;
pub(crate) use reports::HOST;
pub(crate) use scope::{Env, Exclusive, Scope, Shared};
