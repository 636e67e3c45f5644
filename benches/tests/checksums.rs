//! Every contender does the work of every workload, and does the same work as the others.

use ecs_benches::{CONTENDERS, Setup, Workload};

/// Returns the checksum after one step.
fn check(setup: Setup) -> u64 {
    let workload = setup.workload;
    let contenders = CONTENDERS.iter().filter(|who| who.takes_part_in(workload));
    let results: Vec<_> = contenders
        .map(|contender| {
            let mut trial = contender.trial(setup);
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
    after
}

/// The frames differ only in their numbers, and are slow at full size in a debug build.
fn small(workload: Workload) -> Setup {
    Setup {
        entities: Some(Setup::FEWEST_ENTITIES),
        ..workload.into()
    }
}

#[test]
fn the_small_workloads_agree() {
    // `iter2_1m` is the same code as `iter2`.
    for &workload in Workload::all() {
        if workload != Workload::Iter2Million {
            check(small(workload));
        }
    }
}

#[test]
fn the_mixed_frame_agrees() {
    check(Workload::MixedFrame.into());
}

#[test]
fn another_seed_gives_another_world() {
    let setup = small(Workload::SmallFrame);
    assert_ne!(check(setup), check(Setup { seed: 1, ..setup }));
}

#[test]
fn the_ends_of_the_sweep_agree() {
    let [still, .., busiest] = small(Workload::MixedFrame).sweep();
    assert_ne!(check(still), check(busiest));
}
