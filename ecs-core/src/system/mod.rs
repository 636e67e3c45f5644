//! Systems: what the derive declares, what a callback gets, and how the world keeps and calls them.

mod behavior;
mod call;
mod config;
mod context;
mod copies;
mod declaration;
mod definition;
mod dispatch;
mod event;
mod explain;
mod id;
mod info;
mod manage;
mod meta;
mod mode;
mod needs;
mod param;
mod pools;
mod report;
mod runner;
mod schedule;
mod short;
mod table;
mod timing;
mod waves;

pub use behavior::{Behavior, DeclaresEvent, Listen, Reacts};
pub use config::{IntoSystem, SystemConfig};
pub use definition::{Context, Declaration, RowContext, SerialSystem, System};
pub use event::{Event, On};
pub use explain::Explanation;
pub use id::SystemId;
pub use info::{FilterInfo, SystemInfo};
pub use mode::{Mode, Parallel, Serial};
pub use param::{Local, Param, ReadOnlyParam, Row};
pub use pools::{Disjoint, Filter, Pools, Split};
pub use report::Schedule;
pub use timing::Timing;

pub(crate) use call::{Call, CallScope, Peers};
pub(crate) use copies::{SystemCopies, SystemCopy, Unseen};
pub(crate) use meta::{DeclaredFilter, SystemMeta};
pub(crate) use runner::Runner;
pub(crate) use schedule::{RunningFunction, Turn};
pub(crate) use table::{Body, Systems};
