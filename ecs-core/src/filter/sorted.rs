//! The order of a sorted loop, in memory that each thread keeps for its next one.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::mem;

use crate::entity::Entity;
use crate::type_table::TypeMap;

/// Entities with their keys. It yields the entities, from the first.
pub(super) struct Sorted<K: 'static> {
    pub rows: Vec<(K, Entity)>,
    next: usize,
}

/// Runs `visit` on this thread's spare lists, unless the thread is ending. There is one list for each
/// loop that has been open at the same time.
fn with_spare<K: 'static, R>(visit: impl FnOnce(&mut Vec<Vec<(K, Entity)>>) -> R) -> Option<R> {
    thread_local!(static SPARE: RefCell<TypeMap<Box<dyn Any>>> = RefCell::default());
    let visited = SPARE.try_with(|spare| {
        let mut spare = spare.borrow_mut();
        let new = || Box::new(Vec::<Vec<(K, Entity)>>::new()) as _;
        let lists = spare.get_or_insert(TypeId::of::<K>(), new).downcast_mut();
        visit(lists.expect("lists are keyed by their type"))
    });
    visited.ok()
}

impl<K> Sorted<K> {
    pub fn of(rows: impl Iterator<Item = (K, Entity)>) -> Self {
        let mut sorted = Self {
            rows: with_spare(Vec::pop).flatten().unwrap_or_default(),
            next: 0,
        };
        sorted.rows.extend(rows);
        sorted
    }
}

impl<K> Iterator for Sorted<K> {
    type Item = Entity;

    #[inline]
    fn next(&mut self) -> Option<Entity> {
        let &(_, entity) = self.rows.get(self.next)?;
        self.next += 1;
        Some(entity)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.rows.len() - self.next;
        (len, Some(len))
    }
}

impl<K> ExactSizeIterator for Sorted<K> {}

impl<K> Drop for Sorted<K> {
    fn drop(&mut self) {
        self.rows.clear();
        with_spare(|spare| spare.push(mem::take(&mut self.rows)));
    }
}
