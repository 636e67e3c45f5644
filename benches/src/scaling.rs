//! Pairs of trials that compare `ecs-core` with itself.

use std::hint::black_box;

use ecs_core::prelude::*;

use crate::components::*;
use crate::contenders::Library;
use crate::contenders::ours::new_world;
use crate::trial::Trial;
use crate::workloads::dice::Dice;
use crate::workloads::rules;
use crate::workloads::worlds::{self, add_plain, churn, mixed, visit};
use crate::workloads::{Setup, Workload};

fn repeat(world: World, step: impl FnMut(&mut World) + 'static) -> Trial {
    Trial::new(world, |_| {}, step, |world| world.digest::<Position>())
}

/// Moves the 100 entities that have a velocity, which are spread evenly among `entities`.
pub fn scattered(entities: u32) -> Trial {
    let mut world = new_world(true);
    world.spawn_batch((0..entities).map(|seed| {
        (
            Position::new(seed),
            (seed % (entities / 100) == 0).then(|| Velocity::new(seed)),
        )
    }));
    let step = world.iter2();
    repeat(world, step)
}

/// `iter_churned`, written as a plain `for` loop.
pub fn churned_for_loop() -> Trial {
    let mut world = new_world(true);
    churn(&mut world, Setup::SEED);
    repeat(world, |world| {
        let movers = world.query_mut::<(&mut Position, &Velocity)>().unwrap();
        for (position, velocity) in movers.when::<Not<Frozen>>() {
            rules::translate(position, velocity);
        }
    })
}

#[derive(System)]
#[filter(rows: &Collider if !Frozen, enter = notice, exit = notice)]
struct Bystander;

impl Behavior for Bystander {}

impl Bystander {
    fn notice(&mut self, entity: Entity, _: &mut Context<Self>) {
        black_box(entity);
    }
}

/// `reactive`, beside this many more filters with hooks on other components.
pub fn reactive_among(bystanders: u32) -> Trial {
    let mut world = new_world(true);
    for number in 0..bystanders {
        world
            .add_system(Bystander.named(&format!("bystander {number}")))
            .unwrap();
    }
    worlds::reactive(world, World::toggle)
}

/// `mixed_frame` with this many entities.
pub fn mixed_frame(entities: u32) -> Trial {
    let setup = Setup {
        entities: Some(entities),
        ..Workload::MixedFrame.into()
    };
    mixed(new_world(true), setup.crowd(), true)
}

/// Which calls make a change to many entities.
#[derive(Clone, Copy, Debug)]
pub enum Calls {
    /// Column calls, or commands for a despawn.
    Batched,
    /// A call for each entity.
    OneByOne,
}

/// `add_remove`, on ids in the order spawned or shuffled.
pub fn add_remove(calls: Calls, is_shuffled: bool) -> Trial {
    let mut world = new_world(true);
    let mut ids = add_plain(&mut world);
    if is_shuffled {
        Dice::new(Setup::SEED).shuffle(&mut ids);
    }
    visit(
        world,
        ids,
        match calls {
            Calls::Batched => World::add_remove_column,
            Calls::OneByOne => World::add_remove,
        },
    )
}

/// `despawn`.
pub fn despawn(calls: Calls) -> Trial {
    let despawn_all: fn(&mut World, &[Entity]) = match calls {
        Calls::Batched => World::despawn_all,
        Calls::OneByOne => |world, ids| ids.iter().for_each(|&id| world.despawn(id).unwrap()),
    };
    worlds::despawn(|_| new_world(true), Setup::SEED, despawn_all)
}
