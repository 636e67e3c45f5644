//! Aspects by name: read from files, kept up to date on live entities, and written back.
//!
//! ```text
//! read     text -> nodes with places -> declarations -> aspects, in the order of their includes
//! live     what an instance remembers, and the reload that relies on it
//! export   an entity or an aspect -> its differences from a base -> text
//! schema   the registered types -> what an editor needs to check a file
//! ```

mod builder;
mod export;
mod library;
mod live;
#[cfg(feature = "watch")]
mod look;
mod problem;
mod read;
mod reflected;
mod relations;
mod schema;
mod tree;
mod types;
#[cfg(feature = "watch")]
mod watch;
#[cfg(feature = "write-back")]
mod write_back;

pub use builder::LibraryBuilder;
pub use export::Export;
pub use library::Library;
pub use live::{Applied, FieldInfo, Provenance};
pub(crate) use live::{Baseline, Mark, Reason, Role};
pub(crate) use problem::unknown;
pub use problem::{Problem, Problems};
pub(crate) use reflected::{Reflected, Reflector};
#[cfg(feature = "watch")]
pub use watch::Watcher;
#[cfg(feature = "write-back")]
pub use write_back::{Destination, FileChange, WriteBack};
