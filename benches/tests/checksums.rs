//! Every contender does the work of every workload, and does the same work as the others.

use ecs_benches::{CONTENDERS, Workload};

fn check(workload: Workload) {
    let contenders = CONTENDERS.iter().filter(|who| who.takes_part_in(workload));
    let results: Vec<_> = contenders
        .map(|contender| {
            let mut trial = contender.trial(workload);
            trial.prepare();
            let before = trial.checksum();
            trial.run(1);
            (contender.name, [before, trial.checksum()])
        })
        .collect();

    let (_, expected @ [before, after]) = results[0];
    assert!(results.len() >= 2, "nothing to compare `{workload}` with");
    assert_ne!(
        before, after,
        "the checksum misses the work of `{workload}`"
    );
    for (name, checksums) in results {
        assert_eq!(checksums, expected, "`{name}` differs on `{workload}`");
    }
}

#[test]
fn the_small_workloads_agree() {
    // The first two are the same code as `iter2` and `mixed_frame`, and slow in a debug build.
    let elsewhere = [
        Workload::Iter2Million,
        Workload::MixedQueries,
        Workload::MixedFrame,
    ];
    let small = Workload::all().iter().filter(|it| !elsewhere.contains(it));
    small.copied().for_each(check);
}

#[test]
fn the_mixed_frame_agrees() {
    check(Workload::MixedFrame);
}
