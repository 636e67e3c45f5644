//! The court, the score and everything that moves.

use ecs_core::prelude::*;
use glam::{Vec2, vec2};

use super::{LINES, NIGHT, color_of};
use crate::pong::physics::receiver;
use crate::pong::{Ball, FIELD, Flare, Paddle, Phase, Position, Score, Side, Trail, Velocity};
use crate::shell::{Color, DrawList};

/// The digits up to the winning score, as five rows of three blocks. Text could not be this large
/// in a terminal.
const DIGITS: [u16; Score::TO_WIN as usize + 1] = [
    0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71111,
];
const BLOCK: f32 = 17.0;

#[derive(System, Debug)]
#[system(step = Render)]
#[resource(phase: &Phase, score: &Score, draw: &mut DrawList)]
pub struct Court;

impl Behavior for Court {
    fn update(&mut self, cx: &mut Context<Self>) {
        let draw = &mut *cx.res.draw;
        for side in Side::BOTH {
            let goal = vec2(side.x(FIELD.x / 2.0 + 60.0), FIELD.y / 2.0);
            draw.glow(goal, 620.0, color_of(side).faded(0.16));
        }
        for y in [2.0, FIELD.y - 2.0] {
            draw.line(vec2(0.0, y), vec2(FIELD.x, y), 4.0, LINES);
        }
        if *cx.res.phase == Phase::Title {
            return;
        }

        if !matches!(*cx.res.phase, Phase::Won { .. }) {
            draw.ring(FIELD / 2.0, 72.0, 2.0, LINES);
            for dash in (0..18_u8).filter(|dash| !(7..11).contains(dash)) {
                let top = vec2(FIELD.x / 2.0, 20.0 + 32.0 * f32::from(dash));
                draw.line(top, top + vec2(0.0, 16.0), 3.0, LINES);
            }
        }
        for side in Side::BOTH {
            let corner = vec2(side.x(100.0) - 1.5 * BLOCK, 36.0);
            let color = NIGHT.under(color_of(side).faded(0.7));
            digit(draw, cx.res.score.points[side.index()], corner, color);
        }
    }
}

fn digit(draw: &mut DrawList, value: u32, corner: Vec2, color: Color) {
    let blocks = DIGITS[value.min(Score::TO_WIN) as usize];
    for block in (0..15_u8).filter(|block| blocks >> (14 - block) & 1 == 1) {
        let min = corner + vec2((block % 3).into(), (block / 3).into()) * BLOCK;
        draw.rect(min, min + BLOCK, color);
    }
}

#[derive(System, Debug)]
#[system(step = Render)]
#[filter(flares: (&Flare, &Position, Option<&Velocity>))]
#[filter(paddles: (Entity, &Paddle, &Position))]
#[filter(balls: (Entity, &Position, &Velocity, &Trail) if Ball)]
#[resource(phase: &Phase, draw: &mut DrawList)]
pub struct Pieces;

impl Behavior for Pieces {
    fn update(&mut self, cx: &mut Context<Self>) {
        let (draw, alpha) = (&mut *cx.res.draw, cx.time.alpha);

        cx.pools.flares().for_each(|(flare, position, velocity)| {
            let (at, left) = (position.blend(alpha), 1.0 - flare.age / flare.lifetime);
            let color = color_of(flare.side).faded(left);
            if let Some(velocity) = velocity {
                draw.line(at, at - velocity.0 * 0.03, 2.5, color);
            } else {
                let reach = 240.0 * flare.lifetime;
                draw.ring(at, reach * (1.0 - left * left), 2.0, color.faded(left));
                draw.glow(at, reach * 2.2, color.faded(0.6));
            }
        });

        cx.pools.paddles().for_each(|(entity, paddle, position)| {
            let (at, color) = (position.blend(alpha), color_of(paddle.side));
            draw.entity(entity, at, Paddle::HALF.y);
            draw.rect(at - Paddle::HALF, at + Paddle::HALF, color);
            for offset in [-0.7, 0.0, 0.7] {
                let center = at + Vec2::Y * Paddle::HALF.y * offset;
                draw.glow(center, 80.0, color.faded(0.25));
            }
        });

        let balls = cx.pools.balls();
        balls.for_each(|(entity, position, velocity, Trail(points))| {
            let at = position.blend(alpha);
            let color = color_of(receiver(velocity.0).other());
            let mut from = at;
            for (age, &to) in points.iter().enumerate() {
                let left = 1.0 - age as f32 / points.len() as f32;
                draw.line(from, to, 1.7 * Ball::RADIUS * left, color.faded(0.7 * left));
                from = to;
            }
            draw.entity(entity, at, Ball::RADIUS);
            draw.glow(at, 110.0, color.faded(0.55));
            draw.disc(at, Ball::RADIUS, Color::WHITE);
        });

        if let Phase::Serve { to, wait } = *cx.res.phase {
            let (center, color) = (FIELD / 2.0, color_of(to.other()));
            draw.ring(center, Ball::RADIUS + 30.0 * wait.max(0.0), 2.0, color);
            draw.disc(center, Ball::RADIUS, Color::WHITE);
        }
    }
}
