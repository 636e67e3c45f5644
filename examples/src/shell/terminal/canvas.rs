//! Paints a [`DrawList`] in Braille characters.
//!
//! A character cell holds two by four dots, which are about square. Its dots share one colour, and
//! glows tint its background.

use glam::{Vec2, vec2};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::Span;
use ratatui::widgets::Widget;

use super::palette::Palette;
use crate::shell::cells::Cells;
use crate::shell::draw::{Shape, Viewport};
use crate::shell::{Align, Color, DrawList};

const DOTS_PER_CELL: Vec2 = vec2(2.0, 4.0);
/// The bit of a Braille character for each dot, by row and column.
const DOT_BITS: [[u8; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];
/// Dots cannot be blended, so fainter shapes would only hide what matters.
const FAINTEST: f32 = 0.25;

#[derive(Clone, Copy, Debug)]
struct Cell {
    dots: u8,
    ink: Color,
    paper: Color,
}

#[derive(Debug)]
pub struct Canvas {
    /// The cells that the playfield covers.
    area: Rect,
    /// Maps the playfield to dots, counted from the terminal's corner.
    viewport: Viewport,
    palette: Palette,
    background: Color,
    cells: Vec<Cell>,
    labels: Vec<(Position, Span<'static>)>,
}

impl Canvas {
    /// Paints `list` as large as fits in `room`.
    pub fn paint(list: &DrawList, room: Rect, palette: Palette) -> Self {
        let in_dots = |x: u16, y: u16| vec2(x.into(), y.into()) * DOTS_PER_CELL;
        let viewport = Viewport::fit(
            list.size,
            in_dots(room.x, room.y),
            in_dots(room.width, room.height),
        );
        let [min, max] = [Vec2::ZERO, list.size]
            .map(|corner| (viewport.to_screen(corner) / DOTS_PER_CELL).round());
        let area = Rect::new(
            min.x as u16,
            min.y as u16,
            (max.x - min.x) as u16,
            (max.y - min.y) as u16,
        );

        let background = list.background;
        let blank = Cell {
            dots: 0,
            ink: background,
            paper: background,
        };
        let cells = vec![blank; area.area() as usize];
        let mut canvas = Self {
            area,
            viewport,
            palette,
            background,
            cells,
            labels: Vec::new(),
        };
        for (shape, color) in &list.shapes {
            canvas.shape(shape, *color);
        }
        canvas
    }

    /// The point of the playfield in the middle of a character cell.
    pub fn point_in(&self, cell: Position) -> Vec2 {
        self.viewport.to_playfield(middle(cell))
    }

    fn shape(&mut self, shape: &Shape, color: Color) {
        let viewport = self.viewport;
        let place = |point| viewport.to_screen(point);
        let ink = self.background.under(color);
        match *shape {
            Shape::Glow { center, radius } | Shape::Light { center, radius } => {
                self.glow(place(center), radius * viewport.scale, color)
            }
            _ if color.alpha < FAINTEST => {}
            // A highlight or a far star must not take over the colour of a whole cell.
            Shape::Disc { center, .. } if color.alpha < 1.0 && self.is_inked(place(center)) => {}
            Shape::Disc { center, radius } => {
                // Solid discs, such as shots, are rounded up so that they stand out.
                let radius = radius * viewport.scale + if color.alpha < 1.0 { 0.0 } else { 0.6 };
                let center = place(center);
                self.dot(center, ink);
                self.fill(center - radius, center + radius, ink, |dot| {
                    dot.distance(center) <= radius
                });
            }
            Shape::Ring { center, radius, .. } => {
                let (center, radius) = (place(center), radius * viewport.scale);
                let on_ring = |dot: Vec2| (dot.distance(center) - radius).abs() <= 0.5;
                self.fill(center - radius - 1.0, center + radius + 1.0, ink, on_ring);
            }
            Shape::Line { from, to, .. } => self.line(place(from), place(to), ink),
            Shape::Rect { min, max } if color.alpha < 1.0 => {
                self.veil(place(min), place(max), color)
            }
            Shape::Rect { min, max } => self.fill(place(min), place(max), ink, |_| true),
            Shape::Triangle(corners) => self.triangle(corners.map(place), ink),
            Shape::Polygon { corners, pose } => {
                let corners = corners
                    .iter()
                    .map(|&corner| place(pose.transform_point2(corner)));
                for (from, to) in corners.clone().zip(corners.cycle().skip(1)) {
                    self.line(from, to, ink);
                }
            }
            Shape::Dart { center, .. } => self.dot(place(center), ink),
            Shape::Cells(ref cells) => self.grid(cells),
            Shape::Ground(ref cells) => self.ground(cells),
            Shape::Text {
                at,
                align,
                ref text,
                ..
            } => self.label(place(at), align, text, ink),
        }
    }

    fn cell(&mut self, at: Position) -> Option<&mut Cell> {
        let area = self.area;
        area.contains(at).then(|| {
            let (column, row) = (usize::from(at.x - area.x), usize::from(at.y - area.y));
            &mut self.cells[row * usize::from(area.width) + column]
        })
    }

    /// The playfield's cells that a rectangle of dots touches.
    fn cells_under(&self, min: Vec2, max: Vec2) -> Rect {
        let (min, max) = (
            (min / DOTS_PER_CELL).floor().max(Vec2::ZERO),
            (max / DOTS_PER_CELL).ceil(),
        );
        let size = max - min;
        Rect::new(min.x as u16, min.y as u16, size.x as u16, size.y as u16).intersection(self.area)
    }

    fn cell_of_dot(&mut self, dot: Vec2) -> Option<&mut Cell> {
        let at = dot / DOTS_PER_CELL;
        self.cell(Position::new(at.x as u16, at.y as u16))
            .filter(|_| dot.cmpge(Vec2::ZERO).all())
    }

    fn is_inked(&mut self, dot: Vec2) -> bool {
        self.cell_of_dot(dot).is_some_and(|cell| cell.dots != 0)
    }

    fn dot(&mut self, at: Vec2, ink: Color) {
        if let Some(cell) = self.cell_of_dot(at) {
            cell.dots |= DOT_BITS[at.y as usize % 4][at.x as usize % 2];
            cell.ink = ink;
        }
    }

    fn line(&mut self, from: Vec2, to: Vec2, ink: Color) {
        let steps = (to - from).abs().max_element().ceil().max(1.0) as u16;
        for step in 0..=steps {
            self.dot(from.lerp(to, f32::from(step) / f32::from(steps)), ink);
        }
    }

    /// Sets each dot between `min` and `max` whose middle is `inside`.
    fn fill(&mut self, min: Vec2, max: Vec2, ink: Color, inside: impl Fn(Vec2) -> bool) {
        let limit = vec2(self.area.right().into(), self.area.bottom().into()) * DOTS_PER_CELL;
        let (min, max) = (min.floor(), max.ceil().min(limit));
        for y in min.y as u32..max.y as u32 {
            for x in min.x as u32..max.x as u32 {
                let dot = vec2(x as f32, y as f32) + 0.5;
                if inside(dot) {
                    self.dot(dot, ink);
                }
            }
        }
    }

    fn triangle(&mut self, [a, b, c]: [Vec2; 3], ink: Color) {
        self.fill(a.min(b).min(c), a.max(b).max(c), ink, |dot| {
            let sides = [(a, b), (b, c), (c, a)].map(|(from, to)| (to - from).perp_dot(dot - from));
            sides.iter().all(|&side| side >= 0.0) || sides.iter().all(|&side| side <= 0.0)
        });
    }

    /// Colours the cells' backgrounds, darkly enough for thin dots to show on them.
    fn ground(&mut self, grid: &Cells) {
        // With few colours, fine shades would come out as blotches of grey.
        let is_full = self.palette == Palette::Full;
        let shade = Color::hex(0).faded(if is_full { 0.55 } else { 0.68 });
        let (viewport, background) = (self.viewport, self.background);
        for position in self.area.positions() {
            let color = (grid.under(viewport.to_playfield(middle(position)), 0.0)).next();
            if let Some(cell) = self.cell(position) {
                cell.paper = background.under(color.unwrap_or(background)).under(shade);
            }
        }
    }

    /// Sets each dot under which enough of the grid shows. If any one square were enough, a fine
    /// grid would come out solid.
    fn grid(&mut self, grid: &Cells) {
        const ONE_IN: usize = 6;
        let viewport = self.viewport;
        for cell in self.area.positions() {
            for (x, y) in (0..4_u8).flat_map(|y| [(0.0, y), (1.0, y)]) {
                let dot = middle(cell) - DOTS_PER_CELL / 2.0 + vec2(x, y.into()) + 0.5;
                let all = grid.under(viewport.to_playfield(dot), viewport.scale.recip());
                let mut visible = all.clone().filter(|color| color.alpha >= FAINTEST);
                if let Some(color) = visible.next()
                    && (1 + visible.count()) * ONE_IN >= all.count()
                {
                    self.dot(dot, self.background.under(color));
                }
            }
        }
    }

    /// Tints whole cells, so that what lies under a translucent rectangle still shows.
    fn veil(&mut self, min: Vec2, max: Vec2, color: Color) {
        for position in self.cells_under(min, max).positions() {
            if let Some(cell) = self.cell(position) {
                cell.ink = cell.ink.under(color);
                cell.paper = cell.paper.under(color);
            }
        }
    }

    fn glow(&mut self, center: Vec2, radius: f32, color: Color) {
        if self.palette != Palette::Full {
            return;
        }
        for position in self
            .cells_under(center - radius, center + radius)
            .positions()
        {
            let strength = Shape::glow_at(middle(position).distance(center) / radius);
            if let Some(cell) = self.cell(position) {
                cell.paper = cell.paper.under(color.faded(strength * 0.7));
            }
        }
    }

    fn label(&mut self, at: Vec2, align: Align, text: &str, ink: Color) {
        let span = Span::styled(
            text.to_owned(),
            Style::new().fg(self.palette.nearest(ink)).bold(),
        );
        let at = at / DOTS_PER_CELL;
        let left = match align {
            Align::Left => at.x,
            Align::Center => at.x - span.width() as f32 / 2.0,
            Align::Right => at.x - span.width() as f32,
        };
        let start = Position::new((left.round() as u16).max(self.area.x), at.y as u16);
        if at.y >= 0.0 && self.area.contains(start) {
            self.labels.push((start, span));
        }
    }
}

impl Widget for &Canvas {
    fn render(self, _: Rect, buffer: &mut Buffer) {
        for (position, cell) in self.area.positions().zip(&self.cells) {
            let Some(target) = buffer.cell_mut(position) else {
                continue;
            };
            target.set_bg(self.palette.nearest(cell.paper));
            if cell.dots != 0 {
                let braille = char::from_u32(0x2800 + u32::from(cell.dots)).unwrap_or(' ');
                target
                    .set_char(braille)
                    .set_fg(self.palette.nearest(cell.ink));
            }
        }
        for (start, span) in &self.labels {
            buffer.set_span(start.x, start.y, span, self.area.right() - start.x);
        }
    }
}

/// The middle of a character cell, in dots.
fn middle(cell: Position) -> Vec2 {
    (vec2(cell.x.into(), cell.y.into()) + 0.5) * DOTS_PER_CELL
}
