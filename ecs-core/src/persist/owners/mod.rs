//! How each owner of simulation state is summed, compared, saved and loaded: one file for each.
//!
//! Checksums and diffs are both made from the same list of facts.

mod all;
mod clock;
mod components;
mod entities;
mod fact;
mod input;
mod links;
mod persistent;
mod relations;
mod resources;
mod system_names;
mod systems;

pub(crate) use all::{load_owners, visit_facts, visit_owners};
pub(crate) use persistent::{ByIndex, Loading, Saving};
pub(crate) use system_names::labels;
