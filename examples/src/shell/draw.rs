//! What a game shows, as data that any front end can paint.

use ecs_core::{Entity, Resource};
use glam::{Affine2, UVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::cells::Cells;

/// An sRGB colour with an opacity.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Color {
    /// Red, green and blue.
    pub rgb: [u8; 3],
    /// From 0 (invisible) to 1 (solid).
    pub alpha: f32,
}

impl Color {
    /// Solid white.
    pub const WHITE: Self = Self::hex(0xff_ff_ff);

    /// A solid colour from `0xRRGGBB`.
    pub const fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self {
            rgb: [red, green, blue],
            alpha: 1.0,
        }
    }

    /// This colour with its opacity scaled by `factor`, which is clamped to `0..=1`.
    #[must_use]
    pub const fn faded(self, factor: f32) -> Self {
        Self {
            alpha: self.alpha * factor.clamp(0.0, 1.0),
            ..self
        }
    }

    /// This colour with `top` painted over it.
    #[must_use]
    pub fn under(self, top: Self) -> Self {
        let rgb = std::array::from_fn(|channel| {
            let (below, above) = (f32::from(self.rgb[channel]), f32::from(top.rgb[channel]));
            (below + (above - below) * top.alpha).round() as u8
        });
        Self { rgb, ..self }
    }
}

/// Which point of a text lies at its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    /// The middle of its left edge.
    Left,
    /// Its centre.
    Center,
    /// The middle of its right edge.
    Right,
}

/// Something to paint. The [`DrawList`] method of the same name describes it.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Shape {
    Disc {
        center: Vec2,
        radius: f32,
    },
    Ring {
        center: Vec2,
        radius: f32,
        width: f32,
    },
    Glow {
        center: Vec2,
        radius: f32,
    },
    Light {
        center: Vec2,
        radius: f32,
    },
    Line {
        from: Vec2,
        to: Vec2,
        width: f32,
    },
    Rect {
        min: Vec2,
        max: Vec2,
    },
    Triangle([Vec2; 3]),
    Polygon {
        corners: &'static [Vec2],
        pose: Affine2,
    },
    Dart {
        center: Vec2,
        body: Vec2,
    },
    Cells(Cells),
    Ground(Cells),
    Text {
        at: Vec2,
        align: Align,
        height: f32,
        text: String,
    },
}

impl Shape {
    /// The strength of a glow at `distance` from its centre, where 1 is its edge.
    pub fn glow_at(distance: f32) -> f32 {
        (1.0 - distance).max(0.0).powf(2.5)
    }
}

/// One frame's picture: a resource that Render systems fill and a front end paints.
///
/// Everything is measured in playfield units, from the top left corner, with y pointing down.
/// Later shapes cover earlier ones.
#[derive(Resource, Clone, Debug, PartialEq)]
#[resource(transient)]
pub struct DrawList {
    pub(super) size: Vec2,
    pub(super) background: Color,
    pub(super) shapes: Vec<(Shape, Color)>,
    /// The centre and the radius of each entity that is in the picture.
    places: Vec<(Entity, Vec2, f32)>,
}

impl DrawList {
    /// An empty playfield. Front ends scale it to fit and keep its proportions.
    pub fn new(size: Vec2, background: Color) -> Self {
        Self {
            size,
            background,
            shapes: Vec::new(),
            places: Vec::new(),
        }
    }

    /// Forgets the previous frame.
    pub fn clear(&mut self) {
        self.shapes.clear();
        self.places.clear();
    }

    /// Says where an entity is drawn, so that a click there selects it in the inspector. It paints
    /// nothing.
    pub fn entity(&mut self, entity: Entity, center: Vec2, radius: f32) {
        self.places.push((entity, center, radius));
    }

    /// The entity at `point`, or at most `reach` away from it. Of several, the one whose centre is
    /// nearest, so that a small entity can be picked in front of a large one.
    pub fn entity_at(&self, point: Vec2, reach: f32) -> Option<Entity> {
        let near = self.places.iter().filter_map(|&(entity, center, radius)| {
            let distance = center.distance(point);
            (distance <= radius + reach).then_some((entity, distance))
        });
        let nearest = near.min_by(|(_, a), (_, b)| a.total_cmp(b));
        nearest.map(|(entity, _)| entity)
    }

    /// The centre and the radius of an entity, if it is in the picture.
    pub fn place_of(&self, entity: Entity) -> Option<(Vec2, f32)> {
        let place = self.places.iter().find(|(other, ..)| *other == entity);
        place.map(|&(_, center, radius)| (center, radius))
    }

    /// A filled circle.
    pub fn disc(&mut self, center: Vec2, radius: f32, color: Color) {
        self.shapes.push((Shape::Disc { center, radius }, color));
    }

    /// The outline of a circle.
    pub fn ring(&mut self, center: Vec2, radius: f32, width: f32, color: Color) {
        self.shapes.push((
            Shape::Ring {
                center,
                radius,
                width,
            },
            color,
        ));
    }

    /// Light that falls on the background, under all other shapes. It is decoration: a front end
    /// with few colours leaves it out.
    pub fn glow(&mut self, center: Vec2, radius: f32, color: Color) {
        self.shapes.push((Shape::Glow { center, radius }, color));
    }

    /// Like [`glow`](Self::glow), but it falls on all that has been drawn so far.
    pub fn light(&mut self, center: Vec2, radius: f32, color: Color) {
        self.shapes.push((Shape::Light { center, radius }, color));
    }

    /// A straight line.
    pub fn line(&mut self, from: Vec2, to: Vec2, width: f32, color: Color) {
        self.shapes.push((Shape::Line { from, to, width }, color));
    }

    /// A filled rectangle, from its top left to its bottom right corner.
    pub fn rect(&mut self, min: Vec2, max: Vec2, color: Color) {
        self.shapes.push((Shape::Rect { min, max }, color));
    }

    /// A filled triangle.
    pub fn triangle(&mut self, corners: [Vec2; 3], color: Color) {
        self.shapes.push((Shape::Triangle(corners), color));
    }

    /// A bright outline around a darker fill, placed by `pose`. Every corner must be in sight of
    /// the origin, as the tips of a star are.
    pub fn polygon(&mut self, corners: &'static [Vec2], pose: Affine2, color: Color) {
        self.shapes.push((Shape::Polygon { corners, pose }, color));
    }

    /// A small pointed shape, with `body` leading from its tail to its tip. Darts that follow each
    /// other in the list are painted as one, so there can be tens of thousands.
    pub fn dart(&mut self, center: Vec2, body: Vec2, color: Color) {
        self.shapes.push((Shape::Dart { center, body }, color));
    }

    /// A grid of squares with this `side`, from its top left `corner`. For each column and row,
    /// `shade` picks a colour of the palette. The grid ends after 2,048 cells each way.
    pub fn cells(
        &mut self,
        corner: Vec2,
        side: f32,
        count: UVec2,
        palette: &'static [Color],
        shade: impl Fn(UVec2) -> u8,
    ) {
        let cells = Cells::new(corner, side, count, palette, shade);
        (self.shapes).extend(cells.map(|cells| (Shape::Cells(cells), Color::WHITE)));
    }

    /// Like [`cells`](Self::cells), for what other shapes stand on. A terminal paints it behind its dots.
    pub fn ground(
        &mut self,
        corner: Vec2,
        side: f32,
        count: UVec2,
        palette: &'static [Color],
        shade: impl Fn(UVec2) -> u8,
    ) {
        let cells = Cells::new(corner, side, count, palette, shade);
        (self.shapes).extend(cells.map(|cells| (Shape::Ground(cells), Color::WHITE)));
    }

    /// One line of text. A terminal has only one size, and ignores `height`.
    pub fn text(
        &mut self,
        at: Vec2,
        align: Align,
        height: f32,
        color: Color,
        text: impl Into<String>,
    ) {
        let text = text.into();
        self.shapes.push((
            Shape::Text {
                at,
                align,
                height,
                text,
            },
            color,
        ));
    }

    /// Every line of text in the picture.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.shapes.iter().filter_map(|(shape, _)| match shape {
            Shape::Text { text, .. } => Some(text.as_str()),
            _ => None,
        })
    }
}

/// Maps the playfield onto the middle of a screen area, as large as fits.
#[derive(Clone, Copy, Debug)]
pub(super) struct Viewport {
    origin: Vec2,
    /// Screen units per playfield unit.
    pub scale: f32,
}

impl Viewport {
    pub fn fit(playfield: Vec2, area_min: Vec2, area_size: Vec2) -> Self {
        // A scale of zero could not be inverted.
        let scale = (area_size.max(Vec2::ONE) / playfield).min_element();
        let origin = area_min + (area_size - playfield * scale) / 2.0;
        Self { origin, scale }
    }

    pub fn to_screen(self, point: Vec2) -> Vec2 {
        self.origin + point * self.scale
    }

    pub fn to_playfield(self, point: Vec2) -> Vec2 {
        (point - self.origin) / self.scale
    }
}
