//! Grass, shore and sea. They are only decoration, and follow from the size of the land.

use ecs_core::Setup;
use ecs_core::prelude::*;
use glam::{IVec2, UVec2, Vec2, vec2};

use super::light::Light;
use super::{Camera, FIELD, GROUND, scatter};
use crate::colony::land::Land;
use crate::shell::{Color, DrawList};

pub const GRASS: Color = Color::hex(0x3d_6e_3e);

#[derive(Clone, Copy)]
enum Soil {
    Grass,
    Lush,
    Pale,
    Worn,
    Trodden,
    Sand,
    Surf,
    Shallows,
    Sea,
}

/// By [`Soil`].
const PALETTE: &[Color] = &[
    GRASS.faded(0.0),
    Color::hex(0x1e_52_34).faded(0.24),
    Color::hex(0x9a_c0_58).faded(0.12),
    Color::hex(0xa8_96_5c).faded(0.22),
    Color::hex(0xa8_84_58).faded(0.5),
    Color::hex(0xd2_be_86),
    Color::hex(0x7c_c0_cc),
    Color::hex(0x3a_84_ac),
    Color::hex(0x2a_62_94),
];

/// A grid of squares on the land.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Patch {
    /// The top left square.
    first: IVec2,
    count: UVec2,
    side: f32,
    land_size: Vec2,
}

/// Keeps the soil that is in sight, and works it out again only when the camera has moved far enough.
#[derive(System, Debug, Default)]
#[system(step = Render, in_set = GROUND, transient)]
#[resource(list: &mut DrawList, camera: &Camera, land: &Land, light: &Light)]
struct Ground {
    patch: Patch,
    soils: Vec<u8>,
}

pub fn plugin(setup: &mut Setup) {
    setup.add_system(Ground::default());
}

impl Behavior for Ground {
    fn update(&mut self, cx: &mut Context<Self>) {
        let (camera, list) = (*cx.res.camera, &mut *cx.res.list);
        let side = (5.0 / camera.zoom).log2().ceil().exp2();
        let patch = Patch {
            first: (camera.to_land(Vec2::ZERO) / side).floor().as_ivec2(),
            count: (FIELD / camera.zoom / side).ceil().as_uvec2() + 1,
            side,
            land_size: cx.res.land.size(),
        };
        let Patch { first, count, .. } = patch;
        if self.patch != patch {
            let squares = (0..count.y).flat_map(|y| (0..count.x).map(move |x| UVec2::new(x, y)));
            let middles = squares.map(|it| ((first + it.as_ivec2()).as_vec2() + 0.5) * side);
            self.soils = middles
                .map(|at| soil_at(at, patch.land_size) as u8)
                .collect();
            self.patch = patch;
        }
        let corner = camera.to_field(first.as_vec2() * side);
        list.ground(corner, side * camera.zoom, count, PALETTE, |square| {
            self.soils[(square.y * count.x + square.x) as usize]
        });
        list.rect(Vec2::ZERO, FIELD, cx.res.light.veil());
    }
}

fn soil_at(point: Vec2, land_size: Vec2) -> Soil {
    let grain = speck((point * 4.0).floor().as_ivec2());
    let hills = noise(point / 3.5);

    let offshore = (point - point.clamp(Vec2::ZERO, land_size)).length() + 0.2 - hills * 1.1;
    let from_hearth = (point - Land::middle_of(Land::plot_at(point))) * vec2(0.8, 1.1);
    let from_hearth = from_hearth.length() + hills * 1.6 + grain * 0.7;
    match (offshore, from_hearth, hills + grain * 0.16) {
        (2.2.., ..) => Soil::Sea,
        (1.2.., ..) => Soil::Shallows,
        (0.95.., ..) => Soil::Surf,
        (0.2.., ..) => Soil::Sand,
        (_, ..4.3, _) => Soil::Trodden,
        (_, ..5.8, _) => Soil::Worn,
        (.., ..0.42) => Soil::Lush,
        (.., 0.76..) => Soil::Pale,
        _ => Soil::Grass,
    }
}

fn speck(square: IVec2) -> f32 {
    scatter((square.x as u32).wrapping_add((square.y as u32).wrapping_mul(0x9e37_79b9)))
}

/// From 0 to 1, and smooth between whole coordinates.
fn noise(point: Vec2) -> f32 {
    let (corner, within) = (point.floor().as_ivec2(), point - point.floor());
    let weight = within * within * (3.0 - 2.0 * within);
    let row = |left: IVec2| speck(left) * (1.0 - weight.x) + speck(left + IVec2::X) * weight.x;
    row(corner) * (1.0 - weight.y) + row(corner + IVec2::Y) * weight.y
}
