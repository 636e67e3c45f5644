//! Filters: which entities match, and what a loop gets from each.
//!
//! A filter is a [`Fetch`] and a [`Condition`]. Both turn into word arithmetic on the sets'
//! presence bits, 64 entities at a time, so a filter keeps no list of its own:
//!
//! ```text
//! &mut Position   1 1 1 1 0 1 1 1
//! &Velocity       0 1 1 1 0 0 1 1
//! Not<Frozen>     1 1 1 1 1 1 0 1
//! matches         0 1 1 1 0 0 0 1      a run of three, and a single
//! ```

mod access;
mod chunks;
mod condition;
mod expr;
mod fetch;
mod fetch_component;
mod fetch_entity;
mod fetch_tuple;
mod iter;
mod lens;
mod pairs;
mod pool;
mod query;
mod walk;

pub use condition::{Added, Changed, Condition, Not, Or, Structural};
pub use fetch::{Fetch, ReadOnlyFetch};
pub use fetch_entity::EntitySlice;
pub use iter::{Iter, Slices};
pub use pairs::Others;
pub use pool::Pool;
pub use query::Query;

pub(crate) use access::{Access, accesses, check_aliasing};
pub(crate) use expr::Expr;
pub(crate) use lens::Lens;
