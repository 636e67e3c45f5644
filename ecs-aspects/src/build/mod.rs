//! Defining an aspect, and flattening its layers.
//!
//! ```text
//! builder    what was said, in order
//! draft      its components, while overrides are put on top; then the aspect
//! required   what its components bring along
//! sharing    which includes have a base in common
//! merge      one component, from several such includes
//! offspring  its children, with those that it overrides or removes
//! ```

mod builder;
mod draft;
mod merge;
mod offspring;
mod required;
mod sharing;

pub use builder::AspectBuilder;
pub(crate) use required::Requirements;
#[cfg(feature = "files")]
pub(crate) use {
    builder::{Member, NewChild, Removal, Source},
    draft::Draft,
    merge::About,
    offspring::{ChildLayer, Planned},
    required::required_by,
    sharing::ancestry,
};
