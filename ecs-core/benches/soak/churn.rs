//! 100,000 frames in which entities, components, links, keys and events come and go.

use ecs_core::prelude::*;
use ecs_core::{Key, Result, Snapshot};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};

use crate::heap::bytes_in_use;

const FRAMES: usize = 100_000;
const PERIODS: usize = 10;
const BIRTHS_PER_FRAME: u32 = 50;
const LONGEST_LIFE: u32 = 200;
const FRAMES_PER_ROLLBACK: usize = 250;

/// The ticks that are left.
#[derive(Component, Clone)]
#[component(copy, track)]
struct Life(u32);

/// Owns memory, so a value that is never dropped shows.
#[derive(Component, Clone)]
#[component(copy)]
struct Cargo(Vec<u32>);

/// Large and rare, so its set stays packed and must be compacted.
#[derive(Component, Clone)]
#[component(copy)]
struct Crown([u32; 64]);

#[derive(Component, Clone)]
#[component(copy)]
struct Asleep;

struct Died(Entity);

/// What the hooks and listeners have seen.
#[derive(Resource, Clone, Default)]
#[resource(copy)]
struct Ledger {
    births: usize,
    deaths: usize,
    awake: usize,
    cargo: usize,
}

#[derive(System, Clone)]
#[system(copy)]
#[filter(living: (Entity, &mut Life, Option<&Crown>))]
struct Fate(Pcg32);

impl Behavior for Fate {
    fn update(&mut self, cx: &mut Context<Self>) {
        let mut roll = |sides| self.0.next_u32() % sides;
        for (entity, mut life, crown) in cx.pools.living() {
            assert!(crown.is_none_or(|crown| crown.0 == [entity.index(); 64]));
            life.0 -= 1;
            match roll(1000) {
                _ if life.0 == 0 => cx.commands.send(Died(entity)),
                0 => cx.commands.insert(entity, Crown([entity.index(); 64])),
                1..10 => cx.commands.insert(entity, Asleep),
                10..20 => cx.commands.remove::<Asleep>(entity),
                20..100 if crown.is_some() => cx.commands.remove::<Crown>(entity),
                _ => {}
            }
        }
        for _ in 0..roll(2 * BIRTHS_PER_FRAME) {
            let cargo = Cargo(vec![0; roll(16) as usize]);
            let key = (roll(10) == 0).then(|| Key::generated("hero"));
            let parent = cx.commands.spawn((Life(1 + roll(LONGEST_LIFE)), key));
            cx.commands.spawn((cargo, ChildOf(parent)));
        }
    }
}

#[derive(System)]
#[filter(living: Entity if Life, enter = born, exit = buried)]
#[filter(awake: Entity if Life & !Asleep, enter = woke, exit = dozed)]
#[filter(loads: &Cargo, enter = loaded, exit = unloaded)]
#[filter(aged: Entity if Changed<Life>)]
#[resource(ledger: &mut Ledger)]
#[listen(Died)]
struct Clerk;

impl Behavior for Clerk {
    fn update(&mut self, cx: &mut Context<Self>) {
        assert_eq!(cx.pools.aged().len(), cx.pools.living().len());
    }
}

impl Listen<Died> for Clerk {
    fn on(&mut self, &Died(entity): &Died, cx: &mut Context<Self>) {
        cx.commands.despawn(entity);
    }
}

impl Clerk {
    fn born(&mut self, _: Entity, cx: &mut Context<Self>) {
        cx.res.ledger.births += 1;
    }

    fn buried(&mut self, _: Entity, cx: &mut Context<Self>) {
        cx.res.ledger.deaths += 1;
    }

    fn woke(&mut self, _: Entity, cx: &mut Context<Self>) {
        cx.res.ledger.awake += 1;
    }

    fn dozed(&mut self, _: Entity, cx: &mut Context<Self>) {
        cx.res.ledger.awake -= 1;
    }

    fn loaded(&mut self, entity: Entity, cx: &mut Context<Self>) {
        cx.res.ledger.cargo += cx.pools.loads().get(entity).map_or(0, |it| it.0.len());
    }

    fn unloaded(&mut self, entity: Entity, cx: &mut Context<Self>) {
        cx.res.ledger.cargo -= cx.pools.loads().get(entity).map_or(0, |it| it.0.len());
    }
}

fn ledger(world: &World) -> &Ledger {
    world.resource().expect("it is never removed")
}

fn check(world: &World) {
    let (ledger, living) = (ledger(world), world.query::<&Life>());
    assert_eq!(ledger.births - ledger.deaths, living.len());
    assert_eq!(world.len(), 2 * living.len(), "each has one child");
    assert_eq!(ledger.awake, living.when::<Not<Asleep>>().len());
    let cargo = world.query::<&Cargo>().into_iter().map(|it| it.0.len());
    assert_eq!(ledger.cargo, cargo.sum());
}

/// Runs a frame twice, with a rollback between, and compares the outcomes.
fn run_frame_twice(world: &mut World, snapshot: &mut Snapshot) -> Result {
    let outcome = |world: &mut World| {
        world.tick()?;
        let rows = world.query::<(Entity, &Life)>().into_iter();
        Result::<_>::Ok(Vec::from_iter(rows.map(|(entity, life)| (entity, life.0))))
    };
    world.snapshot_into(snapshot)?;
    let first = outcome(world)?;
    world.roll_back(snapshot)?;
    assert_eq!(outcome(world)?, first);
    Ok(())
}

pub fn run() -> Result {
    println!("{FRAMES} frames of churn");
    let before = bytes_in_use();
    let (mut world, mut snapshot) = (World::new(), Snapshot::default());
    world.insert_resource(Ledger::default());
    world.add_system(Fate(Pcg32::seed_from_u64(1)))?;
    world.add_system(Clerk)?;

    let mut peaks = [0; PERIODS];
    for frame in 0..FRAMES {
        if frame % FRAMES_PER_ROLLBACK == 0 {
            run_frame_twice(&mut world, &mut snapshot)?;
        } else {
            world.update(1.0 / 60.0)?;
        }
        check(&world);
        let peak = &mut peaks[frame * PERIODS / FRAMES];
        *peak = (bytes_in_use() - before).max(*peak);
    }
    assert_eq!(world.time().tick, FRAMES as u64);
    let (spawned, alive) = (2 * ledger(&world).births, world.len());
    println!("  {spawned} entities spawned, {alive} alive at the end");
    println!(
        "  most KiB in use, by tenth: {:?}",
        peaks.map(|bytes| bytes >> 10)
    );

    // The population varies, so a late record may be a little higher. A leak of one byte for every
    // ten entities would be more.
    let (early, late) = peaks.split_at(PERIODS / 5);
    let limit = early.iter().max().map(|peak| peak + peak / 20);
    assert!(late.iter().max().copied() <= limit, "memory keeps growing");

    drop((world, snapshot));
    assert_eq!(bytes_in_use(), before, "the world has leaked");
    Ok(())
}
