//! Saves on disk.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use super::bytes::Save;
use super::document::bad_save;
use crate::error::{Error, Result, SaveFault};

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
    ///
    /// # Errors
    /// If it cannot be written. The old file is then unchanged.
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
    }
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A link stays a link, and what it points to is replaced.
    let path = &fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        let problem = "it is not a regular file";
        return Err(io::Error::new(io::ErrorKind::InvalidInput, problem));
    }
    let (draft, mut file) = create_draft(path)?;
    let written = (file.write_all(bytes))
        .and_then(|()| old.map_or(Ok(()), |old| file.set_permissions(old.permissions())))
        .and_then(|()| file.sync_all());
    drop(file);
    written
        .and_then(|()| fs::rename(&draft, path))
        .inspect_err(|_| _ = fs::remove_file(&draft))
}

/// A new file beside `path`, since a rename is atomic only within one file system.
fn create_draft(path: &Path) -> io::Result<(std::path::PathBuf, File)> {
    for attempt in 0..1000 {
        let draft = path.with_file_name(format!(".save-{attempt}.tmp"));
        match File::create_new(&draft) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            other => return other.map(|file| (draft, file)),
        }
    }
    let problem = "its folder is full of unfinished `.save-*.tmp` files";
    Err(io::Error::other(problem))
}
