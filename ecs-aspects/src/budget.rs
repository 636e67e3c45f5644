//! A bound on what a small file can make of itself through includes.

/// The bytes that building may still take. Work that keeps nothing is counted as if it did.
#[derive(Debug)]
pub(crate) struct Budget(Option<usize>);

impl Budget {
    /// For aspects in code, which nobody else writes.
    pub const UNLIMITED: Self = Self(Some(usize::MAX));

    #[cfg(feature = "files")]
    pub fn of(bytes: usize) -> Self {
        Self(Some(bytes))
    }

    /// Whether there was enough. If not, the caller may stop short, since its result is dropped.
    pub fn spend(&mut self, count: usize, bytes_each: usize) -> bool {
        if self.0 != Self::UNLIMITED.0 {
            self.0 = self
                .0
                .and_then(|left| left.checked_sub(count.checked_mul(bytes_each)?));
        }
        !self.is_spent()
    }

    pub fn is_spent(&self) -> bool {
        self.0.is_none()
    }
}
