//! Replaces a file atomically and durably: writes a draft beside it, syncs that, and renames it.
//!
//! A writer holds a lock on its draft, which ends with its process. So a draft that can be locked has
//! been abandoned, and the next writer in the folder removes it.

use std::fs::{self, File, Permissions};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Write};
use std::path::{self, Path, PathBuf};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;
const MAX_ATTEMPTS: usize = 16;

pub(crate) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = &follow_links(path)?;
    let permissions = writable_permissions(path)?;
    let folder = path.parent().ok_or(ErrorKind::InvalidInput)?;
    remove_abandoned_drafts(folder);
    for _ in 0..MAX_ATTEMPTS {
        let draft = folder.join(format!(".save-{}.tmp", RandomState::new().hash_one(())));
        let written = fill(File::create_new(&draft)?, bytes, permissions.clone())
            .and_then(|()| rename_durably(&draft, path, folder))
            .inspect_err(|_| _ = fs::remove_file(&draft));
        match written {
            // Another writer removed the draft just before it was locked, or just after.
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            other => return other,
        }
    }
    Err(io::Error::other("something keeps removing its draft"))
}

/// The absolute path that a chain of links ends in, which need not exist.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path::absolute(path)?;
    for _ in 0..=MAX_LINKS {
        if !path.is_symlink() {
            return Ok(path);
        }
        path = path.with_file_name(fs::read_link(&path)?);
    }
    Err(io::Error::other("its links form a loop"))
}

/// `None` if there is no such file. A rename alone would ignore the file's permissions.
fn writable_permissions(path: &Path) -> io::Result<Option<Permissions>> {
    let refuse = |kind, problem| Err(io::Error::new(kind, problem));
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
        Ok(old) if !old.is_file() => refuse(ErrorKind::InvalidInput, "it is not a regular file"),
        Ok(old) if old.permissions().readonly() => {
            refuse(ErrorKind::PermissionDenied, "it is read-only")
        }
        // It may be writable for others only.
        Ok(old) => (File::options().write(true).open(path)).map(|_| Some(old.permissions())),
    }
}

/// A draft that cannot be removed is no reason for a save to fail.
fn remove_abandoned_drafts(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(is_draft)
            && entry.file_type().is_ok_and(|it| it.is_file())
            && let Ok(file) = File::options().write(true).open(entry.path())
            && file.try_lock().is_ok()
        {
            _ = fs::remove_file(entry.path());
        }
    }
}

fn is_draft(name: &str) -> bool {
    let number = name
        .strip_prefix(".save-")
        .and_then(|it| it.strip_suffix(".tmp"));
    number.is_some_and(|it| it.parse::<u64>().is_ok())
}

/// Closes the draft, since on Windows its lock would keep readers out of the finished save.
fn fill(mut draft: File, bytes: &[u8], permissions: Option<Permissions>) -> io::Result<()> {
    // Where the file system has no locks, no other writer can get one either.
    _ = draft.try_lock();
    if let Some(permissions) = permissions {
        draft.set_permissions(permissions)?;
    }
    draft.write_all(bytes)?;
    draft.sync_all()
}

#[cfg(not(windows))]
fn rename_durably(draft: &Path, path: &Path, folder: &Path) -> io::Result<()> {
    use ErrorKind::{InvalidInput, PermissionDenied, Unsupported};

    fs::rename(draft, path)?;
    match File::open(folder).and_then(|folder| folder.sync_all()) {
        // Some file systems cannot sync a folder, and one that may not be listed cannot be opened.
        Err(error) if matches!(error.kind(), InvalidInput | PermissionDenied | Unsupported) => {
            Ok(())
        }
        other => other,
    }
}

/// Windows syncs a rename through a flag that std does not offer. That call fails for a long path, and
/// while a reader has the file open.
#[cfg(windows)]
fn rename_durably(draft: &Path, path: &Path, _folder: &Path) -> io::Result<()> {
    atomicwrites::replace_atomic(draft, path).or_else(|_| {
        fs::rename(draft, path)?;
        File::options().write(true).open(path)?.sync_all()
    })
}
