//! Relations, and the conditions on links.

#![forbid(unsafe_code)]

mod filters;
mod links;
mod model;
mod play;
mod state;
mod support;
