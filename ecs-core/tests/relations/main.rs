//! Relations, the conditions on links, cloning, and view entities.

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
mod together;
mod view;
mod view_twin;
