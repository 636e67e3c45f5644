//! What each owner of simulation state has to say about it.

/// A piece of simulation state, in the form in which a snapshot holds it.
///
/// Both methods take `Self` apart without `..`, and `persist` does the same to the contents. So a new
/// field does not compile until it is copied, summed and saved, or is marked as derived.
pub(crate) trait Owner: Default {
    /// What checksums, diffs and saves are made from.
    type Contents<'a>
    where
        Self: 'a;

    /// Becomes a copy, in the memory that it has.
    fn copy_from(&mut self, source: &Self);

    fn contents(&self) -> Self::Contents<'_>;
}
