//! What gives a large game its structure: states, and plugins.

mod plugin;
mod states;

pub use plugin::{Plugin, Setup};
