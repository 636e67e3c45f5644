//! Recording a run, and playing it back.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use ecs_core::{Recorder, Replay, ReplayFault};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::SeedableRng;

use crate::game::{Game, below};
use crate::support::*;

/// A file in memory, on a disk with this much room.
#[derive(Clone)]
pub struct Tape(Arc<Mutex<Vec<u8>>>, usize);

impl Tape {
    pub fn new() -> Self {
        Self(Arc::default(), usize::MAX)
    }

    pub fn recorder(&self) -> Recorder {
        Recorder::to_writer(self.clone())
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.0.lock().unwrap().clone()
    }

    pub fn replay(&self) -> Replay {
        Replay::from_bytes(self.bytes()).unwrap()
    }
}

impl Write for Tape {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut file = self.0.lock().unwrap();
        match bytes.len().min(self.1 - file.len()) {
            0 => Err(io::ErrorKind::StorageFull.into()),
            room => file.write(&bytes[..room]),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn keypad() -> World {
    let mut world = new_world();
    world.add_system(Keypad::default()).unwrap();
    world
}

/// Runs a tick for each character. A dot is a tick with no input.
pub fn press(world: &mut World, keys: &str) -> Result {
    keys.chars().try_for_each(|key| {
        if let Some(digit) = key.to_digit(10) {
            world.queue_input(Press(digit as i32));
        }
        world.tick()
    })
}

pub fn record(keys: &str, choose: fn(Recorder) -> Recorder) -> Tape {
    let (mut world, tape) = (keypad(), Tape::new());
    world.record(choose(tape.recorder())).unwrap();
    press(&mut world, keys).unwrap();
    world.finish_recording().unwrap();
    tape
}

pub fn play_all(replay: &mut Replay, world: &mut World) -> Result {
    replay.play_to(world, *replay.ticks().end())
}

pub fn digits_at_end(mut replay: Replay) -> Result<String> {
    let mut world = keypad();
    play_all(&mut replay, &mut world)?;
    Ok(digits(&world).into())
}

fn jumps(replay: &Replay) -> Vec<u64> {
    replay.jumps().collect()
}

#[test]
fn whatever_the_host_does_each_tick_is_replayed_as_it_last_ran() -> Result {
    for (seed, ids) in under_both_ids(0..6) {
        let (mut game, tape) = (Game::new(ids, false), Tape::new());
        let dice = &mut Pcg32::seed_from_u64(seed);
        game.world.keep_history(20, 3)?;
        (game.world).record(tape.recorder().check_every(4).save_every(10))?;
        let mut kept = vec![Kept::take(&mut game.world, None)?];
        // The state from which each tick started.
        let mut expected = BTreeMap::new();
        for round in 0..60 {
            let world = &mut game.world;
            match below(dice, 14) {
                0 => kept.push(Kept::take(world, Kept::WAYS[below(dice, 3)])?),
                1 => kept[below(dice, kept.len())].put_into(world)?,
                2 | 3 => {
                    if let Some(reach) = world.history() {
                        let back = below(dice, 5) as u64;
                        world.rewind_to(reach.end().saturating_sub(back).max(*reach.start()))?;
                    }
                }
                4 => _ = world.spawn((health(3), Heat(round))),
                5 => _ = world.insert_resource(Score(round)),
                _ => {}
            }
            let now = world.time().tick;
            expected.split_off(&now);
            expected.insert(now, world.checksum()?);
            (0..below(dice, 3)).for_each(|_| world.queue_input(Press(below(dice, 9) as i32)));
            world.tick()?;
        }
        expected.insert(game.world.time().tick, game.world.checksum()?);
        game.world.finish_recording()?;

        let (mut replay, mut later) = (tape.replay(), Game::new(ids, true));
        for (&tick, &checksum) in &expected {
            replay.play_to(&mut later.world, tick)?;
            assert_eq!(later.world.checksum()?, checksum, "at {tick}");
        }
        assert_eq!(later.observe(), game.observe());
        for (&tick, &checksum) in expected.iter().rev() {
            replay.seek(&mut later.world, tick)?;
            assert_eq!(later.world.checksum()?, checksum, "back at {tick}");
        }
    }
    Ok(())
}

#[test]
fn going_back_costs_no_save_and_an_edit_costs_one() -> Result {
    let (mut world, tape) = (keypad(), Tape::new());
    world.keep_history(10, 2)?;
    world.record(tape.recorder())?;
    press(&mut world, "12")?;
    let (snapshot, save) = (world.snapshot()?, world.save(Encoding::Text)?);
    press(&mut world, "999")?;
    world.rewind_to(3)?;
    press(&mut world, "8")?;
    world.roll_back(&snapshot)?;
    press(&mut world, "7")?;
    world.load(&save)?;
    press(&mut world, "34")?;
    assert_eq!(jumps(&tape.replay()), [0]);

    world.system_mut::<Keypad>().unwrap().digits += "!";
    press(&mut world, "56")?;
    world.rewind_to(5)?;
    world.finish_recording()?;
    let replay = tape.replay();
    assert_eq!((jumps(&replay), replay.ticks()), (vec![0, 4], 0..=5));
    assert_eq!(digits_at_end(replay)?, "1234!5");
    Ok(())
}

#[test]
fn a_rollback_into_an_abandoned_future_is_not_taken_for_the_present_one() -> Result {
    let (mut world, tape) = (keypad(), Tape::new());
    world.record(tape.recorder())?;
    let start = world.snapshot()?;
    press(&mut world, "11")?;
    let abandoned = world.snapshot()?;
    world.roll_back(&start)?;
    press(&mut world, "222")?;
    world.roll_back(&abandoned)?;
    press(&mut world, "3")?;
    assert_eq!(digits_at_end(tape.replay())?, "113");
    Ok(())
}

#[test]
fn a_load_of_a_later_tick_leaves_a_gap() -> Result {
    let mut other = keypad();
    press(&mut other, "........9")?;
    let (mut world, tape) = (keypad(), Tape::new());
    world.record(tape.recorder())?;
    press(&mut world, "12")?;
    world.load(&other.save(Encoding::Binary)?)?;
    press(&mut world, "3")?;

    type Go = fn(&mut Replay, &mut World, u64) -> Result;
    for (go, in_gap) in [
        (Replay::seek as Go, (3, 2, "12")),
        (Replay::play_to, (3, 9, "9")),
    ] {
        let (mut replay, mut world) = (tape.replay(), keypad());
        for (tick, reached, typed) in [(2, 2, "12"), in_gap, (10, 10, "93"), (1, 1, "1")] {
            go(&mut replay, &mut world, tick)?;
            assert_eq!((world.time().tick, digits(&world)), (reached, typed));
        }
        error_naming(go(&mut replay, &mut world, 11), &["no tick 11", "0 to 10"]);
    }
    Ok(())
}

/// The keypad of another build, which misreads a 7.
fn other_build() -> World {
    let mut world = keypad();
    let misread = |world: &mut World| {
        if world.inputs().get::<Press>() == [Press(7)] {
            world.insert_resource(Score(7));
        }
    };
    world.add_system(misread).unwrap();
    world
}

fn differing_ticks(outcome: Result) -> std::ops::RangeInclusive<u64> {
    match outcome {
        Err(Error::ReplayDiffers { ticks, .. }) => ticks,
        other => panic!("{other:?}"),
    }
}

#[test]
fn the_first_stretch_that_differs_is_named() {
    let tape = record("123456.7..12.", |it| it.check_every(3).save_every(9));
    let (mut replay, mut world) = (tape.replay(), other_build());
    let error = error_naming(play_all(&mut replay, &mut world), &["in ticks 7 to 9"]);
    assert_eq!((differing_ticks(Err(error)), world.time().tick), (7..=9, 9));
    // The save of tick 9 is for seeking, and does not cover the difference up.
    assert_eq!(differing_ticks(play_all(&mut replay, &mut world)), 10..=12);
    replay.seek(&mut world, 13).unwrap();

    let mut exact = record("..7..", |it| it.check_every(1)).replay();
    error_naming(play_all(&mut exact, &mut other_build()), &["in tick 3;"]);
    let mut unchecked = record("..7..", |it| it.check_every(0).save_every(0)).replay();
    let outcome = play_all(&mut unchecked, &mut other_build());
    assert_eq!(differing_ticks(outcome), 1..=5);
}

#[test]
fn an_edit_does_not_hide_a_difference_just_before_it() -> Result {
    let (mut world, tape) = (keypad(), Tape::new());
    world.record(tape.recorder())?;
    press(&mut world, "17")?;
    world.spawn(Tag);
    press(&mut world, "1")?;
    let outcome = play_all(&mut tape.replay(), &mut other_build());
    assert_eq!(differing_ticks(outcome), 1..=2);
    Ok(())
}

#[test]
fn a_world_that_does_not_fit_is_told_why() -> Result {
    let tape = record(".1", |it| it);
    let mut other_game = new_world();
    let error = error_naming(
        play_all(&mut tape.replay(), &mut other_game),
        &["save of tick 0", "Keypad", "the game and the build"],
    );
    assert!(matches!(
        error,
        Error::BadReplay {
            fault: ReplayFault::Save,
            ..
        }
    ));

    let (mut replay, mut deaf) = (tape.replay(), World::new());
    deaf.add_system(Keypad::default())?;
    let outcome = play_all(&mut replay, &mut deaf);
    error_naming(outcome, &["tick 2", "`Press`", "register_input"]);
    deaf.register_input::<Press>();
    play_all(&mut replay, &mut deaf)?;
    assert_eq!(digits(&deaf), "1");

    let mut more_state = keypad();
    more_state.add_system((|_: &mut World| {}).named("new").disabled())?;
    let outcome = play_all(&mut tape.replay(), &mut more_state);
    error_naming(outcome, &["as soon as its save of tick 0"]);
    Ok(())
}

#[derive(Resource)]
#[resource(transient)]
struct Bonus(i32);

#[test]
fn the_setup_follows_the_ticks_even_when_they_go_back() -> Result {
    let game = || {
        let mut world = new_world();
        world.insert_resource(Score(0));
        let earn = |world: &mut World| {
            let bonus = world.resource::<Bonus>().unwrap().0;
            world.resource_mut::<Score>().unwrap().0 += bonus;
        };
        world.add_system(earn).map(|_| world)
    };
    let (mut world, tape) = (game()?, Tape::new());
    world.insert_resource(Bonus(1));
    world.record(tape.recorder().with_setup([1]).save_every(4))?;
    ticks(&mut world, 2)?;
    let early = world.snapshot()?;
    world.recording().unwrap().set_setup([1]);
    ticks(&mut world, 3)?;
    assert_eq!(jumps(&tape.replay()), [0]);
    world.insert_resource(Bonus(100));
    world.recording().unwrap().set_setup([100]);
    world.roll_back(&early)?;
    ticks(&mut world, 3)?;
    world.finish_recording()?;

    let mut replay = tape.replay().on_setup(|world, setup| {
        world.insert_resource(Bonus(setup[0].into()));
        Ok(())
    });
    assert_eq!(replay.setup(), [1]);
    let mut later = game()?;
    play_all(&mut replay, &mut later)?;
    assert_eq!(later.resource(), Some(&Score(302)));
    for (tick, score) in [(1, 1), (5, 302), (2, 2), (3, 102)] {
        replay.seek(&mut later, tick)?;
        assert_eq!(later.resource(), Some(&Score(score)));
    }
    Ok(())
}

#[test]
fn frames_play_at_the_pace_of_the_world_that_watches() -> Result {
    let game = || {
        let mut world = keypad();
        let pause = |world: &mut World| world.clock_mut().set_paused(true);
        let type_in = |world: &mut World| world.queue_input(Press(0));
        world.add_system(pause)?;
        world.add_system(type_in.in_step(Step::ProcessIn))?;
        Ok(world)
    };
    let (mut world, tape) = (game()?, Tape::new());
    world.clock_mut().set_time_scale(0.0)?;
    world.record(tape.recorder())?;
    press(&mut world, "123456")?;

    let (mut replay, mut world) = (tape.replay(), game()?);
    let mut frame = |world: &mut World| {
        replay.update(world, 2.0 / 60.0)?;
        Ok::<_, Error>((digits(world).to_owned(), world.clock().is_paused()))
    };
    assert_eq!(frame(&mut world)?, ("12".into(), false));
    world.clock_mut().pause_at(3);
    assert_eq!(frame(&mut world)?, ("123".into(), true));
    world.clock_mut().request_tick();
    assert_eq!(frame(&mut world)?, ("1234".into(), true));
    assert_eq!(frame(&mut world)?, ("1234".into(), true));
    // A tick that is not the replay's is done over.
    press(&mut world, "9")?;
    world.clock_mut().set_paused(false);
    assert_eq!(frame(&mut world)?, ("123456".into(), true));
    Ok(())
}

#[test]
fn a_full_disk_stops_the_recording_and_not_the_game() -> Result {
    let keys = "1234567890";
    let whole = record(keys, |it| it.check_every(3)).bytes().len();
    for room in 0..whole {
        let (mut world, tape) = (keypad(), Tape(Arc::default(), room));
        if world.record(tape.recorder().check_every(3)).is_err() {
            assert!(world.recording().is_none() && Replay::from_bytes(tape.bytes()).is_err());
            continue;
        }
        let outcomes = keys
            .split_inclusive(|_| true)
            .map(|key| press(&mut world, key));
        let reported: Vec<_> = outcomes.filter_map(Result::err).collect();
        assert_eq!(digits(&world), keys);
        assert!(reported.iter().eq(world.recording().unwrap().failure()));
        let error = error_naming(world.finish_recording(), &["stopped", "no storage space"]);
        let Error::RecordingStopped { tick, .. } = error else {
            panic!("{error}")
        };
        assert_eq!(digits_at_end(tape.replay())?, keys[..tick as usize]);
    }
    Ok(())
}

#[test]
fn the_tick_that_panics_is_in_the_replay() -> Result {
    let game = || {
        let mut world = keypad();
        let crash = |world: &mut World| assert_ne!(world.inputs().get::<Press>(), [Press(7)]);
        world.add_system(crash).map(|_| world)
    };
    let (mut world, tape) = (game()?, Tape::new());
    world.record(tape.recorder())?;
    press(&mut world, "12")?;
    let before = world.snapshot()?;
    assert!(panics(|| press(&mut world, "7")));

    let (mut replay, mut later) = (tape.replay(), game()?);
    replay.play_to(&mut later, 2)?;
    assert!(panics(|| replay.play_to(&mut later, 3)));

    world.restore(&before)?;
    press(&mut world, "3")?;
    world.finish_recording()?;
    assert_eq!(digits_at_end(tape.replay())?, "123");
    Ok(())
}

#[test]
fn the_sync_test_does_not_record_a_tick_twice() -> Result {
    let (mut world, tape) = (keypad(), Tape::new());
    world.set_sync_test(true)?;
    world.record(tape.recorder())?;
    press(&mut world, "1.2")?;
    world.finish_recording()?;
    assert_eq!(tape.bytes(), record("1.2", |it| it).bytes());
    Ok(())
}

#[derive(Input, Clone)]
struct Unsaved;

#[derive(Input, Clone, Serialize, Deserialize)]
#[input(save)]
#[serde(untagged)]
enum Ambiguous {
    Wide(f64),
    Narrow(u8),
}

#[derive(Input, Clone, Serialize, Deserialize)]
#[input(save)]
struct Chat(String);

#[derive(Input, Clone, Serialize, Deserialize)]
#[input(save)]
#[serde(untagged)]
enum Turn {
    Left(u8),
    Right(u8),
}

#[test]
fn input_that_could_not_be_replayed_stops_the_recording_by_name() -> Result {
    let cases: [(fn(&mut World), _); 4] = [
        (
            |it| it.queue_input(Turn::Right(1)),
            ["`Turn`", "another value"],
        ),
        (|it| it.queue_input(Unsaved), ["`Unsaved`", "input(save)"]),
        (
            |it| it.queue_input(Ambiguous::Narrow(1)),
            ["`Ambiguous`", "another value"],
        ),
        (
            |it| it.queue_input(Chat("x".repeat(Replay::MAX_INPUT_BYTES))),
            ["a tick's input", "1048576"],
        ),
    ];
    for (queue, words) in cases {
        let (mut world, tape) = (keypad(), Tape::new());
        world.record(tape.recorder())?;
        press(&mut world, "1")?;
        queue(&mut world);
        error_naming(press(&mut world, "2"), &words);
        press(&mut world, "3")?;
        error_naming(world.finish_recording(), &["up to tick 1"]);
        assert_eq!(digits(&world), "123");
        assert_eq!(digits_at_end(tape.replay())?, "1");
    }
    Ok(())
}

#[test]
fn input_that_writes_a_tag_is_replayed() -> Result {
    #[derive(Input, Clone, Serialize, Deserialize)]
    #[input(save)]
    #[serde(tag = "type")]
    struct Bonus {
        points: u32,
    }

    #[derive(System)]
    struct Scorer;

    impl Behavior for Scorer {
        fn update(&mut self, cx: &mut Context<Self>) {
            for bonus in cx.inputs.get::<Bonus>() {
                cx.commands.spawn(health(bonus.points as i32));
            }
        }
    }

    let [mut world, mut watcher] = [new_world(), new_world()];
    world.add_system(Scorer)?;
    watcher.add_system(Scorer)?;
    watcher.register_input::<Bonus>();
    let tape = Tape::new();
    world.record(tape.recorder())?;
    world.queue_input(Bonus { points: 7 });
    world.tick()?;
    world.finish_recording()?;
    play_all(&mut tape.replay(), &mut watcher)?;
    assert_eq!(Vec::from_iter(watcher.query::<&Health>()), [&health(7)]);
    Ok(())
}

#[derive(Input, Clone, Serialize, Deserialize)]
#[input(save, name = "Press", version = 2, migrate(1 = Press))]
struct TimedPress {
    key: i32,
    held: f32,
}

impl From<Press> for TimedPress {
    fn from(Press(key): Press) -> Self {
        Self { key, held: 0.5 }
    }
}

#[derive(Input, Clone, Serialize, Deserialize)]
#[input(save, name = "Press")]
struct NamedPress(String);

#[test]
fn input_of_an_older_type_is_migrated_or_refused() -> Result {
    let (mut world, tape) = (new_world(), Tape::new());
    world.record(tape.recorder())?;
    press(&mut world, "4")?;

    let mut newer = World::new();
    let log = Log::add_to(&mut newer);
    newer.register_input::<TimedPress>();
    newer.add_system(|world: &mut World| {
        for TimedPress { key, held } in world.inputs().get() {
            world
                .resource::<Log>()
                .unwrap()
                .push(format!("{key} {held}"));
        }
    })?;
    play_all(&mut tape.replay(), &mut newer)?;
    log.expect(&["4 0.5"]);

    let mut changed = World::new();
    changed.register_input::<NamedPress>();
    let outcome = play_all(&mut tape.replay(), &mut changed);
    error_naming(outcome, &["tick 1", "Press", "migration"]);
    Ok(())
}
