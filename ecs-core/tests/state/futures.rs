//! Random play, a jump back to a random point, and the same future twice.

use rand_pcg::Pcg32;
use rand_pcg::rand_core::SeedableRng;

use crate::game::{Game, below};
use crate::support::*;

#[track_caller]
fn assert_same(seen: &[String], expected: &[String], seed: u64) {
    assert_eq!(seen.len(), expected.len());
    for (step, (seen, expected)) in seen.iter().zip(expected).enumerate() {
        assert_eq!(seen, expected, "seed {seed}, line {step}");
    }
}

fn the_future_repeats(way: Option<Encoding>, seeds: std::ops::Range<u64>) -> Result {
    for (seed, ids) in under_both_ids(seeds) {
        let mut game = Game::new(ids, false);
        game.play(seed, below(&mut Pcg32::seed_from_u64(seed), 250));
        let kept = Kept::take(&mut game.world, way)?;
        let future = game.play(!seed, 60);

        let mut used = Game::new(ids, true);
        used.play(seed + 1000, 60);
        for mut game in [game, Game::new(Ids::BySpawn, true), used] {
            kept.put_into(&mut game.world)?;
            assert_same(&game.play(!seed, 60), &future, seed);
        }
    }
    Ok(())
}

#[test]
fn after_a_restore() -> Result {
    the_future_repeats(None, 0..20)
}

#[test]
fn after_a_binary_load() -> Result {
    the_future_repeats(Some(Encoding::Binary), 20..35)
}

#[test]
fn after_a_text_load() -> Result {
    the_future_repeats(Some(Encoding::Text), 35..50)
}

#[test]
fn keeping_a_state_and_the_order_of_first_use_change_nothing() -> Result {
    keeping_changes_nothing(Ids::BySpawn, 8)?;
    keeping_changes_nothing(Ids::ByKind, 5)
}

fn keeping_changes_nothing(ids: Ids, rounds: u64) -> Result {
    let (mut kept, mut plain) = (Game::new(ids, false), Game::new(ids, true));
    kept.world.keep_history(8, 3)?;
    for seed in 0..rounds {
        assert_same(&kept.play(seed, 30), &plain.play(seed, 30), seed);
        for encoding in ENCODINGS {
            let (ours, theirs) = (kept.world.save(encoding)?, plain.world.save(encoding)?);
            assert_eq!(ours.as_bytes(), theirs.as_bytes());
        }
    }
    Ok(())
}

#[test]
fn after_a_rewind() -> Result {
    for (seed, ids) in under_both_ids(0..15) {
        let (mut game, dice) = (Game::new(ids, false), &mut Pcg32::seed_from_u64(seed));
        game.play(seed, 100);
        game.world.tick()?;
        game.world.keep_history(30, 1 + below(dice, 7) as u32)?;
        let start = game.world.time().tick;
        let state = |game: &mut Game| (game.observe(), game.world.checksum().unwrap());
        let mut states = vec![state(&mut game)];
        for _ in 0..6 {
            for _ in 0..5 {
                (0..below(dice, 3))
                    .for_each(|_| game.world.queue_input(Press(below(dice, 9) as i32)));
                game.world.tick()?;
                states.push(state(&mut game));
            }
            let (back, end) = (below(dice, states.len()), states.len() - 1);
            game.world.rewind_to(start + back as u64)?;
            assert_eq!(state(&mut game), states[back], "seed {seed}");
            if below(dice, 2) == 0 {
                game.world.replay_to(start + end as u64)?;
                assert_eq!(state(&mut game), states[end], "seed {seed}");
            } else {
                states.truncate(back + 1);
            }
        }
    }
    Ok(())
}

#[test]
fn the_sync_test_passes_and_changes_no_outcome() -> Result {
    for (seed, ids) in under_both_ids(0..4) {
        let (mut tested, mut plain) = (Game::new(ids, false), Game::new(ids, false));
        tested.world.set_sync_test(true)?;
        let seen = tested.play(seed, 100);
        assert!(!seen.iter().any(|line| line.contains("Desync")));
        assert_eq!(seen.last(), plain.play(seed, 100).last());
    }
    Ok(())
}
