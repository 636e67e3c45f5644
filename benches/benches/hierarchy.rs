//! The operations of the hierarchy, and lookup by key.

use std::hint::black_box;
use std::time::Duration;

use criterion::{BatchSize, Criterion};
use ecs_core::Key;
use ecs_core::prelude::*;

const NODES: usize = 100_000;

#[derive(Component)]
struct Offset(f32);

#[derive(Component)]
struct Position(f32);

fn unlinked(nodes: usize) -> (World, Vec<Entity>) {
    let mut world = World::new();
    let ids = world.spawn_batch((0..nodes).map(|_| (Offset(1.0), Position(0.0))));
    (world, ids)
}

/// Makes the first entity the root of a tree in which each parent has `fan` children.
fn link(world: &mut World, ids: &[Entity], fan: usize) {
    for (position, &child) in ids[1..].iter().enumerate() {
        world.set_parent(child, ids[position / fan]).unwrap();
    }
}

fn tree(nodes: usize, fan: usize) -> (World, Vec<Entity>) {
    let (mut world, ids) = unlinked(nodes);
    link(&mut world, &ids, fan);
    (world, ids)
}

fn whole_trees(criterion: &mut Criterion) {
    for (shape, fan) in [("chain", 1), ("bushy", 4), ("flat", NODES)] {
        let mut group = criterion.benchmark_group(format!("{shape}_of_{NODES}"));
        group.bench_function("link", |bencher| {
            bencher.iter_batched_ref(
                || unlinked(NODES),
                |(world, ids)| link(world, ids, fan),
                BatchSize::PerIteration,
            );
        });
        let (mut world, ids) = tree(NODES, fan);
        group.bench_function("descendants", |bencher| {
            bencher.iter(|| world.hierarchy().descendants(black_box(ids[0])).count());
        });
        group.bench_function("parents_first", |bencher| {
            let mut nodes = world.query_mut::<(&Offset, &mut Position)>().unwrap();
            bencher.iter(|| {
                nodes.each_parents_first(|(offset, position), parent| {
                    position.0 = offset.0 + parent.map_or(0.0, |(_, origin)| origin.0);
                });
            });
        });
        group.bench_function("despawn", |bencher| {
            bencher.iter_batched_ref(
                || tree(NODES, fan),
                |(world, ids)| world.despawn(ids[0]).unwrap(),
                BatchSize::PerIteration,
            );
        });
    }
}

/// Neither should depend on how many others there are.
fn constant_time(criterion: &mut Criterion) {
    for count in [1000, 1_000_000] {
        let (mut world, ids) = tree(count + 1, count);
        let (middle, next) = (ids[count / 2], ids[count / 2 + 1]);
        criterion.bench_function(&format!("unlink_and_relink/{count}"), |bencher| {
            bencher.iter(|| {
                world.clear_parent(black_box(middle)).unwrap();
                world.move_before(middle, next).unwrap();
            });
        });
        for &entity in &ids {
            world.set_key(entity, Key::generated("rat")).unwrap();
        }
        criterion.bench_function(&format!("find_key/{count}"), |bencher| {
            bencher.iter(|| world.keys().find(black_box("rat#500")).unwrap());
        });
    }
}

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    whole_trees(&mut criterion);
    constant_time(&mut criterion);
    criterion.final_summary();
}
