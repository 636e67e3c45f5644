//! The computer's play, as an opponent and as the autopilot.

use ecs_core::prelude::*;

use super::FIELD;
use super::components::{Ball, Computer, Paddle, Position, Side, Steer, Velocity};
use super::events::NewMatch;
use super::physics::receiver;
use super::resources::Phase;

/// The computer ignores a ball that is farther away than this.
const SIGHT: f32 = 560.0;
/// The most that it misjudges a ball by, for each unit of the ball's speed.
const ERROR: f32 = 0.115;

/// Heads for where the ball seems to be going. It knows nothing of spin, and a fast ball fools it.
pub fn plan(side: Side, ball: Option<(&Ball, &Position, &Velocity)>) -> Steer {
    let landing = ball.and_then(|(ball, position, &Velocity(velocity))| {
        let distance = side.x(Paddle::CONTACT) - position.now.x;
        (receiver(velocity) == side && distance.abs() < SIGHT).then(|| {
            let straight = position.now.y + velocity.y * distance / velocity.x;
            between_walls(straight) + ball.deception * ERROR * velocity.length()
        })
    });
    Steer::To(landing.unwrap_or(FIELD.y / 2.0).round() as i16)
}

/// Folds the end of a straight flight back into the court, as the walls would.
fn between_walls(y: f32) -> f32 {
    let height = FIELD.y - 2.0 * Ball::RADIUS;
    let phase = (y - Ball::RADIUS).rem_euclid(2.0 * height);
    Ball::RADIUS + height - (phase - height).abs()
}

/// Plays the computer's own paddle.
#[derive(System, Debug)]
#[system(order = 20)]
#[filter(paddles: &mut Paddle if Computer)]
#[filter(balls: (&Ball, &Position, &Velocity))]
pub struct Opponent;

impl Behavior for Opponent {
    fn update(&mut self, cx: &mut Context<Self>) {
        let (paddles, balls) = cx.pools.split(|f| (f.paddles, f.balls));
        paddles.for_each(|paddle| {
            paddle.steer = plan(paddle.side, balls.single());
        });
    }
}

/// Plays the other paddles, in a game on one machine.
#[derive(System, Debug)]
#[system(order = 20)]
#[filter(paddles: &mut Paddle if !Computer)]
#[filter(balls: (&Ball, &Position, &Velocity))]
#[resource(phase: &Phase)]
pub struct Autopilot;

impl Behavior for Autopilot {
    fn update(&mut self, cx: &mut Context<Self>) {
        if *cx.res.phase == Phase::Title {
            cx.commands.send(NewMatch);
        }
        let (paddles, balls) = cx.pools.split(|f| (f.paddles, f.balls));
        paddles.for_each(|paddle| {
            paddle.steer = plan(paddle.side, balls.single());
        });
    }
}
