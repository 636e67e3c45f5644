//! Who is linked to whom, in one relation.
//!
//! Link number `n` has two halves. Half `2n` lies in the source's list of targets, and half `2n + 1` in
//! the target's list of sources. The lists are doubly linked, and a new half goes to the end. In a
//! symmetric relation an entity has one list, which holds halves of both sorts.
//!
//! ```text
//! targets of a:   0 (b) <-> 2 (c)           link 0: a -> b
//! sources of c:   3 (a) <-> 5 (b)           link 1: a -> c
//!                                           link 2: b -> c
//! ```
//!
//! Which number a link has depends on the world's past, so nothing may show it.

use std::collections::HashMap;
use std::iter::FusedIterator;
use std::panic::{RefUnwindSafe, UnwindSafe};

use super::column::Column;
use super::kind::{RelationRules, Side};
use crate::entity::Entity;
use crate::pages::{Mirror, Page};
use crate::storage::Paged;

pub(super) const NONE: u32 = u32::MAX;
pub(super) const PAGE_LINKS: usize = 64;

/// A link that came among the first so many of one of its lists is found by scanning. Lists only grow at
/// the end, so it stays among them.
const SCANNED: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Half {
    /// The other end, as seen from the entity whose list this is in.
    pub far: Entity,
    pub next: u32,
    pub previous: u32,
}

impl Half {
    /// Of a link that is not in use. The `next` of its first half is the next free link.
    pub const FREE: Self = Self {
        far: Entity::DANGLING,
        next: NONE,
        previous: NONE,
    };
}

#[derive(Clone, Copy, Default, PartialEq)]
struct List {
    first: u32,
    last: u32,
    len: u32,
}

/// The lists of one entity, by side.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Lists {
    version: u32,
    sides: [List; 2],
}

/// What a snapshot holds of `PAGE_LINKS` links.
pub(super) struct LinkPage {
    pub links: Vec<CopiedLink>,
    pub values: Box<dyn Column>,
}

#[derive(Clone, Copy)]
pub(super) struct CopiedLink {
    pub halves: [Half; 2],
    /// For each half, the index of the far end of the one before it, or 0. It states the order with no
    /// link number.
    pub after: [u32; 2],
    pub is_hashed: bool,
}

// Nothing in it changes once it is shared.
impl RefUnwindSafe for LinkPage {}
impl UnwindSafe for LinkPage {}

impl Page for LinkPage {
    fn clear(&mut self) {
        self.links.clear();
        self.values.clear();
    }
}

pub(crate) struct Graph {
    pub rules: RelationRules,
    /// Whole pages.
    pub(super) halves: Vec<Half>,
    pub(super) lists: Paged<Lists>,
    /// The links that scanning would not find, by `key`.
    pub(super) hashed: HashMap<[u32; 2], u32>,
    pub(super) numbers: Numbers,
    /// Marked by page.
    pub(super) mirror: Mirror<LinkPage>,
}

/// Which link numbers are in use.
#[derive(Clone, Copy)]
pub(super) struct Numbers {
    pub in_use: u32,
    /// The lowest that has never been used.
    pub unused: u32,
    pub first_free: u32,
}

impl Numbers {
    pub const NEW: Self = Self {
        in_use: 0,
        unused: 0,
        first_free: NONE,
    };

    pub fn pages(self) -> usize {
        (self.unused as usize).div_ceil(PAGE_LINKS)
    }
}

impl Graph {
    pub fn new(rules: RelationRules) -> Self {
        Self {
            rules,
            halves: Vec::new(),
            lists: Paged::default(),
            hashed: HashMap::new(),
            numbers: Numbers::NEW,
            mirror: Mirror::default(),
        }
    }

    pub fn len(&self) -> usize {
        self.numbers.in_use as usize
    }

    /// All link numbers are below this.
    #[inline]
    pub(super) fn capacity(&self) -> usize {
        self.halves.len() / 2
    }

    #[inline(always)]
    fn position(&self, side: Side) -> usize {
        usize::from(side == Side::Sources && !self.rules.symmetric)
    }

    /// An entity's links on one side, in the order in which they were made.
    #[inline]
    pub fn list(&self, entity: Entity, side: Side) -> Cursor<'_> {
        let lists = self.lists.get(entity.index());
        let lists = lists.filter(|it| it.version == entity.version());
        Cursor {
            halves: &self.halves,
            rest: lists.map_or(List::default(), |it| it.sides[self.position(side)]),
        }
    }

    /// The source and the target.
    #[inline]
    pub fn ends(&self, link: u32) -> [Entity; 2] {
        [1, 0].map(|half| self.halves[2 * link as usize + half].far)
    }

    /// The ends of every link, in no fixed order.
    pub fn all_ends(&self) -> impl Iterator<Item = [Entity; 2]> {
        let ends = (0..self.numbers.unused).map(|link| self.ends(link));
        ends.filter(|[source, _]| *source != Entity::DANGLING)
    }

    #[inline]
    pub(super) fn key(&self, [source, target]: [Entity; 2]) -> [u32; 2] {
        match self.rules.symmetric && target < source {
            true => [target.index(), source.index()],
            false => [source.index(), target.index()],
        }
    }

    #[inline]
    pub fn find(&self, source: Entity, target: Entity) -> Option<u32> {
        let targets = self.list(source, Side::Targets);
        if targets.len() <= SCANNED {
            return targets.scan_for(target);
        }
        let sources = self.list(target, Side::Sources);
        if sources.len() <= SCANNED {
            return sources.scan_for(source);
        }
        let hashed = self.hashed.get(&self.key([source, target])).copied();
        (hashed.or_else(|| targets.scan_for(target))).or_else(|| sources.scan_for(source))
    }

    /// Whether a new link would push no other one out.
    pub fn has_room_for(&self, [source, target]: [Entity; 2]) -> bool {
        let is_full = |entity, side| self.rules.has_one(side) && self.list(entity, side).len() > 0;
        !is_full(source, Side::Targets) && !is_full(target, Side::Sources)
    }

    /// Adds a link that is not there yet, whatever the rules say, and returns its number.
    #[inline]
    pub fn insert(&mut self, source: Entity, target: Entity) -> u32 {
        let link = self.take_number();
        let among_targets = self.append(source, Side::Targets, 2 * link, target);
        let among_sources = self.append(target, Side::Sources, 2 * link + 1, source);
        if among_targets.min(among_sources) as usize > SCANNED {
            self.hashed.insert(self.key([source, target]), link);
        }
        link
    }

    #[inline]
    pub(super) fn remove(&mut self, link: u32) {
        let [source, target] = self.ends(link);
        if !self.hashed.is_empty() {
            self.hashed.remove(&self.key([source, target]));
        }
        self.detach(source, Side::Targets, 2 * link);
        self.detach(target, Side::Sources, 2 * link + 1);
        self.half_mut(2 * link).next = self.numbers.first_free;
        self.numbers.first_free = link;
        self.numbers.in_use -= 1;
    }

    /// Tells the next snapshot that a link or its value is written.
    #[inline(always)]
    pub(super) fn mark(&mut self, link: u32) {
        self.mirror.mark(link as usize / PAGE_LINKS);
    }

    #[inline(always)]
    fn half_mut(&mut self, half: u32) -> &mut Half {
        self.mark(half / 2);
        &mut self.halves[half as usize]
    }

    #[inline]
    fn take_number(&mut self) -> u32 {
        let numbers = &mut self.numbers;
        let mut link = numbers.first_free;
        if link == NONE {
            link = numbers.unused;
            assert!(link < NONE / 2, "a relation holds at most 2³¹ links");
            numbers.unused += 1;
            if 2 * link as usize == self.halves.len() {
                (self.halves).resize(self.halves.len() + 2 * PAGE_LINKS, Half::FREE);
            }
        } else {
            numbers.first_free = self.halves[2 * link as usize].next;
        }
        numbers.in_use += 1;
        link
    }

    /// Returns the new length of the list.
    #[inline(always)]
    fn append(&mut self, entity: Entity, side: Side, half: u32, far: Entity) -> u32 {
        let position = self.position(side);
        let lists = self.lists.occupy(entity.index());
        lists.version = entity.version();
        let list = &mut lists.sides[position];
        let previous = if list.len == 0 { NONE } else { list.last };
        (list.last, list.len) = (half, list.len + 1);
        let len = list.len;
        match previous {
            NONE => list.first = half,
            _ => self.half_mut(previous).next = half,
        }
        *self.half_mut(half) = Half {
            far,
            next: NONE,
            previous,
        };
        len
    }

    #[inline(always)]
    fn detach(&mut self, entity: Entity, side: Side, half: u32) {
        let Half { next, previous, .. } = std::mem::replace(self.half_mut(half), Half::FREE);
        let position = self.position(side);
        let lists = self.lists.occupy(entity.index());
        let list = &mut lists.sides[position];
        list.len -= 1;
        if list.len == 0 {
            // An entity with no links has the default, which takes no room in a snapshot.
            *list = List::default();
            if lists.sides[1 - position].len == 0 {
                lists.version = 0;
            }
            return;
        }
        if previous == NONE {
            list.first = next;
        }
        match next {
            NONE => list.last = previous,
            _ => self.half_mut(next).previous = previous,
        }
        if previous != NONE {
            self.half_mut(previous).next = next;
        }
    }
}

/// Steps through one list, and yields each link's number and far end.
#[derive(Clone, Default)]
pub(crate) struct Cursor<'w> {
    halves: &'w [Half],
    rest: List,
}

impl<'w> Cursor<'w> {
    #[inline]
    pub fn entities(self) -> impl DoubleEndedIterator<Item = Entity> + ExactSizeIterator + use<'w> {
        self.map(|(_, far)| far)
    }

    /// `NONE` if the list is empty.
    #[inline(always)]
    pub(super) fn first_half(&self) -> u32 {
        match self.rest.len {
            0 => NONE,
            _ => self.rest.first,
        }
    }

    #[inline]
    fn scan_for(self, entity: Entity) -> Option<u32> {
        let found = self.take(SCANNED).find(|&(_, far)| far == entity);
        found.map(|(link, _)| link)
    }
}

impl Iterator for Cursor<'_> {
    type Item = (u32, Entity);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        self.rest.len = self.rest.len.checked_sub(1)?;
        let number = self.rest.first;
        let half = &self.halves[number as usize];
        self.rest.first = half.next;
        Some((number / 2, half.far))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.rest.len as usize, Some(self.rest.len as usize))
    }

    /// Links that were made in a row lie in a row. Assuming so, and checking, spares each step the wait
    /// for the one before.
    #[inline]
    fn fold<B, F: FnMut(B, Self::Item) -> B>(self, mut so_far: B, mut fold: F) -> B {
        let (mut number, mut left) = (self.rest.first, self.rest.len);
        while left > 0 {
            for half in self.halves[number as usize..].iter().step_by(2) {
                so_far = fold(so_far, (number / 2, half.far));
                let is_in_row = half.next == number + 2;
                (number, left) = (half.next, left - 1);
                if !is_in_row || left == 0 {
                    break;
                }
            }
        }
        so_far
    }
}

impl DoubleEndedIterator for Cursor<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        self.rest.len = self.rest.len.checked_sub(1)?;
        let number = self.rest.last;
        let half = &self.halves[number as usize];
        self.rest.last = half.previous;
        Some((number / 2, half.far))
    }
}

impl ExactSizeIterator for Cursor<'_> {}
impl FusedIterator for Cursor<'_> {}
