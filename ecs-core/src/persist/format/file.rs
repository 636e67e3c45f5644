//! Saves on disk.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::bytes::Save;
use super::document::bad_save;
use super::replace::replace;
use crate::error::{Error, Origin, Result, SaveFault};

impl Save {
    /// Reads a file. It is checked when it is loaded or merged.
    ///
    /// # Errors
    /// If it cannot be read, or is over [`MAX_BYTES`](Self::MAX_BYTES).
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let failed = |error| io_error(path, "read", &error);
        let file = File::open(path).map_err(failed)?;
        let length = file.metadata().map_err(failed)?.len();
        let limit = Self::MAX_BYTES as u64;
        if length > limit {
            let problem = format!("it has {length} bytes, and the limit is {limit}");
            return Err(bad_save(SaveFault::TooLarge, path.display(), problem));
        }
        let mut bytes = Vec::with_capacity(length as usize);
        // A pipe or a device does not know its length.
        let mut limited = file.take(limit + 1);
        limited.read_to_end(&mut bytes).map_err(failed)?;
        let mut save = Self::from_bytes(bytes);
        save.path = Some(path.into());
        Ok(save)
    }

    /// Writes a file atomically: whatever happens, the path holds the old save or the new one, whole.
    /// After `Ok`, the new one is on the disk.
    ///
    /// A symbolic link is followed, and a file keeps its permissions. The drafts that killed writers
    /// have left in the folder, named `.save-<number>.tmp`, are removed.
    ///
    /// # Errors
    /// If the file is read-only or cannot be written. The old file is then unchanged, unless only the
    /// last step failed, which syncs the folder.
    pub fn write(&self, path: impl AsRef<Path>) -> Result {
        let path = path.as_ref();
        replace(path, &self.bytes).map_err(|error| io_error(path, "write", &error))
    }
}

fn io_error(path: &Path, verb: &str, error: &io::Error) -> Error {
    Error::Io {
        path: path.into(),
        kind: error.kind(),
        problem: format!("cannot {verb} the save: {error}; check the path and its permissions"),
        origin: Origin::NONE,
    }
}
