//! Relations, the conditions on links, and cloning.

#![forbid(unsafe_code)]

mod cloning;
mod filters;
mod links;
mod model;
mod play;
mod reflection;
mod saves;
mod state;
mod support;
