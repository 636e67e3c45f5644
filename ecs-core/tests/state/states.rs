//! States and timers under rollback, in saves and in checksums.

use ecs_core::prelude::*;
use ecs_core::{During, Encoding, Query, Result, Save, Setup, State, SystemSet, Time, Timer, When};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};
use serde::{Deserialize, Serialize};

#[derive(State, Clone, Copy, Debug, PartialEq)]
enum Screen {
    Menu,
    Playing,
    Paused,
}

#[derive(State, Clone, Copy, Debug, PartialEq)]
enum Phase {
    Day,
    Night,
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Sun(Timer);

/// Mixes in everything that runs, so that the checksum sees it.
#[derive(Resource, Clone, Serialize, Deserialize)]
#[resource(save)]
struct Trace(u64);

fn trace<const MARK: u64>(trace: &mut Trace, time: Time) {
    trace.0 = trace.0.wrapping_mul(31).wrapping_add(MARK * time.tick);
}

fn sunrise(mut commands: Commands) {
    commands.spawn((Sun(Timer::seconds(0.05)), During::state(Phase::Day)));
}

fn sunset(suns: Query<&mut Sun>, time: Time, mut commands: Commands) {
    if suns.into_iter().any(|sun| sun.0.tick(time)) {
        commands.set_state(Phase::Night);
    }
}

fn rules(setup: &mut Setup) {
    const PLAY: SystemSet = SystemSet::new("play");
    let dawn = |mut commands: Commands| commands.set_state(Phase::Day);
    setup
        .insert_resource(Trace(0))
        .add_state(Screen::Menu)
        .add_sub_state(Phase::Day, [Screen::Playing, Screen::Paused])
        .configure_set(PLAY.run_if(Screen::Playing))
        .add_system(sunrise.on_enter(Phase::Day))
        .add_system(sunset.in_set(PLAY).after(dawn))
        .add_system(dawn.in_set(PLAY).run_if(When::every(4)))
        .add_system(trace::<1>.on_enter(Screen::Playing))
        .add_system(trace::<2>.on_exit(Phase::Night))
        .add_system(trace::<3>.parallel().in_set(PLAY).before(dawn));
}

fn game() -> Result<World> {
    let mut world = World::new();
    world.add_plugin(rules)?;
    Ok(world)
}

/// What the player asks for before each tick.
fn script(seed: u64) -> Vec<Option<Screen>> {
    let mut random = Pcg32::seed_from_u64(seed);
    let choices = [
        Screen::Playing,
        Screen::Playing,
        Screen::Paused,
        Screen::Menu,
    ];
    Vec::from_iter((0..24).map(|_| choices.get(random.next_u32() as usize % 12).copied()))
}

fn play(world: &mut World, script: &[Option<Screen>]) -> Result<Vec<u64>> {
    let tick = |request: &Option<Screen>| {
        request.map_or(Ok(()), |it| world.set_state(it))?;
        world.tick()?;
        world.checksum()
    };
    script.iter().map(tick).collect()
}

#[test]
fn a_rewind_across_switches_is_exact_and_passes_the_sync_test() -> Result {
    let mut nights = 0;
    for seed in 0..4 {
        let (mut world, script) = (game()?, script(seed));
        world.keep_history(30, 5)?;
        let sums = play(&mut world, &script)?;
        for tick in (1..=script.len()).rev() {
            world.rewind_to(tick as u64)?;
            assert_eq!(
                world.checksum()?,
                sums[tick - 1],
                "seed {seed}, tick {tick}"
            );
            nights += usize::from(world.state() == Some(Phase::Night));
        }
        let mut checked = game()?;
        checked.set_sync_test(true)?;
        checked.set_threads(2)?;
        assert_eq!(play(&mut checked, &script)?, sums);
    }
    assert!(nights > 0);
    Ok(())
}

#[test]
fn a_save_at_any_tick_has_the_same_future_even_with_a_switch_waiting() -> Result {
    let script = script(1);
    let sums = play(&mut game()?, &script)?;
    let mut world = game()?;
    for (tick, request) in script.iter().enumerate().take(16) {
        request.map_or(Ok(()), |it| world.set_state(it))?;
        let mut loaded = game()?;
        loaded.load(&world.save([Encoding::Text, Encoding::Binary][tick % 2])?)?;
        let rest = [&[None], &script[tick + 1..]].concat();
        assert_eq!(play(&mut loaded, &rest)?, sums[tick..], "tick {tick}");
        world.tick()?;
    }
    Ok(())
}

#[test]
fn a_save_knows_variants_by_name_or_alias() -> Result {
    #[derive(State, Clone, Copy, Debug, PartialEq)]
    #[state(name = "Screen")]
    enum Upgraded {
        #[state(alias = "Paused")]
        Halted,
        Credits,
        Playing,
        Menu,
    }

    let mut old = World::new();
    old.add_state(Screen::Paused)?;
    let kept = old.spawn(During::any_of([Screen::Paused, Screen::Menu]));
    let lost = old.spawn(During::any_of([Screen::Paused, Screen::Playing]));
    old.tick()?;
    old.set_state(Screen::Menu)?;
    for save in [old.save(Encoding::Text)?, old.save(Encoding::Binary)?] as [Save; 2] {
        let mut new = World::new();
        new.add_state(Upgraded::Credits)?;
        new.load(&save)?;
        assert_eq!(new.state(), Some(Upgraded::Halted));
        new.tick()?;
        assert_eq!(new.state(), Some(Upgraded::Menu));
        assert!(new.is_alive(kept) && !new.is_alive(lost));
    }
    Ok(())
}

#[test]
fn a_state_that_a_save_lacks_begins_anew() -> Result {
    let mut world = World::new();
    let save = world.save(Encoding::Binary)?;
    world.add_state(Screen::Paused)?;
    world.load(&save)?;
    world.tick()?;
    assert_eq!(world.state(), Some(Screen::Paused));
    Ok(())
}

#[test]
fn the_view_follows_a_restore_and_may_ask_for_a_switch() -> Result {
    #[derive(Resource, Default)]
    #[resource(transient)]
    struct Music(Vec<&'static str>);

    let mut world = game()?;
    world.insert_resource(Music::default());
    let start = |music: &mut Music, mut commands: Commands| {
        music.0.push("start");
        commands.set_state(Screen::Playing);
    };
    world.add_system(start.in_step(Step::Render).on_enter(Screen::Menu))?;
    world.add_system(
        (|music: &mut Music| music.0.push("stop"))
            .in_step(Step::Render)
            .on_exit(Screen::Menu),
    )?;
    world.set_sync_test(true)?;
    world.tick()?;
    let menu = world.snapshot()?;
    world.update(0.0)?;
    world.update(0.05)?;
    world.update(0.05)?;
    world.restore(&menu)?;
    world.update(0.0)?;
    assert_eq!(
        world.resource::<Music>().unwrap().0,
        ["start", "stop", "start"]
    );
    Ok(())
}
