//! Any bytes are either refused, with the world as it was, or give a world that saves, loads and runs.

#![no_main]

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../../ecs-core/tests/fixtures/game.rs"]
mod game;

use ecs_core::{Encoding, EntityKind, Key, Result, Save, World};
use game::fixture_world;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let save = Save::from_bytes(resealed(bytes));
    let save = if bytes.len().is_multiple_of(2) {
        save
    } else {
        save.skip_unknown()
    };
    check(|world| world.load(&save).map(drop)).unwrap();
    check(|world| world.merge(&save).map(drop)).unwrap();
});

/// Mends the length and the CRC of a binary save, which would otherwise stop every mutation.
fn resealed(bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    if let Some((header @ [0xEC, ..], body)) = bytes.split_at_mut_checked(24) {
        header[12..20].copy_from_slice(&(body.len() as u64).to_le_bytes());
        header[20..].copy_from_slice(&crc32fast::hash(body).to_le_bytes());
    }
    bytes
}

fn check(read: impl FnOnce(&mut World) -> Result) -> Result {
    let mut world = fixture_world()?;
    world.spawn(Key::new("native"));
    let before = world.checksum()?;
    if let Err(error) = read(&mut world) {
        assert!(!error.to_string().contains(char::is_control), "{error:?}");
        assert_eq!(world.checksum()?, before);
        return Ok(());
    }
    let mut copies = Vec::new();
    for encoding in [Encoding::Binary, Encoding::Text] {
        let mut copy = fixture_world()?;
        copy.load(&world.save(encoding)?)?;
        copies.push(copy);
    }
    let expected = future(world)?;
    for copy in copies {
        assert_eq!(future(copy)?, expected);
    }
    Ok(())
}

fn future(mut world: World) -> Result<u64> {
    world.spawn_batch([(); 4].map(|()| Key::generated("wing")));
    // Enough for the kind to need a block of its own.
    world.spawn_batch([EntityKind::named("orc"); 100]);
    world.create_buffer(vec![7_u16]);
    // A system may lack its resource.
    _ = world.tick();
    world.clear();
    world.checksum()
}
