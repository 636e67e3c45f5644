//! Putting the name of a system on an error.

use super::kinds::{CustomError, Error};
use super::origin::{Origin, Path};

/// The `origin` of an error, borrowed as the error is.
macro_rules! origin_of {
    ($error:expr) => {
        match $error {
            Error::NoSuchEntity { origin, .. }
            | Error::MissingComponent { origin, .. }
            | Error::NotMatched { origin, .. }
            | Error::DuplicateEntity { origin, .. }
            | Error::AliasedComponent { origin, .. }
            | Error::AliasedResource { origin, .. }
            | Error::OverlappingFilters { origin, .. }
            | Error::MissingResource { origin, .. }
            | Error::MissingLocal { origin, .. }
            | Error::WrongThread { origin, .. }
            | Error::DuplicateSystem { origin, .. }
            | Error::InvalidSystem { origin, .. }
            | Error::OrderCycle { origin, .. }
            | Error::InvalidState { origin, .. }
            | Error::DuplicatePlugin { origin, .. }
            | Error::MissingPlugin { origin, .. }
            | Error::PluginFailed { origin, .. }
            | Error::NoSuchSystem { origin, .. }
            | Error::Cycle { origin, .. }
            | Error::LinkCycle { origin, .. }
            | Error::NoSuchLink { origin, .. }
            | Error::NoParent { origin, .. }
            | Error::DuplicateKey { origin, .. }
            | Error::NoSuchBuffer { origin, .. }
            | Error::DuplicateBuffer { origin, .. }
            | Error::BufferTooLarge { origin, .. }
            | Error::InvalidDelta { origin, .. }
            | Error::OutOfRange { origin, .. }
            | Error::Runaway { origin, .. }
            | Error::Undeclared { origin, .. }
            | Error::NotCloned { origin, .. }
            | Error::UnmappedId { origin, .. }
            | Error::ViewEntity { origin, .. }
            | Error::NotSaved { origin, .. }
            | Error::NotReflected { origin, .. }
            | Error::OutsideHistory { origin, .. }
            | Error::Desync { origin, .. }
            | Error::UnknownType { origin, .. }
            | Error::DuplicateName { origin, .. }
            | Error::InvalidValue { origin, .. }
            | Error::InvalidFilter { origin, .. }
            | Error::BadSave { origin, .. }
            | Error::CannotRevive { origin, .. }
            | Error::BadReplay { origin, .. }
            | Error::ReplayDiffers { origin, .. }
            | Error::OutsideReplay { origin, .. }
            | Error::RecordingStopped { origin, .. }
            | Error::Io { origin, .. }
            | Error::Custom(CustomError(_, origin)) => Some(origin),
            Error::NestedFrame | Error::InsideTick | Error::TornSnapshot | Error::Several(_) => {
                None
            }
        }
    };
}

impl Error {
    /// The names of the systems that this error came from. Equal errors of one frame come back as one,
    /// which has the names of all. For [`Several`](Self::Several), ask each of [`iter`](Self::iter).
    ///
    /// ```
    /// use ecs_core::{Error, IntoSystem, World};
    ///
    /// let mut world = World::new();
    /// world.add_system((|_: &mut World| Err(Error::custom("no exit"))).named("maze"))?;
    /// assert!(world.tick().unwrap_err().systems().eq(["maze"]));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn systems(&self) -> impl Iterator<Item = &str> {
        let skipped = match self {
            Self::MissingResource { system, .. }
            | Self::MissingLocal { system, .. }
            | Self::WrongThread { system, .. }
            | Self::Desync { system, .. } => system.as_deref(),
            _ => None,
        };
        let blamed = self.origin().into_iter().flat_map(Origin::systems);
        skipped.into_iter().chain(blamed)
    }

    pub(super) fn origin(&self) -> Option<&Origin> {
        origin_of!(self)
    }

    /// Does nothing if the error names a system already, which is then nearer to its cause.
    #[cold]
    pub(crate) fn blame(&mut self, systems: &[&str], path: Path) {
        if let Self::Several(errors) = self {
            errors.iter_mut().for_each(|it| it.blame(systems, path));
        } else if self.origin().is_none() {
            // Programs match these as unit variants, so they have no room for a name.
            if !systems.is_empty() {
                log::error!("{}{self}", Origin::new(systems, path));
            }
        } else if self.systems().next().is_none()
            && let Some(origin) = origin_of!(self)
        {
            *origin = Origin::new(systems, path);
        }
    }

    /// Takes on the systems of an equal error.
    pub(crate) fn absorb(&mut self, equal: &Self) {
        if let (Some(ours), Some(theirs)) = (origin_of!(self), equal.origin()) {
            ours.join(theirs);
        }
    }
}
