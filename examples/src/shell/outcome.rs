use std::fmt;

use ecs_core::{Result, World};
use serde::{Deserialize, Serialize};

/// The closing lines of a headless run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// The game's own line, if it has one.
    pub summary: Option<String>,
    /// The last tick.
    pub tick: u64,
    /// The number of entities in the simulation.
    pub entities: usize,
    /// The world's checksum.
    pub checksum: u64,
}

impl Outcome {
    /// How a world stands now.
    pub fn of(world: &mut World, summary: Option<fn(&World) -> String>) -> Result<Self> {
        Ok(Self {
            summary: summary.map(|it| it(world)),
            tick: world.time().tick,
            // A snapshot has no view entities, whose number depends on the frames.
            entities: world.snapshot()?.entity_count(),
            checksum: world.checksum()?,
        })
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            summary,
            tick,
            entities,
            checksum,
        } = self;
        if let Some(summary) = summary {
            // It may have come from a server.
            writeln!(f, "{}", summary.replace(char::is_control, "\u{fffd}"))?;
        }
        write!(
            f,
            "tick={tick} entities={entities} checksum={checksum:016x}"
        )
    }
}
