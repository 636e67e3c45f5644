//! The state that belongs to no bird.

use std::f32::consts::TAU;

use ecs_core::prelude::*;
use glam::{Vec2, vec2};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use super::FIELD;

/// The space that the birds keep to. Its origin is the top left corner.
#[derive(Resource, Clone, Copy, Debug, Serialize, Deserialize)]
#[resource(save)]
pub struct Sky {
    /// Sky units per playfield unit.
    pub scale: f32,
}

impl Sky {
    /// More birds get a larger sky, so that each has as many neighbours at any count.
    pub(super) fn for_birds(count: u32) -> Self {
        const FIT_THE_FIELD: f32 = 3000.0;
        Self {
            scale: (count as f32 / FIT_THE_FIELD).sqrt().max(1.0),
        }
    }

    /// Its width and height.
    pub fn size(self) -> Vec2 {
        FIELD * self.scale
    }

    /// The acceleration that turns a bird back from the edges.
    pub(super) fn turn_back(self, position: Vec2) -> Vec2 {
        const MARGIN: f32 = 60.0;
        const STIFFNESS: f32 = 5.0;
        let inside = position.max(Vec2::splat(MARGIN)).min(self.size() - MARGIN);
        (inside - position) * STIFFNESS
    }
}

/// What the pointer does to the flocks. The same type is the input that changes it.
#[derive(Resource, Input, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[resource(save)]
#[input(save)]
pub enum Lure {
    /// Nothing.
    Off,
    /// It draws them to this place.
    Attract(Vec2),
    /// It drives them from this place.
    Scare(Vec2),
}

impl Lure {
    /// How far it reaches, in playfield units.
    pub const REACH: f32 = 170.0;

    /// The acceleration that it gives to a bird at `position`.
    pub(super) fn pull(self, position: Vec2, sky: Sky) -> Vec2 {
        let (place, strength) = match self {
            Self::Off => return Vec2::ZERO,
            Self::Attract(place) => (place, 420.0),
            Self::Scare(place) => (place, -1500.0),
        };
        let (direction, distance) = (place - position).normalize_and_length();
        direction * strength * (1.0 - distance / (Self::REACH * sky.scale)).max(0.0)
    }
}

/// How many birds the hawks have caught.
#[derive(Resource, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[resource(save)]
pub struct Caught(pub u64);

/// The source of all chance.
#[derive(Resource, Clone, Debug, Serialize, Deserialize)]
#[resource(save)]
pub struct Dice(Pcg32);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Pcg32::seed_from_u64(seed))
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.0.random::<f32>()
    }

    pub fn direction(&mut self) -> Vec2 {
        Vec2::from_angle(self.between(0.0, TAU))
    }

    pub fn place_in(&mut self, sky: Sky) -> Vec2 {
        vec2(self.0.random(), self.0.random()) * sky.size()
    }
}
