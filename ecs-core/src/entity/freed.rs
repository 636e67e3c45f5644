//! Ids that come back in any order, and go out lowest first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::id::Entity;

/// An id as `index << 32 | version`, which orders the lowest last.
type Key = Reverse<u64>;

/// A frame frees many ids and then takes many, for which one sort is much quicker than a heap.
#[derive(Default)]
pub(super) struct Freed {
    /// Pushed since the last `pop`.
    recent: Vec<Key>,
    sorted: Vec<Key>,
    /// Those that came in too small a number to repay sorting the others again.
    stragglers: BinaryHeap<Key>,
}

impl Freed {
    #[inline]
    pub fn push(&mut self, entity: Entity) {
        self.recent.push(Reverse(entity.to_bits().rotate_left(32)));
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<Entity> {
        if !self.recent.is_empty() {
            self.file_recent();
        }
        match self.stragglers.peek() {
            Some(lowest) if Some(lowest) > self.sorted.last() => self.stragglers.pop(),
            _ => self.sorted.pop(),
        }
        .map(unpack)
    }

    /// Pops into `entities` until there are `count`.
    pub fn pop_many(&mut self, entities: &mut Vec<Entity>, count: usize) {
        while entities.len() < count && self.recent.len() + self.stragglers.len() > 0 {
            entities.extend(self.pop());
        }
        let staying = self.sorted.len().saturating_sub(count - entities.len());
        entities.extend(self.sorted.drain(staying..).rev().map(unpack));
    }

    #[inline(never)]
    fn file_recent(&mut self) {
        if self.recent.len() < self.sorted.len() / 4 {
            return self.stragglers.extend(self.recent.drain(..));
        }
        self.sorted.append(&mut self.recent);
        self.sorted.sort_unstable();
    }

    /// In no order.
    pub fn iter(&self) -> impl Iterator<Item = Entity> {
        let all = self
            .recent
            .iter()
            .chain(&self.sorted)
            .chain(&self.stragglers);
        all.copied().map(unpack)
    }

    pub fn copy_from(&mut self, source: &Self) {
        let Self {
            recent,
            sorted,
            stragglers,
        } = source;
        self.recent.clone_from(recent);
        self.sorted.clone_from(sorted);
        self.stragglers.clone_from(stragglers);
    }

    pub fn shrink_to_fit(&mut self) {
        self.recent.shrink_to_fit();
        self.sorted.shrink_to_fit();
        self.stragglers.shrink_to_fit();
    }
}

#[inline]
fn unpack(Reverse(key): Key) -> Entity {
    Entity::from_parts((key >> 32) as u32, key as u32)
}
