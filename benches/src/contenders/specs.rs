//! specs, on one thread, with `VecStorage` for values and `NullStorage` for tags. Storages are
//! borrowed once for each batch of changes.

use specs::hibitset::{BitSetLike, BitSetNot};
use specs::{
    Builder, DispatcherBuilder, Entity, Join, LendJoin, System, World, WorldExt, WriteExpect,
    WriteStorage,
};

use super::{Frame, Library, Step};
use crate::components::*;
use crate::workloads::Workload;
use crate::workloads::mixed::{Scene, sit, with_components};
use crate::workloads::rules;

macro_rules! register {
    ($world:expr, $($T:ty),*) => { $($world.register::<$T>();)* };
}

/// A mask with no bits, of a type that differs from line to line.
struct Nothing<const LINE: u32>;

impl<const LINE: u32> BitSetLike for Nothing<LINE> {
    fn layer3(&self) -> usize {
        0
    }

    fn layer2(&self, _: usize) -> usize {
        0
    }

    fn layer1(&self, _: usize) -> usize {
        0
    }

    fn layer0(&self, _: usize) -> usize {
        0
    }

    fn contains(&self, _: u32) -> bool {
        false
    }
}

/// Runs a join. The compiler inlines the walk over a mask if no other join has a mask of that type,
/// which nearly halves the time. So each join gets a mask of its own, which excludes nothing.
macro_rules! each {
    ([$($storage:expr),*], |$($part:pat_param),*| $body:expr) => {
        ($($storage,)* BitSetNot(Nothing::<{ line!() }>))
            .lend_join()
            .for_each(|($($part,)* _)| $body)
    };
}

impl Library for World {
    type Id = Entity;

    const SKIPS: &[Workload] = &[
        Workload::Reactive,
        Workload::ReactiveColumn,
        Workload::Snapshot,
    ];

    fn new(workload: Workload) -> Self {
        let mut world = <Self as WorldExt>::new();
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
            | Workload::AddRemoveWideColumn => world.register::<B>(),
            _ => {}
        }
        world
    }

    fn spawn<T: Value>(&mut self, value: T) -> Entity {
        self.register::<T>();
        self.create_entity().with(value).build()
    }

    fn insert<T: Value>(&mut self, id: Entity, value: T) {
        self.register::<T>();
        self.write_storage().insert(id, value).unwrap();
    }

    fn remove<T: Value>(&mut self, id: Entity) {
        self.register::<T>();
        self.write_storage::<T>().remove(id);
    }

    fn despawn(&mut self, id: Entity) {
        self.delete_entity(id).unwrap();
    }

    fn digest<T: Value>(&mut self) -> u64 {
        self.register::<T>();
        digest(self.read_storage::<T>().join())
    }

    fn spawn_batch(&mut self, count: u32) {
        let ids: Vec<_> = self.create_iter().take(count as usize).collect();
        macro_rules! fill {
            ($($field:tt)*) => {$({
                let mut column = self.write_storage();
                for (&id, seed) in ids.iter().zip(0..) {
                    column.insert(id, body(seed).$field).unwrap();
                }
            })*};
        }
        fill!(0 1 2 3);
    }

    fn spawn_single(&mut self, count: u32) {
        {
            let entities = self.entities();
            let (mut matrices, mut positions) = (self.write_storage(), self.write_storage());
            let (mut rotations, mut velocities) = (self.write_storage(), self.write_storage());
            for (matrix, position, rotation, velocity) in (0..count).map(body) {
                entities
                    .build_entity()
                    .with(matrix, &mut matrices)
                    .with(position, &mut positions)
                    .with(rotation, &mut rotations)
                    .with(velocity, &mut velocities)
                    .build();
            }
        }
        self.maintain();
    }

    fn add_remove(&mut self, ids: &[Entity]) -> u64 {
        let mut values = self.write_storage::<B>();
        for (&id, seed) in ids.iter().zip(0..) {
            values.insert(id, B::new(seed)).unwrap();
        }
        ids.iter()
            .map(|&id| rules::tally(values.remove(id).as_ref()))
            .sum()
    }

    fn random_get(&mut self, ids: &[Entity]) -> u64 {
        let positions = self.read_storage::<Position>();
        ids.iter().map(|&id| rules::tally(positions.get(id))).sum()
    }

    fn despawn_all(&mut self, ids: &[Entity]) {
        self.delete_entities(ids).unwrap();
    }

    fn iter2(&mut self) -> Step<Self> {
        Box::new(|world| {
            let mut position = world.write_storage::<Position>();
            let velocity = world.read_storage::<Velocity>();
            each!([&mut position, &velocity], |p, v| rules::translate(p, v));
        })
    }

    fn iter_churned(&mut self) -> Step<Self> {
        Box::new(|world| {
            let mut position = world.write_storage::<Position>();
            let velocity = world.read_storage::<Velocity>();
            let frozen = world.read_storage::<Frozen>();
            each!([&mut position, &velocity, !&frozen], |p, v, ()| {
                rules::translate(p, v)
            });
        })
    }

    fn frag_iter(&mut self) -> Step<Self> {
        Box::new(|world| {
            let mut health = world.write_storage::<Health>();
            each!([&mut health], |h| rules::scale(h));
        })
    }

    fn schedule(&mut self) -> Step<Self> {
        Box::new(|world| {
            let (mut a, mut b) = (world.write_storage::<A>(), world.write_storage::<B>());
            let (mut c, mut d) = (world.write_storage::<C>(), world.write_storage::<D>());
            let mut e = world.write_storage::<E>();
            each!([&mut a, &mut b], |a, b| rules::swap(a, b));
            each!([&mut c, &mut d], |c, d| rules::swap(c, d));
            each!([&mut c, &mut e], |c, e| rules::swap(c, e));
        })
    }

    fn mixed_frame(&mut self) -> Frame<Self> {
        Box::new(|world, scene| {
            Storages::new(world).run_queries();
            apply(world, scene);
        })
    }

    fn empty_systems(&mut self, count: usize) -> Step<Self> {
        self.insert(Calls(0));
        let mut builder = DispatcherBuilder::new();
        for _ in 0..count {
            // One flat list, where systems that conflict would each get a stage.
            builder.add_thread_local(Trivial);
        }
        let mut dispatcher = builder.build();
        Box::new(move |world| dispatcher.dispatch_thread_local(world))
    }

    fn calls(&mut self) -> u64 {
        self.read_resource::<Calls>().0
    }
}

struct Calls(u64);

struct Trivial;

impl<'w> System<'w> for Trivial {
    type SystemData = WriteExpect<'w, Calls>;

    fn run(&mut self, mut calls: Self::SystemData) {
        calls.0 += 1;
    }
}

struct Storages<'w> {
    position: WriteStorage<'w, Position>,
    velocity: WriteStorage<'w, Velocity>,
    acceleration: WriteStorage<'w, Acceleration>,
    sprite: WriteStorage<'w, Sprite>,
    collider: WriteStorage<'w, Collider>,
    team: WriteStorage<'w, Team>,
    health: WriteStorage<'w, Health>,
    regen: WriteStorage<'w, Regen>,
    brain: WriteStorage<'w, Brain>,
    stunned: WriteStorage<'w, Stunned>,
}

impl<'w> Storages<'w> {
    fn new(world: &'w World) -> Self {
        Self {
            position: world.write_storage(),
            velocity: world.write_storage(),
            acceleration: world.write_storage(),
            sprite: world.write_storage(),
            collider: world.write_storage(),
            team: world.write_storage(),
            health: world.write_storage(),
            regen: world.write_storage(),
            brain: world.write_storage(),
            stunned: world.write_storage(),
        }
    }

    fn run_queries(mut self) {
        each!(
            [&self.position, &mut self.velocity, &self.brain],
            |p, v, b| rules::steer(p, v, b)
        );
        each!(
            [&mut self.velocity, &self.acceleration, !&self.stunned],
            |v, a, ()| rules::accelerate(v, a)
        );
        each!(
            [&mut self.position, &self.velocity, !&self.stunned],
            |p, v, ()| rules::advance(p, v)
        );
        each!([&self.position, &mut self.collider], |p, c| rules::bound(
            p, c
        ));
        each!([&self.position, &mut self.health, &self.team], |p, h, t| {
            rules::burn(p, h, t)
        });
        each!([&mut self.health, &self.regen], |h, r| rules::heal(h, r));
        each!([&mut self.health, &self.stunned], |h, _| rules::bleed(h));
        each!([&self.position, &mut self.sprite], |p, s| rules::project(
            p, s
        ));
    }
}

fn apply(world: &mut World, Scene { seats, changes }: &mut Scene<Entity>) {
    let doomed: Vec<_> = changes.despawn.iter().map(|&seat| seats[seat]).collect();
    world.delete_entities(&doomed).unwrap();
    let born: Vec<_> = world.create_iter().take(changes.spawn.len()).collect();
    let mut storages = Storages::new(world);
    for ((seat, actor), id) in changes.spawn.iter().zip(born) {
        macro_rules! fill {
            ($($field:ident)*) => {{ $(storages.$field.insert(id, actor.$field).unwrap();)* }};
        }
        with_components!(actor, fill);
        sit(seats, *seat, id);
    }
    for &seat in &changes.stun {
        storages.stunned.insert(seats[seat], Stunned).unwrap();
    }
    for &seat in &changes.recover {
        storages.stunned.remove(seats[seat]);
    }
}
