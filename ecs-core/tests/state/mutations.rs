//! Randomly damaged saves never panic or allocate much, and those that load give a sound world.

use rand_pcg::Pcg32;
use rand_pcg::rand_core::SeedableRng;

use crate::fixtures::{binary_fixture, fixture_world, text_fixture};
use crate::game::below;
use crate::memory::peak_bytes_in;
use crate::support::*;

fn splice(bytes: &mut Vec<u8>, dice: &mut Pcg32, pieces: &[&[u8]]) {
    let start = below(dice, bytes.len());
    let end = (start + below(dice, 3)).min(bytes.len());
    let piece = match below(dice, 4) {
        0 => vec![below(dice, 256) as u8],
        1 => bytes[below(dice, bytes.len())..]
            .iter()
            .take(below(dice, 30))
            .copied()
            .collect(),
        _ => pieces[below(dice, pieces.len())].to_vec(),
    };
    bytes.splice(start..end, piece);
}

/// Returns whether the save was accepted.
fn survive(save: &Save, read: fn(&mut World, &Save) -> Result) -> Result<bool> {
    let mut world = fixture_world()?;
    world.spawn(Key::new("native"));
    let before = world.checksum()?;
    let (result, peak) = peak_bytes_in(|| read(&mut world, save));
    assert!(peak < 4 << 20, "{peak} bytes");
    if let Err(error) = result {
        assert!(!error.to_string().contains(char::is_control), "{error:?}");
        assert_eq!(world.checksum()?, before);
        return Ok(false);
    }
    let mut again = fixture_world()?;
    again.load(&world.save(Encoding::Binary)?)?;
    let [first, second] = [world, again].map(|mut world| {
        world.spawn_batch([(); 4].map(|()| Key::generated("wing")));
        let buffer = world.create_buffer(vec![7u16]);
        assert_eq!(world.buffer(buffer), Some(&[7][..]));
        // A system may lack its resource.
        _ = (world.update(0.1), world.tick());
        world.clear();
        world.checksum()
    });
    assert_eq!(first?, second?);
    Ok(true)
}

fn mutate(rounds: u64, damaged: impl Fn(&mut Pcg32) -> Save) {
    let mut accepted = 0;
    for seed in 0..rounds {
        let save = damaged(&mut Pcg32::seed_from_u64(seed));
        let save = if seed % 2 == 0 {
            save
        } else {
            save.skip_unknown()
        };
        let loaded = survive(&save, |world, save| world.load(save).map(drop));
        let merged = survive(&save, |world, save| world.merge(save).map(drop));
        assert!(
            loaded.is_ok() && merged.is_ok(),
            "seed {seed}: {loaded:?} {merged:?}"
        );
        accepted += u64::from(loaded == Ok(true));
    }
    assert!(
        (rounds / 50..rounds * 9 / 10).contains(&accepted),
        "{accepted}"
    );
}

#[test]
fn binary_with_its_integrity_check_repaired() {
    mutate_binary(1, 2_500);
    mutate_binary(2, 1_500);
}

fn mutate_binary(format: u32, rounds: u64) {
    let file = binary_fixture(format);
    mutate(rounds, |dice| {
        let mut body = file[HEADER..].to_vec();
        for _ in 0..=below(dice, 2) {
            let at = below(dice, body.len());
            match below(dice, 3) {
                0 => body[at] = below(dice, 16) as u8,
                1 => body[at] ^= 1 << below(dice, 8),
                _ => splice(
                    &mut body,
                    dice,
                    &[b"", b"\xff\xff\xff\xff\x0f", b"\xff\xff\xff\x07", &[255; 9]],
                ),
            }
        }
        sealed(&body)
    });
}

#[test]
fn text() {
    mutate_text(1, 1_200);
    mutate_text(2, 200);
}

fn mutate_text(format: u32, rounds: u64) {
    let pieces =
        "( ) [ ] { } \" ' , : \\ /* // r#\" - . NaN None Some( é 4294967295 1e999 #![enable(";
    let pieces = Vec::from_iter(pieces.split(' ').map(str::as_bytes));
    let text = text_fixture(format);
    mutate(rounds, |dice| {
        let mut lines = Vec::from_iter(text.split_inclusive('\n'));
        let (from, to) = (below(dice, lines.len()), below(dice, lines.len()));
        let kind = below(dice, 6);
        match kind {
            0 => _ = lines.remove(from),
            1 => lines.insert(from, lines[from]),
            2 => lines[to] = lines[from],
            _ => {}
        }
        let mut bytes = lines.concat().into_bytes();
        if kind == 3 {
            let digits = Vec::from_iter(bytes.iter_mut().filter(|byte| byte.is_ascii_digit()));
            let at = below(dice, digits.len());
            *digits.into_iter().nth(at).unwrap() = b'0' + below(dice, 10) as u8;
        } else if kind > 3 {
            splice(&mut bytes, dice, &pieces);
        }
        Save::from_bytes(bytes)
    });
}
