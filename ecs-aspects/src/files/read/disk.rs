//! Finding aspect files, and decoding their text.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::files::library::Library;
use crate::files::problem::{Place, Report, Source};

/// Whether a folder's entry belongs to an editor or to version control.
fn is_hidden(name: &OsStr) -> bool {
    matches!(name.as_encoded_bytes().first(), Some(b'.' | b'#' | b'~'))
}

fn is_toml(path: &Path) -> bool {
    path.extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("toml"))
}

pub fn find_all(paths: &[PathBuf], report: &mut Report) -> Vec<PathBuf> {
    let mut search = Search::default();
    for path in paths {
        let had_problems = report.len();
        if !search.visit(path, 0, report) && report.len() == had_problems {
            report.add_for_file(
                path,
                "there is no `.toml` file here; name an aspect file, or a folder of them",
            );
        }
        if search.files.len() > Library::MAX_FILES {
            report.add_for_file(
                path,
                format_args!(
                    "a library can have at most {} files; name a folder that holds only aspects",
                    Library::MAX_FILES
                ),
            );
            return Vec::new();
        }
    }
    search.files
}

pub fn read_all(paths: &[PathBuf], report: &mut Report) -> Vec<Source> {
    let files = find_all(paths, report);
    let read = |file: &PathBuf| match read_bytes(file) {
        Ok(bytes) => source(file, &bytes, report),
        Err(error) => {
            report.add_for_file(file, format_args!("cannot read this file: {error}"));
            None
        }
    };
    files.iter().filter_map(read).collect()
}

#[derive(Default)]
struct Search {
    files: Vec<PathBuf>,
    /// With links followed, so that nothing is read twice and a loop of links ends.
    seen: BTreeSet<PathBuf>,
}

impl Search {
    /// Tells whether there is a file at or below `path`.
    fn visit(&mut self, path: &Path, depth: usize, report: &mut Report) -> bool {
        self.try_visit(path, depth, report).unwrap_or_else(|error| {
            report.add_for_file(path, format_args!("cannot read this path: {error}"));
            false
        })
    }

    fn try_visit(&mut self, path: &Path, depth: usize, report: &mut Report) -> io::Result<bool> {
        if !self.seen.insert(path.canonicalize()?) || self.files.len() > Library::MAX_FILES {
            return Ok(true);
        }
        if !path.is_dir() {
            self.files.extend(path.is_file().then(|| path.into()));
            return Ok(path.is_file());
        }
        if depth == Library::MAX_DEPTH {
            return Err(io::Error::other(format!(
                "folders can be nested at most {depth} deep"
            )));
        }
        let mut entries = fs::read_dir(path)?.collect::<io::Result<Vec<_>>>()?;
        entries.retain(|entry| !is_hidden(&entry.file_name()));
        entries.sort_by_key(fs::DirEntry::file_name);
        let mut found = false;
        for entry in entries.iter().map(fs::DirEntry::path) {
            if is_toml(&entry) || entry.is_dir() {
                found |= self.visit(&entry, depth + 1, report);
            }
        }
        Ok(found)
    }
}

/// Stops just past the limit.
pub fn read_bytes(file: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(file)?
        .take(Library::MAX_FILE_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn source(file: &Path, bytes: &[u8], report: &mut Report) -> Option<Source> {
    if bytes.len() > Library::MAX_FILE_BYTES {
        report.add_for_file(
            file,
            format_args!(
                "an aspect file can have at most {} MiB; split it",
                Library::MAX_FILE_BYTES >> 20
            ),
        );
        return None;
    }
    let (text, _, has_faults) = encoding_rs::UTF_8.decode(bytes);
    let end = text
        .find(char::REPLACEMENT_CHARACTER)
        .filter(|_| has_faults);
    let text = &text[..end.unwrap_or(text.len())];
    // So that a string of several lines is the same on each system.
    let source = Source {
        file: file.into(),
        text: text.replace("\r\n", "\n"),
    };
    if has_faults {
        report.add(
            Place::At(&source, source.text.len()),
            "this character is in an unknown encoding; save the file as UTF-8",
        );
    }
    (!has_faults).then_some(source)
}
