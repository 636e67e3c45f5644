//! hecs, with prepared queries, column batches and views. It has no schedule and no callbacks, so
//! its frames are plain calls, and its changes take effect at once.

use hecs::{ColumnBatchType, Entity, PreparedQuery, With, Without, World};

use super::{Frame, Library, Step};
use crate::components::*;
use crate::workloads::Workload;
use crate::workloads::mixed::{Scene, sit, with_components};
use crate::workloads::rules;

/// A step that applies a rule to each row of a prepared query.
macro_rules! each {
    ($Query:ty, $rule:expr) => {{
        let mut query = PreparedQuery::<$Query>::new();
        Box::new(move |world: &mut World| query.query_mut(world).for_each($rule)) as Step<World>
    }};
}

impl Library for World {
    type Id = Entity;

    const SKIPS: &[Workload] = &[
        Workload::EmptySystems,
        Workload::Reactive,
        Workload::ReactiveColumn,
        Workload::Snapshot,
    ];

    fn new(_: Workload) -> Self {
        Self::new()
    }

    fn spawn<T: Value>(&mut self, value: T) -> Entity {
        self.spawn((value,))
    }

    fn insert<T: Value>(&mut self, id: Entity, value: T) {
        self.insert_one(id, value).unwrap();
    }

    fn remove<T: Value>(&mut self, id: Entity) {
        self.remove_one::<T>(id).ok();
    }

    fn despawn(&mut self, id: Entity) {
        self.despawn(id).unwrap();
    }

    fn digest<T: Value>(&mut self) -> u64 {
        digest(self.query_mut::<&T>())
    }

    fn spawn_batch(&mut self, count: u32) {
        let mut columns = ColumnBatchType::new();
        columns.add_bundle::<Body>();
        let batch = columns.into_batch(count);
        macro_rules! fill {
            ($($field:tt)*) => {$({
                let mut column = batch.writer().unwrap();
                (0..count).for_each(|seed| column.push(body(seed).$field).unwrap());
            })*};
        }
        fill!(0 1 2 3);
        self.spawn_column_batch(batch.build().unwrap());
    }

    fn spawn_single(&mut self, count: u32) {
        for seed in 0..count {
            self.spawn(body(seed));
        }
    }

    fn add_remove(&mut self, ids: &[Entity]) -> u64 {
        for (&id, seed) in ids.iter().zip(0..) {
            self.insert_one(id, B::new(seed)).unwrap();
        }
        ids.iter()
            .map(|&id| rules::tally(self.remove_one::<B>(id).ok().as_ref()))
            .sum()
    }

    fn random_get(&mut self, ids: &[Entity]) -> u64 {
        let positions = self.view_mut::<&Position>();
        ids.iter().map(|&id| rules::tally(positions.get(id))).sum()
    }

    fn despawn_all(&mut self, ids: &[Entity]) {
        for &id in ids {
            self.despawn(id).unwrap();
        }
    }

    fn iter2(&mut self) -> Step<Self> {
        each!((&mut Position, &Velocity), |(p, v)| rules::translate(p, v))
    }

    fn iter_churned(&mut self) -> Step<Self> {
        each!(Without<(&mut Position, &Velocity), &Frozen>, |(p, v)| rules::translate(p, v))
    }

    fn frag_iter(&mut self) -> Step<Self> {
        each!(&mut Health, rules::scale)
    }

    fn schedule(&mut self) -> Step<Self> {
        let mut systems = [
            each!((&mut A, &mut B), |(a, b)| rules::swap(a, b)),
            each!((&mut C, &mut D), |(c, d)| rules::swap(c, d)),
            each!((&mut C, &mut E), |(c, e)| rules::swap(c, e)),
        ];
        Box::new(move |world| systems.iter_mut().for_each(|system| system(world)))
    }

    fn mixed_frame(&mut self) -> Frame<Self> {
        let mut systems = [
            each!(
                (&Position, &mut Velocity, &Brain),
                |(p, v, b)| rules::steer(p, v, b)
            ),
            each!(Without<(&mut Velocity, &Acceleration), &Stunned>, |(v, a)| rules::accelerate(v, a)),
            each!(Without<(&mut Position, &Velocity), &Stunned>, |(p, v)| rules::advance(p, v)),
            each!((&Position, &mut Collider), |(p, c)| rules::bound(p, c)),
            each!((&Position, &mut Health, &Team), |(p, h, t)| rules::burn(
                p, h, t
            )),
            each!((&mut Health, &Regen), |(h, r)| rules::heal(h, r)),
            each!(With<&mut Health, &Stunned>, rules::bleed),
            each!((&Position, &mut Sprite), |(p, s)| rules::project(p, s)),
        ];
        Box::new(move |world, scene| {
            systems.iter_mut().for_each(|system| system(world));
            apply(world, scene);
        })
    }
}

fn apply(world: &mut World, Scene { seats, changes }: &mut Scene<Entity>) {
    for &seat in &changes.despawn {
        world.despawn(seats[seat]).unwrap();
    }
    for (seat, actor) in &changes.spawn {
        macro_rules! spawn {
            ($($field:ident)*) => { world.spawn(($(actor.$field,)*)) };
        }
        sit(seats, *seat, with_components!(actor, spawn));
    }
    for &seat in &changes.stun {
        world.insert_one(seats[seat], Stunned).unwrap();
    }
    for &seat in &changes.recover {
        world.remove_one::<Stunned>(seats[seat]).unwrap();
    }
}
