//! Any records are either refused, or play and seek with no panic and to the same state each time.

#![no_main]

#[path = "../../../ecs-core/tests/fixtures/replay_game.rs"]
mod game;

use ecs_core::{Replay, Result};
use serde::Deserialize;

const HEADER: usize = 12;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(mut replay) = Replay::from_bytes(resealed(bytes)) {
        let [first, second] = [(); 2].map(|()| play(&mut replay).map_err(|it| it.to_string()));
        assert_eq!(first, second);
    }
});

/// Just enough of the format to find where a record ends.
#[derive(Deserialize)]
#[expect(dead_code, reason = "only the lengths matter")]
enum Record<'a> {
    End([u8; 12]),
    Idle,
    Tick(u32, &'a [u8]),
    Form(&'a [u8]),
    Check([u8; 8]),
    Back(u64),
    Setup(&'a [u8]),
    Jump(u64, [u8; 8], &'a [u8]),
    Keyframe([u8; 8], &'a [u8]),
}

/// Mends the check after each record, which would otherwise stop every mutation, and cuts off the end.
fn resealed(bytes: &[u8]) -> Vec<u8> {
    let (header, mut rest) = bytes.split_at(HEADER.min(bytes.len()));
    let (mut sealed, mut crc) = (header.to_vec(), crc32fast::Hasher::new());
    crc.update(header);
    while let Ok((record, after)) = postcard::take_from_bytes::<Record>(rest)
        && !matches!(record, Record::End(_))
    {
        let record = &rest[..rest.len() - after.len()];
        crc.update(record);
        sealed.extend(record.iter().chain([&(crc.clone().finalize() as u8)]));
        rest = after.get(1..).unwrap_or_default();
    }
    sealed
}

fn play(replay: &mut Replay) -> Result<u64> {
    let (mut world, (first, last)) = (game::game()?, replay.ticks().into_inner());
    replay.seek(&mut world, first)?;
    let played = replay.play_to(&mut world, last);
    replay.seek(&mut world, first.midpoint(last))?;
    played.and_then(|()| world.checksum())
}
