//! Plain vectors. Loops run over packed columns that hold exactly their rows, and ids are indices
//! that nothing checks.
//!
//! The mixed frame has no such ideal layout. It runs on one vector of structs, as a game without an
//! ECS would.

use std::any::{Any, TypeId};

use super::{Frame, Library, Rollback, Step};
use crate::components::*;
use crate::workloads::Workload;
use crate::workloads::mixed::{Actor, Kind, Scene, sit, with_components};
use crate::workloads::rules::{self, Counter};

#[derive(Default)]
pub struct Vectors {
    columns: Vec<(TypeId, Box<dyn AnyColumn>)>,
    next_id: usize,
    actors: Vec<Actor>,
    calls: u64,
    /// For a `B` that comes, and for one that goes.
    callbacks: Option<[Box<dyn Fn()>; 2]>,
}

struct Column<T> {
    by_id: Vec<Option<T>>,
    /// Values that have left `by_id`, to be looped over.
    packed: Vec<T>,
}

trait AnyColumn: Any {
    fn remove(&mut self, id: usize);
}

impl<T: Value> AnyColumn for Column<T> {
    fn remove(&mut self, id: usize) {
        self.by_id.get_mut(id).map(Option::take);
    }
}

impl Vectors {
    fn column<T: Value>(&mut self) -> &mut Column<T> {
        let key = TypeId::of::<T>();
        let found = self.columns.iter().position(|column| column.0 == key);
        let position = found.unwrap_or_else(|| {
            let column = Column::<T> {
                by_id: Vec::new(),
                packed: Vec::new(),
            };
            self.columns.push((key, Box::new(column)));
            self.columns.len() - 1
        });
        let column: &mut dyn Any = &mut *self.columns[position].1;
        column.downcast_mut().unwrap()
    }

    fn by_id<T: Value>(&mut self) -> &mut [Option<T>] {
        let ids = self.next_id;
        let by_id = &mut self.column().by_id;
        by_id.resize(ids, None);
        by_id
    }

    /// The ids that have, or that lack, a `T`.
    fn having<T: Value>(&mut self, ids: impl IntoIterator<Item = usize>, has: bool) -> Vec<usize> {
        let values = self.by_id::<T>();
        ids.into_iter()
            .filter(|&id| values[id].is_some() == has)
            .collect()
    }

    fn pack<T: Value>(&mut self, ids: impl IntoIterator<Item = usize>) {
        let Column { by_id, packed } = self.column::<T>();
        packed.extend(ids.into_iter().filter_map(|id| by_id.get_mut(id)?.take()));
    }

    /// Applies a rule to the packed `U`s and to as many `T`s, starting from the `T` at `first`.
    fn zip<T: Value, U: Value>(&mut self, first: usize, rule: impl Fn(&mut T, &mut U)) {
        #[inline(never)]
        fn run<T, U>(left: &mut [T], right: &mut [U], rule: impl Fn(&mut T, &mut U)) {
            left.iter_mut()
                .zip(right)
                .for_each(|(left, right)| rule(left, right));
        }
        let mut left = std::mem::take(&mut self.column::<T>().packed);
        run(&mut left[first..], &mut self.column::<U>().packed, rule);
        self.column::<T>().packed = left;
    }
}

impl Library for Vectors {
    type Id = usize;

    fn new(_: Workload) -> Self {
        Self::default()
    }

    fn spawn<T: Value>(&mut self, value: T) -> usize {
        self.next_id += 1;
        self.insert(self.next_id - 1, value);
        self.next_id - 1
    }

    fn insert<T: Value>(&mut self, id: usize, value: T) {
        self.by_id()[id] = Some(value);
    }

    fn remove<T: Value>(&mut self, id: usize) {
        self.column::<T>().remove(id);
    }

    fn despawn(&mut self, id: usize) {
        self.columns
            .iter_mut()
            .for_each(|(_, column)| column.remove(id));
    }

    fn digest<T: Value>(&mut self) -> u64 {
        let Column { by_id, packed } = self.column::<T>();
        let mut sum = digest(by_id.iter().flatten().chain(&*packed));
        for actor in &self.actors {
            macro_rules! find {
                ($($field:ident)*) => {
                    None$(.or((&actor.$field as &dyn Any).downcast_ref::<T>()))*
                };
            }
            sum = sum.wrapping_add(digest(with_components!(actor, find)));
        }
        sum
    }

    fn spawn_batch(&mut self, count: u32) {
        macro_rules! fill {
            ($($field:tt)*) => {$(
                self.column().packed = (0..count).map(|seed| body(seed).$field).collect();
            )*};
        }
        fill!(0 1 2 3);
    }

    fn spawn_single(&mut self, count: u32) {
        let mut columns = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        macro_rules! fill {
            ($($field:tt)*) => {
                for body in (0..count).map(body) {
                    $(columns.$field.push(body.$field);)*
                }
                $(self.column().packed = columns.$field;)*
            };
        }
        fill!(0 1 2 3);
    }

    fn add_remove(&mut self, ids: &[usize]) -> u64 {
        let values = self.by_id::<B>();
        for (&id, seed) in ids.iter().zip(0..) {
            values[id] = Some(B::new(seed));
        }
        ids.iter()
            .map(|&id| rules::tally(values[id].take().as_ref()))
            .sum()
    }

    fn random_get(&mut self, ids: &[usize]) -> u64 {
        let positions = self.by_id::<Position>();
        ids.iter()
            .map(|&id| rules::tally(positions[id].as_ref()))
            .sum()
    }

    fn despawn_all(&mut self, ids: &[usize]) {
        macro_rules! clear {
            ($($T:ty),*) => {$(
                let values = self.by_id::<$T>();
                ids.iter().for_each(|&id| values[id] = None);
            )*};
        }
        clear!(Matrix, Position, Rotation, Velocity);
    }

    fn iter2(&mut self) -> Step<Self> {
        // Nothing is frozen here.
        self.iter_churned()
    }

    fn iter_churned(&mut self) -> Step<Self> {
        let movers = self.having::<Velocity>(0..self.next_id, true);
        let movers = self.having::<Frozen>(movers, false);
        self.pack::<Position>(movers.iter().copied());
        self.pack::<Velocity>(movers);
        Box::new(|world| world.zip(0, |p, v| rules::translate(p, v)))
    }

    fn frag_iter(&mut self) -> Step<Self> {
        self.pack::<Health>(0..self.next_id);
        self.columns
            .sort_by_key(|column| column.0 != TypeId::of::<Health>());
        Box::new(|world| world.column().packed.iter_mut().for_each(rules::scale))
    }

    fn schedule(&mut self) -> Step<Self> {
        let all = 0..self.next_id;
        let with_d = self.having::<D>(all.clone(), true);
        let with_e = self.having::<E>(all.clone(), true);
        let first_with_e = with_d.len();
        self.pack::<C>(with_d.into_iter().chain(with_e));
        self.pack::<A>(all.clone());
        self.pack::<B>(all.clone());
        self.pack::<D>(all.clone());
        self.pack::<E>(all);
        Box::new(move |world| {
            world.zip::<A, B>(0, rules::swap);
            world.zip::<C, D>(0, rules::swap);
            world.zip::<C, E>(first_with_e, rules::swap);
        })
    }

    fn mixed_frame(&mut self) -> Frame<Self> {
        Box::new(|Self { actors, .. }, Scene { changes, .. }| {
            actors.iter_mut().for_each(update);
            changes
                .spawn
                .iter()
                .for_each(|&(seat, actor)| sit(actors, seat, actor));
            changes
                .stun
                .iter()
                .for_each(|&seat| actors[seat].is_stunned = true);
            changes
                .recover
                .iter()
                .for_each(|&seat| actors[seat].is_stunned = false);
        })
    }

    fn snapshot(&mut self) -> Rollback<Self> {
        fn copy<T: Value>(from: &mut Vectors, to: &mut Vectors) {
            let (from, to) = (from.column::<T>(), to.column::<T>());
            to.packed.clone_from(&from.packed);
            to.by_id.clone_from(&from.by_id);
        }
        fn copy_bodies(from: &mut Vectors, to: &mut Vectors) {
            copy::<Matrix>(from, to);
            copy::<Position>(from, to);
            copy::<Rotation>(from, to);
            copy::<Velocity>(from, to);
            to.next_id = from.next_id;
        }
        let mut snapshot = Self::default();
        Box::new(move |world, change| {
            copy_bodies(world, &mut snapshot);
            change(world);
            copy_bodies(&mut snapshot, world);
        })
    }

    fn empty_systems(&mut self, count: usize) -> Step<Self> {
        let systems: Vec<fn(&mut u64)> = vec![|calls| *calls += 1; count];
        Box::new(move |world| systems.iter().for_each(|system| system(&mut world.calls)))
    }

    fn calls(&mut self) -> u64 {
        self.calls
    }

    fn watch(&mut self, enters: &Counter, exits: &Counter) {
        self.callbacks = Some([enters, exits].map(callback));
    }

    fn toggle(&mut self, ids: &[usize]) {
        let [enter, exit] = self.callbacks.take().unwrap();
        let values = self.by_id::<B>();
        for (&id, seed) in ids.iter().zip(0..) {
            values[id] = Some(B::new(seed));
            enter();
        }
        for &id in ids {
            exit();
            values[id] = None;
        }
        self.callbacks = Some([enter, exit]);
    }
}

fn callback(calls: &Counter) -> Box<dyn Fn()> {
    let calls = calls.clone();
    Box::new(move || calls.count())
}

fn update(actor: &mut Actor) {
    let Actor {
        kind,
        position,
        velocity,
        health,
        ..
    } = actor;
    if *kind == Kind::Npc {
        rules::steer(position, velocity, &actor.brain);
    }
    if *kind == Kind::Particle && !actor.is_stunned {
        rules::accelerate(velocity, &actor.acceleration);
    }
    if matches!(kind, Kind::Particle | Kind::Projectile | Kind::Npc) && !actor.is_stunned {
        rules::advance(position, velocity);
    }
    if *kind != Kind::Particle {
        rules::bound(position, &mut actor.collider);
    }
    if matches!(kind, Kind::Npc | Kind::Building) {
        rules::burn(position, health, &actor.team);
        rules::heal(health, &actor.regen);
        if actor.is_stunned {
            rules::bleed(health);
        }
    }
    if *kind != Kind::Projectile {
        rules::project(position, &mut actor.sprite);
    }
}
