//! Numbered pages in a radix tree, whose clones share all that neither has changed.

use std::iter::successors;
use std::sync::{Arc, Weak};

use super::node::{BRANCH, Body, FAN, FAN_BITS, Link, Node, Page, Shelf, Spare, own};

pub(crate) struct Pages<P: Page> {
    root: Link<P>,
    /// How many levels of branches there are.
    height: u32,
    len: usize,
    /// Where the nodes go once nobody holds them.
    home: Weak<Shelf<P>>,
}

impl<P: Page> Default for Pages<P> {
    fn default() -> Self {
        Self {
            root: None,
            height: 0,
            len: 0,
            home: Weak::new(),
        }
    }
}

impl<P: Page> Clone for Pages<P> {
    fn clone(&self) -> Self {
        Self {
            root: self.root.clone(),
            home: self.home.clone(),
            ..*self
        }
    }
}

impl<P: Page> Drop for Pages<P> {
    fn drop(&mut self) {
        if is_unique(&self.root)
            && let Some(home) = self.home.upgrade()
        {
            home.put(self.root.take());
        }
    }
}

impl<P: Page> Pages<P> {
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether a clone of this very tree exists.
    pub fn is_shared(&self) -> bool {
        self.root.is_some() && !is_unique(&self.root)
    }

    /// Whether the two are clones of each other.
    pub fn is_same(&self, other: &Self) -> bool {
        self.root.as_ref().map(Arc::as_ptr) == other.root.as_ref().map(Arc::as_ptr)
    }

    pub fn get(&self, number: usize) -> Option<&P> {
        let mut node = self.root.as_ref().filter(|_| self.reaches(number))?;
        for level in (0..self.height).rev() {
            node = node.children()[digit(number, level)].as_ref()?;
        }
        match &node.body {
            Body::Leaf(page) => Some(page),
            Body::Branch(_) => None,
        }
    }

    /// The pages with their numbers, in ascending order.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &P)> {
        let from = |start| first_from(self.root.as_ref()?, self.height, 0, start);
        successors(from(0), move |&(number, _)| from(number + 1))
    }

    /// Gives a number an empty page with room for `len` items, or with 0 takes its page away. `new` makes
    /// a page with the room that it is told.
    pub fn rewrite(
        &mut self,
        (number, len): (usize, usize),
        spare: &mut Spare<P>,
        new: impl FnOnce(usize) -> P,
    ) -> Option<&mut P> {
        if len == 0 {
            if self.get(number).is_some() {
                remove(&mut self.root, self.height, number, spare.shelf());
                self.len -= 1;
            }
            return None;
        }
        if self.home.as_ptr() != Arc::as_ptr(spare.shelf()) {
            self.home = spare.address();
        }
        let shelf = &**spare.shelf();
        while !self.reaches(number) {
            if let Some(root) = self.root.take() {
                children_mut(&mut self.root, shelf)[0] = Some(root);
            }
            self.height += 1;
        }
        let mut link = &mut self.root;
        for level in (0..self.height).rev() {
            link = &mut children_mut(link, shelf)[digit(number, level)];
        }
        self.len += usize::from(link.is_none());
        let room = len.next_power_of_two();
        let class = room.ilog2() as usize + 1;
        if !is_unique(link) || link.as_ref().is_some_and(|it| it.class != class) {
            shelf.put(link.replace(shelf.take(class, || Body::Leaf(new(room)))));
        }
        let Body::Leaf(page) = &mut own(link.as_mut()?).body else {
            unreachable!("a page's class is not that of branches")
        };
        page.clear();
        Some(page)
    }

    /// Visits the numbers at which the two trees do not share their page.
    pub fn differences(&self, other: &Self, visit: &mut dyn FnMut(usize)) {
        let sides = [self, other].map(|it| (it.root.as_deref(), it.height));
        compare(sides, self.height.max(other.height), 0, visit);
    }

    /// The wrapping sum of each page's digest. Only pages that have never been summed are shown to `of`.
    #[cfg(feature = "serde")]
    pub fn digest<E>(&self, of: &mut dyn FnMut(usize, &P) -> Result<u64, E>) -> Result<u64, E> {
        (self.root.as_ref()).map_or(Ok(0), |root| digest(root, 0, of))
    }

    fn reaches(&self, number: usize) -> bool {
        number.unbounded_shr(FAN_BITS * self.height) == 0
    }
}

fn digit(number: usize, level: u32) -> usize {
    (number >> (FAN_BITS * level)) % FAN
}

fn is_unique<P>(link: &Link<P>) -> bool {
    link.as_ref().is_some_and(|it| Arc::strong_count(it) == 1)
}

/// The children of a branch, which is made if it is missing and copied if it is shared.
fn children_mut<'a, P: Page>(link: &'a mut Link<P>, shelf: &Shelf<P>) -> &'a mut [Link<P>; FAN] {
    let shared = (!is_unique(link)).then(|| link.take()).flatten();
    let branch =
        link.get_or_insert_with(|| shelf.take(BRANCH, || Body::Branch(Default::default())));
    let Body::Branch(children) = &mut own(branch).body else {
        unreachable!("all leaves are at the lowest level")
    };
    if let Some(shared) = shared {
        children.clone_from_slice(shared.children());
    }
    children
}

fn remove<P: Page>(link: &mut Link<P>, height: u32, number: usize, shelf: &Shelf<P>) {
    if let Some(level) = height.checked_sub(1) {
        let children = children_mut(link, shelf);
        remove(&mut children[digit(number, level)], level, number, shelf);
        if children.iter().any(Option::is_some) {
            return;
        }
    }
    shelf.put(link.take());
}

// In these three, `prefix` is the digits that lead to the node.

fn first_from<P>(node: &Node<P>, height: u32, prefix: usize, start: usize) -> Option<(usize, &P)> {
    if prefix < start.unbounded_shr(FAN_BITS * height) {
        return None;
    }
    match &node.body {
        Body::Leaf(page) => Some((prefix, page)),
        Body::Branch(children) => (children.iter().zip(prefix * FAN..))
            .find_map(|(child, prefix)| first_from(child.as_ref()?, height - 1, prefix, start)),
    }
}

/// A side that is lower than `height` counts as the first child of branches that it does not have.
fn compare<P>(
    sides: [(Option<&Node<P>>, u32); 2],
    height: u32,
    prefix: usize,
    visit: &mut dyn FnMut(usize),
) {
    let [a, b] = sides.map(|(node, _)| node.map(std::ptr::from_ref));
    if a == b {
        return;
    }
    let Some(level) = height.checked_sub(1) else {
        return visit(prefix);
    };
    for digit in 0..FAN {
        let below = sides.map(|(node, its_height)| match its_height < height {
            true => (node.filter(|_| digit == 0), its_height),
            false => (node.and_then(|it| it.children()[digit].as_deref()), level),
        });
        compare(below, level, prefix * FAN + digit, visit);
    }
}

#[cfg(feature = "serde")]
fn digest<P, E>(
    node: &Node<P>,
    prefix: usize,
    of: &mut dyn FnMut(usize, &P) -> Result<u64, E>,
) -> Result<u64, E> {
    use std::sync::atomic::Ordering::Relaxed;

    if let known @ 1.. = node.digest.load(Relaxed) {
        return Ok(known);
    }
    let mut sum = match &node.body {
        Body::Leaf(page) => of(prefix, page)?,
        Body::Branch(_) => 0,
    };
    for (child, prefix) in node.children().iter().zip(prefix * FAN..) {
        if let Some(child) = child {
            sum = sum.wrapping_add(digest(child, prefix, of)?);
        }
    }
    node.digest.store(sum, Relaxed);
    Ok(sum)
}
