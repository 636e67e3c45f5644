use std::fmt::Debug;
use std::time::Duration;

use ecs_core::World;

use super::{Error, Outcome};

/// Runs the frames of a game whose ticks are not the clock's alone to decide, as over a network.
pub trait Driver: Debug {
    /// Takes the place of [`World::update`]. An error ends the game.
    fn frame(&mut self, world: &mut World, elapsed: Duration) -> Result<(), Error>;

    /// Asks, before the first frame, for the game to end after this tick.
    fn stop_at(&mut self, last_tick: u64);

    /// Whether it has ended. The world is then as the last tick left it.
    fn has_stopped(&self) -> bool;

    /// What to tell a player who is kept waiting.
    fn status(&self) -> Option<String> {
        None
    }

    /// How the game has ended, if that is not for this world to say.
    fn outcome(&self) -> Option<Outcome> {
        None
    }
}
