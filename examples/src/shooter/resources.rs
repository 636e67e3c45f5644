//! The state of the simulation that belongs to no entity.

use ecs_core::prelude::*;
use glam::Vec2;
use serde::{Deserialize, Serialize};

/// Which screen the game is on.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[resource(save)]
pub enum Phase {
    /// Before the first game.
    Title,
    /// The player has lives left.
    Playing,
    /// The last ship is lost.
    GameOver,
}

/// The points, and the chain of quick kills that multiplies them.
#[derive(Resource, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[resource(save)]
pub struct Score {
    /// The points of this game.
    pub points: u64,
    /// The most points of any game since the program started.
    pub best: u64,
    /// The number of kills in the chain.
    pub chain: u32,
    /// The seconds in which another kill continues the chain.
    pub chain_left: f32,
}

impl Score {
    /// What the next kill's bounty is multiplied by.
    pub fn multiplier(&self) -> u32 {
        (1 + self.chain / 5).min(8)
    }
}

/// What the player has left.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[resource(save)]
pub struct Supplies {
    /// Ships, the one in play included.
    pub lives: u32,
    /// Bombs.
    pub bombs: u32,
}

impl Supplies {
    /// The most lives or bombs that the player can hold.
    pub const MAX: u32 = 5;
}

impl Default for Supplies {
    fn default() -> Self {
        Self { lives: 3, bombs: 2 }
    }
}

/// How far the attack has come.
#[derive(Resource, Clone, Copy, Debug, Serialize, Deserialize)]
#[resource(save)]
pub struct Wave {
    /// The first wave is number 1.
    pub number: u32,
    /// How many of its squads have set out.
    pub launched: usize,
    /// The seconds since the wave began or its latest squad set out.
    pub waited: f32,
}

impl Wave {
    /// The start of a wave.
    pub fn new(number: u32) -> Self {
        Self {
            number,
            launched: 0,
            waited: 0.0,
        }
    }

    /// How much faster than in the first wave enemies fly and fire.
    pub fn pace(&self) -> f32 {
        (0.95 + 0.05 * self.number as f32).min(2.5)
    }
}

impl Default for Wave {
    fn default() -> Self {
        Self::new(1)
    }
}

/// What the pilot, human or not, wants of the ship.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[resource(save)]
pub struct Helm {
    pub course: Course,
    pub firing: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Course {
    #[default]
    Hold,
    /// In this direction, at full speed if it has length 1.
    Along(Vec2),
    /// To this point, and no further.
    To(Vec2),
}
