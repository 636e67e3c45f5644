use std::fmt::Debug;
use std::io::ErrorKind;
use std::path::PathBuf;

use ecs_core::{Encoding, Error, Result, Save, World};

/// Where F5 puts the game, and F9 finds it.
pub trait QuickSave: Debug {
    /// The place, as a player would name it.
    fn place(&self) -> String;

    /// Saves `world` in place of what was there. After a failure, that is still there.
    fn write(&self, world: &mut World) -> Result;

    /// What was saved, if anything.
    fn read(&self) -> Result<Option<Save>>;
}

impl QuickSave for PathBuf {
    fn place(&self) -> String {
        self.display().to_string()
    }

    fn write(&self, world: &mut World) -> Result {
        world.save(Encoding::for_path(self))?.write(self)
    }

    fn read(&self) -> Result<Option<Save>> {
        match Save::read(self) {
            Err(Error::Io {
                kind: ErrorKind::NotFound,
                ..
            }) => Ok(None),
            read => read.map(Some),
        }
    }
}
