use crate::error::{Error, Result};

/// Errors on their way to whoever calls `update`, `flush` or `emit`.
#[derive(Default)]
pub(crate) struct Reports(Vec<Error>);

/// Bounds the memory of a program that never collects them.
const MAX_REPORTS: usize = 256;

impl Reports {
    #[cold]
    pub fn report(&mut self, error: Error) {
        match error {
            Error::Several(errors) => errors.into_iter().for_each(|error| self.report(error)),
            repeated if self.0.contains(&repeated) => {}
            excess if self.0.len() == MAX_REPORTS => log::error!("{excess}"),
            error => self.0.push(error),
        }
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
