//! Templates for the entities of [`ecs_core`].
//!
//! An [`Aspect`] is a named set of components with values, built from components and from other
//! aspects. Each field takes its value from the outermost layer that sets it: the spawn, then the
//! outer aspect, then the inner one, then the component's default.
//!
//! ```
//! use ecs_aspects::{Aspect, field};
//! use ecs_core::{Component, World};
//!
//! #[derive(Component, Clone, Default)]
//! struct Position { x: f32, y: f32 }
//!
//! #[derive(Component, Clone)]
//! struct Health { points: u32, armor: u32 }
//!
//! let enemy = Aspect::builder("enemy")
//!     .with_default::<Position>()
//!     .with(Health { points: 10, armor: 0 })
//!     .build()?;
//! let tank = enemy.extend("tank").set(field!(Health.armor), 5).build()?;
//!
//! let mut world = World::new();
//! let entity = tank.instance().set(field!(Position.x), 40.0).spawn(&mut world)?;
//!
//! let (position, health) = world.fetch::<(&Position, &Health)>(entity)?;
//! assert_eq!((position.x, health.points, health.armor), (40.0, 10, 5));
//! # Ok::<(), ecs_core::Error>(())
//! ```
//!
//! With the feature `files`, a `Library` reads aspects from TOML and updates live entities when they
//! change. With `watch`, a `Watcher` notices when the files are saved. With `write-back`, a value that
//! was tuned in a running game goes into its file.

#![forbid(unsafe_code)]

mod aspect;
mod bond;
mod budget;
mod build;
mod children;
mod error;
mod factory;
mod field;
#[cfg(feature = "files")]
mod files;
mod instance;
mod kind;
mod link;
mod origin;
mod recipe;
mod slot;
mod spot;
mod steps;
mod target;

pub use aspect::Aspect;
pub use build::AspectBuilder;
pub use error::{Error, Result, Route};
pub use factory::Factory;
pub use field::Field;
#[cfg(feature = "watch")]
pub use files::Watcher;
#[cfg(feature = "files")]
pub use files::{
    Applied, Export, FieldInfo, Library, LibraryBuilder, Problem, Problems, Provenance,
};
#[cfg(feature = "write-back")]
pub use files::{Destination, FileChange, WriteBack};
pub use instance::{Instance, Overrides, Parts, spawn_batch};
pub use link::Link;
pub use origin::{Layer, Origin};
pub use target::Target;
