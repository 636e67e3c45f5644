//! Saving and loading at three sizes, to show that the cost for each item stays level.
//!
//! With the filter `table`, criterion runs nothing, and only a table of that is printed. With `state`,
//! it is a table for a tile map and for the world of `mixed_frame`, whose times the feature `peers`
//! also gives in frames of hecs. Memory is in them on Linux.

use std::fs;
use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use ecs_benches::state::MixedWorld;
use ecs_benches::{CONTENDERS, Workload};
use ecs_core::prelude::*;
use ecs_core::{Element, Encoding, Save};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Position {
    x: f32,
    y: f32,
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Health(u32);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Story(String);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Route(Vec<(f32, String)>);

type Fill = fn(&mut World, u32);

const CASES: [(&str, Fill); 3] = [
    ("entities", |world, count| {
        let position = |n| Position {
            x: n as f32 * 0.1,
            y: 1.5,
        };
        world.spawn_batch((0..count).map(|n| (position(n), Health(n))));
    }),
    ("long_string", |world, count| {
        world.spawn(Story("a \"line\"\n".repeat(count as usize)));
    }),
    ("long_list", |world, count| {
        world.spawn(Route(
            (0..count)
                .map(|n| (n as f32 * 0.1, "stop".into()))
                .collect(),
        ));
    }),
];

fn new_world() -> World {
    let mut world = World::new();
    world.register::<(Position, Health, Story, Route)>();
    world
}

fn load(save: &Save) -> World {
    let mut world = new_world();
    world.load(save).unwrap();
    world
}

fn each_case(mut run: impl FnMut(String, u32, &dyn Fn() -> World, Encoding)) {
    for (name, fill) in CASES {
        for encoding in [Encoding::Binary, Encoding::Text] {
            for count in [10_000, 100_000, 1_000_000] {
                let filled = || {
                    let mut world = new_world();
                    fill(&mut world, count);
                    world
                };
                run(format!("{name}/{encoding:?}"), count, &filled, encoding);
            }
        }
    }
}

/// The most memory that the process has held since the last call.
fn take_peak_bytes() -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))?;
    fs::write("/proc/self/clear_refs", "5").ok()?;
    Some(line.split_whitespace().next()?.parse::<f64>().ok()? * 1024.0)
}

/// This thread's processor time where there is such a clock, which other programs disturb less.
fn seconds_in<R>(work: impl FnOnce() -> R) -> (R, f64) {
    let start = Instant::now();
    let now = || -> Duration {
        #[cfg(unix)]
        if let Ok(time) =
            rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime).try_into()
        {
            return time;
        }
        start.elapsed()
    };
    let before = now();
    (work(), (now() - before).as_secs_f64())
}

fn print_row(name: String, count: u32, filled: &dyn Fn() -> World, encoding: Encoding) {
    let (mut world, each) = (filled(), f64::from(count).recip());
    take_peak_bytes();
    let (save, saving) = seconds_in(|| world.save(encoding).unwrap());
    let save_peak = take_peak_bytes().unwrap_or(f64::NAN);
    drop(world);
    take_peak_bytes();
    let (_, loading) = seconds_in(|| load(&save));
    let load_peak = take_peak_bytes().unwrap_or(f64::NAN);
    println!(
        "{name:18} {count:7}: each {:4.0} ns to save, {:4.0} ns to load, {:4.1} bytes; peaks {:3.0} and {:3.0} MB",
        saving * 1e9 * each,
        loading * 1e9 * each,
        save.as_bytes().len() as f64 * each,
        save_peak / 1e6,
        load_peak / 1e6,
    );
}

#[derive(Element, Clone, Copy, Serialize, Deserialize)]
#[element(save)]
struct Tile {
    kind: u8,
    height: u8,
}

/// Its peaks include the map itself, and the save.
fn print_tile_map() {
    const TILES: usize = 4096 * 4096;
    let peak = || take_peak_bytes().unwrap_or(f64::NAN);
    let (idle, data) = (peak(), (TILES * size_of::<Tile>()) as f64);
    let tile = |position: usize| {
        let [kind, height, ..] = position.wrapping_mul(40_503).to_le_bytes();
        Tile { kind, height }
    };
    let mut world = World::new();
    world.create_buffer(Vec::from_iter((0..TILES).map(tile)));
    let (save, saving) = seconds_in(|| world.save(Encoding::Binary).unwrap());
    let save_peak = peak();
    let (_, loading) = seconds_in(|| world.load(&save).unwrap());
    let rows = [
        ("A binary save", saving, save_peak),
        ("Its load", loading, peak()),
    ];
    let size = save.as_bytes().len() as f64 / data;
    println!("| The file of a map of 4096 by 4096 two-byte tiles, against its data | {size:.2} |");
    for (name, seconds, peak) in rows {
        let (milliseconds, peak) = (seconds * 1e3, (peak - idle) / data);
        println!("| {name} | {milliseconds:.0} ms, with a peak of {peak:.1} times the data |");
    }
}

fn print_mixed(by_kind: bool) {
    const ROUNDS: usize = 41;
    let hecs = CONTENDERS.iter().find(|it| it.name == "hecs");
    let mut hecs = hecs.map(|it| it.trial(Workload::MixedFrame));
    let (mut mixed, mut other) = (MixedWorld::new(by_kind), MixedWorld::new(by_kind).world);
    let rounds = [(); ROUNDS].map(|()| {
        mixed.advance();
        let (_, summing) = seconds_in(|| black_box(mixed.world.checksum().unwrap()));
        mixed.advance();
        let (save, saving) = seconds_in(|| mixed.world.save(Encoding::Binary).unwrap());
        let (_, loading) = seconds_in(|| other.load(&save).unwrap());
        // The first frames bring its world back into the cache.
        let frames = hecs.iter_mut().flat_map(|hecs| {
            [(); 3].map(|()| {
                hecs.prepare();
                seconds_in(|| hecs.run(1)).1
            })
        });
        [summing, saving, loading, frames.last().unwrap_or(f64::NAN)]
    });
    let [times @ .., unit] = [0, 1, 2, 3].map(|figure| {
        let mut times = rounds.map(|it| it[figure]);
        *times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1
    });
    let ids = mixed.world.ids();
    for (name, time) in ["`checksum`", "A binary save", "Its load"]
        .iter()
        .zip(times)
    {
        let frames = hecs
            .as_ref()
            .map(|_| format!(", {:.1} frames of hecs", time / unit));
        let (milliseconds, frames) = (time * 1e3, frames.unwrap_or_default());
        println!("| {name}, in `mixed_frame` with `Ids::{ids:?}` | {milliseconds:.1} ms{frames} |");
    }
}

fn main() {
    if std::env::args().any(|argument| argument == "state") {
        println!("| figure | ours |\n|---|--:|");
        print_tile_map();
        return [true, false].into_iter().for_each(print_mixed);
    }
    if std::env::args().any(|argument| argument == "table") {
        return each_case(print_row);
    }
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    let is_measuring = std::env::args().any(|argument| argument == "--bench");
    each_case(|name, count, filled, encoding| {
        if !is_measuring && count > 10_000 {
            return;
        }
        let mut group = criterion.benchmark_group(name);
        group
            .sampling_mode(SamplingMode::Flat)
            .throughput(Throughput::Elements(count.into()));
        group.bench_function(BenchmarkId::new("save", count), |bencher| {
            let mut world = filled();
            bencher.iter(|| world.save(encoding).unwrap());
        });
        group.bench_function(BenchmarkId::new("load", count), |bencher| {
            let save = filled().save(encoding).unwrap();
            bencher.iter_with_large_drop(|| load(&save));
        });
    });
    criterion.final_summary();
}
