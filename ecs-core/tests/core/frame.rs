//! Steps, the clock, input, and hosts that drive the world themselves.

use ecs_core::prelude::*;
use ecs_core::{Error, Time};

use crate::support::*;

const TICK: f64 = 1.0 / 60.0;

/// A world with a system in each step, added in reverse.
fn five_steps() -> (World, Log) {
    let (mut world, log) = logged_world();
    world
        .add_system(log.system("render").in_step(Step::Render))
        .unwrap();
    world
        .add_system(log.system("transform").in_step(Step::Transform))
        .unwrap();
    world
        .add_system(log.system("out").in_step(Step::ProcessOut))
        .unwrap();
    world.add_system(log.system("tick")).unwrap();
    world
        .add_system(log.system("in").in_step(Step::ProcessIn))
        .unwrap();
    (world, log)
}

fn ticks_in(world: &mut World, delta: f64) -> u64 {
    let before = world.time().tick;
    world.update(delta).unwrap();
    assert!((0.0..=1.0).contains(&world.time().alpha));
    world.time().tick - before
}

#[derive(Input, Clone, Debug, PartialEq)]
struct Key(char);

/// Keeps the time and the keys that each of its updates saw.
#[derive(System, Default)]
struct Recorder {
    times: Vec<Time>,
    keys: Vec<String>,
}

impl Behavior for Recorder {
    fn update(&mut self, cx: &mut Context<Self>) {
        self.times.push(cx.time);
        self.keys
            .push(cx.inputs.get::<Key>().iter().map(|key| key.0).collect());
    }
}

fn recording() -> World {
    let mut world = World::new();
    world.add_system(Recorder::default().named("tick")).unwrap();
    world
        .add_system(Recorder::default().named("render").in_step(Step::Render))
        .unwrap();
    world
}

fn recorder<'w>(world: &'w World, name: &str) -> &'w Recorder {
    world.system_by_id(name).unwrap()
}

#[test]
fn a_frame_runs_five_steps_with_zero_or_more_ticks() {
    let (mut world, log) = five_steps();
    world.update(0.0).unwrap();
    log.expect(&["in", "out", "transform", "render"]);
    world.update(2.0 * TICK).unwrap();
    log.expect(&["in", "tick", "tick", "out", "transform", "render"]);
}

#[test]
fn systems_run_by_order_and_then_as_added() {
    #[derive(System)]
    #[system(step = Render, order = 10)]
    #[resource(log: &Log)]
    struct Declared(&'static str);
    impl Behavior for Declared {
        fn update(&mut self, cx: &mut Context<Self>) {
            cx.res.log.push(self.0);
        }
    }

    let (mut world, log) = logged_world();
    for system in [
        log.system("render 11").in_step(Step::Render).with_order(11),
        Declared("render 10").into_config(),
        log.system("51").with_order(51),
        log.system("50, first").with_order(50),
        log.system("default"),
        log.system("50, last").with_order(50),
        Declared("-1")
            .named("moved")
            .in_step(Step::Process)
            .with_order(-1),
    ] {
        world.add_system(system).unwrap();
    }
    world.update(TICK).unwrap();
    log.expect(&[
        "-1",
        "50, first",
        "default",
        "50, last",
        "51",
        "render 10",
        "render 11",
    ]);
}

#[test]
fn the_number_of_ticks_does_not_depend_on_the_frame_rate() {
    for fps in [7_u16, 24, 30, 59, 60, 61, 144, 1000] {
        let mut world = World::new();
        (0..10 * fps).for_each(|_| world.update(1.0 / f32::from(fps)).unwrap());
        assert_eq!(world.time().tick, 600, "at {fps} frames a second");
    }
}

#[test]
fn frames_at_the_tick_rate_have_one_tick_each() {
    let mut world = World::new();
    assert!((0..20_000).all(|_| ticks_in(&mut world, (1.0_f32 / 60.0).into()) == 1));
}

#[test]
fn time_tells_each_step_its_own_delta() {
    let mut world = recording();
    world.clock_mut().set_tick_rate(16.0).unwrap();
    world.update(2.5 / 16.0).unwrap();

    let ticks = recorder(&world, "tick")
        .times
        .iter()
        .map(|time| (time.tick, time.delta, time.process_time));
    assert_eq!(
        Vec::from_iter(ticks),
        [(1, 0.0625, 0.0625), (2, 0.0625, 0.125)]
    );
    let [time] = recorder(&world, "render").times[..] else {
        panic!("one render")
    };
    assert_eq!((time.tick, time.delta, time.alpha), (2, 0.15625, 0.5));
    assert_eq!((time.frame_time, time.process_time), (0.15625, 0.125));
}

#[test]
fn catching_up_is_capped_and_the_excess_dropped() {
    let mut world = World::new();
    for stall in [10.0, f64::MAX] {
        assert_eq!(ticks_in(&mut world, stall), 15);
        assert_eq!(ticks_in(&mut world, TICK), 1);
    }
    world.clock_mut().set_max_catch_up(1.0).unwrap();
    assert_eq!(ticks_in(&mut world, 10.0), 60);
    world.clock_mut().set_max_catch_up(0.0).unwrap();
    assert_eq!(ticks_in(&mut world, 10.0), 1);
}

#[test]
fn a_pause_stops_the_ticks_and_game_time_only() {
    let mut world = recording();
    world.update(1.5 * TICK).unwrap();
    let before = world.time();
    world.clock_mut().set_paused(true);
    assert_eq!(ticks_in(&mut world, 5.0), 0);
    let time = recorder(&world, "render").times[1];
    assert_eq!((time.delta, time.real_delta), (0.0, 5.0));
    assert_eq!(
        (time.alpha, time.frame_time),
        (before.alpha, before.frame_time)
    );

    world.clock_mut().set_paused(false);
    assert_eq!(ticks_in(&mut world, 0.5 * TICK), 1);
}

#[test]
fn a_pause_takes_hold_in_the_middle_of_a_frame() {
    let (mut world, log) = five_steps();
    world.clock_mut().pause_at(2);
    world.update(5.0 * TICK).unwrap();
    log.expect(&["in", "tick", "tick", "out", "transform", "render"]);

    world.clock_mut().set_paused(false);
    world
        .add_system(|world: &mut World| world.commands().set_paused(true))
        .unwrap();
    assert_eq!(ticks_in(&mut world, 5.0 * TICK), 1);
}

#[test]
fn the_time_scale_changes_how_often_ticks_run_and_not_their_length() {
    for (scale, ticks) in [(0.0, 0), (0.5, 6), (4.0, 48)] {
        let mut world = recording();
        world.clock_mut().set_time_scale(scale).unwrap();
        assert_eq!(ticks_in(&mut world, 0.2), ticks);
        assert!(
            recorder(&world, "tick")
                .times
                .iter()
                .all(|time| time.delta == TICK as f32)
        );
        assert_eq!(
            recorder(&world, "render").times[0].delta,
            (0.2 * scale) as f32
        );
    }
}

#[test]
fn a_bad_delta_is_refused_and_nothing_runs() {
    let (mut world, log) = five_steps();
    for delta in [-0.5, f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        let error = error_naming(world.update(delta), &[&delta.to_string()]);
        assert!(matches!(error, Error::InvalidDelta { .. }));
        assert!(world.begin_frame(delta).is_err());
    }
    log.expect(&[]);
    assert_eq!(world.time(), World::new().time());
    assert_eq!(ticks_in(&mut world, TICK), 1);
}

#[test]
fn a_bad_setting_is_refused_and_the_old_one_stays() {
    let mut world = World::new();
    let clock = world.clock_mut();
    error_naming(clock.set_tick_rate(0.0), &["tick rate"]);
    for value in [-1.0, f64::NAN, f64::INFINITY] {
        error_naming(
            clock.set_tick_rate(value),
            &["tick rate", &value.to_string()],
        );
        error_naming(clock.set_time_scale(value), &["time scale"]);
        error_naming(clock.set_max_catch_up(value), &["catch-up"]);
    }
    assert_eq!(
        (clock.tick_rate(), clock.time_scale(), clock.max_catch_up()),
        (60.0, 1.0, 0.25)
    );
}

#[test]
fn a_host_runs_single_steps_and_ticks() {
    let (mut world, log) = five_steps();
    assert_eq!(world.begin_frame(3.0 * TICK), Ok(3));
    log.expect(&[]);
    world.run_step(Step::Render).unwrap();
    world.run_step(Step::Process).unwrap();
    world.clock_mut().set_paused(true);
    world.tick().unwrap();
    log.expect(&["render", "tick", "tick"]);
    assert_eq!(world.time().tick, 2);
}

#[test]
fn a_frame_cannot_start_inside_a_system() {
    let mut world = World::new();
    let nest = |world: &mut World| {
        assert_eq!(world.update(TICK), Err(Error::NestedFrame));
        world.commands().defer(World::tick);
    };
    world.add_system(nest).unwrap();
    assert_eq!(world.tick(), Err(Error::NestedFrame));
    assert_eq!(world.time().tick, 1);
}

#[test]
fn input_reaches_exactly_one_tick_however_many_the_frame_has() {
    let mut world = recording();
    world.queue_input(Key('a'));
    assert_eq!(ticks_in(&mut world, 0.25 * TICK), 0);
    world.queue_input(Key('b'));
    assert_eq!(ticks_in(&mut world, 3.0 * TICK), 3);

    world.clock_mut().set_paused(true);
    world.queue_input(Key('c'));
    world.update(TICK).unwrap();
    world.clock_mut().set_paused(false);
    world.update(2.0 * TICK).unwrap();
    assert_eq!(recorder(&world, "tick").keys, ["ab", "", "", "c", ""]);
    assert_eq!(recorder(&world, "render").keys, [""; 4]);
}

#[test]
fn input_from_a_system_reaches_the_next_tick() {
    let mut world = recording();
    let press = |key| move |world: &mut World| world.commands().queue_input(Key(key));
    world
        .add_system(press('i').named("device").in_step(Step::ProcessIn))
        .unwrap();
    world.add_system(press('t').with_order(0)).unwrap();
    world.update(2.0 * TICK).unwrap();
    assert_eq!(recorder(&world, "tick").keys, ["i", "t"]);
}

#[test]
fn a_requested_tick_runs_once_and_leaves_the_pause_alone() {
    let mut world = World::new();
    world.clock_mut().set_paused(true);
    world.clock_mut().request_tick();
    world.clock_mut().request_tick();
    for _ in 0..2 {
        world.update(0.1).unwrap();
        assert_eq!((world.time().tick, world.time().paused), (1, true));
    }

    world.clock_mut().request_tick();
    assert_eq!(world.begin_frame(0.1).unwrap(), 1);
    world.tick().unwrap();
    assert_eq!(world.begin_frame(0.1).unwrap(), 0);

    let step = |world: &mut World| world.commands().request_tick();
    world.add_system(step.in_step(Step::ProcessIn)).unwrap();
    world.update(0.1).unwrap();
    assert_eq!(world.time().tick, 3, "in the same frame");

    world.clock_mut().set_paused(false);
    world.update(0.1).unwrap();
    assert_eq!(world.time().tick, 9, "none beyond those that are due");
}
