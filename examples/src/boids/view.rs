//! The Render systems. They read the sky and fill the draw list.

use ecs_core::prelude::*;
use glam::{Affine2, Vec2, vec2};

use super::FIELD;
use super::components::{Flocking, Hunter, Plumage, Position, Ripple, Velocity};
use super::resources::{Caught, Lure, Sky};
use crate::shell::{Align, Color, DrawList};

pub const DUSK: Color = Color::hex(0x08_0b_1e);
const AFTERGLOW: Color = Color::hex(0x4a_2a_6e);
const CALM: Color = Color::hex(0x62_f5_a8);
const DANGER: Color = Color::hex(0xff_4d_6a);
const TEXT: Color = Color::hex(0xd5_dd_f5);

/// A hawk of length 1 that flies along x.
const HAWK: &[Vec2] = &[
    vec2(0.5, 0.0),
    vec2(0.2, 0.16),
    vec2(-0.25, 0.7),
    vec2(-0.12, 0.14),
    vec2(-0.5, 0.0),
    vec2(-0.12, -0.14),
    vec2(-0.25, -0.7),
    vec2(0.2, -0.16),
];

#[derive(System, Debug)]
#[system(step = Render)]
#[filter(flocks: (Entity, &Position, &Velocity, &Plumage) if !Hunter)]
#[filter(hawks: (Entity, &Position, &Velocity, &Plumage) if Hunter)]
#[filter(ripples: (&Position, &Ripple))]
#[resource(sky: &Sky, draw: &mut DrawList)]
pub struct Birds;

impl Behavior for Birds {
    fn update(&mut self, cx: &mut Context<Self>) {
        let (draw, scale) = (&mut *cx.res.draw, cx.res.sky.scale);
        draw.glow(FIELD * vec2(0.5, 1.15), FIELD.x * 0.9, AFTERGLOW);

        // The latest tick moved each bird by its velocity, so going back along that interpolates.
        let lag = (1.0 - cx.time.alpha) * cx.time.tick_length;
        let pose = |position: &Position, velocity: &Velocity, plumage: &Plumage| {
            let at = (position.0 - velocity.0 * lag) / scale;
            // In a large sky, birds are drawn larger than life so that they still show.
            let length = plumage.length / scale.powf(0.75);
            (at, velocity.0.normalize_or(Vec2::X) * length)
        };

        let flocks = cx.pools.flocks();
        flocks.for_each(|(entity, position, velocity, plumage)| {
            let (at, body) = pose(position, velocity, plumage);
            draw.dart(at, body, plumage.color);
            draw.entity(entity, at, body.length() / 2.0);
        });
        let hawks = cx.pools.hawks();
        hawks.for_each(|(entity, position, velocity, plumage)| {
            let (at, body) = pose(position, velocity, plumage);
            let pose = Affine2::from_cols(body, body.perp(), at);
            draw.glow(at, body.length() * 2.5, plumage.color.faded(0.5));
            draw.polygon(HAWK, pose, plumage.color);
            draw.entity(entity, at, body.length() / 2.0);
        });
        cx.pools.ripples().for_each(|(position, ripple)| {
            let (radius, color) = (30.0 * ripple.progress, DANGER.faded(1.0 - ripple.progress));
            draw.ring(position.0 / scale, radius / scale, 1.5, color);
        });
    }
}

#[derive(System, Debug)]
#[system(step = Render)]
#[filter(birds: &Flocking)]
#[filter(hawks: &Hunter)]
#[resource(sky: &Sky, lure: &Lure, caught: &Caught, draw: &mut DrawList)]
pub struct Hud;

impl Behavior for Hud {
    fn update(&mut self, cx: &mut Context<Self>) {
        let draw = &mut *cx.res.draw;
        let lure = match *cx.res.lure {
            Lure::Off => None,
            Lure::Attract(place) => Some((place, CALM)),
            Lure::Scare(place) => Some((place, DANGER)),
        };
        if let Some((place, color)) = lure {
            let at = place / cx.res.sky.scale;
            draw.glow(at, Lure::REACH, color.faded(0.45));
            draw.ring(at, 10.0, 2.0, color);
        }

        let (birds, hawks) = (cx.pools.birds().len(), cx.pools.hawks().len());
        let caught = cx.res.caught.0;
        let status = format!("BIRDS {birds}   HAWKS {hawks}   CAUGHT {caught}");
        draw.text(vec2(18.0, 18.0), Align::Left, 16.0, TEXT, status);
        if cx.time.paused {
            let corner = vec2(FIELD.x - 18.0, 18.0);
            draw.text(corner, Align::Right, 16.0, TEXT, "PAUSED");
        }
    }
}
