//! Which systems an error came from.

use std::fmt;

/// A field of the error itself, and not a wrapper, so that an error matches the same patterns
/// wherever it comes from. For the same reason, all origins are equal.
#[derive(Clone, Debug)]
pub struct Origin(Option<Box<(Vec<String>, Path)>>);

/// How an error got from a system to the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Path {
    Returned,
    Reported,
    /// It arose in the flush after the system's turn.
    Flushed,
}

impl Origin {
    pub(crate) const NONE: Self = Self(None);

    pub(super) fn new(systems: &[&str], path: Path) -> Self {
        let names = systems.iter().map(|&it| it.to_owned()).collect();
        Self((!systems.is_empty()).then(|| Box::new((names, path))))
    }

    pub(super) fn systems(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(|it| &it.0).map(String::as_str)
    }

    pub(super) fn was_returned(&self) -> bool {
        self.0.as_ref().is_some_and(|it| it.1 == Path::Returned)
    }

    pub(super) fn join(&mut self, other: &Self) {
        let Some(ours) = &mut self.0 else {
            return self.clone_from(other);
        };
        for system in other.systems() {
            if !ours.0.iter().any(|it| it == system) {
                ours.0.push(system.into());
            }
        }
    }
}

impl PartialEq for Origin {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// The start of a message.
impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((systems, path)) = self.0.as_deref() else {
            return Ok(());
        };
        let place = match path {
            Path::Returned | Path::Reported => "in",
            Path::Flushed => "in the flush after",
        };
        let plural = if systems.len() == 1 { "" } else { "s" };
        write!(f, "{place} system{plural} `{}`: ", systems.join("`, `"))
    }
}
