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

use std::collections::HashMap;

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

    /// Returns the system's node, and the new sequence unless no rule concerns it. Nothing changes on an error.
    pub(super) fn add_system(
        &mut self,
        id: &SystemId,
        rank: Rank,
        rules: &Rules,
    ) -> Result<(Node, Option<Vec<Node>>)> {
        let label = Label::System(id.clone());
        let (node, _) = self.ends(&label);
        let place = self.by_rank.partition_point(|it| it.0 < rank);
        self.by_rank.insert(place, (rank, node));
        self.ranks[node] = Some(rank);
        let added = self.link(&label, rules);
        let is_ruled = self.waits[node] > 0 || !self.edges[node].is_empty();
        let sequence = is_ruled.then(|| self.sort()).transpose().inspect_err(|_| {
            self.unlink(&added);
            self.by_rank.remove(place);
            self.ranks[node] = None;
        })?;
        self.is_known[node] = true;
        Ok((node, sequence))
    }

    /// Returns the new sequence. Nothing changes on an error.
    pub(super) fn add_set_rules(&mut self, set: &SystemSet, rules: &Rules) -> Result<Vec<Node>> {
        let added = self.link(&Label::Set(set.clone()), rules);
        self.sort().inspect_err(|_| self.unlink(&added))
    }

    /// Drops a system and its own rules. Returns the new sequence, unless no rule concerned it.
    pub(super) fn remove_system(&mut self, node: Node) -> Option<Vec<Node>> {
        self.by_rank.retain(|it| it.1 != node);
        self.ranks[node] = None;
        let is_ruled = |order: &Self| order.waits[node] > 0 || !order.edges[node].is_empty();
        let was_ruled = is_ruled(self);
        for edges in self.edges.iter_mut().filter(|_| was_ruled) {
            let own = edges.extract_if(.., |edge| edge.author == node);
            own.for_each(|edge| self.waits[edge.to] -= 1);
        }
        if !is_ruled(self)
            && let Meaning::System(id) = &self.meanings[node]
        {
            self.nodes.remove(&Label::System(id.clone()));
            self.is_known[node] = false;
            self.free.push(node);
        }
        was_ruled.then(|| self.sequence())
    }

    pub(super) fn sequence(&self) -> Vec<Node> {
        self.sort().expect("a rule that cannot hold is never kept")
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

    /// Takes the first of the nodes that wait for nothing, until none is left.
    fn sort(&self) -> Result<Vec<Node>> {
        // The nodes without a system take no time, so they come first.
        let mut queue: Vec<_> = (0..self.len())
            .filter(|&it| self.ranks[it].is_none())
            .collect();
        let first_system = queue.len();
        queue.extend(self.by_rank.iter().map(|it| it.1));
        let (mut places, mut ready) = (vec![0; queue.len()], Ready::new(queue.len()));
        for (place, &node) in queue.iter().enumerate() {
            places[node] = place;
            ready.insert_if(self.waits[node] == 0, place);
        }
        let mut waits = self.waits.clone();
        let mut sequence = Vec::with_capacity(self.by_rank.len());
        while let Some(place) = ready.pop_first() {
            let node = queue[place];
            if let Some(system) = place.checked_sub(first_system) {
                if self.by_rank[system].0.step != self.by_rank[sequence.len()].0.step {
                    break;
                }
                sequence.push(node);
            }
            waits[node] = DONE;
            for &Edge { to, .. } in &self.edges[node] {
                waits[to] -= 1;
                ready.insert_if(waits[to] == 0, places[to]);
            }
        }
        let mut nodes = queue[first_system..].iter().chain(&queue[..first_system]);
        match nodes.find(|&&node| waits[node] != DONE) {
            Some(&stuck) => Err(self.cycle(stuck, &waits)),
            None => Ok(sequence),
        }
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

/// A priority queue of small numbers, as bits. Each system that has rules costs a sort, and a heap made that
/// several times slower.
struct Ready {
    words: Vec<u64>,
    /// A bit for each word that is not empty.
    summary: Vec<u64>,
}

impl Ready {
    fn new(len: usize) -> Self {
        let (words, summary) = (vec![0; len.div_ceil(64)], vec![0; len.div_ceil(64 * 64)]);
        Self { words, summary }
    }

    /// Has no branch, since none could be predicted.
    #[inline(always)]
    fn insert_if(&mut self, condition: bool, number: usize) {
        let word = number / 64;
        self.words[word] |= u64::from(condition) << (number % 64);
        self.summary[word / 64] |= u64::from(condition) << (word % 64);
    }

    #[inline(always)]
    fn pop_first(&mut self) -> Option<usize> {
        let page = self.summary.iter().position(|&it| it != 0)?;
        let word = page * 64 + self.summary[page].trailing_zeros() as usize;
        let bit = self.words[word].trailing_zeros();
        self.words[word] ^= 1 << bit;
        self.summary[page] ^= u64::from(self.words[word] == 0) << (word % 64);
        Some(word * 64 + bit as usize)
    }
}
