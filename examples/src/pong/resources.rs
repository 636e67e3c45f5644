//! The state of the simulation that belongs to no entity.

use ecs_core::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use super::components::Side;

/// What the match is waiting for.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[resource(save)]
pub enum Phase {
    /// The choice of an opponent.
    Title,
    /// The next ball.
    Serve {
        /// Who will receive it.
        to: Side,
        /// The seconds until then.
        wait: f32,
    },
    /// A miss.
    Rally,
    /// The next match.
    Won {
        /// Who won this one.
        by: Side,
        /// The seconds until then.
        wait: f32,
    },
}

impl Phase {
    /// How a match begins.
    pub const OPENING: Self = Self::Serve {
        to: Side::Left,
        wait: 2.0,
    };
}

/// How the match stands.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[resource(save)]
pub struct Score {
    /// The points, by player number.
    pub points: [u32; 2],
    /// The returns since the serve.
    pub rally: u32,
    /// The most returns in any rally of this match.
    pub longest_rally: u32,
}

impl Score {
    /// The points that win a match.
    pub const TO_WIN: u32 = 7;
}

/// The source of all chance. A rollback rewinds it with everything else.
#[derive(Resource, Clone, Debug, Serialize, Deserialize)]
#[resource(save)]
pub struct Dice(Pcg32);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Pcg32::seed_from_u64(seed))
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0.random_range(low..high)
    }
}
