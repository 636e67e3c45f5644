//! The timer.

use ecs_core::{Component, IntoSystem, Query, Result, Step, Time, Timer, World};

/// The ticks out of the first ten with which it finishes.
fn finishes(mut timer: Timer, tick_rate: f64) -> Vec<u32> {
    let mut world = World::new();
    world.clock_mut().set_tick_rate(tick_rate).unwrap();
    (1..=10).filter(|_| timer.tick(world.time())).collect()
}

#[test]
fn it_finishes_once_or_again_and_again() {
    assert_eq!(finishes(Timer::ticks(3), 60.0), [3]);
    assert_eq!(finishes(Timer::ticks(3).repeating(), 1.0), [3, 6, 9]);
    assert_eq!(finishes(Timer::seconds(0.1), 60.0), [6]);
    assert_eq!(finishes(Timer::seconds(0.1).repeating(), 44.0), [4, 8]);
}

#[test]
fn odd_lengths_last_one_tick_or_for_ever() {
    for timer in [
        Timer::default(),
        Timer::ticks(0),
        Timer::seconds(-1.0),
        Timer::seconds(f32::NAN),
    ] {
        assert_eq!(finishes(timer, 60.0), [1]);
    }
    assert!(finishes(Timer::seconds(f32::INFINITY), 60.0).is_empty());
    assert_eq!(Timer::seconds(3600.0).length(World::new().time()), 216_000);
}

#[test]
fn it_tells_how_far_it_is_and_can_start_again() {
    let (mut timer, time) = (Timer::ticks(4), World::new().time());
    timer.tick(time);
    assert_eq!(
        (timer.elapsed(), timer.fraction(time), timer.is_finished()),
        (1, 0.25, false)
    );
    (0..9).for_each(|_| _ = timer.tick(time));
    assert_eq!(
        (timer.elapsed(), timer.fraction(time), timer.is_finished()),
        (4, 1.0, true)
    );
    timer.reset();
    assert_eq!(timer, Timer::ticks(4));
}

#[derive(Component)]
struct Blink(Timer, u32);

fn blink(lamps: Query<&mut Blink>, time: Time) {
    for Blink(timer, count) in lamps {
        *count += u32::from(timer.tick(time));
    }
}

#[test]
fn it_keeps_time_in_any_step_at_any_frame_rate() -> Result {
    for step in [Step::ProcessIn, Step::Process, Step::Render] {
        for frames in [10, 24, 60, 240] {
            let mut world = World::new();
            world.add_system(blink.in_step(step))?;
            let timers = [
                Timer::ticks(7).repeating(),
                Timer::ticks(50),
                Timer::seconds(1.5),
            ];
            world.spawn_batch(timers.map(|timer| Blink(timer, 0)));
            (0..frames).try_for_each(|_| world.update(1.0 / f64::from(frames)))?;
            world.clock_mut().set_paused(true);
            world.update(0.1)?;

            let lamps = world.query::<&Blink>();
            let found = Vec::from_iter(lamps.iter().map(|it| (it.0.elapsed(), it.1)));
            assert_eq!(found, [(4, 8), (50, 1), (60, 0)], "{step:?} at {frames}");
        }
    }
    Ok(())
}
