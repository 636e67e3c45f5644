//! How the paddles and the ball move.

use ecs_core::prelude::*;
use glam::{Vec2, vec2};

use super::FIELD;
use super::components::{Ball, Paddle, Position, Side, Steer, Velocity};
use super::events::{Bounced, Returned, Scored};
use super::resources::Dice;

const PADDLE_SPEED: f32 = 560.0;
/// The seconds in which a paddle reaches its speed. A short tap therefore makes a fine adjustment.
const PADDLE_RUN_UP: f32 = 0.07;
/// Each return multiplies the ball's speed by this.
const SPEED_UP: f32 = 1.06;
const TOP_SPEED: f32 = 1300.0;
/// The angle at which the ball leaves the tip of a paddle, in radians.
const WIDEST_ANGLE: f32 = 0.9;
/// The share of its spin that the ball loses in a second.
const SPIN_DECAY: f32 = 1.2;

#[derive(System, Debug)]
#[filter(paddles: (&Paddle, &Position, &mut Velocity))]
pub struct Drive;

impl Behavior for Drive {
    fn update(&mut self, cx: &mut Context<Self>) {
        let delta = cx.time.delta;
        let paddles = cx.pools.paddles();
        paddles.for_each(|(paddle, position, Velocity(velocity))| {
            let y = position.now.y;
            let throttle = match paddle.steer {
                Steer::Stay => 0.0,
                Steer::Up => -1.0,
                Steer::Down => 1.0,
                Steer::To(goal) => ((f32::from(goal) - y) / 40.0).clamp(-1.0, 1.0),
            };
            let wanted = vec2(0.0, throttle * PADDLE_SPEED);
            *velocity = velocity.move_towards(wanted, PADDLE_SPEED * delta / PADDLE_RUN_UP);
            let (top, bottom) = (Paddle::HALF.y - y, FIELD.y - Paddle::HALF.y - y);
            velocity.y = velocity.y.max(top / delta).min(bottom / delta);
        });
    }
}

/// Lets one tick's time pass.
#[derive(System, Debug)]
#[filter(spinning: (&mut Ball, &mut Velocity))]
#[filter(movers: (&mut Position, &Velocity))]
pub struct Advance;

impl Behavior for Advance {
    fn update(&mut self, cx: &mut Context<Self>) {
        let delta = cx.time.delta;
        cx.pools.spinning().for_each(|(ball, velocity)| {
            velocity.0.y += ball.spin * delta;
            ball.spin *= 1.0 - SPIN_DECAY * delta;
        });
        cx.pools.movers().for_each(|(position, velocity)| {
            position.before = position.now;
            position.now += velocity.0 * delta;
        });
    }
}

/// Turns the ball at walls and paddles, and reports one that got past.
#[derive(System, Debug)]
#[filter(balls: (Entity, &mut Ball, &mut Position, &mut Velocity) if !Paddle)]
#[filter(paddles: (&Paddle, &Position, &Velocity))]
#[resource(dice: &mut Dice)]
pub struct Collide;

impl Behavior for Collide {
    fn update(&mut self, cx: &mut Context<Self>) {
        let (balls, paddles) = cx.pools.split(|f| (f.balls, f.paddles));
        for (entity, ball, position, Velocity(velocity)) in balls {
            let inside = position.now.y.clamp(Ball::RADIUS, FIELD.y - Ball::RADIUS);
            if inside != position.now.y {
                velocity.y = velocity.y.copysign(inside - position.now.y);
                position.now.y = 2.0 * inside - position.now.y;
                ball.spin = 0.0;
                cx.commands.send(Bounced {
                    at: position.now,
                    velocity: *velocity,
                });
            }

            for (&Paddle { side, .. }, paddle_at, paddle_velocity) in paddles.iter() {
                let Some(at) = crossing(*position, side) else {
                    continue;
                };
                let offset = (at.y - paddle_at.now.y) / (Paddle::HALF.y + Ball::RADIUS);
                if offset.abs() <= 1.0 {
                    let speed = (velocity.length() * SPEED_UP).min(TOP_SPEED);
                    *velocity = heading(side.other(), offset * WIDEST_ANGLE) * speed;
                    position.now = at;
                    *ball = Ball {
                        spin: paddle_velocity.0.y,
                        deception: cx.res.dice.between(-1.0, 1.0),
                    };
                    cx.commands.send(Returned { by: side, at });
                }
            }

            if !(0.0..=FIELD.x).contains(&position.now.x) {
                cx.commands.despawn(entity);
                cx.commands.send(Scored {
                    by: receiver(*velocity).other(),
                    at: position.now,
                });
            }
        }
    }
}

/// Where the ball crossed the line of a side's paddle in this tick. A fast ball is never seen to
/// overlap a paddle, so its path is what counts.
fn crossing(Position { now, before }: Position, side: Side) -> Option<Vec2> {
    let line = side.x(Paddle::CONTACT);
    let [was_past, is_past] = [before, now].map(|point| (point.x - line) * side.sign());
    (was_past <= 0.0 && is_past > 0.0).then(|| before.lerp(now, was_past / (was_past - is_past)))
}

/// The unit vector that points at an end of the court, turned downward by `angle`.
pub fn heading(to: Side, angle: f32) -> Vec2 {
    Vec2::from_angle(angle) * vec2(to.sign(), 1.0)
}

/// The side that a ball is flying to.
pub fn receiver(velocity: Vec2) -> Side {
    if velocity.x < 0.0 {
        Side::Left
    } else {
        Side::Right
    }
}
