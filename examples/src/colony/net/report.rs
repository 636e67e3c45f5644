//! How a headless client learns the closing lines of the server's game.

use ecs_core::{Result, World};
use serde::{Deserialize, Serialize};

use crate::colony::land::Position;
use crate::shell::Outcome;

/// A client asks for the [`Report`] of this tick.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ReportAt(pub u64);

/// How the game stands. A client gets one: at the tick that it asked for, or when the game ends.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    pub outcome: Outcome,
    places: u64,
}

impl Report {
    pub fn of(world: &mut World) -> Result<Self> {
        Ok(Self {
            outcome: Outcome::of(world, Some(crate::colony::summary))?,
            places: sum_of_places(world),
        })
    }

    /// Whether a copy of the whole colony at the same tick agrees. Its checksum cannot, since it has
    /// other ids and lacks what only the rules need.
    pub fn fits(&self, copy: &mut World) -> Result<bool> {
        let own = Self::of(copy)?;
        let checksum = self.outcome.checksum;
        Ok(own.places == self.places
            && Outcome {
                checksum,
                ..own.outcome
            } == self.outcome)
    }
}

/// The same in any order.
fn sum_of_places(world: &World) -> u64 {
    let places = world.query::<&Position>();
    let bits = places
        .iter()
        .map(|it| u64::from(it.0.x.to_bits()) << 32 | u64::from(it.0.y.to_bits()));
    bits.fold(0, u64::wrapping_add)
}
