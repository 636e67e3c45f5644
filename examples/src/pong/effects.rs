//! Sparks, ripples and the ball's trail.
//!
//! They are part of the simulation, so a rollback takes back the sparks of a goal that never was.

use ecs_core::prelude::*;
use glam::Vec2;

use super::FIELD;
use super::components::{Flare, Position, Side, Trail, Velocity};
use super::events::{Bounced, Returned, Scored};
use super::physics::{heading, receiver};
use super::resources::Dice;

const TRAIL_TICKS: usize = 14;

#[derive(System, Debug)]
#[listen(Bounced, Returned, Scored)]
#[filter(flares: (Entity, &mut Flare, Option<&mut Velocity>))]
#[filter(trails: (&Position, &mut Trail))]
#[resource(dice: &mut Dice)]
pub struct Effects;

impl Behavior for Effects {
    fn update(&mut self, cx: &mut Context<Self>) {
        cx.pools.flares().for_each(|(entity, flare, velocity)| {
            flare.age += cx.time.delta;
            if flare.age >= flare.lifetime {
                cx.commands.despawn(entity);
            } else if let Some(velocity) = velocity {
                velocity.0 *= 1.0 - 3.0 * cx.time.delta;
            }
        });
        cx.pools.trails().for_each(|(position, Trail(points))| {
            points.insert(0, position.before);
            points.truncate(TRAIL_TICKS);
        });
    }
}

impl Listen<Bounced> for Effects {
    fn on(&mut self, bounced: &Bounced, cx: &mut Context<Self>) {
        burst(cx, bounced.at, receiver(bounced.velocity).other(), 4, 0.25);
    }
}

impl Listen<Returned> for Effects {
    fn on(&mut self, &Returned { by, at }: &Returned, cx: &mut Context<Self>) {
        burst(cx, at, by, 12, 0.4);
    }
}

impl Listen<Scored> for Effects {
    fn on(&mut self, &Scored { by, at }: &Scored, cx: &mut Context<Self>) {
        burst(cx, at, by, 40, 1.0);
    }
}

/// A ripple, and sparks that fly toward the net. The longer they last, the farther they go.
fn burst(cx: &mut Context<Effects>, at: Vec2, side: Side, sparks: u32, seconds: f32) {
    let flare = |lifetime| Flare {
        side,
        age: 0.0,
        lifetime,
    };
    cx.commands.spawn((Position::at(at), flare(seconds)));

    let dice = &mut *cx.res.dice;
    for _ in 0..sparks {
        let direction = heading(receiver(FIELD / 2.0 - at), dice.between(-1.5, 1.5));
        cx.commands.spawn((
            Position::at(at),
            Velocity(direction * seconds * dice.between(250.0, 1300.0)),
            flare(seconds * dice.between(0.6, 1.2)),
        ));
    }
}
