//! Faults in files, and where they are.

use std::fmt;
use std::path::PathBuf;

use crate::error::Error;

/// One fault in a library's files or definitions.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// The file, or the name given to a text. It is `None` for a definition in code.
    pub file: Option<PathBuf>,
    /// The line and the column in characters, both from 1. It is `None` if the whole file is meant.
    pub position: Option<(usize, usize)>,
    /// The cause and the remedy, on one line.
    pub message: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{}:", printable(&file.to_string_lossy()))?;
            if let Some((line, column)) = self.position {
                write!(f, "{line}:{column}:")?;
            }
            f.write_str(" ")?;
        }
        f.write_str(&self.message)
    }
}

/// All that is wrong with a library, by file and position. It prints one problem a line, with
/// `Debug` too.
#[derive(Clone, PartialEq, Eq)]
pub struct Problems(pub(super) Vec<Problem>);

impl Problems {
    /// How many problems are reported before the search for more stops.
    pub const MAX: usize = 100;

    /// The problems. There is at least one.
    pub fn iter(&self) -> std::slice::Iter<'_, Problem> {
        self.0.iter()
    }
}

impl<'a> IntoIterator for &'a Problems {
    type Item = &'a Problem;
    type IntoIter = std::slice::Iter<'a, Problem>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.iter().map(Problem::to_string).collect();
        f.write_str(&lines.join("\n"))?;
        if self.0.len() == Self::MAX {
            write!(f, "\nthere may be more than these {} problems", Self::MAX)?;
        }
        Ok(())
    }
}

impl fmt::Debug for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Problems {}

impl From<Problems> for Error {
    fn from(problems: Problems) -> Self {
        Self::Load(problems)
    }
}

impl From<Problems> for ecs_core::Error {
    fn from(problems: Problems) -> Self {
        Self::custom(problems)
    }
}

/// A file's text, without its byte-order mark.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Source {
    pub file: PathBuf,
    pub text: String,
}

/// Where something was defined.
#[derive(Clone, Copy, Debug)]
pub(super) enum Place<'s> {
    Code,
    /// At a byte of the text.
    At(&'s Source, usize),
}

impl Place<'_> {
    fn problem(self, message: String) -> Problem {
        let (file, position) = match self {
            Self::Code => (None, None),
            Self::At(Source { file, text }, offset) => {
                let before = &text[..text.floor_char_boundary(offset)];
                let line = before.rsplit('\n').next().unwrap_or_default();
                let position = (before.matches('\n').count() + 1, line.chars().count() + 1);
                (Some(file.clone()), Some(position))
            }
        };
        Problem {
            file,
            position,
            message,
        }
    }
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.problem(String::new()) {
            Problem {
                file: Some(file),
                position: Some((line, column)),
                ..
            } => {
                write!(f, "at {}:{line}:{column}", file.display())
            }
            _ => f.write_str("in code"),
        }
    }
}

/// Collects problems, so that reading can go on after each.
#[derive(Debug, Default)]
pub(super) struct Report(Vec<Problem>);

impl Report {
    pub fn add(&mut self, place: Place<'_>, message: impl fmt::Display) {
        if !self.is_full() {
            self.0.push(place.problem(printable(&message.to_string())));
        }
    }

    pub fn add_for_file(&mut self, file: impl Into<PathBuf>, message: impl fmt::Display) {
        if !self.is_full() {
            let message = printable(&message.to_string());
            self.0.push(Problem {
                file: Some(file.into()),
                position: None,
                message,
            });
        }
    }

    /// Reports a name that is none of the `known`. The `remedy` is for when none is near either.
    pub fn add_unknown<'a>(
        &mut self,
        place: Place<'_>,
        (what, name): (&str, &str),
        known: impl IntoIterator<Item = &'a str>,
        remedy: &str,
    ) {
        if !self.is_full() {
            self.add(place, unknown(what, name, nearest(name, known), remedy));
        }
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_full(&self) -> bool {
        self.0.len() == Problems::MAX
    }

    /// Fails if there is any problem so far.
    pub fn check(&mut self) -> Result<(), Problems> {
        let mut problems = std::mem::take(&mut self.0);
        problems.sort_by(|a, b| (&a.file, a.position).cmp(&(&b.file, b.position)));
        if problems.is_empty() {
            Ok(())
        } else {
            Err(Problems(problems))
        }
    }
}

/// The known name that `name` is most likely a slip for.
pub(super) fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 200;
    if name.len() > LONGEST {
        return None;
    }
    let name = name.to_lowercase();
    let tolerance = (name.chars().count() / 3).clamp(1, 8);
    (known.into_iter())
        .filter(|known| known.len().abs_diff(name.len()) <= 4 * tolerance)
        .map(|known| (strsim::osa_distance(&name, &known.to_lowercase()), known))
        .filter(|&(distance, _)| distance <= tolerance)
        .min()
        .map(|(_, known)| known)
}

pub(crate) fn unknown(what: &str, name: &str, nearest: Option<&str>, remedy: &str) -> String {
    let remedy = nearest.map_or_else(|| remedy.into(), |nearest| suggestion(name, nearest));
    printable(&format!("there is no {what} `{name}`; {remedy}"))
}

pub(super) fn suggestion(name: &str, nearest: &str) -> String {
    if name.to_lowercase() == nearest.to_lowercase() {
        format!("letter case matters, so write `{nearest}`")
    } else {
        format!("did you mean `{nearest}`?")
    }
}

/// Text that a terminal shows as it is, on one line. The middle of a long one is left out.
fn printable(text: &str) -> String {
    const ENDS: usize = 500;
    if text.len() > 3 * ENDS {
        let start = &text[..text.floor_char_boundary(ENDS)];
        let end = &text[text.floor_char_boundary(text.len() - ENDS)..];
        return printable(&format!("{start} ... {end}"));
    }
    let mut shown = String::new();
    for character in text.chars() {
        let is_layout = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if character.is_control() || is_layout {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}
