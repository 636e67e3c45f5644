//! Chance that replays.

use std::f32::consts::TAU;

use ecs_core::Resource;
use glam::Vec2;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

/// A game's only source of chance.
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

    pub fn chance(&mut self, probability: f32) -> bool {
        self.0.random::<f32>() < probability
    }

    pub fn direction(&mut self) -> Vec2 {
        // glam's sine comes from libm, and is the same on every platform. That of `f32` is not.
        Vec2::from_angle(self.between(0.0, TAU))
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> Option<&'a T> {
        choices.choose(&mut self.0)
    }
}
