//! The figures in which `ecs-core` is compared with itself: memory, and how costs grow.

use std::time::Instant;

use ecs_benches::scaling::{
    Calls, add_remove, churned_for_loop, despawn, mixed_frame, reactive_among, scattered,
};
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

fn minima(trials: [Trial; 2], steps: u64) -> [f64; 2] {
    in_turns(trials, 25, steps).map(|all| all.into_iter().fold(f64::INFINITY, f64::min))
}

fn ratio_of_minima(trials: [Trial; 2], steps: u64) -> f64 {
    let [first, second] = minima(trials, steps);
    first / second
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

fn allocations_in_warm_frames() -> f64 {
    let mut trial = mixed_frame(50_000);
    samples(&mut trial, 400, 1).for_each(drop);
    let frames = (0..200).map(|_| {
        trial.prepare();
        allocation_counter::measure(|| trial.run(1)).count_total
    });
    frames.sum::<u64>() as f64
}

fn main() {
    // `cargo bench -- NAME` is meant for the criterion suites.
    if std::env::args()
        .skip(1)
        .any(|argument| !argument.starts_with('-'))
    {
        return;
    }
    let row = |figure: &str, value: f64| println!("| {figure} | {value:.2} |");
    println!("| figure | ours |\n|---|--:|");

    row(
        "Heap bytes per entity, with position and velocity, spawned one by one",
        heap_bytes_per_entity(|world, count| {
            (0..count)
                .for_each(|_| _ = world.spawn((Vector::<0>([0.0; 3]), Vector::<1>([0.0; 3]))));
        }),
    );
    row(
        "100 scattered matches among 1,000,000, against among 10,000",
        ratio_of_minima([scattered(1_000_000), scattered(10_000)], 20),
    );
    let for_each = CONTENDERS[0].trial(Workload::IterChurned);
    row(
        "A `for` loop against `for_each`, on `iter_churned`",
        ratio_of_minima([churned_for_loop(), for_each], 1),
    );
    row(
        "`reactive` with 200 more hooked filters, against none",
        ratio_of_minima([reactive_among(200), reactive_among(0)], 1),
    );

    let [large, mut usual] = in_turns([mixed_frame(500_000), mixed_frame(50_000)], 20, 1);
    row(
        "`mixed_frame` at ten times the entities",
        mean(&large) / mean(&usual),
    );
    usual.sort_by(f64::total_cmp);
    row(
        "The 99th-percentile `mixed_frame` against the mean",
        usual[usual.len() * 99 / 100] / mean(&usual),
    );
    row(
        "Allocations in 200 warm frames of `mixed_frame`",
        allocations_in_warm_frames(),
    );

    println!("\n| microseconds | batched | one call each |\n|---|--:|--:|");
    let calls = |figure: &str, trial: fn(Calls) -> Trial| {
        let trials = [Calls::Batched, Calls::OneByOne].map(trial);
        let [batched, single] = minima(trials, 1).map(|seconds| seconds * 1e6);
        println!("| {figure} | {batched:.0} | {single:.0} |");
    };
    calls("`add_remove`", |calls| add_remove(calls, false));
    calls("The same, in shuffled order", |calls| {
        add_remove(calls, true)
    });
    calls("`despawn`", despawn);
}
