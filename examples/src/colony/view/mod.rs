//! All that a player sees and touches.
//!
//! It reads only what is saved, and hears none of the simulation's events. So it also works in a world
//! that gets its colony from elsewhere and runs no rules.

mod camera;
mod effects;
mod figures;
mod ground;
mod hud;
mod input;
mod light;
mod marks;
mod pen;
mod scene;
mod screens;
mod signposts;

use ecs_core::{IntoSystem, Setup, Step, SystemConfig, SystemSet};
use glam::{Vec2, vec2};

pub use self::camera::Camera;
pub use self::input::{KEYS, Selection};
use crate::shell::{Color, Controls, DrawList};

/// The size of the playfield.
const FIELD: Vec2 = vec2(960.0, 600.0);

// The layers of the picture, from the bottom up.
const PICTURE: SystemSet = SystemSet::new("picture");
const GROUND: SystemSet = SystemSet::new("ground");
const SCENE: SystemSet = SystemSet::new("scene");
const EFFECTS: SystemSet = SystemSet::new("effects");
const MARKS: SystemSet = SystemSet::new("marks");
const HUD: SystemSet = SystemSet::new("hud");
const SCREENS: SystemSet = SystemSet::new("screens");

const PANEL: Color = Color::hex(0x12_16_22);
const TEXT: Color = Color::hex(0xf4_ef_e2);
const MUTED: Color = Color::hex(0xa4_ad_c2);
const GOLD: Color = Color::hex(0xff_d3_5c);
const GOOD: Color = Color::hex(0x8f_e3_7a);
const BAD: Color = Color::hex(0xff_6b_5e);
const FOOD: Color = Color::hex(0xff_7f_9e);
const WOOD: Color = Color::hex(0xdc_a8_6a);

/// The plugin that turns [`Controls`] into orders, and draws the colony into a [`DrawList`].
pub fn view(setup: &mut Setup) {
    setup
        .require(super::model)
        .insert_resource(Controls::default())
        .insert_resource(DrawList::new(FIELD, ground::GRASS))
        .configure_set(PICTURE.in_turn([GROUND, SCENE, EFFECTS, MARKS, HUD, SCREENS]))
        .require(camera::plugin)
        .require(input::plugin)
        .require(light::plugin)
        .require(ground::plugin)
        .require(scene::plugin)
        .require(effects::plugin)
        .require(signposts::plugin)
        .require(marks::plugin)
        .require(hud::plugin)
        .require(screens::plugin);
}

/// Makes a system one that draws in this layer.
fn drawing<Kind>(layer: SystemSet, system: impl IntoSystem<Kind>) -> SystemConfig {
    system.in_step(Step::Render).in_set(layer)
}

/// A number from 0 to 1 that depends on `seed` alone. The view must not touch the game's dice.
fn scatter(seed: u32) -> f32 {
    let mixed = (seed ^ seed >> 16).wrapping_mul(0x7feb_352d);
    let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x846c_a68b);
    (mixed >> 8) as f32 / (1 << 24) as f32
}
