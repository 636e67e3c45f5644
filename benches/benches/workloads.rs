//! Every workload under criterion, as `workload/contender`.

use std::time::{Duration, Instant};

use criterion::Criterion;
use ecs_benches::{CONTENDERS, Trial, Workload};

fn time(trial: &mut Trial, steps: u64) -> Duration {
    trial.prepare();
    let start = Instant::now();
    trial.run(steps);
    start.elapsed()
}

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    for &workload in Workload::all() {
        let mut group = criterion.benchmark_group(workload.to_string());
        for contender in CONTENDERS.iter().filter(|who| who.takes_part_in(workload)) {
            // Built on demand, so that a filtered run does not wait for the other worlds.
            let mut trial = None;
            group.bench_function(contender.name, |bencher| {
                let trial = trial.get_or_insert_with(|| contender.trial(workload));
                bencher.iter_custom(|steps| match workload.plan().batch {
                    Some(_) => time(trial, steps),
                    None => (0..steps).map(|_| time(trial, 1)).sum(),
                });
            });
        }
        group.finish();
    }
    criterion.final_summary();
}
