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
mod schedule;
mod storage;
mod time;
mod type_table;
mod util;
mod world;

pub use ecs_derive::{Component, Element, Input, Resource, System};

pub use entity::Entity;
pub use error::{CustomError, Error, Result};
pub use filter::{
    Added, Changed, Condition, EntitySlice, Fetch, Iter, Not, Or, Others, Pool, Query,
    ReadOnlyFetch, Slices, Structural,
};
pub use inspect::{Explanation, FilterInfo, Schedule, SystemInfo};
pub use storage::{
    Component, ComponentInfo, ComponentMut, Hierarchy, Keys, Mut, StableName, Tracked, Tracking,
    Untracked,
};
pub use time::{Clock, Step, Time};
pub use world::system::{
    Behavior, Context, IntoSystem, Listen, Local, Mode, Parallel, Pools, Serial, SerialSystem,
    System, SystemConfig, SystemId, Timing,
};
pub use world::{
    Buffer, Buffers, Bundle, ChildOf, Commands, Element, Hook, Input, Inputs, Inserter, Key,
    Limits, Optional, Outcome, ParallelCommands, Placeholder, Recorded, Res, ResMut, Resource,
    Resources, Target, Transition, World,
};

/// The names that nearly every game uses: `use ecs_core::prelude::*;`.
pub mod prelude {
    pub use crate::{
        Added, Behavior, Changed, ChildOf, Commands, Component, Context, Entity, Input, IntoSystem,
        Listen, Not, Or, Resource, Step, System, World,
    };
}

/// What the derives expand to. It changes without notice, together with them.
#[doc(hidden)]
pub mod __private {
    pub use std::borrow::Cow;
    pub use std::format;

    pub use crate::world::local::Unavailable;
    pub use crate::world::system::declaration::Declaration;
    pub use crate::world::system::loan::{AsLocal, AsResource, Lender, Loan};
    pub use crate::world::system::pools::{Disjoint, Filter, Split};
}
