//! A grid of coloured squares, as one shape.

use glam::{UVec2, Vec2};

use super::Color;

/// See [`DrawList::cells`](super::DrawList::cells).
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Cells {
    pub corner: Vec2,
    pub side: f32,
    pub count: UVec2,
    pub palette: &'static [Color],
    /// Each cell's place in the palette, row by row.
    pub shades: Vec<u8>,
}

impl Cells {
    /// A grid, unless it has no cells.
    pub fn new(
        corner: Vec2,
        side: f32,
        count: UVec2,
        palette: &'static [Color],
        shade: impl Fn(UVec2) -> u8,
    ) -> Option<Self> {
        // The largest texture that every graphics card takes.
        let count = count.min(UVec2::splat(2048));
        let mut shades = Vec::with_capacity(count.element_product() as usize);
        for y in 0..count.y {
            shades.extend((0..count.x).map(|x| shade(UVec2::new(x, y))));
        }
        (!shades.is_empty()).then_some(Self {
            corner,
            side,
            count,
            palette,
            shades,
        })
    }

    /// The bottom right corner.
    pub fn far_corner(&self) -> Vec2 {
        self.corner + self.count.as_vec2() * self.side
    }

    /// The colours of the cells whose middles are in a square of the playfield. If it is smaller
    /// than a cell, that of the cell under its middle.
    #[cfg(not(target_family = "wasm"))]
    pub fn under(&self, middle: Vec2, side: f32) -> impl Iterator<Item = Color> + Clone {
        let (middle, reach) = (
            (middle - self.corner) / self.side,
            (side / self.side).max(1.0) / 2.0,
        );
        let [min, max] =
            [middle - reach, middle + reach].map(|at| at.round().as_uvec2().min(self.count));
        (min.y..max.y)
            .flat_map(move |y| (min.x..max.x).map(move |x| (y * self.count.x + x) as usize))
            .filter_map(|index| self.palette.get(usize::from(self.shades[index])).copied())
    }
}
