//! Works out the one sequence in which systems run.
//!
//! The rules form a graph in which each edge says "runs before". A system is one node. A set is two, its
//! start and its end, with all members between them, so a rule about a set is one edge however large it is.
//!
//! ```text
//! start of input -> steer -> end of input -> start of physics -> collide -> end of physics
//! ```
//!
//! Of the systems that wait for nothing, the one of the lowest rank runs next.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use super::id::SystemId;
use super::label::{Label, SystemSet};
use super::rules::Rules;
use crate::error::{Error, Origin, Result};
use crate::storage::SystemNumber;
use crate::time::Step;

/// Orders the systems as far as the rules leave it open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank {
    pub(super) step: Step,
    pub(super) order: i32,
    pub(super) number: SystemNumber,
}

/// A position in the graph's lists.
pub(super) type Node = usize;

#[derive(Clone)]
enum Meaning {
    System(SystemId),
    StartOf(SystemSet),
    EndOf(SystemSet),
}

#[derive(Clone, Copy)]
struct Edge {
    to: Node,
    /// The system or the set whose rule it is.
    author: Node,
}

/// In `waits`, for a node that the sort has passed.
const DONE: u32 = u32::MAX;

#[derive(Clone, Default)]
pub(crate) struct Order {
    /// For a set, its start. Its end is the next node.
    nodes: HashMap<Label, Node>,
    meanings: Vec<Meaning>,
    edges: Vec<Vec<Edge>>,
    /// How many edges lead to each node.
    waits: Vec<u32>,
    /// `None` for the two ends of a set, and for a system that rules name and the world lacks. Such a node
    /// takes no turn, and lets the rules around it hold all the same.
    ranks: Vec<Option<Rank>>,
    /// Whether the world has or has had the node's system.
    is_known: Vec<bool>,
    /// The world's systems, sorted.
    by_rank: Vec<(Rank, Node)>,
    /// The nodes, as the last sort has put them. Later nodes are not in it.
    sorted: Vec<Node>,
    /// The nodes of removed systems that no rule names.
    free: Vec<Node>,
}

impl Order {
    pub(super) fn len(&self) -> usize {
        self.meanings.len()
    }

    pub fn has(&self, system: &SystemId) -> bool {
        self.find(system)
            .is_some_and(|node| self.ranks[node].is_some())
    }

    /// Whether the world has had this system at any time since a rule named it.
    pub(super) fn knows(&self, system: &SystemId) -> bool {
        self.find(system).is_some_and(|node| self.is_known[node])
    }

    fn find(&self, system: &SystemId) -> Option<Node> {
        self.nodes.get(&Label::System(system.clone())).copied()
    }

    /// Returns the system's node. Nothing changes on an error.
    pub(super) fn add_system(&mut self, id: &SystemId, rank: Rank, rules: &Rules) -> Result<Node> {
        let label = Label::System(id.clone());
        let (node, _) = self.ends(&label);
        let place = self.by_rank.partition_point(|it| it.0 < rank);
        self.by_rank.insert(place, (rank, node));
        self.ranks[node] = Some(rank);
        let added = self.link(&label, rules);
        self.sort(Some(node)).inspect_err(|_| {
            self.unlink(&added);
            self.by_rank.remove(place);
            self.ranks[node] = None;
        })?;
        self.is_known[node] = true;
        Ok(node)
    }

    /// Nothing changes on an error.
    pub(super) fn add_set_rules(&mut self, set: &SystemSet, rules: &Rules) -> Result {
        let added = self.link(&Label::Set(set.clone()), rules);
        self.sort(None).inspect_err(|_| self.unlink(&added))
    }

    /// Drops a system and its own rules.
    pub(super) fn remove_system(&mut self, node: Node) {
        self.by_rank.retain(|it| it.1 != node);
        self.ranks[node] = None;
        for edges in &mut self.edges {
            let own = edges.extract_if(.., |edge| edge.author == node);
            own.for_each(|edge| self.waits[edge.to] -= 1);
        }
        let is_named = self.waits[node] > 0 || !self.edges[node].is_empty();
        if !is_named && let Meaning::System(id) = &self.meanings[node] {
            self.nodes.remove(&Label::System(id.clone()));
            self.is_known[node] = false;
            self.free.push(node);
        }
        self.sort(None).expect("fewer rules can still hold");
    }

    /// The nodes of the systems, in running order.
    pub(super) fn sequence(&self) -> Vec<Node> {
        let mut sequence = self.sorted.clone();
        sequence.retain(|&node| self.ranks[node].is_some());
        sequence
    }

    /// Visits what must run after `node`, and goes on through each node without a system for which `visit`
    /// returns true.
    pub(super) fn visit_followers(&self, node: Node, mut visit: impl FnMut(Node) -> bool) {
        let mut open = vec![node];
        while let Some(node) = open.pop() {
            let followers = self.edges[node].iter().map(|edge| edge.to);
            open.extend(followers.filter(|&it| visit(it) && self.ranks[it].is_none()));
        }
    }

    /// The nodes at which a system or a set starts and ends.
    fn ends(&mut self, label: &Label) -> (Node, Node) {
        let start = self.nodes.get(label).copied().unwrap_or_else(|| {
            let start = match (label, self.free.last().copied()) {
                (Label::System(id), Some(node)) => {
                    self.free.pop();
                    self.meanings[node] = Meaning::System(id.clone());
                    node
                }
                (Label::System(id), None) => self.push(Meaning::System(id.clone())),
                (Label::Set(set), _) => {
                    let start = self.push(Meaning::StartOf(set.clone()));
                    let end = self.push(Meaning::EndOf(set.clone()));
                    self.connect(start, end, start);
                    start
                }
            };
            self.nodes.insert(label.clone(), start);
            start
        });
        (start, start + usize::from(matches!(label, Label::Set(_))))
    }

    fn push(&mut self, meaning: Meaning) -> Node {
        self.meanings.push(meaning);
        self.edges.push(Vec::new());
        self.waits.push(0);
        self.ranks.push(None);
        self.is_known.push(false);
        self.len() - 1
    }

    fn connect(&mut self, from: Node, to: Node, author: Node) {
        self.edges[from].push(Edge { to, author });
        self.waits[to] += 1;
    }

    /// Returns the node that each new edge starts at.
    fn link(&mut self, label: &Label, rules: &Rules) -> Vec<Node> {
        let (start, end) = self.ends(label);
        let mut edges = Vec::new();
        edges.extend(rules.after.iter().map(|other| (self.ends(other).1, start)));
        edges.extend(rules.before.iter().map(|other| (end, self.ends(other).0)));
        for set in &rules.sets {
            let outer = self.ends(&Label::Set(set.clone()));
            edges.extend([(outer.0, start), (end, outer.1)]);
        }
        edges
            .iter()
            .for_each(|&(from, to)| self.connect(from, to, start));
        edges.into_iter().map(|(from, _)| from).collect()
    }

    /// Undoes the latest `link`.
    fn unlink(&mut self, added: &[Node]) {
        for &from in added {
            if let Some(edge) = self.edges[from].pop() {
                self.waits[edge.to] -= 1;
            }
        }
    }

    fn sort(&mut self, added: Option<Node>) -> Result {
        self.sorted = Sort::run(self, added)?;
        Ok(())
    }

    /// Follows what a node waits for, until the chain meets itself or a system of a later step.
    #[cold]
    fn cycle(&self, stuck: Node, waits: &[u32]) -> Error {
        let mut awaited = vec![None; self.len()];
        for from in (0..self.len()).filter(|&it| waits[it] != DONE) {
            self.edges[from]
                .iter()
                .for_each(|edge| awaited[edge.to] = Some(from));
        }
        let step = |node: Node| self.ranks[node].map(|rank| rank.step);
        let (mut chain, mut last) = (vec![stuck], stuck);
        let mut closing = None;
        while let Some(node) = awaited[last].take() {
            if let Some(start) = chain.iter().position(|&it| it == node) {
                chain.drain(..start);
                break;
            }
            chain.push(node);
            last = node;
            if step(stuck).is_some() && step(node) > step(stuck) {
                closing = step(stuck).map(|step| format!("the end of the step {step:?}"));
                break;
            }
        }
        let describe = |&node: &Node| match &self.meanings[node] {
            Meaning::System(id) => format!("`{id}`"),
            Meaning::StartOf(set) => format!("the start of the set `{set}`"),
            Meaning::EndOf(set) => format!("the end of the set `{set}`"),
        };
        let chain = chain.iter().rev().map(describe).chain(closing).collect();
        Error::OrderCycle {
            chain,
            origin: Origin::NONE,
        }
    }
}

/// A sort in progress. It takes the best of the nodes that wait for nothing, until none is left. A node without
/// a system takes no time, and so is better than any with one.
struct Sort<'a> {
    order: &'a Order,
    /// How many of the edges to each node start at one that has not been taken, or `DONE`.
    waits: Vec<u32>,
    taken: Vec<Node>,
    /// How many of those have a system.
    systems: usize,
}

impl<'a> Sort<'a> {
    /// `added` is the system that alone has changed the graph since the last sort. Most of that sort then still
    /// holds, which keeps adding many systems quick.
    fn run(order: &'a Order, added: Option<Node>) -> Result<Vec<Node>> {
        let (waits, taken) = (order.waits.clone(), Vec::with_capacity(order.len()));
        let mut sort = Self {
            order,
            waits,
            taken,
            systems: 0,
        };
        let mut old = added.map_or(&[][..], |added| sort.follow_last_sort(added));
        let entry = |node: Node| Reverse((order.ranks[node], node));
        let free = (0..order.len()).filter(|&node| sort.waits[node] == 0);
        let mut free = BinaryHeap::from_iter(free.map(entry));
        while let Some(Reverse((_, node))) = free.pop()
            && sort.take(node, |freed| free.push(entry(freed)))
        {
            while let [first, rest @ ..] = old
                && sort.waits[*first] == DONE
            {
                old = rest;
            }
            // Once the same nodes are left as were in the last sort, they come as they did then.
            if added.is_some_and(|it| sort.waits[it] == DONE)
                && sort.taken.len() + old.len() == order.len()
                && old.iter().all(|&it| sort.waits[it] != DONE)
            {
                sort.taken.extend(old);
                return Ok(sort.taken);
            }
        }
        let mut nodes = order.by_rank.iter().map(|it| it.1).chain(0..order.len());
        match nodes.find(|&node| sort.waits[node] != DONE) {
            Some(stuck) => Err(order.cycle(stuck, &sort.waits)),
            None => Ok(sort.taken),
        }
    }

    /// Takes nodes as the last sort did, until `added` may make a difference. Returns the rest of that sort.
    fn follow_last_sort(&mut self, added: Node) -> &'a [Node] {
        let Order { sorted, ranks, .. } = self.order;
        // The nodes that its rules have brought along.
        for node in sorted.len()..self.order.len() {
            if node != added && self.waits[node] == 0 {
                self.take(node, drop);
            }
        }
        let is_stopped = |&node: &Node| {
            let is_outranked = self.waits[added] == 0 && ranks[added] < ranks[node];
            node != added && (is_outranked || self.waits[node] > 0 || !self.take(node, drop))
        };
        &sorted[sorted.iter().position(is_stopped).unwrap_or(sorted.len())..]
    }

    /// Fails if a system of an earlier step has not been taken yet.
    #[inline(always)]
    fn take(&mut self, node: Node, mut freed: impl FnMut(Node)) -> bool {
        if let Some(rank) = self.order.ranks[node] {
            if rank.step != self.order.by_rank[self.systems].0.step {
                return false;
            }
            self.systems += 1;
        }
        self.waits[node] = DONE;
        self.taken.push(node);
        for &Edge { to, .. } in &self.order.edges[node] {
            self.waits[to] -= 1;
            if self.waits[to] == 0 {
                freed(to);
            }
        }
        true
    }
}
