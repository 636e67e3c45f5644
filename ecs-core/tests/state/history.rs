use crate::replays::{Tape, digits_at_end, press};
use crate::support::*;

/// A world whose tick `n` got the input `n % 10`, and the checksum after each tick from 0.
fn recorded(length: u32, interval: u32, count: i32) -> Result<(World, Vec<u64>)> {
    let mut world = new_world();
    world.add_system(Keypad::default())?;
    world.keep_history(length, interval)?;
    let mut sums = vec![world.checksum()?];
    for tick in 1..=count {
        world.queue_input(Press(tick % 10));
        world.tick()?;
        sums.push(world.checksum()?);
    }
    Ok((world, sums))
}

#[test]
fn every_kept_tick_can_be_reached_in_any_order() -> Result {
    for interval in [1, 3, 10, 25] {
        let (mut world, sums) = recorded(10, interval, 60)?;
        let kept = world.history().unwrap();
        assert_eq!(*kept.end(), 60);
        assert!((10..=10 + u64::from(interval)).contains(&(60 - kept.start())));
        for tick in kept.clone().rev().chain(kept) {
            world.rewind_to(tick)?;
            assert_eq!(world.checksum()?, sums[tick as usize]);
        }
    }
    Ok(())
}

#[test]
fn a_rewind_crosses_a_switch_of_ids_in_both_directions() -> Result {
    let mut world = new_world();
    let churn = |world: &mut World| {
        let tick = world.time().tick as usize;
        world.set_ids([Ids::ByKind, Ids::BySpawn][tick / 4 % 2]);
        let heated = world.spawn_batch([Heat(0); 20]);
        world.spawn_batch([health(0); 15]);
        world.despawn(heated[tick])
    };
    world.add_system(churn.stateless())?;
    world.keep_history(12, 3)?;
    let mut states = vec![(world.ids(), world.checksum()?)];
    for _ in 0..12 {
        world.tick()?;
        states.push((world.ids(), world.checksum()?));
    }
    for tick in (0..=12).rev().chain(0..=12) {
        world.rewind_to(tick)?;
        assert_eq!((world.ids(), world.checksum()?), states[tick as usize]);
    }
    Ok(())
}

#[test]
fn a_tick_out_of_reach_is_refused() -> Result {
    error_naming(World::new().rewind_to(0), &["keep_history"]);
    error_naming(World::new().keep_history(0, 1), &["length"]);
    let (mut world, sums) = recorded(5, 1, 20)?;
    error_naming(world.rewind_to(14), &["tick 14", "from 15 to 20"]);
    error_naming(world.rewind_to(u64::MAX), &["from 15 to 20"]);
    error_naming(world.replay_to(19), &["tick 19"]);
    assert_eq!(world.checksum()?, sums[20]);
    world.stop_history();
    assert_eq!(world.history(), None);
    Ok(())
}

#[test]
fn a_replay_keeps_a_correction_and_later_rewinds_see_it() -> Result {
    for interval in [1, 2] {
        let (mut world, _) = recorded(10, interval, 6)?;
        world.rewind_to(2)?;
        world.system_mut::<Keypad>().unwrap().digits.push('-');
        world.replay_to(6)?;
        assert_eq!(digits(&world), "12-3456");
        world.rewind_to(5)?;
        assert_eq!(digits(&world), "12-345");
    }
    Ok(())
}

#[test]
fn a_new_tick_replaces_the_abandoned_future() -> Result {
    let (mut world, _) = recorded(10, 4, 8)?;
    world.queue_input(Press(0));
    world.clock_mut().set_paused(true);
    world.rewind_to(3)?;
    assert!(world.clock().is_paused());
    ticks(&mut world, 2)?;
    assert_eq!((digits(&world), world.history()), ("1230", Some(0..=5)));
    world.rewind_to(0)?;
    world.replay_to(5)?;
    assert_eq!(digits(&world), "1230");
    Ok(())
}

#[test]
fn a_restore_or_a_load_starts_a_new_history() -> Result {
    for way in Kept::WAYS {
        let (mut world, _) = recorded(10, 1, 4)?;
        let kept = Kept::take(&mut world, way)?;
        ticks(&mut world, 2)?;
        kept.put_into(&mut world)?;
        world.tick()?;
        assert_eq!(world.history(), Some(4..=5));
    }
    Ok(())
}

#[test]
fn replayed_ticks_say_so() -> Result {
    let mut world = World::new();
    let log = Log::add_to(&mut world);
    world.add_system(|world: &mut World| {
        let time = world.time();
        let log = world.resource::<Log>().unwrap();
        log.push(format!("{} {}", time.tick, time.replaying));
    })?;
    world.keep_history(10, 10)?;
    ticks(&mut world, 2)?;
    world.rewind_to(1)?;
    world.tick()?;
    log.expect(&["1 false", "2 false", "1 true", "2 false"]);
    Ok(())
}

#[test]
fn replayed_ticks_leave_the_pace_alone() -> Result {
    fn cutscene(world: &mut World) -> Result {
        if world.time().tick == 3 {
            world.commands().set_paused(true);
            world.clock_mut().set_time_scale(0.25)?;
            world.clock_mut().pause_at(10);
            world.clock_mut().request_tick();
        }
        Ok(())
    }
    for interval in [1, 10] {
        let mut world = World::new();
        world.add_system(cutscene)?;
        world.keep_history(100, interval)?;
        ticks(&mut world, 9)?;
        world.clock_mut().set_paused(false);
        world.clock_mut().set_time_scale(2.0)?;
        world.clock_mut().pause_at(11);
        let pace = |world: &World| (world.clock().is_paused(), world.clock().time_scale());

        world.rewind_to(7)?;
        assert_eq!(pace(&world), (false, 2.0));
        world.rewind_to(1)?;
        world.replay_to(9)?;
        assert_eq!(pace(&world), (false, 2.0));
        assert_eq!(world.begin_frame(0.0)?, 0);
        world.tick()?;
        assert!(!world.clock().is_paused());
        world.tick()?;
        assert!(world.clock().is_paused());
    }
    Ok(())
}

fn typed(keys: &str) -> Result<World> {
    let mut world = crate::replays::keypad();
    world.keep_history(100, 2)?;
    press(&mut world, keys).map(|()| world)
}

fn mark(world: &mut World) -> Result<&'static str> {
    world.system_mut::<Keypad>().unwrap().digits += "!";
    world.clear_history();
    Ok("done")
}

#[test]
fn ticks_that_are_played_again_keep_the_edit_and_their_input() -> Result {
    let mut world = typed("12345")?;
    assert_eq!(world.play_again(3, mark)?, "done");
    assert_eq!((digits(&world), world.history()), ("123!", Some(3..=5)));
    press(&mut world, "9")?;
    assert!(world.is_playing_again());

    // The same ticks can be tried with another edit.
    world.play_again(3, mark)?;
    press(&mut world, "99")?;
    assert!(!world.is_playing_again());
    press(&mut world, "67")?;
    assert_eq!(digits(&world), "123!!4567");
    world.rewind_to(4)?;
    assert_eq!(digits(&world), "123!!4");
    Ok(())
}

#[test]
fn a_paused_world_plays_again_up_to_the_same_tick() -> Result {
    let mut world = typed("12345")?;
    world.clock_mut().set_paused(true);
    world.play_again(2, mark)?;
    world.update(0.2)?;
    assert_eq!((digits(&world), world.time().tick), ("12!345", 5));
    assert!(world.clock().is_paused());
    Ok(())
}

#[test]
fn a_rewind_hands_the_input_back() -> Result {
    let mut world = typed("12345")?;
    world.play_again(1, mark)?;
    press(&mut world, "..")?;
    world.rewind_to(2)?;
    press(&mut world, "9")?;
    assert_eq!((digits(&world), world.history()), ("1!29", Some(1..=3)));
    Ok(())
}

#[test]
fn an_edit_that_fails_leaves_the_present_and_the_history() -> Result {
    let mut world = typed("12345")?;
    world.insert_resource(Score(1));
    let before = world.checksum()?;
    let failing = |world: &mut World| mark(world).and(Err::<(), _>(Error::custom("no")));
    error_naming(world.play_again(3, failing), &["no"]);
    error_naming(world.play_again(6, mark), &["tick 6 is out of reach"]);
    assert_eq!((world.checksum()?, world.history()), (before, Some(0..=5)));
    assert!(!world.is_playing_again());
    Ok(())
}

#[test]
fn ticks_that_are_played_again_are_recorded_as_they_ran() -> Result {
    let (mut world, tape) = (typed("1")?, Tape::new());
    world.record(tape.recorder())?;
    press(&mut world, "234")?;
    world.play_again(2, mark)?;
    press(&mut world, "995")?;
    assert_eq!(digits_at_end(tape.replay())?, "12!345");
    Ok(())
}
