//! What snapshots, restores and fingerprints cost. It prints a table.
//!
//! With the feature `peers`, the times in the world of `mixed_frame` are also given in frames of hecs.

use std::hint::black_box;
use std::time::Instant;

use ecs_benches::state::{MixedWorld, movers_among};
use ecs_benches::{CONTENDERS, Workload, new_world};
use ecs_core::prelude::*;
use ecs_core::{Key, Snapshot};

const ROUNDS: usize = 200;

fn microseconds<R>(work: impl FnOnce() -> R) -> f64 {
    let start = Instant::now();
    black_box(work());
    start.elapsed().as_secs_f64() * 1e6
}

/// The median of each of the times that a round gives.
fn medians<const N: usize>(mut round: impl FnMut() -> [f64; N]) -> [f64; N] {
    let rounds = Vec::from_iter((0..ROUNDS).map(|_| round()));
    std::array::from_fn(|figure| {
        let mut times = Vec::from_iter(rounds.iter().map(|it| it[figure]));
        *times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1
    })
}

fn hecs_frame() -> Option<f64> {
    let hecs = CONTENDERS.iter().find(|it| it.name == "hecs")?;
    let mut trial = hecs.trial(Workload::MixedFrame);
    let [frame] = medians(|| {
        trial.prepare();
        [microseconds(|| trial.run(1))]
    });
    Some(frame)
}

fn print_mixed(by_kind: bool) {
    let (mut mixed, mut snapshot) = (MixedWorld::new(by_kind), Snapshot::default());
    let times = medians(|| {
        let taking = microseconds(|| mixed.world.snapshot_into(&mut snapshot).unwrap());
        let printing = microseconds(|| snapshot.fingerprint().unwrap());
        let mut restoring = 0.0;
        mixed.advance_twice(Some(|world: &mut World| {
            restoring = microseconds(|| world.restore(&snapshot).unwrap());
        }));
        [taking, restoring, printing]
    });
    let names = [
        "A snapshot into reused memory",
        "A restore, one tick later",
        "`fingerprint` of that snapshot",
    ];
    let (ids, unit) = (mixed.world.ids(), hecs_frame());
    for (name, time) in names.into_iter().zip(times) {
        let frames = unit.map_or(String::new(), |unit| {
            format!(", {:.2} frames of hecs", time / unit)
        });
        println!("| {name}, in `mixed_frame` with `Ids::{ids:?}` | {time:.0} µs{frames} |");
    }
}

/// A snapshot after a tick, its fingerprint, and the restore after another tick.
fn times_of(mut world: World) -> [f64; 3] {
    let mut snapshot = Snapshot::default();
    medians(|| {
        world.tick().unwrap();
        let taking = microseconds(|| world.snapshot_into(&mut snapshot).unwrap());
        let printing = microseconds(|| snapshot.fingerprint().unwrap());
        world.tick().unwrap();
        [
            taking,
            printing,
            microseconds(|| world.restore(&snapshot).unwrap()),
        ]
    })
}

fn print_against(name: &str, worlds: [World; 2]) {
    let [large, small] = worlds.map(times_of);
    for (at, call) in ["A snapshot", "A fingerprint", "A restore"]
        .into_iter()
        .enumerate()
    {
        println!(
            "| {call} of {name} | {:.1} against {:.1} µs |",
            large[at], small[at]
        );
    }
}

fn bytes_kept_by<R>(work: impl FnOnce() -> R) -> f64 {
    let mut kept = None;
    allocation_counter::measure(|| kept = Some(work())).bytes_current as f64
}

fn print_history() {
    let [mut once, mut often] = [(); 2].map(|()| movers_among(5_000, 500_000));
    let one = bytes_kept_by(|| once.snapshot().unwrap());
    let all = bytes_kept_by(|| {
        often.keep_history(120, 1).unwrap();
        (0..240).for_each(|_| often.tick().unwrap());
    });
    println!(
        "| The memory of 120 ticks of history of that world, against one snapshot | {:.2} |",
        all / one
    );
}

/// 100 movers, after so many other entities have come and gone.
fn after(gone: usize) -> World {
    let mut world = movers_among(100, 0);
    let gone = world.spawn_columns(gone, |_| {});
    world.apply(|commands| gone.iter().for_each(|&it| commands.despawn(it)));
    world
}

fn with_keys(keys: usize) -> World {
    let mut world = movers_among(100, 0);
    world.spawn_batch((0..keys).map(|_| Key::generated("tree")));
    world
}

#[derive(Component, Clone, Copy, serde::Serialize, serde::Deserialize)]
#[component(save, track)]
struct Mood(u32);

#[derive(System)]
#[filter(changed: &Mood if Changed<Mood>)]
struct Observer;

impl Behavior for Observer {}

fn with_observers(observers: usize) -> World {
    let mut world = new_world(true);
    world.spawn_batch((0..100_000).map(Mood));
    for number in 0..observers {
        world
            .add_system(Observer.named(&format!("observer {number}")))
            .unwrap();
    }
    world
}

fn main() {
    // A filter is meant for another suite.
    if std::env::args()
        .skip(1)
        .any(|it| !it.starts_with('-') && it != "rollback")
    {
        return;
    }
    println!("| figure | ours |\n|---|--:|");
    print_mixed(true);
    print_mixed(false);
    let still = "5,000 movers among 500,000 still entities, against the movers alone";
    print_against(
        still,
        [movers_among(5_000, 500_000), movers_among(5_000, 0)],
    );
    print_history();
    print_against(
        "100 movers after 1,000,000 have gone, against none",
        [after(1_000_000), after(0)],
    );
    print_against(
        "100 movers beside 1,000,000 keys, against none",
        [with_keys(1_000_000), with_keys(0)],
    );
    print_against(
        "100,000 values with 1,000 observers, against 100",
        [with_observers(1_000), with_observers(100)],
    );
}
