//! Noticing that a library's files were saved.
//!
//! A thread looks at the paths again and again. The system's notifications follow inodes and not paths,
//! so they miss a replaced folder or a redirected link, and many network drives send none.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use ecs_core::World;

use super::library::Library;
use super::live::Applied;
use super::look::Look;
use super::problem::Report;
use super::read::disk;
use crate::error::{Error, Result};

/// Between two looks. It is long enough for an editor to finish a save that takes several steps.
const SHORTEST_REST: Duration = Duration::from_millis(100);
const LONGEST_REST: Duration = Duration::from_secs(2);
/// In large folders, the thread rests this many times as long as it looks.
const REST_PER_LOOK: u32 = 30;

/// Watches the files and folders of a [`Library`]. It changes nothing until the game calls
/// [`reload`](Self::reload).
///
/// ```
/// use ecs_aspects::Watcher;
/// use ecs_core::World;
///
/// fn between_frames(watcher: &mut Watcher, world: &mut World) {
///     match watcher.reload(world) {
///         Ok(Some(applied)) => println!("{} entities changed", applied.updated.len()),
///         Ok(None) => {}
///         Err(error) => eprintln!("{error}"),
///     }
/// }
/// ```
pub struct Watcher {
    library: Library,
    signal: Arc<Signal>,
    /// Whether a save is waiting for the sync test to end.
    is_postponed: bool,
    /// Dropping it ends the thread.
    _lifeline: Sender<()>,
}

#[derive(Default)]
struct Signal {
    is_pending: Mutex<bool>,
    raised: Condvar,
}

impl Signal {
    fn lock(&self) -> MutexGuard<'_, bool> {
        self.is_pending
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    fn raise(&self) {
        *self.lock() = true;
        self.raised.notify_all();
    }
}

impl Watcher {
    /// Starts to watch. A save since the library was built counts too.
    ///
    /// # Errors
    /// If a path is gone, or the system refuses to start a thread.
    pub fn new(library: &Library) -> Result<Self> {
        for path in library.paths() {
            path.metadata().map_err(|error| refusal(path, error))?;
        }
        let (paths, signal) = (library.paths().to_vec(), Arc::<Signal>::default());
        let first = Look::take(&paths, None);
        if disk::read_all(&paths, &mut Report::default()) != library.0.files {
            signal.raise();
        }
        let (lifeline, dropped) = mpsc::channel();
        let raised = signal.clone();
        (thread::Builder::new().name("aspect watcher".into()))
            .spawn(move || keep_looking(&paths, first, &raised, &dropped))
            .map_err(|error| refusal(Path::new(""), error))?;
        Ok(Self {
            library: library.clone(),
            signal,
            is_postponed: false,
            _lifeline: lifeline,
        })
    }

    /// Whether a file has been saved since the last reload.
    pub fn is_pending(&self) -> bool {
        *self.signal.lock()
    }

    /// Blocks until a file has been saved since the last reload, or the time is up. Tells which.
    pub fn wait(&self, timeout: Duration) -> bool {
        let waited =
            (self.signal.raised).wait_timeout_while(self.signal.lock(), timeout, |it| !*it);
        *waited.unwrap_or_else(PoisonError::into_inner).0
    }

    /// If a file has been saved, [rereads](Library::reread) the library and gives the result, for a
    /// game that checks it first or has several worlds. Each save is reported once.
    ///
    /// # Errors
    /// [`Error::Load`] with the files' problems.
    pub fn poll(&mut self) -> Result<Option<Library>> {
        if !std::mem::take(&mut *self.signal.lock()) {
            return Ok(None);
        }
        self.library = self.library.reread()?;
        Ok(Some(self.library.clone()))
    }

    /// If a file has been saved, rereads the library and [applies](Library::apply) it. Call it
    /// between frames.
    ///
    /// # Errors
    /// As for [`poll`](Self::poll) and `apply`. The world keeps the last good library then. A
    /// save that the sync test refused is applied by the first call after the test is off.
    pub fn reload(&mut self, world: &mut World) -> Result<Option<Applied>> {
        if !world.is_sync_test() && std::mem::take(&mut self.is_postponed) {
            self.signal.raise();
        }
        // The game may have added texts or aspects to it.
        if let Some(current) = world.resource::<Library>()
            && current.paths() == self.library.paths()
        {
            self.library = current.clone();
        }
        let applied = self.poll()?.map(|library| library.apply(world)).transpose();
        self.is_postponed |= matches!(applied, Err(Error::SyncTest));
        applied
    }
}

/// Raises the signal when the files have changed and then stayed as they are for one rest.
fn keep_looking(paths: &[PathBuf], mut last: Look, signal: &Signal, dropped: &Receiver<()>) {
    let (mut rest, mut was_changing) = (SHORTEST_REST, false);
    while dropped.recv_timeout(rest) == Err(RecvTimeoutError::Timeout) {
        let start = Instant::now();
        let look = Look::take(paths, Some(&last));
        let is_changing = look.differs_from(&last);
        if was_changing && !is_changing {
            signal.raise();
        }
        (last, was_changing) = (look, is_changing);
        rest = match is_changing {
            true => SHORTEST_REST,
            false => (start.elapsed() * REST_PER_LOOK).clamp(SHORTEST_REST, LONGEST_REST),
        };
    }
}

fn refusal(path: &Path, cause: impl fmt::Display) -> Error {
    Error::Watch {
        path: path.into(),
        cause: cause.to_string(),
    }
}

impl fmt::Debug for Watcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Watcher")
            .field("paths", &self.library.paths())
            .finish_non_exhaustive()
    }
}
