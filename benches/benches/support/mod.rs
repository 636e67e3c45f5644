//! What the suites that print a ratio share.

use std::time::{Duration, Instant};

use criterion::Criterion;

const ROUNDS: usize = 41;

/// Does one step each time it is called.
pub type Work = Box<dyn FnMut()>;

/// Two ways to do one job, of which the second should be faster.
pub struct Pair {
    pub name: &'static str,
    pub sides: [(&'static str, Work); 2],
}

/// Runs each side under criterion, and then prints the ratios. The filter `ratio` matches no
/// benchmark, so with it only the ratios are measured.
pub fn run(pairs: impl IntoIterator<Item = Pair>) {
    let mut criterion = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    let has_flag = |flag: &str| std::env::args().any(|argument| argument == flag);
    for mut pair in pairs {
        let mut group = criterion.benchmark_group(pair.name);
        for (side, step) in &mut pair.sides {
            group.bench_function(*side, |bencher| bencher.iter(&mut *step));
        }
        group.finish();
        if has_flag("--bench") && !has_flag("--list") {
            print_ratio(&mut pair);
        }
    }
    criterion.final_summary();
}

/// The sides take turns, so that whatever else the machine does falls on both alike.
fn print_ratio(pair: &mut Pair) {
    let mut samples = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        for ((_, step), samples) in pair.sides.iter_mut().zip(&mut samples) {
            samples.push(microseconds_per_step(step));
        }
    }
    let [slow, fast] = samples.map(|mut samples| {
        samples.sort_by(f64::total_cmp);
        samples[ROUNDS / 2]
    });
    let [(slow_name, _), (fast_name, _)] = pair.sides;
    println!(
        "{}: {slow_name} {slow:.1} µs / {fast_name} {fast:.1} µs = {:.2}",
        pair.name,
        slow / fast,
    );
}

fn microseconds_per_step(step: &mut dyn FnMut()) -> f64 {
    let (start, mut steps) = (Instant::now(), 0);
    while start.elapsed() < Duration::from_millis(20) {
        step();
        steps += 1;
    }
    start.elapsed().as_secs_f64() * 1e6 / f64::from(steps)
}
