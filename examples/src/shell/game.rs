use std::time::Duration;

use ecs_core::{Error, Resource, Result, SystemId, World};

use super::{Controls, DrawList, KeyHelp};

/// A game, as the shell sees it.
#[derive(Debug)]
pub struct Game {
    /// The title of its window.
    pub title: &'static str,
    /// The keys that it understands.
    pub keys: &'static [KeyHelp],
    /// All of its state and rules. It holds the resources [`Controls`] and [`DrawList`].
    pub world: World,
    /// A disabled system that plays in the player's place.
    pub autopilot: SystemId,
    /// Says in one line how the game stands.
    pub summary: fn(&World) -> String,
    /// Digests the state of the simulation.
    pub checksum: fn(&World) -> u64,
}

impl Game {
    /// Runs one frame that lasted `elapsed`, with what has been put into the controls since the
    /// last one.
    pub fn frame(&mut self, elapsed: Duration) -> Result {
        self.resource_mut::<DrawList>()?.clear();
        self.world.update(elapsed.as_secs_f64())?;
        self.controls()?.end_frame();
        Ok(())
    }

    /// Hands the game to its autopilot.
    pub fn engage_autopilot(&mut self) -> Result {
        self.world.enable_system(self.autopilot.clone())
    }

    /// The keys and the pointer, for the next frame.
    pub fn controls(&mut self) -> Result<&mut Controls> {
        self.resource_mut()
    }

    /// The picture of the latest frame.
    pub fn draw_list(&self) -> Result<&DrawList> {
        self.world
            .resource()
            .ok_or_else(|| Error::missing_resource(DrawList::name()))
    }

    pub(super) fn help(&self) -> impl Iterator<Item = KeyHelp> {
        self.keys.iter().copied().chain([KeyHelp::QUIT])
    }

    pub(super) fn tick(&self) -> u64 {
        self.world.time().tick
    }

    fn resource_mut<R: Resource>(&mut self) -> Result<&mut R> {
        self.world
            .resource_mut()
            .ok_or_else(|| Error::missing_resource(R::name()))
    }
}
