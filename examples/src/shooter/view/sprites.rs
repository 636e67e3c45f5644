//! Draws the entities, part of the way from the previous tick to the latest.

use ecs_core::prelude::*;
use glam::{Affine2, FloatExt, Vec2, vec2};

use super::art;
use crate::shell::{Align, Color, DrawList};
use crate::shooter::components::{Age, Heading, Hitbox, Lifetime, Mount, Position, Shield, Shot};
use crate::shooter::look::{BLUE, Figure, Flash, GREY, Label, Look, Previous, Shake};

#[derive(System, Debug)]
#[system(step = Render, order = 20)]
#[filter(particles: (&Look, Option<&Previous>, &Position, &Heading, &Age, &Lifetime) if !Hitbox)]
#[filter(hulls: (Entity, &Look, Option<&Previous>, &Position, &Heading, &Age, Option<&Flash>) if Hitbox & !Mount & !Shot)]
#[filter(on_top: (Entity, &Look, Option<&Previous>, &Position, &Heading, &Age, Option<&Flash>) if Mount | Shot)]
#[filter(shields: (&Shield, Option<&Previous>, &Position))]
#[filter(labels: (&Label, &Position))]
#[resource(shake: &Shake, draw: &mut DrawList)]
pub struct Sprites;

impl Behavior for Sprites {
    fn update(&mut self, cx: &mut Context<Self>) {
        let time = cx.time;
        let draw = &mut *cx.res.draw;
        let tremor = Vec2::from_angle((time.tick % 1000) as f32 * 2.4) * cx.res.shake.0;
        let fresh =
            |previous: Option<&Previous>| previous.copied().filter(|it| it.tick == time.tick);
        let place = |previous: Option<&Previous>, &Position(to): &Position| {
            fresh(previous).map_or(to, |from| from.position.lerp(to, time.alpha)) + tremor
        };

        let particles = cx.pools.particles();
        particles.for_each(|(&look, previous, position, heading, age, lifetime)| {
            let age = fresh(previous).map_or(age.0, |from| from.age.lerp(age.0, time.alpha));
            let spent = age / lifetime.0;
            let color = look.color.faded(1.6 * (1.0 - spent));
            let size = if look.figure == Figure::Ripple {
                look.size * spent
            } else {
                look.size
            };
            figure(
                draw,
                Look {
                    color,
                    size,
                    ..look
                },
                place(previous, position),
                heading.0,
                age,
            );
        });

        for (entity, &look, previous, position, heading, age, flash) in
            cx.pools.hulls().iter().chain(cx.pools.on_top())
        {
            draw.entity(entity, place(previous, position), look.size);
            let lit = flash.is_some_and(|flash| flash.is_lit(time.tick));
            let color = if lit {
                look.color.under(Color::WHITE.faded(0.75))
            } else {
                look.color
            };
            figure(
                draw,
                Look { color, ..look },
                place(previous, position),
                heading.0,
                age.0,
            );
        }

        cx.pools.labels().for_each(|(label, position)| {
            draw.text(
                position.0 + vec2(0.0, 50.0),
                Align::Center,
                15.0,
                GREY,
                &label.0,
            );
        });

        cx.pools.shields().for_each(|(shield, previous, position)| {
            let failing = shield.seconds < 1.2 && time.tick % 12 < 6;
            let color = BLUE.faded(if failing { 0.2 } else { 0.9 });
            draw.glow(place(previous, position), 70.0, color.faded(0.5));
            draw.ring(place(previous, position), 29.0, 1.5, color);
        });
    }
}

/// Draws one figure. `age` drives those that spin or pulse.
fn figure(draw: &mut DrawList, look: Look, at: Vec2, heading: Vec2, age: f32) {
    let Look { color, size, .. } = look;
    let pose =
        |heading: Vec2, size: f32| Affine2::from_cols(heading * size, heading.perp() * size, at);
    let mut hull = |corners, heading| {
        draw.glow(at, size * 3.6, color.faded(0.42));
        draw.polygon(corners, pose(heading, size), color);
        draw.disc(at, size * 0.14, Color::WHITE.faded(0.8));
    };
    match look.figure {
        Figure::Ship => hull(art::SHIP, heading),
        Figure::Drone => hull(art::DRONE, heading),
        Figure::Dart => hull(art::DART, heading),
        Figure::Gunner => hull(art::GUNNER, heading),
        Figure::Bomber => hull(art::BOMBER, heading),
        Figure::Turret => hull(art::TURRET, heading),
        Figure::Pod => hull(art::POD, Vec2::from_angle(age * 1.5)),
        Figure::Boss => {
            hull(art::BOSS, heading);
            draw.ring(at, size * 0.58, 1.2, color.faded(0.6));
            draw.polygon(art::POD, pose(Vec2::from_angle(age), size * 0.42), color);
            draw.disc(at, size * (0.14 + 0.03 * (age * 6.0).sin()), Color::WHITE);
        }
        Figure::Streak => {
            draw.glow(at, size * 2.6 + 6.0, color.faded(0.45));
            draw.line(
                at - heading * size,
                at + heading * size,
                1.0 + size * 0.16,
                color,
            );
        }
        Figure::Orb => {
            draw.glow(at, size * 5.0, color.faded(0.75));
            draw.disc(at, size, color);
            draw.disc(at, size * 0.5, Color::WHITE.faded(0.85));
        }
        Figure::Badge(letter) => {
            draw.glow(at, size * 4.0, color.faded(0.55));
            draw.polygon(
                art::DIAMOND,
                pose(Vec2::X, size * (1.0 + 0.1 * (age * 7.0).sin())),
                color,
            );
            draw.text(at, Align::Center, size * 0.9, Color::WHITE, letter);
        }
        Figure::Ripple => {
            draw.glow(at, size * 1.6 + 30.0, color.faded(0.6));
            draw.ring(at, size, 1.5 + size / 120.0, color);
        }
        Figure::Points(points) => draw.text(at, Align::Center, size, color, points.to_string()),
    }
}
