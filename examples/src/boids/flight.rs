//! Flocking and flying.

use ecs_core::prelude::*;
use glam::Vec2;

use super::components::{Flocking, Position, Species, Velocity, Wings};
use super::grid::{ALARM, Grid, Grids, SIGHT};
use super::resources::{Lure, Sky};

/// How close a bird lets its kin come. Strangers it avoids on sight.
const PERSONAL_SPACE: f32 = 11.0;
/// In a crowd a bird heeds about this many others, so a tick's cost is bounded however they bunch.
const ATTENTION: usize = 32;

/// Steers every bird that flocks. Each writes only its own velocity and sees the others in the
/// grids, so the loop can run on any number of threads with the same result.
#[derive(System, Debug)]
#[filter(birds: (&Position, &mut Velocity, &Species, &Flocking, &Wings))]
#[resource(grids: &Grids, sky: &Sky, lure: &Lure)]
pub struct Flock;

impl Behavior for Flock {
    fn update(&mut self, cx: &mut Context<Self>) {
        let (grids, sky, lure) = (&*cx.res.grids, *cx.res.sky, *cx.res.lure);
        let delta = cx.time.delta;
        let birds = cx.pools.birds();
        birds.par_for_each(|(&Position(at), velocity, &species, urges, wings)| {
            let near = Neighbours::of(at, velocity.0, species, &grids.prey);
            let wish = near.middle * urges.cohesion
                + near.drift * urges.alignment
                + near.pressure * urges.separation
                + escape(at, &grids.hawks) * urges.fear
                + lure.pull(at, sky)
                + sky.turn_back(at);
            wings.steer(velocity, wish, delta);
        });
    }
}

/// What a bird makes of those around it.
struct Neighbours {
    /// The way to the middle of its kin.
    middle: Vec2,
    /// Their mean velocity, relative to its own.
    drift: Vec2,
    /// Points away from those that are too close.
    pressure: Vec2,
}

impl Neighbours {
    fn of(at: Vec2, velocity: Vec2, species: Species, grid: &Grid) -> Self {
        let rows = grid.around(at, SIGHT);
        let stride = 1 + rows.clone().map(<[_]>::len).sum::<usize>() / ATTENTION;

        let [mut middle, mut drift, mut pressure] = [Vec2::ZERO; 3];
        let mut kin = 0.0;
        for row in rows {
            for other in row.iter().step_by(stride) {
                // Weights take the place of branches, which the processor could not predict. The
                // bird meets itself here too, and adds nothing but one to the count.
                let offset = other.position - at;
                let squared = offset.length_squared();
                let is_kin = other.species == species;
                let weight = f32::from(is_kin & (squared < SIGHT * SIGHT));
                kin += weight;
                middle += offset * weight;
                drift += (other.velocity - velocity) * weight;

                let limit = [SIGHT, PERSONAL_SPACE].map(|space| 1.0 / (space * space));
                pressure -= offset * (1.0 / (squared + 1.0) - limit[usize::from(is_kin)]).max(0.0);
            }
        }
        Self {
            middle: middle / kin.max(1.0),
            drift: drift / kin.max(1.0),
            pressure: pressure * stride as f32,
        }
    }
}

/// Points away from the nearest hawk, and grows to length 1 as that comes close.
fn escape(at: Vec2, hawks: &Grid) -> Vec2 {
    hawks.nearest(at, ALARM).map_or(Vec2::ZERO, |hawk| {
        let (away, distance) = (at - hawk.position).normalize_and_length();
        away * (1.0 - distance / ALARM)
    })
}

impl Wings {
    /// Grants as much of the acceleration `wish` as these wings can, and eases to cruising speed.
    pub(super) fn steer(&self, velocity: &mut Velocity, wish: Vec2, delta: f32) {
        const EASING: f32 = 4.0;
        let wanted = velocity.0 + wish.clamp_length_max(self.agility) * delta;
        let (heading, speed) = wanted.normalize_and_length();
        velocity.0 = heading * (speed + (self.cruise - speed) * EASING * delta);
    }
}

/// Moves every bird along its velocity.
#[derive(System, Debug)]
#[filter(birds: (&mut Position, &Velocity))]
pub struct Fly;

impl Behavior for Fly {
    fn update(&mut self, cx: &mut Context<Self>) {
        let birds = cx.pools.birds();
        birds.for_each(|(position, velocity)| position.0 += velocity.0 * cx.time.delta);
    }
}
