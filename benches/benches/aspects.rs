//! Spawning 10,000 entities from an aspect, beside spawning them from tuples. A body has four
//! components. A point has one, which shows the fixed cost of a spawn at its worst.
//!
//! The world is cleared and reused. A new world would add the same cost of growth to both sides,
//! and so flatter the aspect.
//!
//! Criterion times each case alone, so on a busy machine its figures do not compare well. Each group
//! therefore ends with ratios from rounds in which the three cases take turns.

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{Criterion, Throughput};
use ecs_aspects::{Aspect, Instance, Overrides, Parts, field, spawn_batch};
use ecs_benches::new_world;
use ecs_core::{Bundle, Component, World};

const ENTITIES: usize = 10_000;
const ROUNDS: usize = 500;
const CASES: [&str; 3] = ["tuple", "aspect", "override"];

type Fill<'a> = &'a dyn Fn(&mut World);

#[derive(Component, Clone, Copy, Default)]
struct Transform(#[expect(dead_code, reason = "only copied")] [f32; 16]);

#[derive(Component, Clone, Copy, Default)]
struct Position(f32, #[expect(dead_code, reason = "only copied")] [f32; 2]);

#[derive(Component, Clone, Copy, Default)]
struct Rotation(#[expect(dead_code, reason = "only copied")] [f32; 3]);

#[derive(Component, Clone, Copy, Default)]
struct Velocity(f32, #[expect(dead_code, reason = "only copied")] [f32; 2]);

/// Three layers, which must cost no more than one.
fn body_aspect() -> ecs_aspects::Result<Aspect> {
    let placed = Aspect::builder("placed")
        .with_default::<Transform>()
        .with_default::<Position>()
        .with_default::<Rotation>()
        .build()?;
    let moving = placed.extend("moving").with_default::<Velocity>().build()?;
    moving.extend("body").set(field!(Velocity.0), 1.0).build()
}

#[inline(always)]
fn body(x: usize) -> impl Bundle {
    let (position, velocity) = (Position(x as f32, [0.0; 2]), Velocity(1.0, [0.0; 2]));
    (
        Transform::default(),
        position,
        Rotation::default(),
        velocity,
    )
}

#[inline(always)]
fn point(x: usize) -> impl Bundle {
    (Position(x as f32, [0.0; 2]),)
}

#[inline(always)]
fn overridden(aspect: &Aspect, x: usize) -> Instance<impl Parts, impl Overrides> {
    aspect.instance().set(field!(Position.0), x as f32)
}

fn time(world: &mut World, fill: Fill) -> Duration {
    world.clear();
    let start = Instant::now();
    fill(black_box(world));
    let elapsed = start.elapsed();
    assert_eq!(world.query::<&Position>().len(), ENTITIES);
    elapsed
}

fn measure(criterion: &mut Criterion, name: &str, fills: [Fill; 3]) {
    let mut worlds = CASES.map(|_| new_world(true));
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(ENTITIES as u64));
    for ((case, world), fill) in CASES.into_iter().zip(&mut worlds).zip(fills) {
        group.bench_function(case, |bencher| {
            bencher.iter_custom(|rounds| (0..rounds).map(|_| time(world, fill)).sum());
        });
    }
    group.finish();

    // A filter on the command line may have left some out.
    if worlds.iter().all(|world| !world.is_empty()) {
        print_ratios(name, &mut worlds, fills);
    }
}

fn print_ratios(name: &str, worlds: &mut [World; 3], fills: [Fill; 3]) {
    let mut best = [Duration::MAX; 3];
    for _ in 0..ROUNDS {
        for ((best, world), fill) in best.iter_mut().zip(&mut *worlds).zip(fills) {
            *best = time(world, fill).min(*best);
        }
    }
    let [tuple, aspect, overridden] = best;
    println!(
        "{name} minima: tuple {tuple:.1?}, aspect {:.2} times that, override {:.2} times\n",
        aspect.div_duration_f64(tuple),
        overridden.div_duration_f64(tuple)
    );
}

fn repeat<R>(mut spawn: impl FnMut(usize) -> R) {
    for x in 0..ENTITIES {
        spawn(x);
    }
}

fn compare<B: Bundle>(criterion: &mut Criterion, aspect: &Aspect, tuple: impl Fn(usize) -> B) {
    let mut world = World::new();
    let pair = [world.spawn(tuple(0)), aspect.spawn(&mut world).unwrap()];
    let [from_tuple, from_aspect] = pair.map(|entity| world.components_of(entity).unwrap().len());
    assert_eq!(from_tuple, from_aspect, "both sides must do the same work");

    let name = |way| format!("{}_{way}", aspect.name());
    measure(
        criterion,
        &name("world"),
        [
            &|world| repeat(|x| world.spawn(tuple(x))),
            &|world| repeat(|_| aspect.spawn(world).unwrap()),
            &|world| repeat(|x| overridden(aspect, x).spawn(world).unwrap()),
        ],
    );
    // The flush is timed too.
    measure(
        criterion,
        &name("commands"),
        [
            &|world| world.apply(|queue| repeat(|x| queue.spawn(tuple(x)))),
            &|world| world.apply(|queue| repeat(|_| aspect.spawn(queue).unwrap())),
            &|world| world.apply(|queue| repeat(|x| overridden(aspect, x).spawn(queue).unwrap())),
        ],
    );
    let instances = || (0..ENTITIES).map(|x| overridden(aspect, x));
    measure(
        criterion,
        &name("batch"),
        [
            &|world| drop(world.spawn_batch((0..ENTITIES).map(&tuple))),
            &|world| drop(aspect.spawn_many(world, ENTITIES).unwrap()),
            &|world| drop(spawn_batch(world, instances()).unwrap()),
        ],
    );
}

fn main() -> ecs_aspects::Result {
    let mut criterion = Criterion::default()
        .sample_size(30)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    compare(&mut criterion, &body_aspect()?, body);
    let point_aspect = Aspect::builder("point")
        .with_default::<Position>()
        .build()?;
    compare(&mut criterion, &point_aspect, point);
    criterion.final_summary();
    Ok(())
}
