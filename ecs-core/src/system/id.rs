//! What identifies a system.

use std::any::{TypeId, type_name};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::error::Result;

/// Picks out one system of a world.
///
/// A system is known by its type, as [`S::id()`](crate::System::id), unless it was added under
/// [a name](crate::IntoSystem::named); then a string converts to its id. `add_system` returns it too.
#[derive(Clone, Debug)]
pub struct SystemId(Identity);

#[derive(Clone, Debug)]
enum Identity {
    /// With its stable name, and what gives its Rust path.
    Type(TypeId, &'static str, fn() -> &'static str),
    /// Its label may differ between builds.
    Function(TypeId, &'static str),
    Name(Arc<str>),
}

impl SystemId {
    pub(super) fn of<T: 'static>(label: &'static str) -> Self {
        Self(Identity::Type(TypeId::of::<T>(), label, type_name::<T>))
    }

    pub(super) fn of_function<F: 'static>() -> Self {
        Self(Identity::Function(TypeId::of::<F>(), type_name::<F>()))
    }

    pub(super) fn is_name(&self) -> bool {
        self.key().is_err()
    }

    pub(crate) fn stable_name(&self) -> Option<&str> {
        match &self.0 {
            Identity::Type(_, name, _) => Some(name),
            Identity::Function(..) => None,
            Identity::Name(name) => Some(name),
        }
    }

    /// The Rust path, unless it was added under a name. It may differ between builds.
    #[cfg(feature = "serde")]
    pub(crate) fn path(&self) -> Option<&'static str> {
        match self.0 {
            Identity::Type(_, _, path) => Some(path()),
            Identity::Function(_, path) => Some(path),
            Identity::Name(_) => None,
        }
    }

    fn key(&self) -> Result<TypeId, &str> {
        match &self.0 {
            Identity::Type(type_id, ..) | Identity::Function(type_id, _) => Ok(*type_id),
            Identity::Name(name) => Err(name),
        }
    }
}

impl PartialEq for SystemId {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for SystemId {}

impl Hash for SystemId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl From<&str> for SystemId {
    fn from(name: &str) -> Self {
        Self(Identity::Name(name.into()))
    }
}

impl From<&SystemId> for SystemId {
    fn from(id: &SystemId) -> Self {
        id.clone()
    }
}

impl fmt::Display for SystemId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match &self.0 {
            Identity::Type(_, label, _) | Identity::Function(_, label) => label,
            Identity::Name(name) => name,
        })
    }
}
