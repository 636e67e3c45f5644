//! Nebulae, and stars that drift by at different depths.

use ecs_core::prelude::*;
use glam::{Vec2, vec2};

use crate::dice::Dice;
use crate::shell::{Color, DrawList};
use crate::shooter::FIELD;

const STARS: u32 = 150;
const STARLIGHT: Color = Color::hex(0xb8_c8_ff);
const NEBULAE: [(Vec2, f32, Color); 3] = [
    (
        vec2(170.0, 150.0),
        620.0,
        Color::hex(0x46_1e_8c).faded(0.42),
    ),
    (
        vec2(840.0, 430.0),
        600.0,
        Color::hex(0x0c_55_82).faded(0.42),
    ),
    (vec2(640.0, 20.0), 380.0, Color::hex(0x7a_1c_58).faded(0.25)),
];

/// Draws the sky.
#[derive(System, Debug)]
#[system(step = Render, order = 10)]
#[resource(draw: &mut DrawList)]
pub struct Backdrop;

impl Behavior for Backdrop {
    fn update(&mut self, cx: &mut Context<Self>) {
        let draw = &mut *cx.res.draw;
        for (center, radius, color) in NEBULAE {
            draw.glow(center, radius, color);
        }

        // The simulation's time, so that the stars go backwards in a rewind.
        let seconds = cx.time.process_time + f64::from(cx.time.alpha * cx.time.tick_length);
        // The same seed gives the same sky in every frame, so the stars need no storage.
        let mut sky = Dice::new(0);
        for _ in 0..STARS {
            let nearness = sky.between(0.0, 1.0).powi(3);
            let travelled = seconds * f64::from(14.0 + 110.0 * nearness);
            let x = sky.between(0.0, FIELD.x);
            let y = (f64::from(sky.between(0.0, FIELD.y)) + travelled) % f64::from(FIELD.y);
            draw.disc(
                vec2(x, y as f32),
                0.9 + 0.8 * nearness,
                STARLIGHT.faded(0.18 + 0.14 * nearness),
            );
        }
    }
}
