//! Sparks, ripples, flashes and tremors. The game would play by the same rules without them.

use ecs_core::Bundle;
use ecs_core::prelude::*;
use glam::{Vec2, vec2};

use super::components::{Age, Blast, Drag, Heading, Homing, Lifetime, Position, Ship, Velocity};
use super::events::{Collected, Destroyed, Hit, Scored};
use super::look::{BLUE, Figure, Flash, Look, Shake, YELLOW};
use crate::dice::Dice;
use crate::shell::Color;

/// The sparks grow with the square of the size, which a designer may set to anything.
const LARGEST_EXPLOSION: f32 = 120.0;

#[derive(System, Debug)]
#[listen(Hit, Destroyed, Collected, Scored)]
#[filter(visible: (&Position, &Look))]
#[filter(engines: (&Position, &Heading, &Look) if Ship | Homing)]
#[filter(blasts: Entity if Blast, enter = rumble)]
#[resource(dice: &mut Dice, shake: &mut Shake)]
pub struct Effects;

impl Effects {
    fn rumble(&mut self, _: Entity, cx: &mut Context<Self>) {
        cx.res.shake.0 = 12.0;
    }
}

impl Behavior for Effects {
    fn update(&mut self, cx: &mut Context<Self>) {
        cx.res.shake.0 = (cx.res.shake.0 - 24.0 * cx.time.delta).max(0.0);

        if cx.time.tick.is_multiple_of(2) {
            cx.pools.engines().for_each(|(position, heading, look)| {
                let nozzle = position.0 - heading.0 * look.size * 0.7;
                let velocity = cx.res.dice.direction() * 25.0 - heading.0 * look.size * 10.0;
                cx.commands.spawn(particle(
                    nozzle,
                    velocity,
                    0.25,
                    Look::new(Figure::Streak, BLUE, 4.0),
                ));
            });
        }
    }
}

impl Listen<Hit> for Effects {
    fn on(&mut self, hit: &Hit, cx: &mut Context<Self>) {
        if cx.commands.is_alive(hit.target) {
            cx.commands.insert(hit.target, Flash { tick: cx.time.tick });
            burst(cx, hit.at, 3, 200.0, Color::WHITE);
        }
    }
}

impl Listen<Destroyed> for Effects {
    fn on(&mut self, &Destroyed(entity): &Destroyed, cx: &mut Context<Self>) {
        let Some((&Position(at), look)) = cx.pools.visible().get(entity) else {
            return;
        };
        // Losing the ship should feel as big as felling a boss.
        let (color, size) = (
            look.color,
            if look.figure == Figure::Ship {
                44.0
            } else {
                look.size.min(LARGEST_EXPLOSION)
            },
        );
        burst(
            cx,
            at,
            (size * size / 18.0) as u32 + 6,
            160.0 + size * 10.0,
            color,
        );
        burst(cx, at, size as u32 / 3, size * 9.0, Color::WHITE);
        ripple(cx, at, size * 3.5, color);
        cx.res.shake.0 = cx.res.shake.0.max((size - 14.0) * 0.45);
    }
}

impl Listen<Collected> for Effects {
    fn on(&mut self, &Collected(pickup): &Collected, cx: &mut Context<Self>) {
        let Some((&Position(at), &Look { color, .. })) = cx.pools.visible().get(pickup) else {
            return;
        };
        burst(cx, at, 12, 240.0, color);
        ripple(cx, at, 70.0, color);
    }
}

impl Listen<Scored> for Effects {
    fn on(&mut self, scored: &Scored, cx: &mut Context<Self>) {
        let look = Look::new(Figure::Points(scored.points), YELLOW, 13.0);
        cx.commands
            .spawn(particle(scored.at, vec2(0.0, -90.0), 0.8, look));
    }
}

fn particle(at: Vec2, velocity: Vec2, seconds: f32, look: Look) -> impl Bundle {
    let heading = Heading(velocity.normalize_or(Vec2::Y));
    (
        Position(at),
        Velocity(velocity),
        heading,
        Drag(3.0),
        Age(0.0),
        Lifetime(seconds),
        look,
    )
}

fn burst(cx: &mut Context<Effects>, at: Vec2, sparks: u32, speed: f32, color: Color) {
    let dice = &mut *cx.res.dice;
    for _ in 0..sparks {
        let velocity = dice.direction() * dice.between(0.2, 1.0) * speed;
        let look = Look::new(Figure::Streak, color, dice.between(2.0, 5.5));
        cx.commands.spawn(particle(
            at,
            velocity,
            dice.between(0.6, 1.4) * (0.15 + speed / 900.0),
            look,
        ));
    }
}

fn ripple(cx: &mut Context<Effects>, at: Vec2, size: f32, color: Color) {
    cx.commands.spawn(particle(
        at,
        Vec2::ZERO,
        0.25 + size / 500.0,
        Look::new(Figure::Ripple, color, size),
    ));
}
