//! What can go wrong.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use super::origin::Origin;
use crate::entity::Entity;

/// A result whose error is an [`Error`].
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// What went wrong. Whatever the error, the world is left intact and usable.
///
/// `Debug` prints the message too, so `unwrap` and a `main` that returns it show the remedy. An error
/// that comes from a system names it, and [`systems`](Self::systems) reads its `origin`.
///
/// ```
/// use ecs_core::{Error, World};
///
/// let mut world = World::new();
/// let ghost = world.spawn(());
/// world.despawn(ghost)?;
/// assert!(matches!(world.despawn(ghost), Err(Error::NoSuchEntity { .. })));
/// # Ok::<(), ecs_core::Error>(())
/// ```
#[derive(Clone, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's text explains its fields")]
pub enum Error {
    /// The entity was despawned, or never belonged to this world.
    #[non_exhaustive]
    NoSuchEntity { entity: Entity, origin: Origin },
    /// The entity lacks a component that was asked for.
    #[non_exhaustive]
    MissingComponent {
        entity: Entity,
        component: String,
        origin: Origin,
    },
    /// The entity has all that is fetched, but fails the filter's condition.
    #[non_exhaustive]
    NotMatched { entity: Entity, origin: Origin },
    /// One entity was asked for twice in a mutable lookup.
    #[non_exhaustive]
    DuplicateEntity { entity: Entity, origin: Origin },
    /// A component is fetched twice, at least once mutably, by the filter or query at `place`.
    #[non_exhaustive]
    AliasedComponent {
        component: String,
        place: String,
        origin: Origin,
    },
    /// A system declares one resource under two `fields`, at least one of them mutable.
    #[non_exhaustive]
    AliasedResource {
        system: String,
        resource: String,
        fields: [&'static str; 2],
        origin: Origin,
    },
    /// Two filters that are used together could reach one value, and one of them writes it.
    #[non_exhaustive]
    OverlappingFilters {
        system: String,
        component: String,
        filters: Box<[String; 2]>,
        origin: Origin,
    },
    /// A resource is not in the world. If a `system` needed it, its callback was skipped.
    #[non_exhaustive]
    MissingResource {
        resource: String,
        system: Option<String>,
        origin: Origin,
    },
    /// A local is not in the world. If a `system` needed it, its callback was skipped.
    #[non_exhaustive]
    MissingLocal {
        local: String,
        system: Option<String>,
        origin: Origin,
    },
    /// A local resource or system was used away from its thread. If a `system` is named, its callback
    /// was skipped.
    #[non_exhaustive]
    WrongThread {
        local: String,
        system: Option<String>,
        origin: Origin,
    },
    /// The world already has this system.
    #[non_exhaustive]
    DuplicateSystem { system: String, origin: Origin },
    /// The parameters or the rules of a system, or the rules of a set, do not go together.
    #[non_exhaustive]
    InvalidSystem {
        system: String,
        problem: String,
        origin: Origin,
    },
    /// The world does not have this system.
    #[non_exhaustive]
    NoSuchSystem { system: String, origin: Origin },
    /// The rules of order cannot all hold. Each item of `chain` must come before the next, and the last
    /// before the first.
    #[non_exhaustive]
    OrderCycle { chain: Vec<String>, origin: Origin },
    /// A state cannot be added or set.
    #[non_exhaustive]
    InvalidState {
        state: String,
        problem: String,
        origin: Origin,
    },
    /// The world already has this plugin.
    #[non_exhaustive]
    DuplicatePlugin { plugin: String, origin: Origin },
    /// A plugin needs this one to be added first.
    #[non_exhaustive]
    MissingPlugin { plugin: String, origin: Origin },
    /// A plugin was not added, because of `cause`.
    #[non_exhaustive]
    PluginFailed {
        plugin: String,
        cause: Box<Error>,
        origin: Origin,
    },
    /// An entity would become its own ancestor. Each entity in `chain` is the parent of the next,
    /// and the last was to become the parent of the first.
    #[non_exhaustive]
    Cycle { chain: Vec<Entity>, origin: Origin },
    /// A link would close a cycle of an `acyclic` relation, or join an entity to itself in a `symmetric`
    /// one.
    #[non_exhaustive]
    LinkCycle {
        relation: String,
        source: Entity,
        target: Entity,
        origin: Origin,
    },
    /// Two entities have no link of this relation.
    #[non_exhaustive]
    NoSuchLink {
        relation: String,
        source: Entity,
        target: Entity,
        origin: Origin,
    },
    /// An entity was to be put before one that has no parent.
    #[non_exhaustive]
    NoParent { entity: Entity, origin: Origin },
    /// Another entity, `holder`, has this key.
    #[non_exhaustive]
    DuplicateKey {
        key: String,
        holder: Entity,
        origin: Origin,
    },
    /// The buffer was removed, or never belonged to this world.
    #[non_exhaustive]
    NoSuchBuffer { element: String, origin: Origin },
    /// One buffer was asked for twice in a mutable lookup.
    #[non_exhaustive]
    DuplicateBuffer { element: String, origin: Origin },
    /// There is not enough memory to give a buffer `len` elements. It was left as it was.
    #[non_exhaustive]
    BufferTooLarge {
        element: String,
        len: usize,
        origin: Origin,
    },
    /// A frame's duration was negative, infinite or NaN.
    #[non_exhaustive]
    InvalidDelta { delta: f64, origin: Origin },
    /// A setting was given a value outside `min..=max`.
    #[non_exhaustive]
    OutOfRange {
        setting: &'static str,
        value: f64,
        min: f64,
        max: f64,
        origin: Origin,
    },
    /// Callbacks kept triggering each other past one of the world's [`Limits`](crate::Limits).
    #[non_exhaustive]
    Runaway {
        culprits: Vec<String>,
        limit: &'static str,
        value: u32,
        origin: Origin,
    },
    /// A frame, a step or a tick was started from inside a system or a flush.
    NestedFrame,
    /// A snapshot, a restore or a save was asked for in the middle of a tick.
    InsideTick,
    /// Something in the world has not said [what should become of it](crate::Persistence) in
    /// snapshots. `kind` is `component`, `relation`, `resource`, `system` or `closure`.
    #[non_exhaustive]
    Undeclared {
        kind: &'static str,
        name: String,
        origin: Origin,
    },
    /// A save or a checksum met a type that is `copy` and not `save`.
    #[non_exhaustive]
    NotSaved {
        kind: &'static str,
        name: String,
        origin: Origin,
    },
    /// A type that is neither `save` nor `reflect` was to be read or written by name.
    #[non_exhaustive]
    NotReflected {
        kind: &'static str,
        name: String,
        origin: Origin,
    },
    /// A component or a relation was to be cloned, and is not `Clone`.
    #[non_exhaustive]
    NotCloned {
        kind: &'static str,
        name: String,
        origin: Origin,
    },
    /// A value was to be cloned or moved, and has an id that could not be
    /// [replaced](trait@crate::MapEntities). `field` is where it lies, if that is known.
    #[non_exhaustive]
    UnmappedId {
        kind: &'static str,
        name: String,
        field: Option<Box<str>>,
        /// Or else there may be an id, in a type that does not show what it holds.
        is_certain: bool,
        origin: Origin,
    },
    /// Something would tie the simulation to a [view entity](crate::Commands::spawn_view), or cannot be done
    /// with one.
    #[non_exhaustive]
    ViewEntity { problem: String, origin: Origin },
    /// A snapshot is incomplete, because a `Clone` panicked while it was being taken.
    TornSnapshot,
    /// A tick is not among those that are `kept` in the history.
    #[non_exhaustive]
    OutsideHistory {
        tick: u64,
        kept: Option<RangeInclusive<u64>>,
        origin: Origin,
    },
    /// The sync test found a `difference`: between two runs of a tick, or made by a `system` outside
    /// the Process step.
    #[non_exhaustive]
    Desync {
        tick: u64,
        system: Option<String>,
        difference: String,
        origin: Origin,
    },
    /// The world knows no type of this name. `nearest` is one that it does know.
    #[non_exhaustive]
    UnknownType {
        kind: &'static str,
        name: String,
        nearest: Option<String>,
        origin: Origin,
    },
    /// Two types have the same stable name.
    #[non_exhaustive]
    DuplicateName {
        kind: &'static str,
        name: String,
        origin: Origin,
    },
    /// A value does not fit its type. `field` is a path such as `stats.2`, and is empty if the whole
    /// value is meant. `nearest` is a field or a variant that may have been meant.
    #[non_exhaustive]
    InvalidValue {
        type_name: String,
        field: String,
        problem: String,
        nearest: Option<String>,
        origin: Origin,
    },
    /// A filter's text cannot be read.
    #[non_exhaustive]
    InvalidFilter {
        filter: String,
        problem: String,
        origin: Origin,
    },
    /// A save cannot be loaded. `place` tells where in it the trouble is.
    #[non_exhaustive]
    BadSave {
        fault: SaveFault,
        place: String,
        problem: String,
        origin: Origin,
    },
    /// The id of an entity that was to be revived is not being kept for it.
    #[non_exhaustive]
    CannotRevive { entity: Entity, origin: Origin },
    /// A replay cannot be read or played. `place` tells where in it the trouble is.
    #[non_exhaustive]
    BadReplay {
        fault: ReplayFault,
        place: String,
        problem: String,
        origin: Origin,
    },
    /// A replay came out differently from the recorded run, in one of these `ticks`. With
    /// `is_at_load`, one of its saves gave another state than was saved.
    #[non_exhaustive]
    ReplayDiffers {
        ticks: RangeInclusive<u64>,
        is_at_load: bool,
        origin: Origin,
    },
    /// A tick is not among the `ticks` of a replay.
    #[non_exhaustive]
    OutsideReplay {
        tick: u64,
        ticks: RangeInclusive<u64>,
        origin: Origin,
    },
    /// A recording has ended early. Its replay plays up to this `tick`.
    #[non_exhaustive]
    RecordingStopped {
        tick: u64,
        cause: Box<Error>,
        origin: Origin,
    },
    /// A file cannot be read or written.
    #[non_exhaustive]
    Io {
        path: PathBuf,
        kind: std::io::ErrorKind,
        problem: String,
        origin: Origin,
    },
    /// An error of your own, passed on by a system or a command.
    Custom(CustomError),
    /// More than one thing went wrong. [`Error::iter`] visits one error or several alike.
    Several(Vec<Error>),
}

/// Why a save cannot be loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SaveFault {
    /// It ends early, fails its integrity check, or is no save at all.
    Damaged,
    /// Its format, or one of its types, has a version that this build cannot read.
    Version,
    /// It holds a type or a system that the world does not know.
    UnknownType,
    /// One of its values does not fit its type.
    InvalidValue,
    /// It contradicts itself, as with a duplicate id or a cycle of parents.
    Inconsistent,
    /// It is past a limit on size, entities or nesting.
    TooLarge,
    /// It holds a subtree, which can only be merged.
    Partial,
}

/// Why a replay cannot be read or played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ReplayFault {
    /// It does not start as a replay does. It may be a save.
    NotAReplay,
    /// It fails its integrity check, or ends within its first save.
    Damaged,
    /// It has a format that this build cannot read.
    Version,
    /// It is past a limit on size.
    TooLarge,
    /// The world cannot load one of its saves.
    Save,
    /// It holds input of a type that the world does not know.
    UnknownInput,
    /// It holds input that does not fit its type.
    InvalidInput,
}

impl Error {
    #[cold]
    pub(crate) fn view_entity(problem: impl Into<String>) -> Self {
        let (problem, origin) = (problem.into(), Origin::NONE);
        Self::ViewEntity { problem, origin }
    }

    /// All of these errors as one, sorted by their messages, or `Ok` if there are none.
    pub(crate) fn all(errors: impl Iterator<Item = Error>) -> Result {
        let mut errors: Vec<_> = errors.collect();
        errors.sort_by_cached_key(Error::to_string);
        match errors.len() {
            0 | 1 => errors.pop().map_or(Ok(()), Err),
            _ => Err(Self::Several(errors)),
        }
    }

    /// Wraps an error or a message of your own.
    pub fn custom(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Custom(CustomError(error.into().into(), Origin::NONE))
    }

    /// The error for a resource that is not in the world.
    pub fn missing_resource(resource: impl Into<String>) -> Self {
        let (resource, system) = (resource.into(), None);
        Self::MissingResource {
            resource,
            system,
            origin: Origin::NONE,
        }
    }

    pub(crate) fn no_such_system(system: impl fmt::Display) -> Self {
        let system = system.to_string();
        Self::NoSuchSystem {
            system,
            origin: Origin::NONE,
        }
    }

    pub(crate) fn invalid_system(system: &str, problem: impl Into<String>) -> Self {
        let (system, problem, origin) = (system.into(), problem.into(), Origin::NONE);
        Self::InvalidSystem {
            system,
            problem,
            origin,
        }
    }

    pub(crate) fn duplicate_name(kind: &'static str, name: &str) -> Self {
        let name = name.into();
        Self::DuplicateName {
            kind,
            name,
            origin: Origin::NONE,
        }
    }

    /// The errors in [`Several`](Self::Several), or else just this one.
    pub fn iter(&self) -> impl Iterator<Item = &Error> {
        match self {
            Self::Several(errors) => errors.iter(),
            single => std::slice::from_ref(single).iter(),
        }
    }
}

/// The payload of [`Error::Custom`]. Two are equal if their messages are.
#[derive(Clone, Debug)]
pub struct CustomError(
    pub(super) Arc<dyn std::error::Error + Send + Sync>,
    pub(super) Origin,
);

impl CustomError {
    /// The wrapped error, if it is an `E`.
    pub fn downcast_ref<E: std::error::Error + 'static>(&self) -> Option<&E> {
        self.0.downcast_ref()
    }
}

impl PartialEq for CustomError {
    fn eq(&self, other: &Self) -> bool {
        self.0.to_string() == other.0.to_string()
    }
}

pub(crate) fn in_range(setting: &'static str, value: f64, min: f64, max: f64) -> Result<f64> {
    if (min..=max).contains(&value) {
        Ok(value)
    } else {
        Err(Error::OutOfRange {
            setting,
            value,
            min,
            max,
            origin: Origin::NONE,
        })
    }
}
