//! The enemies and pickups that stand on the title screen until a game begins.

use ecs_core::prelude::*;
use glam::vec2;

use super::FIELD;
use super::catalog::{Catalog, Kind};
use super::components::{Flight, Velocity};
use super::look::Label;

const ENEMIES: &[(Kind, &str)] = &[
    (Kind::Drone, "drone"),
    (Kind::Dart, "dart"),
    (Kind::Gunner, "gunner"),
    (Kind::Pod, "pod"),
    (Kind::Bomber, "bomber"),
];
const PICKUPS: &[(Kind, &str)] = &[
    (Kind::FanPickup, "fan"),
    (Kind::LancePickup, "lance"),
    (Kind::SeekerPickup, "homing"),
    (Kind::ShieldPickup, "shield"),
    (Kind::BombPickup, "bomb"),
    (Kind::LifePickup, "life"),
];

#[derive(System, Debug)]
#[resource(catalog: &Catalog)]
pub struct Showroom;

impl Behavior for Showroom {
    fn init(&mut self, cx: &mut Context<Self>) {
        for (y, row) in [(260.0, ENEMIES), (390.0, PICKUPS)] {
            for (index, &(kind, name)) in row.iter().enumerate() {
                let x = FIELD.x / 2.0 + 145.0 * (index as f32 - (row.len() - 1) as f32 / 2.0);
                if let Some(exhibit) = cx.res.catalog.spawn(&mut cx.commands, kind, vec2(x, y)) {
                    cx.commands.remove::<Flight>(exhibit);
                    cx.commands.remove::<Velocity>(exhibit);
                    cx.commands.insert(exhibit, Label(name.into()));
                }
            }
        }
    }
}
