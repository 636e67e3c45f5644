//! Walking. The other parts only say where to.

use ecs_aspects::Library;
use ecs_core::prelude::*;
use ecs_core::{Query, Result, Setup, Time};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::land::{Land, Position};
use super::schedule::MOVING;

/// How far from the middle of a plot it is too hot to walk.
const FIRE: f32 = 1.4;

#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[component(save)]
pub struct Legs {
    /// In tiles a second.
    pub speed: f32,
    /// Where to go. It is taken away on arrival.
    pub goal: Option<Vec2>,
    /// How far they went in the latest tick.
    pub step: Vec2,
    pub faces_left: bool,
}

impl Legs {
    /// Walks from `at` to `goal`, and returns whether they are there already.
    pub fn reach(&mut self, at: Vec2, goal: Vec2) -> bool {
        self.goal = (at != goal).then_some(goal);
        self.goal.is_none()
    }
}

pub fn types(setup: &mut Setup) -> Result {
    Ok(Library::extend(setup, |it| it.register::<Legs>())?)
}

pub fn rules(setup: &mut Setup) {
    setup.add_system(walk.in_set(MOVING));
}

fn walk(mut walkers: Query<(&mut Position, &mut Legs)>, time: Time) {
    walkers.for_each(|(mut position, legs)| {
        // Only a write through `position` has the index look at it again.
        let Some(goal) = legs.goal else {
            legs.step = Vec2::ZERO;
            return;
        };
        let next = advance(position.0, goal, legs.speed * time.delta);
        legs.step = next - position.0;
        legs.faces_left = legs.step.x < 0.0;
        legs.goal = (next != goal).then_some(goal);
        position.0 = next;
    });
}

/// Goes straight, except around a hearth.
fn advance(from: Vec2, goal: Vec2, distance: f32) -> Vec2 {
    let straight = from.move_towards(goal, distance);
    let hearth = Land::middle_of(Land::plot_at(from));
    let is_hot = |point: Vec2| point.distance_squared(hearth) < FIRE * FIRE;
    if !is_hot(straight) || is_hot(from) || is_hot(goal) {
        return straight;
    }
    let around = (from - hearth).perp().normalize();
    from + around * distance.copysign(around.dot(goal - from))
}
