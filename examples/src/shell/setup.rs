//! What a game's replay holds besides saves and input.

use ecs_aspects::Library;
use ecs_core::{Error, Result, World};
use serde::{Deserialize, Serialize};

/// What the ticks of a recorded run depended on, and no save holds. The seed is not here, since a
/// save has the generator. Old replays must keep opening, so never change these fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    /// The game's name on the command line.
    pub game: String,
    /// Whether the orders came over the network.
    pub is_networked: bool,
    /// The name and the text of each aspect file.
    pub aspects: Vec<(String, String)>,
}

impl Setup {
    pub(super) fn of(game: &str, is_networked: bool, world: &World) -> Self {
        let library = world.resource::<Library>();
        let sources = library.into_iter().flat_map(Library::sources).enumerate();
        // A replay gets passed around, and the player's folders are nobody's business.
        let aspects = sources.map(|(number, (path, text))| {
            let name = path.file_name().unwrap_or_default().display();
            (format!("{number}/{name}"), text.into())
        });
        Self {
            game: game.into(),
            is_networked,
            aspects: aspects.collect(),
        }
    }

    /// Gives a world the aspects of a recorded run, in place of those in its library.
    pub fn apply_aspects(world: &mut World, setup: &Self) -> Result {
        let library = super::reload::with_texts(world, &setup.aspects)?;
        // The sync test refuses a reload, since it could not repeat one. This one is between two tests.
        let is_sync_test = world.is_sync_test();
        world.set_sync_test(false)?;
        library.apply(world)?;
        world.set_sync_test(is_sync_test)
    }

    pub(super) fn to_bytes(&self) -> Result<Vec<u8>> {
        postcard::to_allocvec(self).map_err(Error::custom)
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Result<Self> {
        postcard::from_bytes(bytes).map_err(|_| {
            Error::custom("this replay is of none of these games; play it with its own")
        })
    }
}
