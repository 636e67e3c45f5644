use crate::error::{Error, Path, Result};

/// The author of what no system has queued.
pub(crate) const HOST: &str = "the host";

/// Errors on their way to whoever calls `update`, `flush` or `emit`.
#[derive(Default)]
pub(crate) struct Reports(Vec<Error>);

/// Bounds the memory of a program that never collects them.
const MAX_REPORTS: usize = 256;

impl Reports {
    #[cold]
    pub fn report(&mut self, error: Error) {
        if let Error::Several(errors) = error {
            errors.into_iter().for_each(|error| self.report(error));
        } else if let Some(earlier) = self.0.iter_mut().find(|it| **it == error) {
            earlier.absorb(&error);
        } else if self.0.len() == MAX_REPORTS {
            log::error!("{error:?}");
        } else {
            self.0.push(error);
        }
    }

    /// Reports an error of a system, or of the [`HOST`].
    #[cold]
    pub fn report_from(&mut self, author: &str, path: Path, mut error: Error) {
        if author != HOST {
            error.blame(&[author], path);
        }
        self.report(error);
    }

    /// Names the systems whose flush has caused all errors but the first `kept`.
    #[cold]
    pub fn blame_flush(&mut self, kept: usize, systems: &[&str]) {
        let errors = self.0.iter_mut().skip(kept);
        errors.for_each(|error| error.blame(systems, Path::Flushed));
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Takes all but the first `kept`.
    #[inline]
    pub fn take_from(&mut self, kept: usize) -> Result {
        match self.0.len().saturating_sub(kept) {
            0 => Ok(()),
            1 => Err(self.0.remove(kept)),
            _ => Err(Error::Several(self.0.split_off(kept))),
        }
    }
}
