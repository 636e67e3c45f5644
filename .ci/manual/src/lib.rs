//! Runs the Rust blocks of the README and the manual as doctests. No published crate can, since its
//! package lacks those files.

#![cfg(doctest)]

#[doc = include_str!("../../../README.md")]
mod readme {}

#[doc = include_str!("../../../docs/aspect-files.md")]
mod aspect_files {}

#[doc = include_str!("../../../docs/aspects.md")]
mod aspects {}

#[doc = include_str!("../../../docs/change-detection.md")]
mod change_detection {}

#[doc = include_str!("../../../docs/cloning.md")]
mod cloning {}

#[doc = include_str!("../../../docs/events.md")]
mod events {}

#[doc = include_str!("../../../docs/frame.md")]
mod frame {}

#[doc = include_str!("../../../docs/indexes.md")]
mod indexes {}

#[doc = include_str!("../../../docs/inspector.md")]
mod inspector {}

#[doc = include_str!("../../../docs/netplay.md")]
mod netplay {}

#[doc = include_str!("../../../docs/performance.md")]
mod performance {}

#[doc = include_str!("../../../docs/reflection.md")]
mod reflection {}

#[doc = include_str!("../../../docs/relations.md")]
mod relations {}

#[doc = include_str!("../../../docs/replays.md")]
mod replays {}

#[doc = include_str!("../../../docs/rollback.md")]
mod rollback {}

#[doc = include_str!("../../../docs/saves.md")]
mod saves {}

#[doc = include_str!("../../../docs/schedule.md")]
mod schedule {}

#[doc = include_str!("../../../docs/servers.md")]
mod servers {}

#[doc = include_str!("../../../docs/systems.md")]
mod systems {}

#[doc = include_str!("../../../docs/testing.md")]
mod testing {}

#[doc = include_str!("../../../docs/threads.md")]
mod threads {}

#[doc = include_str!("../../../docs/tutorial.md")]
mod tutorial {}

#[doc = include_str!("../../../docs/view-entities.md")]
mod view_entities {}

#[doc = include_str!("../../../docs/world.md")]
mod world {}
