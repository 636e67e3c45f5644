//! The enemies and pickups that stand on the title screen until a game begins.

use ecs_aspects::Library;
use ecs_core::prelude::*;
use glam::vec2;

use super::FIELD;
use super::catalog::Catalog;
use super::components::{Flight, Velocity};
use super::look::Label;

// Each is an aspect, and the label under it.
const ENEMIES: &[(&str, &str)] = &[
    ("drone", "drone"),
    ("dart", "dart"),
    ("gunner", "gunner"),
    ("pod", "pod"),
    ("bomber", "bomber"),
];
const PICKUPS: &[(&str, &str)] = &[
    ("fan_pickup", "fan"),
    ("lance_pickup", "lance"),
    ("seeker_pickup", "homing"),
    ("shield_pickup", "shield"),
    ("bomb_pickup", "bomb"),
    ("life_pickup", "life"),
];

/// The aspects that are on show.
pub fn exhibits() -> impl Iterator<Item = &'static str> {
    ENEMIES.iter().chain(PICKUPS).map(|&(aspect, _)| aspect)
}

#[derive(System, Debug)]
#[resource(library: &Library)]
pub struct Showroom;

impl Behavior for Showroom {
    fn init(&mut self, cx: &mut Context<Self>) {
        for (y, row) in [(260.0, ENEMIES), (390.0, PICKUPS)] {
            for (index, &(aspect, label)) in row.iter().enumerate() {
                let x = FIELD.x / 2.0 + 145.0 * (index as f32 - (row.len() - 1) as f32 / 2.0);
                if let Some(exhibit) = cx.res.library.spawn(&mut cx.commands, aspect, vec2(x, y)) {
                    cx.commands.remove::<Flight>(exhibit);
                    cx.commands.remove::<Velocity>(exhibit);
                    cx.commands.insert(exhibit, Label(label.into()));
                }
            }
        }
    }
}
