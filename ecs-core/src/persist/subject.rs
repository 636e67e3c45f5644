//! The parts of a state that checksums and diffs tell apart.

use std::fmt;
use std::sync::Arc;

use crate::entity::Entity;
use crate::error::Printable;

/// What a [`Difference`](crate::Difference) is in.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Subject {
    /// The tick number, the process time and the tick rate.
    Clock,
    /// An entity's existence, key and children.
    Entity(Entity),
    /// An entity's component, by its stable name.
    Component(Entity, Arc<str>),
    /// A resource, by its stable name.
    Resource(Arc<str>),
    /// A Process system: whether it is enabled, its state, and the changes that it has yet to see.
    System(Arc<str>),
    /// The ids, keys and buffer handles that will be handed out next.
    NextIds,
    /// An entity's targets and sources in a relation, by its stable name.
    Links(Entity, Arc<str>),
    /// The value of the link from a source to a target.
    Link(Entity, Entity, Arc<str>),
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Clock => f.write_str("the clock"),
            Self::Entity(entity) => write!(f, "entity {entity}"),
            Self::Component(entity, name) => write!(f, "`{}` of entity {entity}", Printable(name)),
            Self::Resource(name) => write!(f, "the resource `{}`", Printable(name)),
            Self::System(name) => write!(f, "the system `{}`", Printable(name)),
            Self::NextIds => f.write_str("the ids to come"),
            Self::Links(entity, name) => write!(
                f,
                "the list of `{}` links of entity {entity}",
                Printable(name)
            ),
            Self::Link(source, target, name) => write!(
                f,
                "the `{}` link from {source} to {target}",
                Printable(name)
            ),
        }
    }
}
