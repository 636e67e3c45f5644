//! The nodes of a tree of pages, and the memory of those that nobody holds any more.

use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

pub(super) const FAN_BITS: u32 = 4;
pub(super) const FAN: usize = 1 << FAN_BITS;

/// Memory that can be emptied and filled again.
pub(crate) trait Page {
    fn clear(&mut self);
}

impl<T> Page for Vec<T> {
    fn clear(&mut self) {
        Vec::clear(self);
    }
}

pub(super) type Link<P> = Option<Arc<Node<P>>>;

pub(super) struct Node<P> {
    /// Of all pages from here down, once it has been asked for, and else 0. Threads that race for it
    /// store the same number.
    pub digest: AtomicU64,
    /// Nodes of one class can stand in for each other. A page of class `c` has room for 2^(c-1) items.
    pub class: usize,
    pub body: Body<P>,
}

pub(super) const BRANCH: usize = 0;

pub(super) enum Body<P> {
    Leaf(P),
    Branch([Link<P>; FAN]),
}

impl<P> Node<P> {
    /// A leaf has none.
    pub fn children(&self) -> &[Link<P>] {
        match &self.body {
            Body::Leaf(_) => &[],
            Body::Branch(children) => children,
        }
    }
}

/// The nodes that snapshots have let go of, for the next snapshot to fill.
pub(crate) struct Spare<P>(Option<Arc<Shelf<P>>>);

pub(super) struct Shelf<P>(Mutex<Stock<P>>);

struct Stock<P> {
    by_class: Vec<Vec<Arc<Node<P>>>>,
    /// For each class.
    limit: usize,
}

impl<P> Default for Spare<P> {
    fn default() -> Self {
        Self(None)
    }
}

impl<P: Page> Spare<P> {
    /// Keeps enough for one more copy of so many pages, and their branches.
    pub fn keep_for(&mut self, pages: usize) {
        if let Some(shelf) = &self.0 {
            shelf.lock().limit = pages + FAN;
        }
    }

    pub(super) fn shelf(&mut self) -> &Arc<Shelf<P>> {
        self.0.get_or_insert_with(|| {
            let (by_class, limit) = (Vec::new(), FAN);
            Arc::new(Shelf(Mutex::new(Stock { by_class, limit })))
        })
    }

    pub(super) fn address(&self) -> Weak<Shelf<P>> {
        self.0.as_ref().map_or_else(Weak::new, Arc::downgrade)
    }
}

impl<P: Page> Shelf<P> {
    fn lock(&self) -> MutexGuard<'_, Stock<P>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// An empty node that nobody else holds.
    pub fn take(&self, class: usize, new: impl FnOnce() -> Body<P>) -> Arc<Node<P>> {
        let found = self.lock().by_class.get_mut(class).and_then(Vec::pop);
        found.unwrap_or_else(|| {
            let (digest, body) = (AtomicU64::new(0), new());
            Arc::new(Node {
                digest,
                class,
                body,
            })
        })
    }

    /// Lets go of a node, and keeps whatever of it nobody else holds.
    pub fn put(&self, link: Link<P>) {
        let Some(mut shared) = link.filter(|it| Arc::strong_count(it) == 1) else {
            return;
        };
        let node = own(&mut shared);
        // This runs the destructors of users' values, so the lock is not held.
        match &mut node.body {
            Body::Leaf(page) => page.clear(),
            Body::Branch(children) => children.iter_mut().for_each(|it| self.put(it.take())),
        }
        let class = node.class;
        let Stock { by_class, limit } = &mut *self.lock();
        by_class.resize_with(by_class.len().max(class + 1), Vec::new);
        if by_class[class].len() < *limit {
            by_class[class].push(shared);
        }
    }
}

/// A node that is about to change. Nobody else may hold it.
pub(super) fn own<P>(node: &mut Arc<Node<P>>) -> &mut Node<P> {
    let node = Arc::get_mut(node).expect("a shared node never changes");
    *node.digest.get_mut() = 0;
    node
}
