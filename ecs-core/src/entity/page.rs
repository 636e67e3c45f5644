//! What a snapshot holds of 512 neighbouring indices.

use super::id::{Entity, Version};
use crate::pages::Page;
use crate::util::Ones;

/// Indices are set aside and marked in groups, which are the words of the presence bits.
pub(super) const GROUP: u32 = 64;
pub(super) const PAGE_GROUPS: usize = 8;
pub(super) const PAGE: usize = PAGE_GROUPS * GROUP as usize;

pub(crate) struct IdPage {
    /// Odd for a living entity. For an index that is ready, one less than the version that it will get.
    pub versions: Box<[Version; PAGE]>,
    /// The indices that are set aside, with ids by kind.
    pub ready: [u64; PAGE_GROUPS],
}

/// Every field is overwritten when it is filled.
impl Page for IdPage {
    fn clear(&mut self) {}
}

impl IdPage {
    pub(super) fn new() -> Self {
        Self {
            versions: Box::new([Version(0); PAGE]),
            ready: [0; PAGE_GROUPS],
        }
    }

    pub(super) fn living(&self, number: usize) -> impl Iterator<Item = Entity> {
        let all = self.versions.iter().zip((number * PAGE) as u32..=u32::MAX);
        let living = all.filter(|(version, _)| version.0 % 2 == 1);
        living.map(|(version, index)| Entity::from_parts(index, version.0))
    }

    /// The ids that are ready in one of this page's groups.
    pub(super) fn ready_in(&self, group: usize) -> impl Iterator<Item = Entity> {
        let indices =
            Ones(self.ready[group % PAGE_GROUPS]).map(move |bit| group as u32 * GROUP + bit);
        indices.map(|index| Entity::from_parts(index, self.versions[index as usize % PAGE].0 + 1))
    }
}
