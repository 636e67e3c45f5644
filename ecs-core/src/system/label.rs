//! What a rule of order can name: a system, or a set of them.

use std::borrow::Cow;
use std::fmt;

use super::id::SystemId;

/// The name of a group of systems, which are ordered and switched together. Sets may be members of sets.
///
/// ```
/// use ecs_core::{SystemSet, prelude::*};
///
/// const INPUT: SystemSet = SystemSet::new("input");
/// const PHYSICS: SystemSet = SystemSet::new("physics");
///
/// let mut world = World::new();
/// world.configure_set(PHYSICS.after(INPUT))?;
/// world.add_system((|| {}).named("collide").in_set(PHYSICS))?;
/// world.add_system((|| {}).named("steer").in_set(INPUT))?;
/// assert!(world.systems().map(|it| it.name()).eq(["steer", "collide"]));
/// # Ok::<(), ecs_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SystemSet(Cow<'static, str>);

impl SystemSet {
    /// The set of this name. A name that is made at run time converts from a `String`.
    pub const fn new(name: &'static str) -> Self {
        Self(Cow::Borrowed(name))
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.0
    }
}

impl From<String> for SystemSet {
    fn from(name: String) -> Self {
        Self(name.into())
    }
}

impl fmt::Display for SystemSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Label {
    System(SystemId),
    Set(SystemSet),
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::System(id) => write!(f, "{}", id.to_string().escape_debug()),
            Self::Set(set) => write!(f, "the set {}", set.name().escape_debug()),
        }
    }
}

/// What `after` and `before` take: a [`SystemSet`], a [`SystemId`], the string that a system was
/// [`named`](crate::IntoSystem::named), or the function or value that it was added as. `Kind` only tells
/// these apart, and is always inferred.
#[diagnostic::on_unimplemented(
    message = "`{Self}` names neither a system nor a set",
    note = "give a `SystemSet`, a system's function, its `id()`, or the string that it was `named`"
)]
pub trait SystemOrSet<Kind> {
    #[doc(hidden)]
    fn into_label(self) -> Label;
}

impl SystemOrSet<SystemSet> for SystemSet {
    fn into_label(self) -> Label {
        Label::Set(self)
    }
}

impl<T: Into<SystemId>> SystemOrSet<SystemId> for T {
    fn into_label(self) -> Label {
        Label::System(self.into())
    }
}
