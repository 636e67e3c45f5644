//! Where a recording goes, and how often it sums and saves.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, Origin, Result};
use crate::persist::format::replace;
use crate::util::opaque_debug;

/// The choices for [`World::record`](crate::World::record). See [`Replay`](crate::Replay) for an example.
#[must_use = "give it to `World::record`"]
pub struct Recorder {
    pub(super) output: Output,
    pub(super) setup: Vec<u8>,
    pub(super) check_interval: u32,
    pub(super) save_interval: u32,
}

opaque_debug!(Recorder);

impl Recorder {
    /// Records into a file. An old one is replaced as by [`Save::write`](crate::Save::write), so the
    /// path never holds a replay that lacks its first save.
    pub fn to_file(path: impl Into<PathBuf>) -> Self {
        Self::new(Output::File(path.into(), None))
    }

    /// Records into anything else. The writer is flushed before each tick.
    pub fn to_writer(writer: impl Write + Send + 'static) -> Self {
        Self::new(Output::Writer(Box::new(writer)))
    }

    fn new(output: Output) -> Self {
        Self {
            output,
            setup: Vec::new(),
            check_interval: 60,
            save_interval: 7200,
        }
    }

    /// Adds bytes of your own, for what the ticks depend on and no save holds: the game's name, its
    /// data files. They come back through [`Replay::on_setup`](crate::Replay::on_setup).
    pub fn with_setup(mut self, setup: impl Into<Vec<u8>>) -> Self {
        self.setup = setup.into();
        self
    }

    /// Writes a checksum after each tick whose number is a multiple of `ticks`, which is 60 by
    /// default. With 1, a replay names the very tick that differs. With 0, only saves are summed.
    pub fn check_every(mut self, ticks: u32) -> Self {
        self.check_interval = ticks;
        self
    }

    /// Writes a save after each tick whose number is a multiple of `ticks`, which is 7,200 by
    /// default. A seek runs the ticks since the last one. With 0, there are none.
    pub fn save_every(mut self, ticks: u32) -> Self {
        self.save_interval = ticks;
        self
    }
}

pub(super) enum Output {
    /// It is opened by the first write.
    File(PathBuf, Option<File>),
    Writer(Box<dyn Write + Send>),
}

impl Output {
    /// Hands the bytes to the system, so that they outlive the process.
    pub fn write(&mut self, bytes: &[u8]) -> Result {
        match self {
            Self::File(path, Some(file)) => file.write_all(bytes).map_err(unwritable(path)),
            Self::File(path, file) => replace(path, bytes)
                .and_then(|()| File::options().append(true).open(&path))
                .map(|opened| *file = Some(opened))
                .map_err(unwritable(path)),
            Self::Writer(writer) => (writer.write_all(bytes))
                .and_then(|()| writer.flush())
                .map_err(Error::custom),
        }
    }

    pub fn close(self) -> Result {
        match self {
            Self::File(path, Some(file)) => file.sync_all().map_err(unwritable(&path)),
            _ => Ok(()),
        }
    }
}

fn unwritable(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |error| Error::Io {
        path: path.into(),
        kind: error.kind(),
        problem: format!(
            "cannot write the replay: {error}; check the path, its permissions and the free space"
        ),
        origin: Origin::NONE,
    }
}
