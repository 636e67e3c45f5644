//! The art. Up is negative, so most coordinates are.

use std::f32::consts::TAU;

use super::pen::{Pen, darker, lighter};
use super::{FOOD, WOOD};
use crate::colony::look::{Figure, Look};
use crate::colony::village::Good;
use crate::shell::Color;

const SKIN: Color = Color::hex(0xf6_d2_ae);
const BOOTS: Color = Color::hex(0x3a_2c_28);
const BARK: Color = Color::hex(0x6e_4a_30);
const TIMBER: Color = Color::hex(0xb4_86_52);
const PLASTER: Color = Color::hex(0xe8_dc_bc);
const STONE: Color = Color::hex(0x9a_a0_ac);
const IRON: Color = Color::hex(0x4a_4c_5c);
const SOIL: Color = Color::hex(0x5e_42_2c);
const LEAVES: Color = Color::hex(0x4c_96_48);
const FLAME: Color = Color::hex(0xff_e2_70);

/// What changes about a figure.
#[derive(Clone, Copy, Debug)]
pub struct Pose {
    /// The time in seconds, with an offset for each figure so that they do not move in step.
    pub clock: f32,
    pub is_walking: bool,
    /// From 0 to 1: how much a plant has left, or how far a site has got.
    pub fullness: f32,
}

impl Pose {
    pub const STILL: Self = Self {
        clock: 0.0,
        is_walking: false,
        fullness: 1.0,
    };

    fn wave(self, per_second: f32) -> f32 {
        (self.clock * per_second * TAU).sin()
    }

    fn stride(self) -> f32 {
        if self.is_walking { self.wave(2.6) } else { 0.0 }
    }

    /// How many of so many fruits there are.
    fn share_of(self, all: usize) -> usize {
        (self.fullness * all as f32).ceil() as usize
    }
}

pub fn draw(pen: &mut Pen, look: &Look, pose: Pose) {
    let color = look.color;
    match look.figure {
        Figure::Settler => person(pen, color, SKIN, pose),
        Figure::Raider => raider(pen, color, pose),
        Figure::Wolf => wolf(pen, color, pose),
        Figure::Pine | Figure::Oak if pose.fullness < 0.2 => stump(pen),
        Figure::Pine => pine(pen, color, pose),
        Figure::Oak => oak(pen, color, pose),
        Figure::Bush => bush(pen, color, pose),
        Figure::Sack => sack(pen, color),
        Figure::Hearth => hearth(pen, color, pose),
        Figure::Site => site(pen, color, pose),
        Figure::Hut => hut(pen, color),
        Figure::Farm => farm(pen, color, pose),
        Figure::Tower => tower(pen, color),
        Figure::Banner => banner(pen, color, pose),
        Figure::Tent => tent(pen, color),
        Figure::Axe => axe(pen, color),
        Figure::Basket => basket(pen, color),
        Figure::Spear => spear(pen, color),
        Figure::Bow => bow(pen, color),
        Figure::Club => club(pen, color),
        Figure::Nothing => {}
    }
}

/// What a settler carries overhead.
pub fn load(pen: &mut Pen, good: Good) {
    match good {
        Good::Wood => {
            pen.line((-0.45, -1.2), (0.45, -1.32), 0.2, TIMBER);
            pen.disc((0.45, -1.32), 0.11, lighter(WOOD));
        }
        Good::Food => {
            for berry in [(-0.13, -1.3), (0.13, -1.3), (0.0, -1.46)] {
                pen.disc(berry, 0.13, FOOD);
            }
        }
    }
}

fn person(pen: &mut Pen, color: Color, head: Color, pose: Pose) {
    let step = pose.stride() * 0.14;
    pen.shadow(0.32);
    pen.line((-0.09, -0.3), (-0.09 + step, 0.0), 0.13, BOOTS);
    pen.line((0.09, -0.3), (0.09 - step, 0.0), 0.13, BOOTS);
    pen.shift((0.0, -step.abs() * 0.5));
    pen.disc((0.02, -0.98), 0.2, head);
    // Last, since a terminal has one colour for it all.
    pen.disc((0.0, -0.52), 0.28, color);
}

fn raider(pen: &mut Pen, color: Color, pose: Pose) {
    for side in [-1.0, 1.0] {
        pen.triangle(
            (0.1 * side, -1.1),
            (0.36 * side, -1.42),
            (0.24 * side, -0.94),
            PLASTER,
        );
    }
    person(pen, color, IRON, pose);
}

fn wolf(pen: &mut Pen, color: Color, pose: Pose) {
    let step = pose.stride() * 0.16;
    pen.shadow(0.5);
    pen.line((-0.3, -0.35), (-0.3 + step, 0.0), 0.11, darker(color));
    pen.line((0.25, -0.35), (0.25 - step, 0.0), 0.11, darker(color));
    pen.line((-0.38, -0.46), (-0.72, -0.62), 0.12, darker(color));
    pen.line((-0.42, -0.4), (0.36, -0.44), 0.32, color);
    pen.triangle((0.24, -0.92), (0.8, -0.5), (0.26, -0.36), color);
    pen.disc((0.45, -0.62), 0.05, super::BAD.faded(0.99));
}

fn stump(pen: &mut Pen) {
    pen.rect((-0.18, -0.25), (0.18, 0.0), BARK);
    pen.rect((-0.18, -0.32), (0.18, -0.22), TIMBER);
}

fn pine(pen: &mut Pen, color: Color, pose: Pose) {
    let height = 0.6 + 0.4 * pose.fullness;
    pen.shadow(0.7 * height);
    pen.rect((-0.12, -0.5), (0.12, 0.0), BARK);
    pen.cone(-0.35, -1.7 * height, 0.85 * height, color);
    pen.cone(-1.05 * height, -2.4 * height, 0.62 * height, lighter(color));
}

fn oak(pen: &mut Pen, color: Color, pose: Pose) {
    let crown = 0.5 + 0.25 * pose.fullness;
    pen.shadow(crown);
    pen.rect((-0.15, -0.8), (0.15, 0.0), BARK);
    pen.disc((0.35, -1.1), crown * 0.85, darker(color));
    pen.disc((-0.3, -1.2), crown * 0.9, color);
    pen.disc((0.0, -1.6), crown * 0.8, color);
    pen.disc((-0.25, -1.6), crown * 0.45, lighter(color));
}

fn bush(pen: &mut Pen, color: Color, pose: Pose) {
    const BERRIES: [(f32, f32); 4] = [(-0.05, -0.62), (0.3, -0.32), (-0.36, -0.34), (0.0, -0.22)];
    pen.shadow(0.55);
    pen.disc((0.26, -0.3), 0.34, darker(LEAVES));
    pen.disc((-0.26, -0.3), 0.34, LEAVES);
    pen.disc((0.0, -0.5), 0.36, lighter(LEAVES));
    for &berry in BERRIES.iter().take(pose.share_of(BERRIES.len())) {
        pen.disc(berry, 0.11, color);
    }
}

fn sack(pen: &mut Pen, color: Color) {
    pen.shadow(0.3);
    pen.triangle((0.0, -0.35), (-0.16, -0.62), (0.16, -0.62), darker(color));
    pen.disc((0.0, -0.22), 0.26, color);
}

fn hearth(pen: &mut Pen, color: Color, pose: Pose) {
    pen.disc((0.0, -0.1), 0.8, BOOTS);
    for stone in 0..10_u8 {
        let (sin, cos) = (f32::from(stone) * TAU / 10.0).sin_cos();
        let color = if stone % 2 == 0 { STONE } else { darker(STONE) };
        pen.disc((cos * 0.95, sin * 0.75 - 0.1), 0.24, color);
    }
    pen.line((-0.55, 0.15), (0.5, -0.15), 0.2, BARK);
    pen.line((0.55, 0.15), (-0.5, -0.15), 0.2, TIMBER);
    for (x, height, color, speed) in [
        (-0.25, 1.1, darker(color), 1.7),
        (0.25, 1.2, darker(color), 2.1),
        (0.0, 1.6, color, 1.3),
        (0.0, 0.85, FLAME, 2.9),
    ] {
        let tip = (
            x + pose.wave(speed) * 0.1,
            -height + pose.wave(speed * 1.6) * 0.12,
        );
        pen.triangle(
            (x - height * 0.28, 0.0),
            tip,
            (x + height * 0.28, 0.0),
            color,
        );
    }
}

fn site(pen: &mut Pen, color: Color, pose: Pose) {
    pen.rect((-1.0, -0.6), (1.0, 0.6), SOIL.faded(0.45));
    for log in 0..pose.share_of(5) {
        let y = 0.3 - log as f32 * 0.26;
        pen.line((-0.85, y), (0.85, y), 0.2, TIMBER);
    }
    for corner in [(-1.0, -0.6), (1.0, -0.6), (-1.0, 0.6), (1.0, 0.6)] {
        pen.line(corner, (corner.0, corner.1 - 0.6), 0.12, color);
    }
    pen.line((-1.0, -1.05), (1.0, -1.05), 0.05, color);
}

fn hut(pen: &mut Pen, color: Color) {
    pen.shift((0.0, 0.4));
    pen.shadow(1.2);
    pen.rect((-0.9, -1.1), (0.9, 0.0), PLASTER);
    pen.rect((-0.55, -0.75), (-0.1, 0.0), BARK);
    pen.rect((0.22, -0.75), (0.6, -0.4), FLAME);
    pen.rect((0.5, -2.1), (0.78, -1.3), STONE);
    pen.cone(-1.0, -2.25, 1.25, color);
}

fn farm(pen: &mut Pen, color: Color, pose: Pose) {
    pen.rect((-1.2, -0.95), (1.2, 0.95), SOIL);
    let ripe = pose.share_of(15);
    for (row, y) in [-0.45, 0.15, 0.75].into_iter().enumerate() {
        pen.line((-1.1, y), (1.1, y), 0.12, darker(SOIL));
        for (column, x) in [-0.88, -0.44, 0.0, 0.44, 0.88].into_iter().enumerate() {
            let is_ripe = column * 3 + row < ripe;
            let (height, color) = if is_ripe {
                (0.55, color)
            } else {
                (0.2, LEAVES)
            };
            pen.line((x, y), (x + pose.wave(0.4) * 0.05, y - height), 0.16, color);
        }
    }
}

fn tower(pen: &mut Pen, color: Color) {
    pen.shift((0.0, 0.3));
    pen.shadow(0.95);
    pen.rect((-0.55, -2.0), (0.55, 0.0), STONE);
    pen.rect((0.15, -2.0), (0.55, 0.0), darker(STONE));
    pen.rect((-0.25, -0.6), (0.1, 0.0), BOOTS);
    pen.rect((-0.75, -2.45), (0.75, -1.85), TIMBER);
    pen.rect((-0.3, -2.35), (0.3, -2.08), FLAME);
    pen.cone(-2.4, -3.4, 0.95, color);
}

fn banner(pen: &mut Pen, color: Color, pose: Pose) {
    pen.shadow(0.3);
    pen.line((0.0, 0.0), (0.0, -2.3), 0.1, PLASTER);
    pen.triangle(
        (0.05, -2.25),
        (1.2, -1.85 + pose.wave(0.8) * 0.12),
        (0.05, -1.4),
        color,
    );
}

fn tent(pen: &mut Pen, color: Color) {
    pen.shadow(1.25);
    pen.line((-0.25, -2.1), (0.1, -1.4), 0.08, PLASTER);
    pen.line((0.25, -2.1), (-0.1, -1.4), 0.08, PLASTER);
    pen.cone(0.0, -1.75, 1.15, color);
    pen.triangle((-0.35, 0.0), (0.0, -0.9), (0.35, 0.0), BOOTS);
}

fn axe(pen: &mut Pen, color: Color) {
    pen.line((0.28, -0.3), (0.46, -0.9), 0.07, TIMBER);
    pen.triangle((0.4, -0.8), (0.68, -0.94), (0.62, -0.6), color);
}

fn basket(pen: &mut Pen, color: Color) {
    pen.rect((0.22, -0.48), (0.54, -0.22), color);
}

fn spear(pen: &mut Pen, color: Color) {
    pen.line((0.3, -0.1), (0.46, -1.35), 0.07, TIMBER);
    pen.triangle((0.34, -1.3), (0.5, -1.72), (0.57, -1.27), color);
}

fn bow(pen: &mut Pen, color: Color) {
    pen.line((0.32, -1.05), (0.56, -0.62), 0.08, color);
    pen.line((0.56, -0.62), (0.32, -0.18), 0.08, color);
    pen.line((0.32, -1.05), (0.32, -0.18), 0.03, PLASTER);
}

fn club(pen: &mut Pen, color: Color) {
    pen.line((0.26, -0.4), (0.55, -0.9), 0.1, color);
    pen.line((0.48, -0.78), (0.62, -1.05), 0.2, color);
}
