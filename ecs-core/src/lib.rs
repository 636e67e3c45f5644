//! An entity-component-system library for games.
//!
//! - A [`World`] holds [entities](Entity), their [components](trait@Component), and
//!   [resources](trait@Resource).
//! - A system is a function with [typed parameters](Param), or a [value with named filters](macro@System).
//!   Each filter gives it a [`Pool`] to loop over, and may have hooks for entities that start or stop matching.
//! - [Sets](SystemSet), [run conditions](When), [states](trait@State) and [plugins](Plugin) give a large game
//!   its structure.
//! - Systems change entities through [`Commands`], which the world applies between systems.
//! - [`World::update`] runs one frame in five [steps](Step), the simulation among them at a fixed
//!   rate.
//!
//! Aliasing is a compile error, or an error when a system is added, and never a panic in a running
//! game.
//!
//! ```
//! use ecs_core::prelude::*;
//!
//! #[derive(Component)]
//! struct Fuel(u32);
//!
//! #[derive(Component)]
//! struct Docked;
//!
//! #[derive(System)]
//! #[filter(flying: &mut Fuel if !Docked)]
//! struct Burn;
//!
//! impl Behavior for Burn {
//!     fn update(&mut self, cx: &mut Context<Self>) {
//!         for fuel in cx.pools.flying() {
//!             fuel.0 = fuel.0.saturating_sub(1);
//!         }
//!     }
//! }
//!
//! let mut world = World::new();
//! world.add_system(Burn)?;
//! let rocket = world.spawn(Fuel(100));
//! world.update(0.1)?; // six ticks
//! assert_eq!(world.get::<Fuel>(rocket).unwrap().0, 94);
//! # Ok::<(), ecs_core::Error>(())
//! ```
//!
//! | Feature, off by default | Adds |
//! |---|---|
//! | `serde` | Saves, replays, checksums, the sync test, reflection, and types and systems made at run time |
//! | `parallel` | `World::set_threads`. Without it, parallel systems and loops run on one thread. |
//! | `tracing` | A span for each update of each system |
//! | `web` | `World::set_timing` in a browser, through wasm-bindgen |
//!
//! Items that are hidden from this reference serve the derives and the other crates, and may change in any release.

#![deny(unsafe_code)]
// An owner of state that is named and then forgotten must not compile.
#![deny(unused_variables)]
#![cfg_attr(
    not(feature = "serde"),
    allow(
        dead_code,
        unused_imports,
        reason = "the lower layers serve `persist` too"
    )
)]

mod change;
mod entity;
mod error;
mod filter;
mod links;
mod owner;
mod pages;
#[cfg(feature = "serde")]
mod persist;
mod resource;
mod simulation;
mod system;
mod workers;

mod state;
mod storage;
mod structure;
mod time;
mod timer;
mod type_table;
mod util;
mod world;

pub use ecs_derive::{
    Bundle, Component, Element, Input, MapEntities, Relation, Resource, State, System,
};

pub use change::{
    Address, Bundle, Columns, Commands, Despawned, Hook, Inserter, Limits, Outcome,
    ParallelCommands, ParallelTarget, Placeholder, Recorded, Transition,
};
pub use entity::{Entity, EntityKind, Ids, MapEntities, ParseEntityError};
pub use error::{CustomError, Error, ReplayFault, Result, SaveFault};
pub use filter::{
    Added, Changed, Condition, EntitySlice, Fetch, ForEach, HasChildren, HasParent, HasSource,
    HasTarget, Iter, LinkedSlice, MaybeDisabled, Not, Or, Others, Peek, Pool, Query, ReadOnlyFetch,
    Slices, SourcesOf, Structural, TargetsOf,
};
pub use links::{
    ChildOf, Hierarchy, Index, Indexed, Key, Keys, LinkFrom, LinkTo, Linked, Relation,
    RelationInfo, RelationRules, Relations,
};
#[cfg(feature = "serde")]
pub use persist::{
    AnyComponent, ComponentList, ComponentType, Difference, Encoding, FieldDefinition, FieldEdit,
    FieldTree, FieldType, Loaded, Merged, RelationType, ResourceInfo, RuntimeFilter,
    RuntimeResources, RuntimeSystem, Save, Shape, ShapeKind, ShapeMember, Skipped, Subject, Value,
};
#[cfg(feature = "serde")]
pub use persist::{Recorder, Recording, Replay};
pub use resource::{
    Buffer, Buffers, Element, Input, Inputs, Optional, Res, ResMut, Resource, Resources,
};
pub use state::Snapshot;
pub use storage::{
    ChangeCursor, Component, ComponentInfo, ComponentMut, Disabled, Mut, Persistence, RuleVisitor,
    StableName, Tracked, Tracking, Untracked,
};
pub use structure::{Plugin, Setup};
pub use system::{
    Behavior, Context, Current, During, Event, Explanation, FilterInfo, IntoSystem, IntoWhen,
    Listen, Local, Mode, On, Parallel, Param, Pools, ReadOnlyParam, Row, RowContext, Schedule,
    Serial, SerialSystem, SetConfig, State, System, SystemConfig, SystemId, SystemInfo,
    SystemOrSet, SystemSet, Timing, When,
};
pub use time::{Clock, Step, Time};
pub use timer::Timer;
pub use world::{EntityGroup, RelationsMut, World};

/// The names that nearly every game uses: `use ecs_core::prelude::*;`.
pub mod prelude {
    pub use crate::{
        Added, Behavior, Bundle, Changed, ChildOf, Commands, Component, Context, Entity,
        ForEach as _, Input, IntoSystem, Listen, Not, Or, Resource, Step, System, World,
    };
}

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
