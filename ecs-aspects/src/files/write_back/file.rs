//! Replacing an aspect file's bytes, in the encoding that it has.

use std::fmt;
use std::path::{Path, PathBuf};

use ecs_core::Save;

use crate::error::{Error, Result};
use crate::files::read::disk;

/// New contents for an aspect file, together with those that they replace.
#[derive(Clone, PartialEq, Eq)]
#[must_use = "call `write` to change the file"]
pub struct FileChange {
    pub(super) file: PathBuf,
    pub(super) old: Vec<u8>,
    pub(super) new: Vec<u8>,
}

impl FileChange {
    /// The file that it changes.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// Replaces the file atomically. A symbolic link is followed, and the file keeps its permissions.
    /// [`Library::reread`](crate::Library::reread) then has the new value.
    ///
    /// # Errors
    /// If the file has changed since this was made, or cannot be written. It is then left as it is.
    pub fn write(&self) -> Result {
        if read(&self.file)? != self.old {
            return Err(changed(&self.file));
        }
        // A save is any bytes, and knows how to replace a file.
        let written = Save::from_bytes(&*self.new).write(&self.file);
        written.map_err(|error| match error {
            ecs_core::Error::Io { kind, .. } => inaccessible(&self.file, kind),
            other => inaccessible(&self.file, other),
        })
    }

    /// The change that takes this one back, byte for byte.
    pub fn reversed(self) -> Self {
        let Self { file, old, new } = self;
        Self {
            file,
            old: new,
            new: old,
        }
    }
}

impl fmt::Debug for FileChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FileChange")
            .field("file", &self.file)
            .finish_non_exhaustive()
    }
}

pub fn read(file: &Path) -> Result<Vec<u8>> {
    disk::read_bytes(file).map_err(|error| inaccessible(file, error))
}

pub fn changed(file: &Path) -> Error {
    Error::FileChanged { file: file.into() }
}

fn inaccessible(file: &Path, cause: impl fmt::Display) -> Error {
    let (file, cause) = (file.into(), cause.to_string());
    Error::FileAccess { file, cause }
}

/// The text in a file's bytes with its line ends, but for a byte-order mark.
pub fn decode(bytes: &[u8]) -> String {
    let encoding = encoding_rs::Encoding::for_bom(bytes).map_or(encoding_rs::UTF_8, |it| it.0);
    encoding.decode_with_bom_removal(bytes).0.into()
}

/// In the encoding of `old`, and with its byte-order mark. encoding_rs cannot write UTF-16.
pub fn encode_like(old: &[u8], text: &str) -> Vec<u8> {
    let units = || [0xfeff].into_iter().chain(text.encode_utf16());
    match old {
        [0xff, 0xfe, ..] => units().flat_map(u16::to_le_bytes).collect(),
        [0xfe, 0xff, ..] => units().flat_map(u16::to_be_bytes).collect(),
        [0xef, 0xbb, 0xbf, ..] => [&old[..3], text.as_bytes()].concat(),
        _ => text.into(),
    }
}
