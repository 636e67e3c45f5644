//! What follows links further than one step. Nothing here recurses.

use std::collections::{HashMap, VecDeque};

use super::graph::{Graph, NONE};
use super::kind::Side;
use crate::entity::Entity;
use crate::storage::bits::Bits;
use crate::storage::{SplitBits, prefetch};

/// How many lists a walk looks ahead in at a time, and how far in each.
const LANES: usize = 32;
const DEPTH: usize = 16;

/// All that can be reached from an entity, breadth first, each once and never the start.
pub(super) struct Walk<'w> {
    graph: &'w Graph,
    side: Side,
    start: Entity,
    /// The half to follow next, or `NONE` at the end of a list.
    current: u32,
    /// The first half of each list that is still to come.
    waiting: VecDeque<u32>,
    /// How many of those need no looking ahead.
    warm: usize,
    /// `None` if each entity has only one way in, so that only the start can come again.
    seen: Option<SplitBits>,
    avoided: Option<&'w SplitBits>,
}

impl Iterator for Walk<'_> {
    type Item = Entity;

    #[inline(always)]
    fn next(&mut self) -> Option<Entity> {
        loop {
            if self.current == NONE {
                if self.warm == 0 && self.waiting.len() >= LANES {
                    self.graph.look_ahead(&self.waiting);
                    self.warm = LANES;
                }
                self.warm = self.warm.saturating_sub(1);
                self.current = self.waiting.pop_front()?;
            }
            let half = &self.graph.halves[self.current as usize];
            let (entity, index) = (half.far, half.far.index());
            self.current = half.next;
            let is_seen = |seen: &mut SplitBits| !seen.insert(index);
            if entity == self.start
                || self.avoided.is_some_and(|it| it.contains(index))
                || self.seen.as_mut().is_some_and(is_seen)
            {
                continue;
            }
            match self.graph.list(entity, self.side).first_half() {
                NONE => {}
                // So a chain allocates nothing.
                onward if self.current == NONE && self.waiting.is_empty() => self.current = onward,
                onward => self.waiting.push_back(onward),
            }
            return Some(entity);
        }
    }
}

impl Graph {
    #[inline]
    pub(super) fn walk(&self, start: Entity, side: Side) -> Walk<'_> {
        Walk {
            graph: self,
            side,
            start,
            current: self.list(start, side).first_half(),
            waiting: VecDeque::new(),
            warm: 0,
            seen: (!self.rules.has_one(side.opposite())).then(SplitBits::default),
            avoided: None,
        }
    }

    /// Brings the first `LANES` of these lists into the cache, with the lists of their far ends. Within a list
    /// each miss waits for the one before, so it takes one step in each at a time.
    #[inline(never)]
    fn look_ahead(&self, lists: &VecDeque<u32>) {
        // The processor foresees those that were made in a row.
        if lists[LANES - 1].wrapping_sub(lists[0]) as usize <= 2 * LANES * DEPTH {
            return;
        }
        let (mut lanes, mut count) = (std::array::from_fn::<_, LANES, _>(|it| lists[it]), LANES);
        for _ in 0..DEPTH {
            let mut kept = 0;
            for lane in 0..count {
                let half = &self.halves[lanes[lane] as usize];
                if let Some(onward) = self.lists.get(half.far.index()) {
                    prefetch(onward);
                }
                lanes[kept] = half.next;
                kept += usize::from(half.next != NONE);
            }
            count = kept;
        }
    }

    /// Whether links lead from one entity to another, past none of `avoided`. It searches from both ends
    /// in step, so it costs only as much as the smaller search.
    pub(super) fn leads(&self, from: Entity, to: Entity, avoided: &SplitBits) -> bool {
        let starts = [(from, Side::Targets), (to, Side::Sources)];
        if starts
            .iter()
            .any(|&(it, side)| self.list(it, side).len() == 0)
        {
            return false;
        }
        let [forwards, backwards] = starts.map(|(start, side)| Walk {
            avoided: Some(avoided),
            ..self.walk(start, side)
        });
        (forwards.zip(backwards)).any(|(ahead, behind)| ahead == to || behind == from)
    }

    /// Whether any links form a cycle, in linear time.
    pub fn has_cycle(&self) -> bool {
        let is_root = |it: &Entity| self.list(*it, Side::Sources).len() == 0;
        let sources = self.all_ends().map(|[source, _]| source);
        let mut ready: Vec<_> = sources.filter(is_root).collect();
        ready.sort_unstable();
        ready.dedup();
        let (mut arrivals, mut followed) = (HashMap::new(), 0);
        while let Some(source) = ready.pop() {
            for target in self.list(source, Side::Targets).entities() {
                followed += 1;
                let count = arrivals.entry(target).or_insert(0);
                *count += 1;
                if *count == self.list(target, Side::Sources).len() {
                    ready.push(target);
                }
            }
        }
        followed < self.len()
    }

    /// The `wanted` links of a group, with their ends. Making them in this order gives each member's lists
    /// the order that they have now. It depends only on those lists and on the order of `group`.
    // It takes `dyn`s, so that it is compiled once.
    pub fn linking_order(
        &self,
        group: &mut dyn Iterator<Item = Entity>,
        is_member: &dyn Fn(Entity) -> bool,
        wanted: &dyn Fn([Entity; 2]) -> bool,
    ) -> Vec<(u32, [Entity; 2])> {
        let wanted_before = |half: u32| {
            let before = |half: &u32| Some(self.halves[*half as usize].previous);
            let earlier = std::iter::successors(before(&half).filter(|it| *it != NONE), |half| {
                before(half).filter(|it| *it != NONE)
            });
            earlier.map(|it| it / 2).find(|&it| wanted(self.ends(it)))
        };
        let (mut order, mut done, mut stack) = (Vec::new(), Bits::<u64>::default(), Vec::new());
        let lists = group.flat_map(|it| self.rules.sides().iter().map(move |&side| (it, side)));
        for (link, _) in lists.flat_map(|(entity, side)| self.list(entity, side)) {
            stack.extend((!done.contains(link) && wanted(self.ends(link))).then_some(link));
            while let Some(&link) = stack.last() {
                let ends = self.ends(link);
                let mut halves = [(ends[0], 2 * link), (ends[1], 2 * link + 1)];
                // Which end of a symmetric link was named first is no part of the state.
                if self.rules.symmetric && halves[1] < halves[0] {
                    halves.swap(0, 1);
                }
                let in_group = halves.iter().filter(|(entity, _)| is_member(*entity));
                let mut earlier = in_group.filter_map(|&(_, half)| wanted_before(half));
                if let Some(earlier) = earlier.find(|&it| !done.contains(it)) {
                    stack.push(earlier);
                } else {
                    stack.pop();
                    done.insert(link);
                    order.push((link, halves.map(|(entity, _)| entity)));
                }
            }
        }
        order
    }
}
