//! An entity-component-system library for games.
//!
//! - A [`World`] holds [entities](Entity), their [components](trait@Component), and
//!   [resources](trait@Resource).
//! - A [system](macro@System) is a value with named filters. Each filter gives it a [`Pool`] to loop
//!   over, and may have hooks for entities that start or stop matching.
//! - Systems change entities through [`Commands`], which the world applies between systems.
//! - [`World::update`] runs one frame in five [steps](Step), the simulation among them at a fixed
//!   rate.
//!
//! Aliasing is a compile error, or an error when a system is added, and never a panic in a running
//! game.

mod entity;
mod error;
mod filter;
mod inspect;
#[cfg(doctest)]
mod manual;
#[cfg(feature = "serde")]
mod reflect;
#[cfg(feature = "serde")]
mod save;
mod schedule;
mod state;
mod storage;
mod time;
mod type_table;
mod util;
#[cfg(feature = "serde")]
mod value;
mod world;

pub use ecs_derive::{Component, Element, Input, Resource, System};

pub use entity::{Entity, ParseEntityError};
pub use error::{CustomError, Error, Result, SaveFault};
pub use filter::{
    Added, Changed, Condition, EntitySlice, Fetch, Iter, Not, Or, Others, Pool, Query,
    ReadOnlyFetch, Slices, Structural,
};
pub use inspect::{Explanation, FilterInfo, Schedule, SystemInfo};
#[cfg(feature = "serde")]
pub use reflect::{
    AnyComponent, ComponentType, FieldDefinition, FieldType, ResourceInfo, RuntimeFilter,
    RuntimeResources, RuntimeSystem, Shape,
};
#[cfg(feature = "serde")]
pub use save::{Encoding, Loaded, Merged, Save, Skipped};
pub use state::Snapshot;
#[cfg(feature = "serde")]
pub use state::{Difference, Subject};
pub use storage::{
    Component, ComponentInfo, ComponentMut, Hierarchy, Keys, Mut, Persistence, StableName, Tracked,
    Tracking, Untracked,
};
pub use time::{Clock, Step, Time};
#[cfg(feature = "serde")]
pub use value::Value;
pub use world::system::{
    Behavior, Context, IntoSystem, Listen, Local, Mode, Parallel, Pools, Serial, SerialSystem,
    System, SystemConfig, SystemId, Timing,
};
pub use world::{
    Buffer, Buffers, Bundle, ChildOf, Columns, Commands, Element, Hook, Input, Inputs, Inserter,
    Key, Limits, Optional, Outcome, ParallelCommands, Placeholder, Recorded, Res, ResMut, Resource,
    Resources, Target, Transition, World,
};

/// The names that nearly every game uses: `use ecs_core::prelude::*;`.
pub mod prelude {
    pub use crate::{
        Added, Behavior, Bundle, Changed, ChildOf, Commands, Component, Context, Entity, Input,
        IntoSystem, Listen, Not, Or, Resource, Step, System, World,
    };
}

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
