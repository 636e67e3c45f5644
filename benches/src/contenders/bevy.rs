//! bevy_ecs, with table storage, cached query states and change ticks bypassed. Frames are plain
//! calls, except where a workload is about the schedule, and changes take effect at once.
//! A second contender keeps what is toggled in sparse sets.

use std::any::TypeId;
use std::borrow::Borrow;

use bevy_ecs::prelude::{
    Component, DetectChangesMut, Entity, ResMut, Resource, Schedule, With, Without, World,
};
use bevy_ecs::world::DeferredWorld;

use super::{Frame, Library, Step};
use crate::components::*;
use crate::workloads::Workload;
use crate::workloads::mixed::{Scene, sit, with_components};
use crate::workloads::rules::{self, Counter};

/// A step that applies a rule to each row, a table's slices at a time. `mut` marks what it writes.
macro_rules! each {
    ($world:ident, [$($row:ident: $($mut:ident)? <$T:ty>),*] $(if $Filter:ty)? => $rule:path) => {{
        let mut query = $world.query_filtered::<($(&$($mut)? $T,)*), ($($Filter,)?)>();
        Box::new(move |world: &mut World| {
            #[inline(never)]
            fn run($($row: &$($mut)? [$T]),*) {
                let rows = [$($row.len()),*][0];
                $(let $row = &$($mut)? $row[..rows];)*
                for row in 0..rows {
                    $rule($(&$($mut)? $row[row]),*);
                }
            }
            for ($($($mut)? $row,)*) in query.contiguous_iter_mut(world).unwrap() {
                run($(each!(@slice $row $($mut)?)),*);
            }
        }) as Step<World>
    }};
    (@slice $row:ident) => { $row };
    (@slice $row:ident mut) => { $row.bypass_change_detection() };
}

/// The same for a filter on a sparse set, which leaves no slices.
macro_rules! each_row {
    ($world:ident, $Data:ty, $Filter:ty, $rule:expr) => {{
        let mut query = $world.query_filtered::<$Data, $Filter>();
        Box::new(move |world: &mut World| query.iter_mut(world).for_each($rule)) as Step<World>
    }};
}

/// A component in a sparse set. In bevy the type decides the storage.
#[derive(Component)]
#[component(storage = "SparseSet")]
struct Sparse<T: Value>(T);

impl<T: Value> From<T> for Sparse<T> {
    fn from(value: T) -> Self {
        Self(value)
    }
}

impl<T: Value> Borrow<T> for Sparse<T> {
    fn borrow(&self) -> &T {
        &self.0
    }
}

/// Marks a world in which `B` and `Stunned` are [`Sparse`].
#[derive(Resource)]
struct UsesSparseSets;

pub fn sparse_world(_: Workload) -> World {
    let mut world = World::new();
    world.insert_resource(UsesSparseSets);
    world
}

fn is_sparse(world: &World) -> bool {
    world.contains_resource::<UsesSparseSets>()
}

/// Whether a workload has anything to keep in a sparse set.
pub fn toggles(workload: Workload) -> bool {
    use Workload::*;
    workload.is_frame()
        || matches!(workload, MixedQueries | Reactive | ReactiveColumn)
        || matches!(
            workload,
            AddRemove | AddRemoveWide | AddRemoveColumn | AddRemoveWideColumn
        )
}

#[derive(Resource)]
struct Calls(u64);

#[derive(Resource)]
struct Door {
    enters: Counter,
    exits: Counter,
}

impl Library for World {
    type Id = Entity;

    const SKIPS: &[Workload] = &[Workload::Snapshot];

    fn new(_: Workload) -> Self {
        Self::new()
    }

    fn spawn<T: Value>(&mut self, value: T) -> Entity {
        self.spawn(value).id()
    }

    fn insert<T: Value>(&mut self, id: Entity, value: T) {
        self.entity_mut(id).insert(value);
    }

    fn remove<T: Value>(&mut self, id: Entity) {
        self.entity_mut(id).remove::<T>();
    }

    fn despawn(&mut self, id: Entity) {
        assert!(self.despawn(id));
    }

    fn digest<T: Value>(&mut self) -> u64 {
        match TypeId::of::<T>() {
            id if is_sparse(self) && id == TypeId::of::<B>() => sparse_digest::<B>(self),
            id if is_sparse(self) && id == TypeId::of::<Stunned>() => {
                sparse_digest::<Stunned>(self)
            }
            _ => digest(self.query::<&T>().iter(self)),
        }
    }

    fn spawn_batch(&mut self, count: u32) {
        self.spawn_batch((0..count).map(body));
    }

    fn spawn_single(&mut self, count: u32) {
        for seed in 0..count {
            self.spawn(body(seed));
        }
    }

    fn add_remove(&mut self, ids: &[Entity]) -> u64 {
        if is_sparse(self) {
            add_remove::<Sparse<B>>(self, ids)
        } else {
            add_remove::<B>(self, ids)
        }
    }

    fn random_get(&mut self, ids: &[Entity]) -> u64 {
        let mut positions = self.query::<&Position>();
        let positions = positions.query(self);
        ids.iter()
            .map(|&id| rules::tally(positions.get(id).ok()))
            .sum()
    }

    fn despawn_all(&mut self, ids: &[Entity]) {
        for &id in ids {
            assert!(self.despawn(id));
        }
    }

    fn iter2(&mut self) -> Step<Self> {
        each!(self, [p: mut <Position>, v: <Velocity>] => rules::translate)
    }

    fn iter_churned(&mut self) -> Step<Self> {
        each!(self, [p: mut <Position>, v: <Velocity>] if Without<Frozen> => rules::translate)
    }

    fn frag_iter(&mut self) -> Step<Self> {
        each!(self, [h: mut <Health>] => rules::scale)
    }

    fn schedule(&mut self) -> Step<Self> {
        let mut systems = [
            each!(self, [a: mut <A>, b: mut <B>] => rules::swap),
            each!(self, [c: mut <C>, d: mut <D>] => rules::swap),
            each!(self, [c: mut <C>, e: mut <E>] => rules::swap),
        ];
        Box::new(move |world| systems.iter_mut().for_each(|system| system(world)))
    }

    fn mixed_frame(&mut self) -> Frame<Self> {
        let [accelerate, advance, bleed] = if is_sparse(self) {
            sparse_stun_queries(self)
        } else {
            table_stun_queries(self)
        };
        let apply = if is_sparse(self) {
            apply::<Sparse<Stunned>>
        } else {
            apply::<Stunned>
        };
        let mut systems = [
            each!(self, [p: <Position>, v: mut <Velocity>, b: <Brain>] => rules::steer),
            accelerate,
            advance,
            each!(self, [p: <Position>, c: mut <Collider>] => rules::bound),
            each!(self, [p: <Position>, h: mut <Health>, t: <Team>] => rules::burn),
            each!(self, [h: mut <Health>, r: <Regen>] => rules::heal),
            bleed,
            each!(self, [p: <Position>, s: mut <Sprite>] => rules::project),
        ];
        Box::new(move |world, scene| {
            systems.iter_mut().for_each(|system| system(world));
            apply(world, scene);
        })
    }

    fn empty_systems(&mut self, count: usize) -> Step<Self> {
        self.insert_resource(Calls(0));
        let mut schedule = Schedule::default();
        for _ in 0..count {
            schedule.add_systems(|mut calls: ResMut<Calls>| calls.bypass_change_detection().0 += 1);
        }
        Box::new(move |world| schedule.run(world))
    }

    fn calls(&mut self) -> u64 {
        self.resource::<Calls>().0
    }

    fn watch(&mut self, enters: &Counter, exits: &Counter) {
        let (enters, exits) = (enters.clone(), exits.clone());
        self.insert_resource(Door { enters, exits });
        let hooks = if is_sparse(self) {
            self.register_component_hooks::<Sparse<B>>()
        } else {
            self.register_component_hooks::<B>()
        };
        hooks
            .on_add(|world: DeferredWorld, _| world.resource::<Door>().enters.count())
            .on_remove(|world: DeferredWorld, _| world.resource::<Door>().exits.count());
    }
}

fn table_stun_queries(world: &mut World) -> [Step<World>; 3] {
    [
        each!(world, [v: mut <Velocity>, a: <Acceleration>] if Without<Stunned> => rules::accelerate),
        each!(world, [p: mut <Position>, v: <Velocity>] if Without<Stunned> => rules::advance),
        each!(world, [h: mut <Health>] if With<Stunned> => rules::bleed),
    ]
}

fn sparse_stun_queries(world: &mut World) -> [Step<World>; 3] {
    type Tag = Sparse<Stunned>;
    [
        each_row!(
            world,
            (&mut Velocity, &Acceleration),
            Without<Tag>,
            |(mut v, a)| { rules::accelerate(v.bypass_change_detection(), a) }
        ),
        each_row!(world, (&mut Position, &Velocity), Without<Tag>, |(
            mut p,
            v,
        )| {
            rules::advance(p.bypass_change_detection(), v)
        }),
        each_row!(world, &mut Health, With<Tag>, |mut h| {
            rules::bleed(h.bypass_change_detection())
        }),
    ]
}

fn sparse_digest<T: Value>(world: &mut World) -> u64 {
    digest(world.query::<&Sparse<T>>().iter(world).map(|it| &it.0))
}

fn add_remove<Stored: Component + From<B> + Borrow<B>>(world: &mut World, ids: &[Entity]) -> u64 {
    let values = (0..).map(|seed| Stored::from(B::new(seed)));
    world.insert_batch(ids.iter().copied().zip(values));
    let take = |&id: &Entity| {
        let value = world.entity_mut(id).take::<Stored>();
        rules::tally(value.as_ref().map(Stored::borrow))
    };
    ids.iter().map(take).sum()
}

fn apply<Tag: Component + From<Stunned>>(
    world: &mut World,
    Scene { seats, changes }: &mut Scene<Entity>,
) {
    for &seat in &changes.despawn {
        world.despawn(seats[seat]);
    }
    for (seat, actor) in &changes.spawn {
        macro_rules! part {
            (stunned) => {
                Tag::from(actor.stunned)
            };
            ($field:ident) => {
                actor.$field
            };
        }
        macro_rules! spawn {
            ($($field:ident)*) => { world.spawn(($(part!($field),)*)).id() };
        }
        sit(seats, *seat, with_components!(actor, spawn));
    }
    for &seat in &changes.stun {
        world.entity_mut(seats[seat]).insert(Tag::from(Stunned));
    }
    for &seat in &changes.recover {
        world.entity_mut(seats[seat]).remove::<Tag>();
    }
}
