//! Brings a designer's edits into the running game.

use ecs_aspects::{Applied, Library, Watcher};
use ecs_core::{Result, World};

use super::Notice;

#[derive(Debug)]
pub struct Reload {
    pub watcher: Watcher,
    /// The game's own demands on a library.
    pub check: fn(&Library) -> Result,
}

impl Reload {
    /// Applies the files if they have been saved, and says how that went. Call it between frames.
    pub fn poll(&mut self, world: &mut World) -> Option<Notice> {
        let notice = match self.apply(world).transpose()? {
            Ok(Applied {
                updated, skipped, ..
            }) => match skipped.first() {
                None => Notice::info(format!(
                    "Aspects reloaded; entities updated: {}",
                    updated.len()
                )),
                Some((entity, error)) => Notice::problem(format!(
                    "Aspects reloaded, but entity {entity} keeps old values: {error}"
                )),
            },
            // The designer is looking at the editor, and must still find this on coming back.
            Err(error) => Notice::problem(format!("Aspects not reloaded:\n{error}")).lasting(),
        };
        Some(notice)
    }

    fn apply(&mut self, world: &mut World) -> Result<Option<Applied>> {
        let Some(library) = self.watcher.poll()? else {
            return Ok(None);
        };
        (self.check)(&library)?;
        Ok(Some(library.apply(world)?))
    }
}
