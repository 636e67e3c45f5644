//! Data that matters to the eye.
//!
//! What the picture can do without is `transient`: saves and checksums leave it out, and a rewind
//! neither restores it nor takes it away.

use ecs_core::prelude::*;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::shell::{Color, hex};

pub const SPACE: Color = Color::hex(0x07_09_18);
pub const CYAN: Color = Color::hex(0x4d_e8_ff);
pub const BLUE: Color = Color::hex(0x6f_9b_ff);
pub const YELLOW: Color = Color::hex(0xff_e1_5c);
pub const RED: Color = Color::hex(0xff_4d_6a);
pub const GREY: Color = Color::hex(0x8f_9a_bf);

/// How an entity is drawn. The effects read it, so it is part of the simulation.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[component(save)]
pub struct Look {
    pub figure: Figure,
    #[serde(with = "hex")]
    pub color: Color,
    /// Roughly its radius.
    pub size: f32,
}

impl Look {
    pub const fn new(figure: Figure, color: Color, size: f32) -> Self {
        Self {
            figure,
            color,
            size,
        }
    }
}

impl Default for Look {
    fn default() -> Self {
        Self::new(Figure::Orb, Color::WHITE, 5.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Figure {
    Ship,
    Drone,
    Dart,
    Gunner,
    Pod,
    Bomber,
    Boss,
    Turret,
    /// A line along the heading.
    Streak,
    Orb,
    /// A letter in a diamond.
    Badge(char),
    /// A circle that grows to the full size over the entity's lifetime.
    Ripple,
    /// A number that floats up from a kill.
    Points(u32),
}

/// The state one tick ago, from which frames between ticks are interpolated.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[component(transient, reflect)]
pub struct Previous {
    /// The tick that began with this state. After a rewind or a load it is another than the latest.
    pub tick: u64,
    pub position: Vec2,
    pub age: f32,
}

/// A name to write under an entity.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(save)]
pub struct Label(pub String);

/// Lights an entity up after a hit.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[component(transient, reflect)]
pub struct Flash {
    /// The tick of the hit. After a rewind it may lie ahead.
    pub tick: u64,
}

impl Flash {
    pub fn is_lit(self, now: u64) -> bool {
        (self.tick..=self.tick + 2).contains(&now)
    }
}

/// How far the picture trembles.
#[derive(Resource, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[resource(transient, reflect)]
pub struct Shake(pub f32);
