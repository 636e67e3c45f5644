//! Which part of a component a write is for, however it was spelled.

use std::ops::Range;
use std::sync::OnceLock;

use crate::field::Path;

/// A part of a component. One field can have several names, through `Deref` or through serde's
/// attributes, so it is known by its name in files and by where it lies.
#[derive(Clone, Debug)]
pub struct Spot {
    /// As a [`FieldTree`](ecs_core::FieldTree) spells them, or as code does if it has no other. There
    /// are several for a flattened field.
    pub paths: Vec<String>,
    /// The offsets within the component, if code names it and it is not behind a pointer.
    pub bytes: Option<Range<usize>>,
}

impl Spot {
    pub fn at(path: impl Into<String>) -> Self {
        let (paths, bytes) = (vec![path.into()], None);
        Self { paths, bytes }
    }

    pub fn whole() -> Self {
        Self::at("")
    }

    /// Whether a write here replaces all of `other`.
    #[inline]
    pub fn covers(&self, other: &Self) -> bool {
        match self.both_bytes(other) {
            Some((a, b)) => a.start <= b.start && b.end <= a.end,
            None => other.paths.iter().all(|path| self.covers_path(path)),
        }
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        match self.both_bytes(other) {
            Some((a, b)) => a.start < b.end && b.start < a.end,
            None => other.paths.iter().any(|path| self.overlaps_path(path)),
        }
    }

    #[inline]
    pub fn covers_path(&self, path: &str) -> bool {
        self.paths.iter().any(|it| Path(it).covers(Path(path)))
    }

    pub fn overlaps_path(&self, path: &str) -> bool {
        self.paths.iter().any(|it| Path(it).overlaps(Path(path)))
    }

    #[inline]
    fn both_bytes<'a>(&'a self, other: &'a Self) -> Option<(&'a Range<usize>, &'a Range<usize>)> {
        self.bytes.as_ref().zip(other.bytes.as_ref())
    }
}

/// What has been found out about a field that code names.
#[derive(Debug)]
pub struct Located {
    pub spot: Spot,
    /// Whether the name alone leads to the spot, as it must for a save that has only the name.
    #[cfg(feature = "files")]
    pub is_evident: bool,
}

/// The fields that have been located so far. It only grows, so a spawn reads it without a lock.
#[derive(Debug, Default)]
pub struct LocatedFields(OnceLock<Box<(&'static str, Located, LocatedFields)>>);

impl LocatedFields {
    #[inline]
    pub fn get(&self, path: &'static str, locate: impl Fn() -> Located) -> &Located {
        let mut rest = self;
        loop {
            let first = || Box::new((path, locate(), Self::default()));
            let (known, located, next) = &**rest.0.get_or_init(first);
            if std::ptr::eq(*known, path) || *known == path {
                return located;
            }
            rest = next;
        }
    }
}
