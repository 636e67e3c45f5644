//! Draws in a figure's own coordinates: tiles, from the ground under it, with x to where it faces.

use glam::{Vec2, vec2};

use crate::shell::{Color, DrawList};

type Point = (f32, f32);

pub struct Pen<'a> {
    list: &'a mut DrawList,
    origin: Vec2,
    /// Playfield units for each tile. `x` is negative for a figure that faces left.
    scale: Vec2,
    /// What is painted over each colour.
    pub shade: Color,
    pub opacity: f32,
}

impl<'a> Pen<'a> {
    pub fn new(list: &'a mut DrawList, origin: Vec2, scale: f32) -> Self {
        Self {
            list,
            origin,
            scale: Vec2::splat(scale),
            shade: Color::WHITE.faded(0.0),
            opacity: 1.0,
        }
    }

    pub fn face_left(&mut self) {
        self.scale.x = -self.scale.y;
    }

    /// Moves the origin.
    pub fn shift(&mut self, by: Point) {
        self.origin = self.place(by);
    }

    pub fn disc(&mut self, center: Point, radius: f32, color: Color) {
        let (center, ink) = (self.place(center), self.ink(color));
        self.list.disc(center, radius * self.scale.y, ink);
    }

    pub fn line(&mut self, from: Point, to: Point, width: f32, color: Color) {
        let (from, to, ink) = (self.place(from), self.place(to), self.ink(color));
        self.list.line(from, to, width * self.scale.y, ink);
    }

    pub fn rect(&mut self, corner: Point, opposite: Point, color: Color) {
        let (a, b, ink) = (self.place(corner), self.place(opposite), self.ink(color));
        self.list.rect(a.min(b), a.max(b), ink);
    }

    pub fn triangle(&mut self, a: Point, b: Point, c: Point, color: Color) {
        let (corners, ink) = ([a, b, c].map(|it| self.place(it)), self.ink(color));
        self.list.triangle(corners, ink);
    }

    /// A triangle that stands on its base, with its right half in shadow.
    pub fn cone(&mut self, base: f32, tip: f32, radius: f32, color: Color) {
        self.triangle((-radius, base), (0.0, tip), (radius, base), color);
        self.triangle((0.0, base), (0.0, tip), (radius, base), darker(color));
    }

    pub fn shadow(&mut self, radius: f32) {
        let black = Color::hex(0).faded(0.16);
        self.line((-radius, 0.0), (radius, 0.0), radius * 0.45, black);
        self.line(
            (-radius * 0.7, 0.0),
            (radius * 0.7, 0.0),
            radius * 0.75,
            black.faded(0.6),
        );
    }

    fn place(&self, (x, y): Point) -> Vec2 {
        self.origin + vec2(x, y) * self.scale
    }

    fn ink(&self, color: Color) -> Color {
        color.under(self.shade).faded(self.opacity)
    }
}

pub fn darker(color: Color) -> Color {
    color.under(Color::hex(0x10_10_28).faded(0.24))
}

pub fn lighter(color: Color) -> Color {
    color.under(Color::hex(0xff_f8_c8).faded(0.2))
}
