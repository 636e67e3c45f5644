//! Compiles and runs the code in the manual's pages.

#[doc = include_str!("../../docs/world.md")]
mod world {}

#[doc = include_str!("../../docs/systems.md")]
mod systems {}

#[doc = include_str!("../../docs/frame.md")]
mod frame {}
