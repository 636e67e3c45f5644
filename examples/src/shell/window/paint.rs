//! Paints a [`DrawList`] with egui.

use std::mem;

use eframe::egui::{self, Align2, Color32, FontId, Mesh, Pos2, Rect, Stroke};
use glam::Vec2;

use super::sprites;
use crate::shell::draw::{Shape, Viewport};
use crate::shell::{Align, Color, DrawList};

/// The width of a polygon's outline, in playfield units.
const OUTLINE: f32 = 1.8;
/// How much of a polygon's colour its fill has.
const FILL: f32 = 0.26;
/// All of a texture.
const WHOLE: Rect = Rect::from_min_max(Pos2::ZERO, Pos2::new(1.0, 1.0));

pub fn color32(color: Color) -> Color32 {
    let [red, green, blue] = color.rgb;
    Color32::from_rgb(red, green, blue).gamma_multiply(color.alpha)
}

pub struct Brush {
    /// A soft white spot, tinted and stretched for each glow.
    spot: egui::TextureHandle,
    dart: egui::TextureHandle,
    /// The textures of the latest frame's cells.
    cells: Vec<egui::TextureHandle>,
}

impl Brush {
    pub fn new(context: &egui::Context) -> Self {
        const SIDE: usize = 128;
        let pixels = (0..SIDE * SIDE).map(|index| {
            let pixel = Vec2::new((index % SIDE) as f32, (index / SIDE) as f32) + 0.5;
            let distance = (pixel / SIDE as f32 * 2.0 - 1.0).length();
            Color32::from_gray((255.0 * Shape::glow_at(distance)).round() as u8)
        });
        let image = egui::ColorImage::new([SIDE, SIDE], pixels.collect());
        Self {
            spot: context.load_texture("glow", image, egui::TextureOptions::LINEAR),
            dart: sprites::dart_texture(context),
            cells: Vec::new(),
        }
    }

    pub fn paint(&mut self, painter: &egui::Painter, viewport: Viewport, list: &DrawList) {
        let place = |point: Vec2| Pos2::from(viewport.to_screen(point).to_array());
        let around = |center: Vec2, radius: f32| {
            Rect::from_min_max(place(center - radius), place(center + radius))
        };
        let scale = viewport.scale;
        let playfield = Rect::from_min_max(place(Vec2::ZERO), place(list.size));
        let painter = painter.with_clip_rect(playfield);
        painter.rect_filled(playfield, 0.0, color32(list.background));

        // All glows share one mesh, which takes this place under the other shapes.
        let glow_layer = painter.add(egui::Shape::Noop);
        let mut glows = Mesh::with_texture(self.spot.id());

        let no_darts = Mesh::with_texture(self.dart.id());
        let mut darts = no_darts.clone();
        self.cells.clear();

        let mut shapes = list.shapes.iter().peekable();
        while let Some((shape, color)) = shapes.next() {
            let ink = color32(*color);
            match *shape {
                Shape::Disc { center, radius } => {
                    painter.circle_filled(place(center), radius * scale, ink);
                }
                Shape::Ring {
                    center,
                    radius,
                    width,
                } => {
                    painter.circle_stroke(place(center), radius * scale, (width * scale, ink));
                }
                Shape::Glow { center, radius } => {
                    glows.add_rect_with_uv(around(center, radius), WHOLE, ink.additive());
                }
                Shape::Light { center, radius } => {
                    painter.image(
                        self.spot.id(),
                        around(center, radius),
                        WHOLE,
                        ink.additive(),
                    );
                }
                Shape::Line { from, to, width } => {
                    painter.line_segment([place(from), place(to)], (width * scale, ink));
                }
                Shape::Rect { min, max } => {
                    painter.rect_filled(Rect::from_min_max(place(min), place(max)), 0.0, ink);
                }
                Shape::Triangle([a, b, c]) => {
                    // egui smooths the edges only of corners that go clockwise.
                    let is_clockwise = (b - a).perp_dot(c - a) > 0.0;
                    let corners = if is_clockwise { [a, b, c] } else { [a, c, b] };
                    let corners = corners.map(place).into();
                    painter.add(egui::Shape::convex_polygon(corners, ink, Stroke::NONE));
                }
                Shape::Polygon { corners, pose } => {
                    let corners: Vec<Pos2> = corners
                        .iter()
                        .map(|&corner| place(pose.transform_point2(corner)))
                        .collect();
                    let fill = list.background.under(color.faded(FILL)).faded(color.alpha);
                    painter.add(fan(place(pose.translation), &corners, color32(fill)));
                    painter.add(egui::Shape::closed_line(
                        corners,
                        Stroke::new(OUTLINE * scale, ink),
                    ));
                }
                Shape::Dart { center, body } => {
                    sprites::add_dart(&mut darts, viewport.to_screen(center), body * scale, ink);
                    if !matches!(shapes.peek(), Some((Shape::Dart { .. }, _))) {
                        painter.add(mem::replace(&mut darts, no_darts.clone()));
                    }
                }
                Shape::Cells(ref cells) | Shape::Ground(ref cells) => {
                    let area = Rect::from_min_max(place(cells.corner), place(cells.far_corner()));
                    self.cells.push(sprites::paint_cells(&painter, area, cells));
                }
                Shape::Text {
                    at,
                    align,
                    height,
                    ref text,
                } => {
                    // Whole sizes keep the font atlas small while the window is being resized.
                    let font = FontId::monospace((height * scale).round().max(1.0));
                    painter.text(place(at), anchor(align), text, font, ink);
                }
            }
        }
        painter.set(glow_layer, glows);
    }
}

/// Fills a polygon with triangles that meet at `hub`. egui itself fills only convex ones.
fn fan(hub: Pos2, corners: &[Pos2], color: Color32) -> Mesh {
    let mut mesh = Mesh::default();
    let count = corners.len() as u32;
    for (index, &corner) in (0..).zip(corners) {
        mesh.colored_vertex(corner, color);
        mesh.add_triangle(count, index, (index + 1) % count);
    }
    mesh.colored_vertex(hub, color);
    mesh
}

fn anchor(align: Align) -> Align2 {
    match align {
        Align::Left => Align2::LEFT_CENTER,
        Align::Center => Align2::CENTER_CENTER,
        Align::Right => Align2::RIGHT_CENTER,
    }
}
