//! A menu, a pause, and days and nights within the game.

use ecs_core::prelude::*;
use ecs_core::{Current, During, Query, Result, State, Time, Timer};

#[derive(State, Clone, Copy, Debug, PartialEq)]
enum Screen {
    Menu,
    Playing,
    Paused,
}

#[derive(State, Clone, Copy, Debug)]
enum Sky {
    Day,
    Night,
}

const IN_GAME: [Screen; 2] = [Screen::Playing, Screen::Paused];

#[derive(Component)]
struct Sundial(Timer);

#[derive(Component)]
struct Bat;

fn build_village(mut commands: Commands) {
    let sundial = Sundial(Timer::seconds(1.0).repeating());
    commands.spawn((sundial, During::any_of(IN_GAME)));
}

fn release_bats(mut commands: Commands) {
    for _ in 0..3 {
        commands.spawn((Bat, During::state(Sky::Night)));
    }
}

fn pass_time(
    sundials: Query<&mut Sundial>,
    sky: &Current<Sky>,
    time: Time,
    mut commands: Commands,
) {
    for sundial in sundials {
        if sundial.0.tick(time) {
            commands.set_state(if sky.is(Sky::Day) {
                Sky::Night
            } else {
                Sky::Day
            });
        }
    }
}

fn main() -> Result {
    let mut world = World::new();
    world.add_state(Screen::Menu)?;
    world.add_sub_state(Sky::Day, IN_GAME)?;
    world.add_system(build_village.on_exit(Screen::Menu))?;
    world.add_system(release_bats.on_enter(Sky::Night))?;
    world.add_system(pass_time.run_if(Screen::Playing))?;

    use Screen::{Menu, Paused, Playing};
    for screen in [Menu, Playing, Playing, Paused, Paused, Playing, Menu] {
        world.set_state(screen)?;
        (0..45).try_for_each(|_| world.tick())?;
        let (sky, bats) = (world.state::<Sky>(), world.query::<&Bat>().len());
        println!(
            "{screen:?}, {sky:?}: {} entities, {bats} of them bats",
            world.len()
        );
    }
    Ok(())
}
