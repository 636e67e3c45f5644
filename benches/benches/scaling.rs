//! The figures in which `ecs-core` is compared with itself: memory, and how costs grow.
//!
//! Arguments select the figures whose names contain them, as with criterion. The two sides of a
//! ratio take turns, so that whatever else the machine does falls on both alike.

use std::time::Instant;

use ecs_benches::scaling::*;
use ecs_benches::schedule::add_systems_with_rules;
use ecs_benches::{CONTENDERS, Trial, Workload, new_world};
use ecs_core::prelude::*;

#[derive(Component)]
struct Vector<const KIND: u8>(#[expect(dead_code, reason = "only its size counts")] [f32; 3]);

/// Seconds for each of some steps.
fn samples(trial: &mut Trial, count: usize, steps: u64) -> impl Iterator<Item = f64> {
    (0..count).map(move |_| {
        trial.prepare();
        let start = Instant::now();
        trial.run(steps);
        start.elapsed().as_secs_f64()
    })
}

/// The samples of two trials that take turns.
fn in_turns(mut trials: [Trial; 2], turns: usize, steps: u64) -> [Vec<f64>; 2] {
    let mut all = [Vec::new(), Vec::new()];
    for _ in 0..turns {
        for (trial, all) in trials.iter_mut().zip(&mut all) {
            all.extend(samples(trial, 20, steps));
        }
    }
    all
}

fn ratio_of_minima(trials: [Trial; 2], steps: u64) -> f64 {
    let all = in_turns(trials, 25, steps);
    let [first, second] = all.map(|all| all.into_iter().fold(f64::INFINITY, f64::min));
    first / second
}

fn ratio_of_means(trials: [Trial; 2]) -> f64 {
    let [first, second] = in_turns(trials, 20, 1);
    mean(&first) / mean(&second)
}

fn mean(samples: &[f64]) -> f64 {
    samples.iter().sum::<f64>() / samples.len() as f64
}

fn heap_bytes_per_entity(spawn: fn(&mut World, usize)) -> f64 {
    const ENTITIES: usize = 1_000_000;
    let mut kept = None;
    let heap = allocation_counter::measure(|| spawn(kept.insert(new_world(true)), ENTITIES));
    heap.bytes_current as f64 / ENTITIES as f64
}

fn ours(workload: Workload) -> Trial {
    CONTENDERS[0].trial(workload)
}

fn mover() -> impl Bundle {
    (Vector::<0>([0.0; 3]), Vector::<1>([0.0; 3]))
}

fn slow_frame_against_mean() -> f64 {
    let mut frames: Vec<_> = samples(&mut mixed_frame(50_000), 400, 1).collect();
    frames.sort_by(f64::total_cmp);
    frames[frames.len() * 99 / 100] / mean(&frames)
}

/// Each tick counts with its best of five equal runs. A spike of the library's comes in the same tick
/// every time, and one of the machine's does not.
fn worst_tick_against_median() -> f64 {
    const TICKS: usize = 200;
    let mut ticks = [f64::INFINITY; TICKS];
    for _ in 0..5 {
        for (best, seconds) in ticks
            .iter_mut()
            .zip(samples(&mut large_component(), TICKS, 1))
        {
            *best = best.min(seconds);
        }
    }
    ticks.sort_by(f64::total_cmp);
    ticks[TICKS - 1] / ticks[TICKS / 2]
}

fn allocations_in_warm_frames() -> f64 {
    let mut trial = mixed_frame(50_000);
    samples(&mut trial, 400, 1).for_each(drop);
    let frames = (0..200).map(|_| {
        trial.prepare();
        allocation_counter::measure(|| trial.run(1)).count_total
    });
    frames.sum::<u64>() as f64
}

/// A name, a description, and how it is measured.
type Figure = (&'static str, &'static str, fn() -> f64);

const FIGURES: &[Figure] = &[
    (
        "heap_single",
        "Heap bytes per entity, for 1,000,000 with position and velocity",
        || heap_bytes_per_entity(|world, count| (0..count).for_each(|_| _ = world.spawn(mover()))),
    ),
    ("heap_batch", "The same, spawned in one batch", || {
        heap_bytes_per_entity(|world, count| _ = world.spawn_batch((0..count).map(|_| mover())))
    }),
    (
        "scattered",
        "100 scattered matches among 1,000,000, against among 10,000",
        || ratio_of_minima([scattered(1_000_000), scattered(10_000)], 20),
    ),
    (
        "for_iter2",
        "A `for` loop against `for_each`, on `iter2`",
        || ratio_of_minima([iter2_for_loop(), ours(Workload::Iter2)], 8),
    ),
    (
        "for_churned",
        "A `for` loop against `for_each`, on `iter_churned`",
        || ratio_of_minima([churned_for_loop(), ours(Workload::IterChurned)], 1),
    ),
    (
        "for_calm",
        "`for` loops against `for_each`, on `calm_frame`",
        || ratio_of_means([calm_for_loops(), ours(Workload::CalmFrame)]),
    ),
    (
        "commands_add_remove",
        "`add_remove` through commands, against direct calls",
        || ratio_of_minima([add_remove_by_commands(), ours(Workload::AddRemove)], 1),
    ),
    (
        "commands_despawn",
        "`despawn` through commands, against direct calls",
        || ratio_of_minima([ours(Workload::Despawn), despawn_directly()], 1),
    ),
    (
        "shuffled_column",
        "`add_remove_column` against `add_remove`, on shuffled ids",
        || ratio_of_minima([true, false].map(add_remove_shuffled), 1),
    ),
    (
        "bystanders",
        "`reactive` with 200 more hooked filters, against none",
        || ratio_of_minima([reactive_among(200), reactive_among(0)], 1),
    ),
    (
        "index_upkeep",
        "An index's upkeep after 1% of 100,000 values changed, against building a `HashMap`",
        || ratio_of_minima([true, false].map(lookup_after_changes), 1),
    ),
    ("tenfold", "`mixed_frame` at ten times the entities", || {
        ratio_of_means([mixed_frame(500_000), mixed_frame(50_000)])
    }),
    (
        "slow_frame",
        "The 99th-percentile `mixed_frame` against the mean",
        slow_frame_against_mean,
    ),
    (
        "worst_tick",
        "The worst tick against the median, with a 4 KiB component that moves between entities",
        worst_tick_against_median,
    ),
    (
        "add_systems",
        "Milliseconds to add 1,000 systems with three rules each, and run a tick",
        || {
            let times = (0..10).map(|_| add_systems_with_rules(1000).as_secs_f64());
            times.fold(f64::INFINITY, f64::min) * 1e3
        },
    ),
    (
        "allocations",
        "Allocations in 200 warm frames of `mixed_frame`",
        allocations_in_warm_frames,
    ),
];

fn main() {
    let mut filters: Vec<_> = std::env::args().skip(1).collect();
    filters.retain(|argument| !argument.starts_with('-'));
    let mut figures = FIGURES.to_vec();
    figures.retain(|(name, ..)| filters.is_empty() || filters.iter().any(|it| name.contains(it)));
    // A filter that matches nothing is meant for another suite.
    if !figures.is_empty() {
        println!("| name | figure | ours |\n|---|---|--:|");
    }
    for (name, description, measure) in figures {
        println!("| {name} | {description} | {:.2} |", measure());
    }
}
