//! shipyard, on one thread and with no tracking. Views are borrowed once for each batch of changes.

use shipyard::sparse_set::SparseSet;
use shipyard::{
    AddComponent, Delete, EntitiesViewMut, EntityId, Get, IntoIter, Remove, Unique, UniqueViewMut,
    View, ViewMut, World,
};

use super::{Frame, Library, Rollback, Step};
use crate::components::*;
use crate::workloads::Workload;
use crate::workloads::mixed::{Scene, sit, with_components};
use crate::workloads::rules::{self, Counter};

fn view<T: Value>(world: &World) -> View<'_, T> {
    world.borrow::<View<T>>().unwrap()
}

fn view_mut<T: Value>(world: &World) -> ViewMut<'_, T> {
    world.borrow::<ViewMut<T>>().unwrap()
}

struct Calls(u64);

impl Unique for Calls {}

impl Library for World {
    type Id = EntityId;

    fn new(_: Workload) -> Self {
        Self::new()
    }

    fn spawn<T: Value>(&mut self, value: T) -> EntityId {
        self.add_entity((value,))
    }

    fn insert<T: Value>(&mut self, id: EntityId, value: T) {
        self.add_component(id, (value,));
    }

    fn remove<T: Value>(&mut self, id: EntityId) {
        self.delete_component::<(T,)>(id);
    }

    fn despawn(&mut self, id: EntityId) {
        assert!(self.delete_entity(id));
    }

    fn digest<T: Value>(&mut self) -> u64 {
        digest(view::<T>(self).as_slice())
    }

    fn spawn_batch(&mut self, count: u32) {
        self.bulk_add_entity((0..count).map(body));
    }

    fn spawn_single(&mut self, count: u32) {
        let mut entities = self.borrow::<EntitiesViewMut>().unwrap();
        let (mut m, mut p) = (view_mut::<Matrix>(self), view_mut::<Position>(self));
        let (mut r, mut v) = (view_mut::<Rotation>(self), view_mut::<Velocity>(self));
        for seed in 0..count {
            entities.add_entity((&mut m, &mut p, &mut r, &mut v), body(seed));
        }
    }

    fn add_remove(&mut self, ids: &[EntityId]) -> u64 {
        let mut values = view_mut::<B>(self);
        for (&id, seed) in ids.iter().zip(0..) {
            values.add_component_unchecked(id, B::new(seed));
        }
        ids.iter()
            .map(|&id| rules::tally(values.remove(id).as_ref()))
            .sum()
    }

    /// `drain` runs no callbacks, so it cannot serve `toggle_column` too.
    fn add_remove_column(&mut self, ids: &[EntityId]) -> u64 {
        let mut values = view_mut::<B>(self);
        for (&id, seed) in ids.iter().zip(0..) {
            values.add_component_unchecked(id, B::new(seed));
        }
        values.drain().map(|value| rules::tally(Some(&value))).sum()
    }

    fn random_get(&mut self, ids: &[EntityId]) -> u64 {
        let positions = view::<Position>(self);
        ids.iter()
            .map(|&id| rules::tally(positions.get(id).ok()))
            .sum()
    }

    fn despawn_all(&mut self, ids: &[EntityId]) {
        // Stripping a batch visits each storage once, where `delete_entity` would for each entity.
        self.bulk_strip(ids.iter().copied());
        let mut entities = self.borrow::<EntitiesViewMut>().unwrap();
        for &id in ids {
            assert!(entities.delete_unchecked(id));
        }
    }

    fn iter2(&mut self) -> Step<Self> {
        Box::new(|world| {
            (&mut view_mut::<Position>(world), &view::<Velocity>(world))
                .iter()
                .for_each(|(p, v)| rules::translate(p, v));
        })
    }

    fn iter_churned(&mut self) -> Step<Self> {
        Box::new(|world| {
            let (velocity, frozen) = (view::<Velocity>(world), view::<Frozen>(world));
            (&mut view_mut::<Position>(world), &velocity, !&frozen)
                .iter()
                .for_each(|(p, v, _)| rules::translate(p, v));
        })
    }

    fn frag_iter(&mut self) -> Step<Self> {
        Box::new(|world| {
            (&mut view_mut::<Health>(world))
                .iter()
                .for_each(rules::scale)
        })
    }

    fn schedule(&mut self) -> Step<Self> {
        fn swap<const M: usize, const N: usize>(
            mut first: ViewMut<Scalar<M>>,
            mut second: ViewMut<Scalar<N>>,
        ) {
            (&mut first, &mut second)
                .iter()
                .for_each(|(first, second)| rules::swap(first, second));
        }
        Box::new(|world| {
            world.run(|a: ViewMut<A>, b: ViewMut<B>| swap(a, b));
            world.run(|c: ViewMut<C>, d: ViewMut<D>| swap(c, d));
            world.run(|c: ViewMut<C>, e: ViewMut<E>| swap(c, e));
        })
    }

    fn mixed_frame(&mut self) -> Frame<Self> {
        Box::new(|world, scene| {
            Views::new(world).run_queries();
            apply(world, scene);
        })
    }

    fn snapshot(&mut self) -> Rollback<Self> {
        /// A clone does not inherit what has been registered.
        fn clone(world: &mut World) -> World {
            world.register_clone::<(
                SparseSet<Matrix>,
                SparseSet<Position>,
                SparseSet<Rotation>,
                SparseSet<Velocity>,
            )>();
            world.clone()
        }
        Box::new(|world, change| {
            let mut copy = clone(world);
            change(world);
            // A copy may be restored more than once, so it is cloned again.
            *world = clone(&mut copy);
        })
    }

    fn empty_systems(&mut self, count: usize) -> Step<Self> {
        self.add_unique(Calls(0));
        let mut workload = shipyard::Workload::new("frame");
        for _ in 0..count {
            workload = workload.with_system(|mut calls: UniqueViewMut<Calls>| calls.0 += 1);
        }
        workload.add_to_world(self).unwrap();
        Box::new(|world| world.run_default_workload().unwrap())
    }

    fn calls(&mut self) -> u64 {
        self.get_unique::<&Calls>().unwrap().0
    }

    fn watch(&mut self, enters: &Counter, exits: &Counter) {
        let (enters, exits) = (enters.clone(), exits.clone());
        let mut values = view_mut::<B>(self);
        values.on_insertion(move |_, _| enters.count());
        values.on_removal(move |_, _| exits.count());
    }
}

struct Views<'w> {
    position: ViewMut<'w, Position>,
    velocity: ViewMut<'w, Velocity>,
    acceleration: ViewMut<'w, Acceleration>,
    sprite: ViewMut<'w, Sprite>,
    collider: ViewMut<'w, Collider>,
    team: ViewMut<'w, Team>,
    health: ViewMut<'w, Health>,
    regen: ViewMut<'w, Regen>,
    brain: ViewMut<'w, Brain>,
    stunned: ViewMut<'w, Stunned>,
}

impl<'w> Views<'w> {
    fn new(world: &'w World) -> Self {
        Self {
            position: view_mut(world),
            velocity: view_mut(world),
            acceleration: view_mut(world),
            sprite: view_mut(world),
            collider: view_mut(world),
            team: view_mut(world),
            health: view_mut(world),
            regen: view_mut(world),
            brain: view_mut(world),
            stunned: view_mut(world),
        }
    }

    fn run_queries(mut self) {
        (&self.position, &mut self.velocity, &self.brain)
            .iter()
            .for_each(|(p, v, b)| rules::steer(p, v, b));
        (&mut self.velocity, &self.acceleration, !&self.stunned)
            .iter()
            .for_each(|(v, a, _)| rules::accelerate(v, a));
        (&mut self.position, &self.velocity, !&self.stunned)
            .iter()
            .for_each(|(p, v, _)| rules::advance(p, v));
        (&self.position, &mut self.collider)
            .iter()
            .for_each(|(p, c)| rules::bound(p, c));
        (&self.position, &mut self.health, &self.team)
            .iter()
            .for_each(|(p, h, t)| rules::burn(p, h, t));
        (&mut self.health, &self.regen)
            .iter()
            .for_each(|(h, r)| rules::heal(h, r));
        (&mut self.health, &self.stunned)
            .iter()
            .for_each(|(h, _)| rules::bleed(h));
        (&self.position, &mut self.sprite)
            .iter()
            .for_each(|(p, s)| rules::project(p, s));
    }
}

fn apply(world: &mut World, Scene { seats, changes }: &mut Scene<EntityId>) {
    world.bulk_strip(changes.despawn.iter().map(|&seat| seats[seat]));
    let mut entities = world.borrow::<EntitiesViewMut>().unwrap();
    for &seat in &changes.despawn {
        entities.delete_unchecked(seats[seat]);
    }
    let mut views = Views::new(world);
    for (seat, actor) in &changes.spawn {
        macro_rules! spawn {
            ($($field:ident)*) => {
                entities.add_entity(($(&mut views.$field,)*), ($(actor.$field,)*))
            };
        }
        sit(seats, *seat, with_components!(actor, spawn));
    }
    for &seat in &changes.stun {
        views.stunned.add_component_unchecked(seats[seat], Stunned);
    }
    for &seat in &changes.recover {
        views.stunned.delete(seats[seat]);
    }
}
