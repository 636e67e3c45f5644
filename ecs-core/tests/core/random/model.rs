//! The rules of the flush, written down plainly, one entity at a time.

use std::collections::{BTreeMap, VecDeque};
use std::mem;
use std::ops::Range;

use ecs_core::{Entity, Transition};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};

/// An entity's `A`, `B`, `Boxed` and `Tag`. A tag's value is 0.
pub type Values = [Option<i32>; 4];

/// The filters with hooks, by which components are present.
const FILTERS: [fn([bool; 4]) -> bool; 5] = [
    |[a, b, _, _]| a && !b,
    |[a, _, _, tag]| a || tag,
    |[a, b, _, _]| !(a || b),
    |[a, _, boxed, tag]| a && boxed || !boxed && tag,
    |[_, b, _, _]| b,
];

/// The filters of each system, in running order.
const SYSTEMS: [Range<usize>; 2] = [0..3, 3..5];

fn matches(filter: usize, values: Values) -> bool {
    FILTERS[filter](values.map(|value| value.is_some()))
}

pub fn below(rng: &mut Pcg32, limit: usize) -> usize {
    rng.next_u32() as usize % limit
}

fn random_value(rng: &mut Pcg32, kind: usize) -> i32 {
    if kind == 3 {
        0
    } else {
        below(rng, 1000) as i32
    }
}

pub fn random_values(rng: &mut Pcg32) -> Values {
    [0, 1, 2, 3].map(|kind| (below(rng, 3) > 0).then(|| random_value(rng, kind)))
}

#[derive(Clone, Copy, Debug)]
pub enum Change {
    Insert(usize, i32),
    Remove(usize),
    Despawn,
    Spawn(Values),
}

impl Change {
    pub fn random(rng: &mut Pcg32) -> Self {
        let kind = below(rng, 4);
        match below(rng, 10) {
            0 => Self::Despawn,
            1 => Self::Spawn(random_values(rng)),
            2..6 => Self::Remove(kind),
            _ => Self::Insert(kind, random_value(rng, kind)),
        }
    }
}

/// Every hook call, by entity, since the order across entities is not promised.
#[derive(Default)]
pub struct Calls {
    pub unchecked: BTreeMap<Entity, Vec<(usize, Transition, Values)>>,
    counts: BTreeMap<Entity, u64>,
}

impl Calls {
    /// Logs a call, and decides what the hook queues. That is seldom enough for a flush to end.
    pub fn record(&mut self, entity: Entity, call: (usize, Transition, Values)) -> Option<Change> {
        self.unchecked.entry(entity).or_default().push(call);
        let count = self.counts.entry(entity).or_default();
        *count += 1;
        let rng = &mut Pcg32::seed_from_u64(entity.to_bits().rotate_left(20) ^ *count);
        (below(rng, 4) == 0).then(|| Change::random(rng))
    }
}

#[derive(Default)]
pub struct Row {
    pub values: Values,
    /// Whether filters see it.
    pub visible: bool,
    dead: bool,
    member: [bool; FILTERS.len()],
}

#[derive(Default)]
struct Removal {
    kinds: [bool; 4],
    despawn: bool,
}

#[derive(Default)]
pub struct Model {
    pub rows: BTreeMap<Entity, Row>,
    pub calls: Calls,
    /// The ids that the real world gave to what each entity's hooks spawned.
    pub offspring: BTreeMap<Entity, VecDeque<Entity>>,
    pub has_system: [bool; 2],
    removals: BTreeMap<Entity, Removal>,
    insertions: BTreeMap<Entity, Values>,
}

impl Model {
    pub fn is_alive(&self, entity: Entity) -> bool {
        self.rows.get(&entity).is_some_and(|row| !row.dead)
    }

    fn row(&mut self, entity: Entity) -> &mut Row {
        self.rows.get_mut(&entity).unwrap()
    }

    pub fn spawn(&mut self, entity: Entity, values: Values) {
        assert!(self.rows.insert(entity, Row::default()).is_none());
        self.insertions.insert(entity, values);
    }

    pub fn queue(&mut self, entity: Entity, change: Change) {
        match change {
            Change::Spawn(values) => {
                let child = self
                    .offspring
                    .get_mut(&entity)
                    .and_then(VecDeque::pop_front);
                self.spawn(child.expect("the world missed a hook"), values);
            }
            _ if !self.is_alive(entity) => {}
            Change::Insert(kind, value) => {
                self.insertions.entry(entity).or_default()[kind] = Some(value)
            }
            Change::Remove(kind) => {
                self.insertions.entry(entity).or_default()[kind] = None;
                self.removals.entry(entity).or_default().kinds[kind] = true;
            }
            Change::Despawn => {
                self.row(entity).dead = true;
                self.insertions.remove(&entity);
                self.removals.entry(entity).or_default().despawn = true;
            }
        }
    }

    pub fn flush(&mut self) {
        while !self.removals.is_empty() || !self.insertions.is_empty() {
            while !self.removals.is_empty() {
                for (entity, removal) in mem::take(&mut self.removals) {
                    self.apply_removal(entity, &removal);
                }
            }
            for (entity, values) in mem::take(&mut self.insertions) {
                self.apply_insertion(entity, values);
            }
        }
    }

    fn apply_removal(&mut self, entity: Entity, removal: &Removal) {
        let before = self.row(entity).values;
        let after = [0, 1, 2, 3].map(|kind| before[kind].filter(|_| !removal.kinds[kind]));
        for system in 0..SYSTEMS.len() {
            self.exit(system, entity, (!removal.despawn).then_some(after));
        }
        if removal.despawn {
            self.rows.remove(&entity);
        } else {
            self.row(entity).values = after;
        }
        if self.is_alive(entity) {
            // The insertion round runs the enter hooks that this removal leads to.
            self.insertions.entry(entity).or_default();
        }
    }

    fn apply_insertion(&mut self, entity: Entity, values: Values) {
        let before = self.row(entity).values;
        let after = [0, 1, 2, 3].map(|kind| values[kind].or(before[kind]));
        (0..SYSTEMS.len()).for_each(|system| self.exit(system, entity, Some(after)));
        if self.is_alive(entity) {
            let row = self.row(entity);
            (row.values, row.visible) = (after, true);
            (0..SYSTEMS.len()).for_each(|system| self.enter(system, entity));
        }
    }

    /// `after` is `None` to leave every filter.
    fn exit(&mut self, system: usize, entity: Entity, after: Option<Values>) {
        for filter in SYSTEMS[system].clone().rev() {
            if self.row(entity).member[filter] && !after.is_some_and(|it| matches(filter, it)) {
                self.call(entity, filter, Transition::Exit);
            }
        }
    }

    fn enter(&mut self, system: usize, entity: Entity) {
        for filter in SYSTEMS[system].clone() {
            let row = &self.rows[&entity];
            let is_due = !row.dead && !row.member[filter] && matches(filter, row.values);
            if self.has_system[system] && is_due {
                self.call(entity, filter, Transition::Enter);
            }
        }
    }

    fn call(&mut self, entity: Entity, filter: usize, transition: Transition) {
        let row = self.row(entity);
        row.member[filter] = transition == Transition::Enter;
        let call = (filter, transition, row.values);
        if let Some(change) = self.calls.record(entity, call) {
            self.queue(entity, change);
        }
    }

    pub fn add_system(&mut self, system: usize) {
        self.flush();
        self.has_system[system] = true;
        for entity in Vec::from_iter(self.rows.keys().copied()) {
            self.enter(system, entity);
        }
    }

    pub fn remove_system(&mut self, system: usize) {
        self.has_system[system] = false;
        for entity in Vec::from_iter(self.rows.keys().copied()) {
            self.exit(system, entity, None);
        }
    }
}
