//! The hawks, and what follows a catch.

use ecs_core::prelude::*;
use glam::Vec2;

use super::aviary::Aviary;
use super::components::{Hunter, Position, Ripple, Velocity, Wings};
use super::grid::{Grids, Sighting};
use super::resources::{Caught, Dice, Sky};

const HAWK_SIGHT: f32 = 120.0;
const TALONS: f32 = 6.0;
const MEAL_SECONDS: f32 = 3.0;
const RIPPLE_SECONDS: f32 = 0.7;

/// A hawk has struck this bird.
#[derive(Debug)]
pub struct Strike(Sighting);

/// A hungry hawk chases the nearest bird. A sated one glides.
#[derive(System, Debug)]
#[filter(hawks: (&Position, &mut Velocity, &Wings, &mut Hunter))]
#[resource(grids: &Grids, sky: &Sky)]
pub struct Hunt;

impl Behavior for Hunt {
    fn update(&mut self, cx: &mut Context<Self>) {
        let hawks = cx.pools.hawks();
        hawks.for_each(|(&Position(at), velocity, wings, hunter)| {
            hunter.sated_for = (hunter.sated_for - cx.time.delta).max(0.0);
            let mut wish = cx.res.sky.turn_back(at);
            if hunter.sated_for == 0.0
                && let Some(&prey) = cx.res.grids.prey.nearest(at, HAWK_SIGHT)
            {
                let (toward, distance) = (prey.position - at).normalize_and_length();
                wish += toward * wings.agility;
                if distance < TALONS {
                    hunter.sated_for = MEAL_SECONDS;
                    cx.commands.send(Strike(prey));
                }
            }
            wings.steer(velocity, wish, cx.time.delta);
        });
    }
}

/// Takes a struck bird away. Another of its species flies in, so the count never changes.
#[derive(System, Debug)]
#[listen(Strike)]
#[resource(aviary: &Aviary, sky: &Sky, dice: &mut Dice, caught: &mut Caught)]
pub struct Replace;

impl Behavior for Replace {}

impl Listen<Strike> for Replace {
    fn on(&mut self, Strike(prey): &Strike, cx: &mut Context<Self>) {
        // Two hawks may strike one bird in the same tick.
        if !cx.commands.is_alive(prey.entity) {
            return;
        }
        cx.res.caught.0 += 1;
        cx.commands.despawn(prey.entity);
        cx.commands
            .spawn((Position(prey.position), Ripple { progress: 0.0 }));

        let above_the_sky = cx.res.dice.place_in(*cx.res.sky) * Vec2::X - Vec2::Y * 10.0;
        let newcomer = cx.res.aviary.aspect(prey.species).instance();
        newcomer
            .replace(Position(above_the_sky))
            .spawn_or_report(&mut cx.commands);
    }
}

/// Spreads the ripples until they are gone.
#[derive(System, Debug)]
#[filter(ripples: (Entity, &mut Ripple))]
pub struct Fade;

impl Behavior for Fade {
    fn update(&mut self, cx: &mut Context<Self>) {
        cx.pools.ripples().for_each(|(entity, ripple)| {
            ripple.progress += cx.time.delta / RIPPLE_SECONDS;
            if ripple.progress >= 1.0 {
                cx.commands.despawn(entity);
            }
        });
    }
}
