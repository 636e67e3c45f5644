//! Compiles and runs the code in the manual's pages.
//!
//! They are reached through the crate's link `docs`, so that a package has them too.

#[doc = include_str!("../docs/world.md")]
mod world {}

#[doc = include_str!("../docs/systems.md")]
mod systems {}

#[doc = include_str!("../docs/events.md")]
mod events {}

#[doc = include_str!("../docs/schedule.md")]
mod schedule {}

#[doc = include_str!("../docs/frame.md")]
mod frame {}

#[doc = include_str!("../docs/view-entities.md")]
mod view_entities {}

#[doc = include_str!("../docs/change-detection.md")]
mod change_detection {}

#[doc = include_str!("../docs/indexes.md")]
mod indexes {}

#[doc = include_str!("../docs/relations.md")]
mod relations {}

#[doc = include_str!("../docs/cloning.md")]
mod cloning {}

#[cfg(feature = "parallel")]
#[doc = include_str!("../docs/threads.md")]
mod threads {}

#[doc = include_str!("../docs/performance.md")]
mod performance {}

#[cfg(feature = "serde")]
#[doc = include_str!("../docs/rollback.md")]
mod rollback {}

#[cfg(feature = "serde")]
#[doc = include_str!("../docs/saves.md")]
mod saves {}

#[cfg(feature = "serde")]
#[doc = include_str!("../docs/replays.md")]
mod replays {}

#[cfg(feature = "serde")]
#[doc = include_str!("../docs/reflection.md")]
mod reflection {}

#[cfg(feature = "serde")]
#[doc = include_str!("../docs/testing.md")]
mod testing {}
