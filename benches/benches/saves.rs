//! Saving and loading at three sizes, to show that the cost for each item stays level.
//!
//! With the filter `table`, criterion runs nothing, and only the table is printed. Memory is in it
//! on Linux.

use std::fs;
use std::time::{Duration, Instant};

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use ecs_core::prelude::*;
use ecs_core::{Encoding, Save};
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

fn main() {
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
