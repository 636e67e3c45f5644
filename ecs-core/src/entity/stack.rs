//! The freed ids of a world with ids by spawn. The last one in is the first one out.

use super::id::Entity;
use crate::pages::{CHUNK, Extent, Mirror, Pages};

const PAGE: usize = 256;

#[derive(Default)]
pub(super) struct Stack {
    /// Each with the version that it will be issued with.
    ids: Vec<Entity>,
    mirror: Mirror<Vec<Entity>>,
}

#[derive(Clone, Default)]
pub(crate) struct StackCopy {
    pub pages: Pages<Vec<Entity>>,
    len: usize,
}

impl Stack {
    /// From the bottom up.
    pub fn ids(&self) -> &[Entity] {
        &self.ids
    }

    #[inline(always)]
    pub fn push(&mut self, entity: Entity) {
        self.mirror.mark(self.ids.len() / PAGE);
        self.ids.push(entity);
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<Entity> {
        let entity = self.ids.pop()?;
        self.mirror.mark(self.ids.len() / PAGE);
        Some(entity)
    }

    pub fn copy(&mut self) -> StackCopy {
        let Self { ids, mirror } = self;
        let extent = Extent::dense(ids.len().div_ceil(PAGE), 1);
        let pages = mirror.update(extent, |number, pages, spare| {
            let ids = ids.chunks(PAGE).nth(number).unwrap_or_default();
            if let Some(page) = pages.rewrite((number, ids.len()), spare, Vec::with_capacity) {
                page.extend_from_slice(ids);
            }
        });
        let len = ids.len();
        StackCopy { pages, len }
    }

    pub fn restore(&mut self, StackCopy { pages, len }: &StackCopy) {
        let Self { ids, mirror } = self;
        let numbers = mirror.differences(Extent::dense(ids.len().div_ceil(PAGE), 1), pages);
        ids.resize(*len, Entity::DANGLING);
        for (number, page) in numbers.iter().filter_map(|&it| Some((it, pages.get(it)?))) {
            ids[number * PAGE..][..page.len()].copy_from_slice(page);
        }
        mirror.adopt(pages, len.div_ceil(PAGE * CHUNK));
    }

    pub fn shrink_to_fit(&mut self) {
        self.ids.shrink_to_fit();
    }

    pub fn release_pages(&mut self) {
        self.mirror.shrink_to_fit();
    }
}
