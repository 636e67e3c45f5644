//! Noticing that a library's files were saved.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use ecs_core::World;
use notify_debouncer_full::notify::{RecommendedWatcher, RecursiveMode};
use notify_debouncer_full::{DebounceEventResult, Debouncer, RecommendedCache, new_debouncer};

use super::library::Library;
use super::live::Applied;
use super::problem::Report;
use super::read::disk;
use crate::error::{Error, Result};

/// Long enough for an editor to finish a save that takes several steps.
const QUIET: Duration = Duration::from_millis(100);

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
    targets: Arc<[PathBuf]>,
    signal: Arc<Signal>,
    /// Whether a save is waiting for the sync test to end.
    is_postponed: bool,
    debouncer: Debouncer<RecommendedWatcher, RecommendedCache>,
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
    /// If a path is gone, or the system refuses to watch it.
    pub fn new(library: &Library) -> Result<Self> {
        let mut targets = Vec::new();
        for path in library.paths() {
            targets.extend(spellings(path).map_err(|error| refusal(path, error))?);
        }
        let (targets, signal) = (Arc::<[PathBuf]>::from(targets), Arc::<Signal>::default());
        let handler = {
            let (targets, signal) = (targets.clone(), signal.clone());
            move |events| {
                if matters(&events, &targets) {
                    signal.raise();
                }
            }
        };
        let debouncer =
            new_debouncer(QUIET, None, handler).map_err(|error| refusal(Path::new(""), error))?;
        let mut watcher = Self {
            library: library.clone(),
            targets,
            signal,
            is_postponed: false,
            debouncer,
        };
        watcher.arm()?;
        if disk::read_all(library.paths(), &mut Report::default()) != library.0.files {
            watcher.signal.raise();
        }
        Ok(watcher)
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
    /// [`Error::Load`] with the files' problems, or if a folder can no longer be watched.
    pub fn poll(&mut self) -> Result<Option<Library>> {
        if !std::mem::take(&mut *self.signal.lock()) {
            return Ok(None);
        }
        let armed = self.arm();
        self.library = self.library.reread()?;
        armed.map(|()| Some(self.library.clone()))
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

    /// Watches the folder around each target, because a save by rename replaces the file itself. It
    /// is repeated, because a folder can be replaced too.
    fn arm(&mut self) -> Result {
        let folders = || self.targets.iter().filter(|target| target.is_dir());
        let around = self.targets.iter().filter_map(|target| target.parent());
        let around = around.filter(|parent| !folders().any(|folder| parent.starts_with(folder)));
        let watches = (around.map(|path| (path, RecursiveMode::NonRecursive)))
            .chain(folders().map(|path| (&**path, RecursiveMode::Recursive)));
        for (path, mode) in watches {
            self.debouncer
                .watch(path, mode)
                .map_err(|error| refusal(path, error))?;
        }
        Ok(())
    }
}

/// Where a path really is, and where the link to it is, if it is one.
fn spellings(path: &Path) -> std::io::Result<Vec<PathBuf>> {
    let (mut spellings, absolute) = (vec![path.canonicalize()?], std::path::absolute(path)?);
    if let (true, Some(parent), Some(name)) = (
        path.is_symlink() && path.is_file(),
        absolute.parent(),
        absolute.file_name(),
    ) {
        spellings.push(parent.canonicalize()?.join(name));
    }
    Ok(spellings)
}

fn matters(events: &DebounceEventResult, targets: &[PathBuf]) -> bool {
    let is_ours = |path: &PathBuf| {
        let mut inner_paths = targets
            .iter()
            .filter_map(|target| path.strip_prefix(target).ok());
        inner_paths.any(|inner| {
            let may_be_folder = inner.extension().is_none() && !path.is_file() || path.is_dir();
            let is_target = inner.as_os_str().is_empty();
            is_target
                || !inner.iter().any(disk::is_hidden) && (disk::is_toml(inner) || may_be_folder)
        })
    };
    match events {
        // Reading the files is an access too, and must not bring about the next reload.
        Ok(events) => events
            .iter()
            .any(|it| it.need_rescan() || !it.kind.is_access() && it.paths.iter().any(is_ours)),
        // Events may have been lost.
        Err(_) => true,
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
