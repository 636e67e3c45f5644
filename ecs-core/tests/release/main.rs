//! Seeded random play must show what it showed in the release, commit b922092.
//!
//! `digests.txt` has a line for each stage of each play, with a digest for each aspect of what
//! could be seen. No test writes it. To find the first fact that differs, set `ECS_TRACE_DIR` to a
//! folder, run these tests with and without your change, and compare the traces.
//!
//! A change to the play itself needs new digests, and they must come from the release: copy this
//! folder into a checkout of it, make the traces there, and keep their lines that start with `=`:
//!
//! ```sh
//! cat "$ECS_TRACE_DIR"/*-threads-1.txt | sed -n 's/^= //p' | LC_ALL=C sort -s -k1,1 >digests.txt
//! ```
//!
//! What `docs/compatibility.md` leaves open is not recorded, and neither is the order of
//! destructors, except within a subtree.

mod bulk;
mod commands;
mod components;
mod dice;
mod frames;
mod hooks;
mod play;
mod single;
mod state;
mod systems;
mod trace;

use std::ops::RangeInclusive;

use hooks::Hooks;
use play::{Play, STAGES};

const DIGESTS: &str = include_str!("digests.txt");

const SMALL: usize = 40;
/// More than one page of 4096 indices.
const LARGE: usize = 4500;

/// Plays, and describes the first stage that differs from the release.
fn difference(hooks: Hooks, size: usize, seed: u64, threads: usize) -> Option<String> {
    let name = format!("{}-{size}-seed-{seed}", hooks.name());
    trace::start(&format!("{name}-threads-{threads}"));
    let mut play = Play::new(hooks, size, seed, threads);
    let mut recorded = DIGESTS
        .lines()
        .filter(|line| line.split(' ').next() == Some(&name));
    let mut first_difference = None;
    for stage in STAGES {
        play.run(stage);
        let seen = trace::end_stage(&format!("{name} {}", stage.name));
        let expected = recorded.next().unwrap_or_default();
        if seen != expected && first_difference.is_none() {
            let aspects = (seen.split(' ').skip(2))
                .filter(|digest| !expected.split(' ').any(|other| other == *digest))
                .filter_map(|digest| digest.split('=').next());
            first_difference = Some(format!(
                "{name} on {threads} thread(s) first differs in the stage `{}`, in {:?}\n\
                 release: {expected}\n    now: {seen}",
                stage.name,
                Vec::from_iter(aspects),
            ));
            if !trace::is_written() {
                break;
            }
        }
    }
    first_difference.or_else(|| Some(format!("not played: {}", recorded.next()?)))
}

fn check(hooks: Hooks, size: usize, seeds: RangeInclusive<u64>, threads: usize) {
    let differences =
        Vec::from_iter(seeds.filter_map(|seed| difference(hooks, size, seed, threads)));
    assert!(differences.is_empty(), "{}", differences.join("\n\n"));
}

#[test]
fn small_worlds_without_hooks() {
    check(Hooks::None, SMALL, 1..=3, 1);
}

#[test]
fn a_large_world_without_hooks() {
    check(Hooks::None, LARGE, 1..=1, 1);
}

#[test]
fn small_worlds_with_plain_hooks() {
    check(Hooks::Plain, SMALL, 1..=3, 1);
}

#[test]
fn a_large_world_with_plain_hooks() {
    check(Hooks::Plain, LARGE, 1..=1, 1);
}

#[test]
fn small_worlds_with_negated_hooks() {
    check(Hooks::Negated, SMALL, 1..=3, 1);
}

#[test]
fn a_large_world_with_negated_hooks() {
    check(Hooks::Negated, LARGE, 1..=1, 1);
}

#[test]
fn small_worlds_with_hooks_on_every_entity() {
    check(Hooks::All, SMALL, 1..=3, 1);
}

#[test]
fn a_large_world_with_hooks_on_every_entity() {
    check(Hooks::All, LARGE, 1..=1, 1);
}

#[test]
fn two_threads_give_the_same_digests() {
    check(Hooks::None, SMALL, 1..=1, 2);
    check(Hooks::All, SMALL, 1..=1, 2);
    check(Hooks::Plain, LARGE, 1..=1, 2);
}
