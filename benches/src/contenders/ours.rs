//! `ecs-core`, written as a game would: derived systems, and a command or a call for each entity.
//! Column calls serve only `spawn_batch` and the workloads that are named for them.

use std::mem;

use ecs_core::prelude::*;
use ecs_core::{Ids, Snapshot};

use super::{Frame, Library, Rollback, Step};
use crate::components::*;
use crate::workloads::Workload;
use crate::workloads::mixed::{Scene, sit, with_components};
use crate::workloads::parts::Parts;
use crate::workloads::rules::{self, Counter};

/// Makes every world of ours, with ids by kind or by spawn.
pub fn new_world(by_kind: bool) -> World {
    let mut world = World::new();
    if by_kind {
        world.set_ids(Ids::ByKind);
    }
    world
}

impl Library for World {
    type Id = Entity;

    fn new(_: Workload) -> Self {
        new_world(true)
    }

    #[inline(never)]
    fn spawn<T: Value>(&mut self, value: T) -> Entity {
        self.spawn(value)
    }

    #[inline(never)]
    fn spawn_whole(&mut self, parts: impl Parts) -> Entity {
        self.spawn(parts)
    }

    #[inline(never)]
    fn insert<T: Value>(&mut self, id: Entity, value: T) {
        self.insert(id, value).unwrap();
    }

    #[inline(never)]
    fn remove<T: Value>(&mut self, id: Entity) {
        self.remove::<T>(id);
    }

    fn despawn(&mut self, id: Entity) {
        self.despawn(id).unwrap();
    }

    #[inline(never)]
    fn digest<T: Value>(&mut self) -> u64 {
        digest(self.query::<&T>())
    }

    fn spawn_batch(&mut self, count: u32) {
        self.spawn_columns(count as usize, |columns| {
            columns.insert(|seed| body(seed as u32).0);
            columns.insert(|seed| body(seed as u32).1);
            columns.insert(|seed| body(seed as u32).2);
            columns.insert(|seed| body(seed as u32).3);
        });
    }

    fn spawn_single(&mut self, count: u32) {
        for seed in 0..count {
            self.spawn(body(seed));
        }
    }

    fn add_remove(&mut self, ids: &[Entity]) -> u64 {
        for (&id, seed) in ids.iter().zip(0..) {
            self.insert(id, B::new(seed)).unwrap();
        }
        ids.iter()
            .map(|&id| rules::tally(self.remove::<B>(id).as_ref()))
            .sum()
    }

    fn add_remove_column(&mut self, ids: &[Entity]) -> u64 {
        self.insert_column(ids, |seed| B::new(seed as u32)).unwrap();
        let mut sum = 0;
        self.remove_column(ids, |_, value: B| sum += rules::tally(Some(&value)));
        sum
    }

    fn random_get(&mut self, ids: &[Entity]) -> u64 {
        ids.iter()
            .map(|&id| rules::tally(self.get::<Position>(id)))
            .sum()
    }

    fn despawn_all(&mut self, ids: &[Entity]) {
        self.apply(|commands| ids.iter().for_each(|&id| commands.despawn(id)));
    }

    fn iter2(&mut self) -> Step<Self> {
        Box::new(|world| {
            let mut movers = world.query_mut::<(&mut Position, &Velocity)>().unwrap();
            movers.for_each(|(position, velocity)| rules::translate(position, velocity));
        })
    }

    fn iter_churned(&mut self) -> Step<Self> {
        Box::new(|world| {
            let movers = world.query_mut::<(&mut Position, &Velocity)>().unwrap();
            let mut movers = movers.when::<Not<Frozen>>();
            movers.for_each(|(position, velocity)| rules::translate(position, velocity));
        })
    }

    fn frag_iter(&mut self) -> Step<Self> {
        Box::new(|world| {
            let mut healths = world.query_mut::<&mut Health>().unwrap();
            healths.for_each(rules::scale);
        })
    }

    fn schedule(&mut self) -> Step<Self> {
        self.add_system(SwapAb::<FOR_EACH>).unwrap();
        self.add_system(SwapCd::<FOR_EACH>).unwrap();
        self.add_system(SwapCe::<FOR_EACH>).unwrap();
        Box::new(|world| world.tick().unwrap())
    }

    fn mixed_frame(&mut self) -> Frame<Self> {
        frame::<FOR_EACH>(self)
    }

    fn snapshot(&mut self) -> Rollback<Self> {
        let mut snapshot = Snapshot::default();
        Box::new(move |world, change| {
            world.snapshot_into(&mut snapshot).unwrap();
            change(world);
            world.restore(&snapshot).unwrap();
        })
    }

    fn empty_systems(&mut self, count: usize) -> Step<Self> {
        self.insert_resource(Calls(0));
        for number in 0..count {
            let system = Trivial.named(&format!("trivial {number}"));
            self.add_system(system).unwrap();
        }
        Box::new(|world| world.tick().unwrap())
    }

    fn calls(&mut self) -> u64 {
        self.resource::<Calls>().unwrap().0
    }

    fn watch(&mut self, enters: &Counter, exits: &Counter) {
        let (enters, exits) = (enters.clone(), exits.clone());
        self.add_system(Doorman { enters, exits }).unwrap();
    }

    fn toggle(&mut self, ids: &[Entity]) {
        self.apply(|commands| {
            for (&id, seed) in ids.iter().zip(0..) {
                commands.insert(id, B::new(seed));
            }
        });
        self.apply(|commands| ids.iter().for_each(|&id| commands.remove::<B>(id)));
    }

    fn toggle_column(&mut self, ids: &[Entity]) {
        self.add_remove_column(ids);
    }
}

/// The two ways in which a system can loop.
const FOR_EACH: bool = true;
pub const FOR: bool = false;

pub fn frame<const LOOP: bool>(world: &mut World) -> Frame<World> {
    world.add_system(Steer::<LOOP>).unwrap();
    world.add_system(Accelerate::<LOOP>).unwrap();
    world.add_system(Advance::<LOOP>).unwrap();
    world.add_system(Bound::<LOOP>).unwrap();
    world.add_system(Burn::<LOOP>).unwrap();
    world.add_system(Heal::<LOOP>).unwrap();
    world.add_system(Bleed::<LOOP>).unwrap();
    world.add_system(Project::<LOOP>).unwrap();
    world.add_system(Director::default()).unwrap();
    Box::new(|world, scene| {
        mem::swap(scene, &mut world.system_mut::<Director>().unwrap().scene);
        world.tick().unwrap();
        mem::swap(scene, &mut world.system_mut::<Director>().unwrap().scene);
    })
}

/// Defines systems that apply one rule to each row of one filter.
macro_rules! systems {
    ($($name:ident: [$($filter:tt)*] |$row:pat_param| $rule:expr;)*) => {$(
        #[derive(System)]
        #[filter(rows: $($filter)*)]
        struct $name<const LOOP: bool>;

        impl<const LOOP: bool> Behavior for $name<LOOP> {
            fn update(&mut self, cx: &mut Context<Self>) {
                if LOOP == FOR_EACH {
                    cx.pools.rows().for_each(|$row| $rule);
                } else {
                    for $row in cx.pools.rows() {
                        $rule;
                    }
                }
            }
        }
    )*};
}

systems! {
    SwapAb: [(&mut A, &mut B)] |(a, b)| rules::swap(a, b);
    SwapCd: [(&mut C, &mut D)] |(c, d)| rules::swap(c, d);
    SwapCe: [(&mut C, &mut E)] |(c, e)| rules::swap(c, e);

    Steer: [(&Position, &mut Velocity, &Brain)] |(p, v, b)| rules::steer(p, v, b);
    Accelerate: [(&mut Velocity, &Acceleration) if !Stunned] |(v, a)| rules::accelerate(v, a);
    Advance: [(&mut Position, &Velocity) if !Stunned] |(p, v)| rules::advance(p, v);
    Bound: [(&Position, &mut Collider)] |(p, c)| rules::bound(p, c);
    Burn: [(&Position, &mut Health, &Team)] |(p, h, t)| rules::burn(p, h, t);
    Heal: [(&mut Health, &Regen)] |(h, r)| rules::heal(h, r);
    Bleed: [&mut Health if Stunned] |h| rules::bleed(h);
    Project: [(&Position, &mut Sprite)] |(p, s)| rules::project(p, s);
}

#[derive(System, Default)]
#[system(transient)]
struct Director {
    scene: Scene<Entity>,
}

impl Behavior for Director {
    fn update(&mut self, cx: &mut Context<Self>) {
        let Scene { seats, changes } = &mut self.scene;
        for &seat in &changes.despawn {
            cx.commands.despawn(seats[seat]);
        }
        for (seat, actor) in &changes.spawn {
            macro_rules! spawn {
                ($($field:ident)*) => { cx.commands.spawn(($(actor.$field,)*)) };
            }
            sit(seats, *seat, with_components!(actor, spawn));
        }
        for &seat in &changes.stun {
            cx.commands.insert(seats[seat], Stunned);
        }
        for &seat in &changes.recover {
            cx.commands.remove::<Stunned>(seats[seat]);
        }
    }
}

#[derive(Resource)]
struct Calls(u64);

#[derive(System)]
#[resource(calls: &mut Calls)]
struct Trivial;

impl Behavior for Trivial {
    fn update(&mut self, cx: &mut Context<Self>) {
        cx.res.calls.0 += 1;
    }
}

#[derive(System)]
#[filter(guests: &B, enter = greet, exit = dismiss)]
struct Doorman {
    enters: Counter,
    exits: Counter,
}

impl Behavior for Doorman {}

impl Doorman {
    fn greet(&mut self, _: Entity, _: &mut Context<Self>) {
        self.enters.count();
    }

    fn dismiss(&mut self, _: Entity, _: &mut Context<Self>) {
        self.exits.count();
    }
}
