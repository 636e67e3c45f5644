//! Aspects, through the public API.

mod batches;
mod children;
mod entities;
mod errors;
mod factories;
mod inheritance;
mod layers;
mod memory;
mod model;
mod support;
