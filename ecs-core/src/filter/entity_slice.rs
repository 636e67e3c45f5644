use std::fmt;

use crate::entity::Entity;
use crate::entity::Version;

/// The ids of a run of entities, beside the [slices](crate::Pool::slices) of their components.
#[derive(Clone, Copy)]
pub struct EntitySlice<'w> {
    pub(super) records: &'w [Version],
    pub(super) first_index: u32,
}

impl<'w> EntitySlice<'w> {
    /// The number of entities in the run.
    #[expect(clippy::len_without_is_empty, reason = "a run is never empty")]
    pub fn len(self) -> usize {
        self.records.len()
    }

    /// The entity that owns position `row` of the slices.
    #[inline]
    pub fn get(self, row: usize) -> Option<Entity> {
        let version = self.records.get(row)?.0;
        Some(Entity::from_parts(self.first_index + row as u32, version))
    }

    /// The entities, in the order of the slices.
    pub fn iter(self) -> impl ExactSizeIterator<Item = Entity> + use<'w> {
        let rows = self.records.iter().enumerate();
        rows.map(move |(row, record)| Entity::from_parts(self.first_index + row as u32, record.0))
    }
}

impl fmt::Debug for EntitySlice<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
