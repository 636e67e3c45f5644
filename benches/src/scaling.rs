//! Trials that compare `ecs-core` with itself.

use std::collections::HashMap;
use std::hint::black_box;

use ecs_core::prelude::*;

use crate::components::*;
use crate::contenders::Library;
use crate::contenders::ours::{FOR, frame, new_world};
use crate::trial::Trial;
use crate::workloads::dice::Dice;
use crate::workloads::rules;
use crate::workloads::worlds::{self, ENTITIES, add_plain, churn, mixed, visit};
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

/// `iter2`, written as a plain `for` loop.
pub fn iter2_for_loop() -> Trial {
    worlds::iter2(new_world(true), ENTITIES, |_| {
        Box::new(|world| {
            for (position, velocity) in world.query_mut::<(&mut Position, &Velocity)>().unwrap() {
                rules::translate(position, velocity);
            }
        })
    })
}

/// `calm_frame`, with a plain `for` loop in each system.
pub fn calm_for_loops() -> Trial {
    let crowd = Setup::from(Workload::CalmFrame).crowd();
    mixed(new_world(true), frame::<FOR>, crowd, true)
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
    mixed(new_world(true), World::mixed_frame, setup.crowd(), true)
}

/// `add_remove`, with a command for each change.
pub fn add_remove_by_commands() -> Trial {
    let mut world = new_world(true);
    let ids = add_plain(&mut world);
    repeat(world, move |world| world.toggle(&ids))
}

/// `add_remove` or `add_remove_column`, on shuffled ids.
pub fn add_remove_shuffled(by_column: bool) -> Trial {
    let mut world = new_world(true);
    let mut ids = add_plain(&mut world);
    Dice::new(Setup::SEED).shuffle(&mut ids);
    let step = if by_column {
        World::add_remove_column
    } else {
        World::add_remove
    };
    visit(world, ids, step)
}

/// `despawn`, with direct calls in place of commands.
pub fn despawn_directly() -> Trial {
    worlds::despawn(
        |_| new_world(true),
        Setup::SEED,
        |world, ids| ids.iter().for_each(|&id| world.despawn(id).unwrap()),
    )
}

#[derive(Component)]
#[component(index(u32 = |spot| spot.0 / 10))]
struct Spot(u32);

/// 1% of 100,000 values move to another of 10,000 keys, which is not timed. The step then looks one key up:
/// in the index, or in a `HashMap` that it builds anew.
pub fn lookup_after_changes(by_index: bool) -> Trial {
    let mut world = new_world(true);
    let ids = world.spawn_batch((0..100_000).map(Spot));
    let mut dice = Dice::new(Setup::SEED);
    let change = move |world: &mut World| {
        for _ in 0..ids.len() / 100 {
            let (id, spot) = (ids[dice.below(ids.len())], dice.below(ids.len()));
            world.get_mut::<Spot>(id).unwrap().0 = spot as u32;
        }
    };
    let look_up = move |world: &mut World| {
        if by_index {
            black_box(world.index::<Spot>().get(7).count());
            return;
        }
        let mut cells = HashMap::<_, Vec<_>>::new();
        let spots = world.query::<(Entity, &Spot)>();
        spots.for_each(|(id, spot)| cells.entry(spot.0 / 10).or_default().push(id));
        black_box(cells.get(&7));
    };
    Trial::new(world, change, look_up, |world| world.len() as u64)
}

#[derive(Component)]
struct Large(#[expect(dead_code, reason = "only its size counts")] [u8; 4096]);

/// A tenth of 100,000 entities hold 4 KiB. In each step 100 of them give it up, 100 others get it,
/// and the world ticks.
pub fn large_component() -> Trial {
    let mut world = new_world(true);
    let ids = world.spawn_batch((0..100_000).map(Position::new));
    let mut holders: Vec<_> = ids.iter().copied().step_by(10).collect();
    world.insert_column(&holders, |_| Large([0; 4096])).unwrap();
    let mut others = ids;
    others.retain(|&id| !world.has::<Large>(id));
    let mut dice = Dice::new(Setup::SEED);
    repeat(world, move |world| {
        for _ in 0..100 {
            let (from, to) = (dice.below(holders.len()), dice.below(others.len()));
            world.remove::<Large>(holders[from]);
            world.insert(others[to], Large([1; 4096])).unwrap();
            std::mem::swap(&mut holders[from], &mut others[to]);
        }
        world.tick().unwrap();
    })
}
