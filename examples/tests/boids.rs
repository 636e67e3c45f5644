//! Boids, watched through its world and played with the pointer.

use std::time::Duration;

use ecs_core::Encoding;
use ecs_core::prelude::*;
use ecs_examples::boids::{self, *};
use ecs_examples::shell::{Game, Key};
use glam::{Vec2, vec2};

const TICK: Duration = Duration::from_nanos(16_666_667);
const MIDDLE: Vec2 = vec2(FIELD.x / 2.0, FIELD.y / 2.0);

fn empty_sky() -> Game {
    boids::new(1, 0).unwrap()
}

fn spawn(game: &mut Game, species: Species, at: Vec2, velocity: Vec2) -> Entity {
    let aviary = game.world.resource::<Aviary>().unwrap().clone();
    let bird = aviary.aspect(species).instance();
    let bird = bird.replace(Position(at)).replace(Velocity(velocity));
    bird.spawn(&mut game.world).unwrap()
}

fn wait(game: &mut Game, frames: u32) {
    (0..frames).for_each(|_| game.frame(TICK).unwrap());
}

fn velocity(game: &Game, bird: Entity) -> Vec2 {
    game.world.get::<Velocity>(bird).unwrap().0
}

#[test]
fn kin_fall_into_line_and_strangers_part() {
    let angle_after_meeting = |other| {
        let mut game = empty_sky();
        let first = spawn(&mut game, Species::Finch, MIDDLE, vec2(50.0, -10.0));
        let second = spawn(&mut game, other, MIDDLE + vec2(0.0, 10.0), vec2(50.0, 10.0));
        wait(&mut game, 60);
        velocity(&game, first).angle_to(velocity(&game, second))
    };
    assert!(angle_after_meeting(Species::Finch).abs() < 0.1);
    assert!(angle_after_meeting(Species::Bullfinch) > 0.4);
}

#[test]
fn a_bird_sees_a_neighbour_on_any_side_wherever_the_cells_end() {
    let mut game = empty_sky();
    let pairs = (0..48_u8).map(|number| {
        let at = 100.0 + vec2(f32::from(number % 8), f32::from(number / 8)) * 83.0;
        let side = Vec2::from_angle(f32::from(number));
        let heading = side.perp() * 50.0;
        spawn(&mut game, Species::Swift, at + side * 15.0, heading);
        (spawn(&mut game, Species::Starling, at, heading), side)
    });
    let pairs: Vec<_> = pairs.collect();
    wait(&mut game, 1);
    for (bird, side) in pairs {
        assert!(velocity(&game, bird).dot(side) < -0.05, "{side}");
    }
}

#[test]
fn a_species_takes_what_it_does_not_set_from_the_layers_below() {
    let mut game = empty_sky();
    let [starling, finch, bullfinch] =
        [Species::Starling, Species::Finch, Species::Bullfinch].map(|species| {
            let bird = spawn(&mut game, species, MIDDLE, Vec2::X);
            *game.world.get::<Flocking>(bird).unwrap()
        });
    assert_eq!(bullfinch.alignment, starling.alignment);
    assert!(bullfinch.cohesion == finch.cohesion && finch.cohesion > starling.cohesion);
    assert!(bullfinch.fear < finch.fear);
}

#[test]
fn the_pointer_attracts_and_scares_while_a_button_is_held() {
    for (button, sign) in [(Key::Click, 1.0), (Key::RightClick, -1.0)] {
        let mut game = empty_sky();
        let bird = spawn(&mut game, Species::Starling, MIDDLE, Vec2::X * 70.0);
        game.controls().unwrap().pointer = Some(MIDDLE + Vec2::Y * 80.0);
        wait(&mut game, 5);
        assert_eq!(velocity(&game, bird).y, 0.0);

        game.controls().unwrap().press(button);
        wait(&mut game, 10);
        assert!(velocity(&game, bird).y * sign > 15.0, "{button:?}");
        game.controls().unwrap().release(button);
        wait(&mut game, 1);
        assert_eq!(game.world.resource(), Some(&Lure::Off));
    }
}

#[test]
fn a_bird_turns_away_from_a_hawk() {
    let mut game = empty_sky();
    let bird = spawn(&mut game, Species::Swift, MIDDLE, Vec2::X * 100.0);
    spawn(
        &mut game,
        Species::Hawk,
        MIDDLE + Vec2::Y * 40.0,
        Vec2::X * 100.0,
    );
    wait(&mut game, 10);
    assert!(velocity(&game, bird).y < -15.0);
}

#[test]
fn a_bird_that_two_hawks_strike_is_caught_and_replaced_once() {
    let mut game = empty_sky();
    let prey = spawn(&mut game, Species::Finch, MIDDLE, Vec2::X);
    for side in [Vec2::X, Vec2::NEG_X] {
        let hawk = spawn(
            &mut game,
            Species::Hawk,
            MIDDLE + side * 30.0,
            side * -100.0,
        );
        game.world.insert(hawk, Hunter { sated_for: 0.0 }).unwrap();
    }
    game.world.remove::<Wings>(prey);
    game.world.insert(prey, Velocity(Vec2::ZERO)).unwrap();
    wait(&mut game, 20);

    assert!(!game.world.is_alive(prey));
    assert!(
        game.world
            .query::<&Hunter>()
            .iter()
            .all(|hawk| hawk.sated_for > 0.0)
    );
    assert_eq!(game.world.resource::<Caught>().unwrap().0, 1);
    let (&species, _) = game
        .world
        .query::<(&Species, &Flocking)>()
        .single()
        .unwrap();
    assert_eq!(
        (species, game.world.query::<&Ripple>().len()),
        (Species::Finch, 1)
    );
    wait(&mut game, 45);
    assert_eq!(game.world.query::<&Ripple>().len(), 0);
}

#[test]
fn the_birds_stay_in_the_sky() {
    let mut game = boids::new(2, 40).unwrap();
    wait(&mut game, 900);
    for &Position(at) in game.world.query::<&Position>() {
        assert!(at.distance(at.clamp(Vec2::ZERO, FIELD)) < 40.0, "{at}");
    }
}

#[test]
fn the_number_of_threads_does_not_change_the_checksum() {
    let [one, two, five] = [1, 2, 5].map(|threads| {
        let mut game = boids::new(3, 5000).unwrap();
        game.world.set_threads(threads).unwrap();
        (0..4).for_each(|_| game.world.tick().unwrap());
        game.world.checksum().unwrap()
    });
    assert_eq!([two, five], [one, one]);
}

#[test]
fn play_passes_the_sync_test_and_comes_back_alike_from_a_rewind_or_a_save() {
    let mut game = boids::new(4, 60).unwrap();
    game.world.set_sync_test(true).unwrap();
    game.controls().unwrap().press(Key::Click);
    wait(&mut game, 15);
    game.world.set_sync_test(false).unwrap();
    let save = game.world.save(Encoding::Text).unwrap();
    game.controls().unwrap().release(Key::Click);
    wait(&mut game, 100);
    let expected = game.world.checksum().unwrap();

    game.world.rewind_to(3).unwrap();
    game.world.replay_to(115).unwrap();
    assert_eq!(game.world.checksum().unwrap(), expected);

    // The save brings its own sky, whatever the count of the game that loads it.
    let mut other = boids::new(5, 4000).unwrap();
    other.world.load(&save).unwrap();
    wait(&mut other, 100);
    assert_eq!(other.world.checksum().unwrap(), expected);
}
