//! sparsey, without and with groups. It has no schedule and no callbacks, so its frames are plain
//! calls, and its changes take effect at once.

use sparsey::{Entity, World};

use super::{Frame, Library, Step};
use crate::components::*;
use crate::workloads::Workload;
use crate::workloads::mixed::{Scene, sit, with_components};
use crate::workloads::rules;

pub struct Sparsey<const GROUPED: bool>(World);

/// A world with the groups that serve a workload's loops, or that its entities would be in.
fn grouped(workload: Workload) -> World {
    let mut world = World::builder();
    match workload {
        Workload::SpawnBatch
        | Workload::SpawnSingle
        | Workload::Iter2
        | Workload::Iter2Million
        | Workload::RandomGet
        | Workload::Despawn => world.add_group::<(Position, Velocity)>(),
        Workload::IterChurned => {
            world
                .add_group::<(Position, Velocity)>()
                .add_group::<(Position, Velocity, Frozen)>()
        }
        Workload::AddRemove
        | Workload::AddRemoveWide
        | Workload::AddRemoveColumn
        | Workload::AddRemoveWideColumn => world.add_group::<(A, B)>(),
        // Groups that share a component must nest, so not every loop can have one. These cover the
        // most rows.
        Workload::Schedule => world.add_group::<(A, B)>().add_group::<(C, D)>(),
        Workload::MixedFrame
        | Workload::CalmFrame
        | Workload::SmallFrame
        | Workload::LargeFrame
        | Workload::MixedQueries => world
            .add_group::<(Position, Sprite)>()
            .add_group::<(Velocity, Acceleration)>()
            .add_group::<(Velocity, Acceleration, Stunned)>()
            .add_group::<(Health, Regen)>(),
        Workload::FragIter
        | Workload::EmptySystems
        | Workload::Reactive
        | Workload::ReactiveColumn
        | Workload::Snapshot => &mut world,
    };
    world.build()
}

macro_rules! register {
    ($world:expr, $($T:ty),*) => { $($world.register::<$T>();)* };
}

impl<const GROUPED: bool> Library for Sparsey<GROUPED> {
    type Id = Entity;

    const SKIPS: &[Workload] = &[
        Workload::EmptySystems,
        Workload::Reactive,
        Workload::ReactiveColumn,
        Workload::Snapshot,
    ];

    fn new(workload: Workload) -> Self {
        let mut world = if GROUPED {
            grouped(workload)
        } else {
            World::default()
        };
        // Despawning visits every registered type, so each workload gets only those that it uses.
        match workload {
            Workload::SpawnBatch | Workload::SpawnSingle => {
                register!(world, Matrix, Position, Rotation, Velocity);
            }
            Workload::MixedFrame
            | Workload::CalmFrame
            | Workload::SmallFrame
            | Workload::LargeFrame
            | Workload::MixedQueries => {
                register!(world, Position, Velocity, Acceleration, Sprite, Collider);
                register!(world, Team, Health, Regen, Brain, Stunned);
            }
            Workload::AddRemove
            | Workload::AddRemoveWide
            | Workload::AddRemoveColumn
            | Workload::AddRemoveWideColumn => _ = world.register::<B>(),
            _ => {}
        }
        Self(world)
    }

    fn spawn<T: Value>(&mut self, value: T) -> Entity {
        self.0.register::<T>();
        self.0.create((value,))
    }

    fn insert<T: Value>(&mut self, id: Entity, value: T) {
        self.0.register::<T>();
        assert!(self.0.insert(id, (value,)));
    }

    fn remove<T: Value>(&mut self, id: Entity) {
        self.0.register::<T>();
        self.0.delete::<(T,)>(id);
    }

    fn despawn(&mut self, id: Entity) {
        assert!(self.0.destroy(id));
    }

    fn digest<T: Value>(&mut self) -> u64 {
        self.0.register::<T>();
        digest(self.0.borrow::<T>().as_slice())
    }

    fn spawn_batch(&mut self, count: u32) {
        self.0.extend((0..count).map(body));
    }

    fn spawn_single(&mut self, count: u32) {
        for seed in 0..count {
            self.0.create(body(seed));
        }
    }

    fn add_remove(&mut self, ids: &[Entity]) -> u64 {
        for (&id, seed) in ids.iter().zip(0..) {
            assert!(self.0.insert(id, (B::new(seed),)));
        }
        ids.iter()
            .map(|&id| rules::tally(self.0.remove::<(B,)>(id).0.as_ref()))
            .sum()
    }

    fn random_get(&mut self, ids: &[Entity]) -> u64 {
        let positions = self.0.borrow::<Position>();
        ids.iter().map(|&id| rules::tally(positions.get(id))).sum()
    }

    fn despawn_all(&mut self, ids: &[Entity]) {
        for &id in ids {
            assert!(self.0.destroy(id));
        }
    }

    fn iter2(&mut self) -> Step<Self> {
        Box::new(|Self(world)| {
            world.for_each::<(&mut Position, &Velocity)>(|(p, v)| rules::translate(p, v));
        })
    }

    fn iter_churned(&mut self) -> Step<Self> {
        Box::new(|Self(world)| {
            let movers = world.query_all::<(&mut Position, &Velocity)>();
            movers
                .exclude::<&Frozen>()
                .for_each(|(p, v)| rules::translate(p, v));
        })
    }

    fn frag_iter(&mut self) -> Step<Self> {
        Box::new(|Self(world)| {
            let mut healths = world.borrow_mut::<Health>();
            healths.as_mut_slice().iter_mut().for_each(rules::scale);
        })
    }

    fn schedule(&mut self) -> Step<Self> {
        Box::new(|Self(world)| {
            world.for_each::<(&mut A, &mut B)>(|(a, b)| rules::swap(a, b));
            world.for_each::<(&mut C, &mut D)>(|(c, d)| rules::swap(c, d));
            world.for_each::<(&mut C, &mut E)>(|(c, e)| rules::swap(c, e));
        })
    }

    fn mixed_frame(&mut self) -> Frame<Self> {
        Box::new(|Self(world), scene| {
            run_queries(world);
            apply(world, scene);
        })
    }
}

fn run_queries(world: &World) {
    world.for_each::<(&Position, &mut Velocity, &Brain)>(|(p, v, b)| rules::steer(p, v, b));
    world
        .query_all::<(&mut Velocity, &Acceleration)>()
        .exclude::<&Stunned>()
        .for_each(|(v, a)| rules::accelerate(v, a));
    world
        .query_all::<(&mut Position, &Velocity)>()
        .exclude::<&Stunned>()
        .for_each(|(p, v)| rules::advance(p, v));
    world.for_each::<(&Position, &mut Collider)>(|(p, c)| rules::bound(p, c));
    world.for_each::<(&Position, &mut Health, &Team)>(|(p, h, t)| rules::burn(p, h, t));
    world.for_each::<(&mut Health, &Regen)>(|(h, r)| rules::heal(h, r));
    world
        .query_all::<&mut Health>()
        .include::<&Stunned>()
        .for_each(rules::bleed);
    world.for_each::<(&Position, &mut Sprite)>(|(p, s)| rules::project(p, s));
}

fn apply(world: &mut World, Scene { seats, changes }: &mut Scene<Entity>) {
    for &seat in &changes.despawn {
        world.destroy(seats[seat]);
    }
    for (seat, actor) in &changes.spawn {
        macro_rules! spawn {
            ($($field:ident)*) => { world.create(($(actor.$field,)*)) };
        }
        sit(seats, *seat, with_components!(actor, spawn));
    }
    for &seat in &changes.stun {
        world.insert(seats[seat], (Stunned,));
    }
    for &seat in &changes.recover {
        world.delete::<(Stunned,)>(seats[seat]);
    }
}
