//! Replays that are cut, damaged or too large, and their files.

use std::fs::{self, File};

use ecs_core::{Recorder, Replay, ReplayFault};

use crate::replays::{digits_at_end, keypad, press, record};
use crate::support::*;

const KEYS: &str = "12.3..45.6";

fn sample() -> Vec<u8> {
    record(KEYS, |it| {
        it.with_setup("game").check_every(3).save_every(7)
    })
    .bytes()
}

#[track_caller]
fn fault_of(outcome: Result<Replay>) -> ReplayFault {
    match outcome {
        Err(Error::BadReplay { fault, .. }) => fault,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_replay_that_is_cut_at_any_byte_plays_what_it_has() -> Result {
    let (bytes, mut reached) = (sample(), Vec::new());
    for length in 0..=bytes.len() {
        let outcome = Replay::from_bytes(&bytes[..length]);
        if reached.is_empty() && outcome.is_err() {
            assert_eq!(fault_of(outcome), ReplayFault::Damaged);
            continue;
        }
        let replay = outcome?;
        let last = *replay.ticks().end();
        assert_eq!(replay.is_finished(), length == bytes.len());
        assert!((last.saturating_sub(3)..=last).contains(&replay.last_checked_tick()));
        assert_eq!(
            digits_at_end(replay)?,
            KEYS[..last as usize].replace('.', "")
        );
        reached.push(last);
    }
    reached.dedup();
    assert_eq!(reached, Vec::from_iter(0..=10));
    Ok(())
}

#[test]
fn zeros_that_a_power_failure_left_count_as_a_cut() -> Result {
    let mut bytes = record("123", |it| it).bytes();
    bytes.truncate(bytes.len() - 18);
    bytes.resize(4096, 0);
    let replay = Replay::from_bytes(bytes)?;
    assert!(!replay.is_finished());
    assert_eq!(digits_at_end(replay)?, "123");
    Ok(())
}

#[test]
fn damage_to_any_byte_is_refused() -> Result {
    let bytes = sample();
    for position in 0..bytes.len() {
        for flipped in [1, 2, 4, 0x80, 0xff, bytes[position].max(1)] {
            let mut damaged = bytes.clone();
            damaged[position] ^= flipped;
            match Replay::from_bytes(damaged) {
                // Only the mark of the end is lost.
                Ok(replay) => {
                    assert!(position >= bytes.len() - 14 && !replay.is_finished());
                    assert_eq!(digits_at_end(replay)?, "123456");
                }
                refused if position < 8 => assert_eq!(fault_of(refused), ReplayFault::NotAReplay),
                refused if (8..12).contains(&position) => {
                    assert_eq!(fault_of(refused), ReplayFault::Version)
                }
                refused => assert_eq!(fault_of(refused), ReplayFault::Damaged),
            }
        }
    }
    let twice = Replay::from_bytes(bytes.repeat(2));
    error_naming(twice, &["goes on after its end"]);
    Ok(())
}

/// A file of these records, with checks that fit them.
fn sealed_replay(records: &[&[u8]]) -> Result<Replay> {
    let (mut bytes, mut crc) = (sample()[..12].to_vec(), crc32fast::Hasher::new());
    crc.update(&bytes);
    for record in records {
        crc.update(record);
        bytes.extend(record.iter().chain([&(crc.clone().finalize() as u8)]));
    }
    Replay::from_bytes(bytes)
}

#[test]
fn records_that_contradict_each_other_are_refused() -> Result {
    let mut world = keypad();
    let (checksum, save) = (world.checksum()?, world.save(Encoding::Binary)?);
    let jump = |tick: u64| {
        postcard::to_allocvec(&(7u8, tick, checksum.to_le_bytes(), save.as_bytes())).unwrap()
    };
    let form = |tokens: &[u8]| {
        postcard::to_allocvec(&(3u8, [b"\x05Press\x01\x01", tokens].concat())).unwrap()
    };
    let (start, tick) = (&jump(0)[..], &[2, 0, 0][..]);
    let cases: [(&[&[u8]], _); 10] = [
        (&[&[1]], "does not start with a save"),
        (&[start, tick], "has no form"),
        (&[start, &[5, 1]], "goes back to a tick"),
        (&[&jump(u64::MAX)], "too high"),
        (&[&jump(3)], "of another tick"),
        (&[start, &form(&[3]), tick], "does not follow"),
        (&[start, &form(&[3]), &[2, 0, 2, 2, 2]], "does not follow"),
        (&[start, &form(&[11; 100_000]), tick], "does not follow"),
        (
            &[start, &form(&[12, 255, 255, 255, 255, 15]), tick],
            "does not follow",
        ),
        (
            &[start, &form(&vec![0; Replay::MAX_INPUT_BYTES]), tick],
            "limit",
        ),
    ];
    for (records, words) in cases {
        error_naming(sealed_replay(records).and_then(digits_at_end), &[words]);
    }
    let sound = sealed_replay(&[start, &form(&[3]), &[2, 0, 1, 8]])?;
    assert_eq!(digits_at_end(sound)?, "4");
    Ok(())
}

#[test]
fn a_file_has_each_tick_before_the_recording_is_finished() -> Result {
    let path = scratch_folder("replay-grows").join("run.replay");
    fs::write(&path, [7; 10_000]).unwrap();
    let mut world = keypad();
    world.record(Recorder::to_file(&path))?;
    assert_eq!(Replay::read(&path)?.ticks(), 0..=0);
    press(&mut world, "12")?;
    assert_eq!(digits_at_end(Replay::read(&path)?)?, "12");

    // A second recording finishes the first.
    world.record(Recorder::to_file(path.with_extension("next")))?;
    assert!(Replay::read(&path)?.is_finished());
    assert_eq!(Replay::read(path.with_extension("next"))?.ticks(), 2..=2);
    Ok(())
}

#[test]
fn a_recording_that_cannot_start_leaves_the_old_file() {
    #[derive(Component)]
    struct Undeclared;

    let path = scratch_folder("replay-refused").join("run.replay");
    fs::write(&path, "old").unwrap();
    let mut world = keypad();
    let nowhere = Recorder::to_file(path.with_file_name("absent/run.replay"));
    error_naming(
        world.record(nowhere),
        &["run.replay", "cannot write the replay"],
    );
    world.spawn(Undeclared);
    error_naming(world.record(Recorder::to_file(&path)), &["`Undeclared`"]);
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert!(world.recording().is_none());
}

#[test]
fn a_file_that_is_no_replay_is_refused_by_name() -> Result {
    let path = scratch_folder("replay-wrong").join("wrong");
    error_naming(Replay::read(&path), &["wrong", "cannot read the replay"]);
    for encoding in [Encoding::Binary, Encoding::Text] {
        keypad().save(encoding)?.write(&path)?;
        error_naming(
            Replay::read(&path),
            &["wrong", "not a replay", "load it as one"],
        );
    }

    let huge = File::create(&path).unwrap();
    huge.set_len(Replay::MAX_BYTES as u64 + 1).unwrap();
    assert_eq!(fault_of(Replay::read(&path)), ReplayFault::TooLarge);
    fs::remove_file(path).unwrap();
    Ok(())
}

#[test]
fn an_idle_tick_takes_two_bytes_and_a_key_five() {
    let size = |keys: &str| record(keys, |it| it.check_every(0)).bytes().len();
    assert_eq!(size("1.....") - size("1"), 5 * 2);
    assert_eq!(size("123456") - size("1"), 5 * 5);
}
