//! A replay of each format, which every later version must play. Never write these files again.

#[path = "../fixtures/replay_game.rs"]
mod game;

use ecs_core::Replay;

use self::game::{Fire, Journal, Order, game};
use crate::replays::{Tape, play_all};
use crate::support::*;

/// It writes every kind of record.
fn record() -> Result<Vec<u8>> {
    let (mut world, tape) = (game()?, Tape::new());
    let leader = world.spawn(());
    world.record(
        tape.recorder()
            .with_setup("first")
            .check_every(2)
            .save_every(3),
    )?;
    let tick = |world: &mut World, orders: &[Order]| {
        orders.iter().for_each(|it| world.queue_input(it.clone()));
        world.tick()
    };
    tick(&mut world, &[Order::Aim(0.1, -0.0)])?;
    let early = world.snapshot()?;
    tick(&mut world, &[Order::Wait])?;
    world.roll_back(&early)?;
    tick(&mut world, &[Order::Aim(f32::NAN, f64::INFINITY)])?;
    tick(&mut world, &[])?;
    world.queue_input(Fire);
    let (low, high) = (i128::MIN, u128::MAX);
    tick(
        &mut world,
        &[Order::Follow(leader), Order::Count { low, high }],
    )?;
    world.recording().unwrap().set_setup("second");
    let say = |text: Option<&str>| Order::Say(text.map(Into::into), c"\x01\xff".into());
    tick(&mut world, &[say(None), say(Some("Grüße\n"))])?;
    let switches = [(1, true), (2, false)].into();
    tick(&mut world, &[Order::Switch(switches, [()]), Order::Wait])?;
    world.finish_recording().map(|()| tape.bytes())
}

fn check(bytes: impl Into<Vec<u8>>) -> Result {
    let (mut world, log) = (game()?, Log::default());
    let setups = log.clone();
    let mut replay = Replay::from_bytes(bytes)?.on_setup(move |_, setup| {
        setups.push(String::from_utf8_lossy(setup));
        Ok(())
    });
    assert!(replay.is_finished() && replay.jumps().eq([0, 4]));
    play_all(&mut replay, &mut world)?;
    log.expect(&["first", "second"]);
    let journal = [
        "[Aim(0.1, -0.0)] 0".into(),
        "[Aim(NaN, inf)] 0".into(),
        "[] 0".into(),
        format!(
            "[Follow(1v1), Count {{ low: {}, high: {} }}] 1",
            i128::MIN,
            u128::MAX
        ),
        r#"[Say(None, "\x01\xff"), Say(Some("Grüße\n"), "\x01\xff")] 0"#.into(),
        "[Switch({1: true, 2: false}, [()]), Wait] 0".into(),
    ];
    for tick in [6, 3] {
        assert_eq!(world.system::<Journal>().unwrap().0, journal[..tick]);
        replay.seek(&mut world, 3)?;
    }
    Ok(())
}

#[test]
fn the_fixture_plays() -> Result {
    let path = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/fixtures/format-1.replay"
    );
    check(std::fs::read(path).unwrap())
}

#[test]
fn the_same_run_recorded_now_plays_alike() -> Result {
    check(record()?)
}
