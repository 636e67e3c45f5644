//! What a library's paths hold at one moment, at less cost than reading them.

use std::fs::{self, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::problem::{Problems, Report};
use super::read::disk;

/// More than the coarsest step of a file system's clock, which is FAT's two seconds.
const CLOCK_STEP: Duration = Duration::from_secs(3);

/// The files that a load would find, by the loader's own search.
pub struct Look {
    files: Vec<File>,
    problems: Result<(), Problems>,
}

struct File {
    path: PathBuf,
    stamp: Option<Stamp>,
    /// Whether another write could leave the stamp as it is.
    is_fresh: bool,
    /// Of the contents, if it is fresh or was so at the look before.
    digest: Option<u64>,
}

#[derive(PartialEq)]
struct Stamp {
    /// Where the links on the way lead.
    target: PathBuf,
    length: u64,
    modified: Option<SystemTime>,
    /// It shows a replaced file and a change of permissions, whatever time the file claims.
    #[cfg(unix)]
    inode: (u64, i64, i64),
}

impl Look {
    pub fn take(paths: &[PathBuf], before: Option<&Self>) -> Self {
        let mut report = Report::default();
        let found = disk::find_all(paths, &mut report).into_iter().enumerate();
        let files = found.map(|(position, path)| {
            let earlier = before.and_then(|look| look.files.get(position));
            File::look_at(path, earlier.is_some_and(|it| it.is_fresh))
        });
        Self {
            files: files.collect(),
            problems: report.check(),
        }
    }

    pub fn differs_from(&self, other: &Self) -> bool {
        let differ = |(a, b): (&File, &File)| {
            let is_rewritten = a.digest.zip(b.digest).is_some_and(|(a, b)| a != b);
            a.path != b.path || a.stamp != b.stamp || is_rewritten
        };
        self.problems != other.problems
            || self.files.len() != other.files.len()
            || self.files.iter().zip(&other.files).any(differ)
    }
}

impl File {
    fn look_at(path: PathBuf, was_fresh: bool) -> Self {
        let stamp = fs::metadata(&path).ok().map(|it| Stamp::new(&path, &it));
        let age =
            |stamp: &Stamp| Some(stamp.modified?.elapsed().unwrap_or_else(|it| it.duration()));
        let is_fresh = (stamp.as_ref().and_then(age)).is_none_or(|age| age < CLOCK_STEP);
        let digest = (is_fresh || was_fresh).then(|| {
            let mut hasher = DefaultHasher::new();
            disk::read_bytes(&path).ok().hash(&mut hasher);
            hasher.finish()
        });
        Self {
            path,
            stamp,
            is_fresh,
            digest,
        }
    }
}

impl Stamp {
    fn new(path: &Path, metadata: &Metadata) -> Self {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        Self {
            target: path.canonicalize().unwrap_or_default(),
            length: metadata.len(),
            modified: metadata.modified().ok(),
            #[cfg(unix)]
            inode: (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()),
        }
    }
}
