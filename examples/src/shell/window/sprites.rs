//! The shapes that come in great numbers, painted with textures.

use eframe::egui::epaint::Vertex;
use eframe::egui::{
    self, Color32, ColorImage, Mesh, Pos2, Rect, TextureFilter, TextureOptions, pos2,
};
use glam::{Vec2, vec2};

use super::paint::color32;
use crate::shell::cells::Cells;

/// A white dart that points along x and fades towards its tail.
pub fn dart_texture(context: &egui::Context) -> egui::TextureHandle {
    const SIZE: [usize; 2] = [64, 32];
    let pixels = (0..SIZE[0] * SIZE[1]).map(|index| {
        let pixel = vec2((index % SIZE[0]) as f32, (index / SIZE[0]) as f32) + 0.5;
        let (along, across) = (
            pixel.x / SIZE[0] as f32,
            pixel.y / SIZE[1] as f32 * 2.0 - 1.0,
        );
        let half_width = 0.8 * (along / 0.7).min((1.0 - along) / 0.3);
        let cover = ((half_width - across.abs()) * 10.0).clamp(0.0, 1.0);
        Color32::WHITE.gamma_multiply(cover * (0.25 + along * 1.2).min(1.0))
    });
    let options = TextureOptions::LINEAR.with_mipmap_mode(Some(TextureFilter::Linear));
    context.load_texture("dart", ColorImage::new(SIZE, pixels.collect()), options)
}

/// Adds a dart, in screen units, to a mesh that has the dart's texture.
pub fn add_dart(mesh: &mut Mesh, center: Vec2, body: Vec2, color: Color32) {
    let first = mesh.vertices.len() as u32;
    mesh.add_triangle(first, first + 1, first + 2);
    mesh.add_triangle(first + 2, first + 1, first + 3);
    let corners = [
        pos2(0.0, 0.0),
        pos2(1.0, 0.0),
        pos2(0.0, 1.0),
        pos2(1.0, 1.0),
    ];
    mesh.vertices.extend(corners.map(|uv| {
        let at = center + body * (uv.x - 0.5) + body.perp() * (uv.y - 0.5) / 2.0;
        let pos = pos2(at.x, at.y);
        Vertex { pos, uv, color }
    }));
}

/// Paints the cells over `area`. The texture must live until the frame has been shown.
pub fn paint_cells(painter: &egui::Painter, area: Rect, cells: &Cells) -> egui::TextureHandle {
    let mut palette = [Color32::TRANSPARENT; 256];
    for (entry, &color) in palette.iter_mut().zip(cells.palette) {
        *entry = color32(color);
    }
    let pixels = cells
        .shades
        .iter()
        .map(|&shade| palette[usize::from(shade)]);
    let image = ColorImage::new(
        cells.count.to_array().map(|count| count as usize),
        pixels.collect(),
    );
    let options = TextureOptions {
        minification: TextureFilter::Linear,
        ..TextureOptions::NEAREST
    };
    let texture = painter.ctx().load_texture("cells", image, options);
    let whole = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
    painter.image(texture.id(), area, whole, Color32::WHITE);
    texture
}
