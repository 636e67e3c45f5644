//! The one error type of the crate.

use std::fmt;
use std::sync::Arc;

use crate::entity::Entity;

/// A result whose error is an [`Error`].
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// What went wrong. Whatever the error, the world is left intact and usable.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's text explains its fields")]
pub enum Error {
    /// The entity was despawned, or never belonged to this world.
    #[non_exhaustive]
    NoSuchEntity { entity: Entity },
    /// The entity lacks a component that was asked for.
    #[non_exhaustive]
    MissingComponent { entity: Entity, component: String },
    /// The entity has all that is fetched, but fails the filter's condition.
    #[non_exhaustive]
    NotMatched { entity: Entity },
    /// One entity was asked for twice in a mutable lookup.
    #[non_exhaustive]
    DuplicateEntity { entity: Entity },
    /// A component is fetched twice, at least once mutably, by the filter or query at `place`.
    #[non_exhaustive]
    AliasedComponent { component: String, place: String },
    /// A system declares one resource under two `fields`, at least one of them mutable.
    #[non_exhaustive]
    AliasedResource {
        system: String,
        resource: String,
        fields: [&'static str; 2],
    },
    /// Two filters look disjoint as written, but through an alias or a generic they are not.
    #[non_exhaustive]
    OverlappingFilters {
        system: String,
        component: String,
        filters: [&'static str; 2],
    },
    /// A resource is not in the world. If a `system` needed it, its callback was skipped.
    #[non_exhaustive]
    MissingResource {
        resource: String,
        system: Option<String>,
    },
    /// A local is not in the world. If a `system` needed it, its callback was skipped.
    #[non_exhaustive]
    MissingLocal {
        local: String,
        system: Option<String>,
    },
    /// A local resource or system was used away from its thread. If a `system` is named, its callback
    /// was skipped.
    #[non_exhaustive]
    WrongThread {
        local: String,
        system: Option<String>,
    },
    /// The world already has this system.
    #[non_exhaustive]
    DuplicateSystem { system: String },
    /// The world does not have this system.
    #[non_exhaustive]
    NoSuchSystem { system: String },
    /// An entity would become its own ancestor. Each entity in `chain` is the parent of the next,
    /// and the last was to become the parent of the first.
    #[non_exhaustive]
    Cycle { chain: Vec<Entity> },
    /// An entity was to be put before one that has no parent.
    #[non_exhaustive]
    NoParent { entity: Entity },
    /// Another entity, `holder`, has this key.
    #[non_exhaustive]
    DuplicateKey { key: String, holder: Entity },
    /// The buffer was removed, or never belonged to this world.
    #[non_exhaustive]
    NoSuchBuffer { element: String },
    /// One buffer was asked for twice in a mutable lookup.
    #[non_exhaustive]
    DuplicateBuffer { element: String },
    /// There is not enough memory to give a buffer `len` elements. It was left as it was.
    #[non_exhaustive]
    BufferTooLarge { element: String, len: usize },
    /// A frame's duration was negative, infinite or NaN.
    #[non_exhaustive]
    InvalidDelta { delta: f64 },
    /// A setting was given a value outside `min..=max`.
    #[non_exhaustive]
    OutOfRange {
        setting: &'static str,
        value: f64,
        min: f64,
        max: f64,
    },
    /// Callbacks kept triggering each other past one of the world's [`Limits`](crate::Limits).
    #[non_exhaustive]
    Runaway {
        culprits: Vec<String>,
        limit: &'static str,
        value: u32,
    },
    /// A frame, a step or a tick was started from inside a system or a flush.
    NestedFrame,
    /// An error of your own, passed on by a system or a command.
    Custom(CustomError),
    /// More than one thing went wrong. [`Error::iter`] visits one error or several alike.
    Several(Vec<Error>),
}

impl Error {
    /// Wraps an error or a message of your own.
    pub fn custom(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Custom(CustomError(error.into().into()))
    }

    /// The error for a resource that is not in the world.
    pub fn missing_resource(resource: impl Into<String>) -> Self {
        Self::MissingResource {
            resource: resource.into(),
            system: None,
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

const SHOWN_LINKS: usize = 12;

fn skipped_because(f: &mut fmt::Formatter<'_>, system: Option<&str>) -> fmt::Result {
    system.map_or(Ok(()), |system| {
        write!(f, "system `{system}` was skipped because ")
    })
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSuchEntity { entity } => write!(
                f,
                "entity {entity} is not in this world; check `is_alive` before using a kept id"
            ),
            Self::MissingComponent { entity, component } => write!(
                f,
                "entity {entity} has no `{component}`; insert one, or fetch it as an `Option`"
            ),
            Self::NotMatched { entity } => write!(
                f,
                "entity {entity} does not meet the filter's condition; check `contains` first"
            ),
            Self::DuplicateEntity { entity } => write!(
                f,
                "entity {entity} is looked up twice for writing; pass each id only once"
            ),
            Self::AliasedComponent { component, place } => write!(
                f,
                "{place} fetches `{component}` twice, and writes it; fetch it once, as `&mut`"
            ),
            Self::AliasedResource {
                system,
                resource,
                fields: [first, second],
            } => write!(
                f,
                "system `{system}` declares the resource `{resource}` as both `{first}` and \
                 `{second}`, and writes it; declare it once, as `&mut`"
            ),
            Self::OverlappingFilters {
                system,
                component,
                filters: [first, second],
            } => write!(
                f,
                "the filters `{first}` and `{second}` of system `{system}` look disjoint, but both \
                 reach `{component}` and one writes it; spell the type the same way in both, or \
                 keep them apart with conditions such as `if Player` and `if !Player`"
            ),
            Self::MissingResource {
                resource,
                system: Some(system),
            } => write!(
                f,
                "system `{system}` was skipped because the resource `{resource}` is missing; add \
                 it with `insert_resource`, or declare it as an `Option`"
            ),
            Self::MissingResource {
                resource,
                system: None,
            } => {
                write!(
                    f,
                    "the resource `{resource}` is missing; add it with `insert_resource`"
                )
            }
            Self::MissingLocal { local, system } => {
                skipped_because(f, system.as_deref())?;
                write!(
                    f,
                    "the local `{local}` is missing; add it with `insert_local`"
                )
            }
            Self::WrongThread { local, system } => {
                skipped_because(f, system.as_deref())?;
                write!(
                    f,
                    "the local `{local}` belongs to another thread; use the world on the thread that added it"
                )
            }
            Self::DuplicateSystem { system } => write!(
                f,
                "the world already has the system `{system}`; remove it first, or give the new \
                 one a name of its own with `named`"
            ),
            Self::NoSuchSystem { system } => {
                write!(
                    f,
                    "the world has no system `{system}`; add it with `add_system`"
                )
            }
            Self::Cycle { chain } => {
                f.write_str("an entity cannot be its own ancestor: ")?;
                chain
                    .iter()
                    .take(SHOWN_LINKS)
                    .try_for_each(|entity| write!(f, "{entity} > "))?;
                if chain.len() > SHOWN_LINKS {
                    write!(f, "({} more) > ", chain.len() - SHOWN_LINKS)?;
                }
                chain
                    .iter()
                    .take(1)
                    .try_for_each(|entity| write!(f, "{entity}"))?;
                f.write_str("; break the chain with `clear_parent` first")
            }
            Self::NoParent { entity } => write!(
                f,
                "entity {entity} has no parent, so nothing can come before it; use `set_parent`"
            ),
            Self::DuplicateKey { key, holder } => write!(
                f,
                "the key {key:?} belongs to entity {holder}; choose another, or use `Key::generated`"
            ),
            Self::NoSuchBuffer { element } => write!(
                f,
                "this buffer of `{element}` is not in the world; make one with `create_buffer`"
            ),
            Self::DuplicateBuffer { element } => write!(
                f,
                "a buffer of `{element}` is looked up twice for writing; pass each handle only once"
            ),
            Self::BufferTooLarge { element, len } => write!(
                f,
                "there is no memory for a buffer of {len} `{element}`; ask for fewer"
            ),
            Self::InvalidDelta { delta } => write!(
                f,
                "a frame cannot last {delta} seconds; pass a finite time of zero or more"
            ),
            Self::OutOfRange {
                setting,
                value,
                min,
                max,
            } => {
                write!(
                    f,
                    "the {setting} cannot be {value}; choose a value from {min} to {max}"
                )
            }
            Self::Runaway {
                culprits,
                limit,
                value,
            } => write!(
                f,
                "callbacks kept triggering each other and were cut off: {}; break the cycle, or \
                 raise `Limits::{limit}` from {value} if the chain does end",
                culprits.join(", ")
            ),
            Self::NestedFrame => f.write_str(
                "a frame, step or tick cannot start inside a system or a flush; call it from the \
                 game's main loop",
            ),
            Self::Custom(error) => error.0.fmt(f),
            Self::Several(errors) => {
                write!(f, "{} errors:", errors.len())?;
                errors.iter().try_for_each(|error| write!(f, "\n- {error}"))
            }
        }
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::Custom(error) => error.0.source(),
            _ => None,
        }
    }
}

/// The payload of [`Error::Custom`]. Two are equal if their messages are.
#[derive(Clone, Debug)]
pub struct CustomError(Arc<dyn std::error::Error + Send + Sync>);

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
        })
    }
}
