//! Looking for the ids that a clone or a move would not replace.
//!
//! Rust cannot list the fields of a type that has no derive of ours. But nearly every type has `Debug`, which
//! visits them all, and an id notes that it has been printed.

use std::cell::Cell;
use std::fmt::{self, Debug, Write};

use super::id::{Entity, PRINTED};

/// The search through one value. The derives show it each field that is not plainly free of ids.
#[derive(Debug, Default)]
pub struct IdAudit {
    /// Whether the ids that serde writes are checked as well.
    pub(crate) is_serialised: bool,
    pub(crate) finding: Cell<Option<Finding>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Finding {
    /// `None` for a component that has no derive.
    pub field: Option<&'static str>,
    /// Or else nothing shows what the field holds.
    pub is_certain: bool,
}

struct Nowhere;

impl Write for Nowhere {
    fn write_str(&mut self, _: &str) -> fmt::Result {
        Ok(())
    }
}

impl IdAudit {
    /// Formats a value for the sake of what that does.
    pub fn print(value: &dyn Debug) -> fmt::Result {
        write!(Nowhere, "{value:?}")
    }

    pub(crate) fn printable(&self, field: &'static str, value: &dyn Debug) {
        PRINTED.set(false);
        let is_whole = Self::print(value).is_ok();
        if PRINTED.get() || !is_whole {
            self.note(Some(field), PRINTED.get());
        }
    }

    /// For a type with neither `MapEntities` nor `Debug`.
    pub fn opaque<T>(&self, field: Option<&'static str>, is_skipped_by_serde: bool) {
        let has_room = size_of::<T>() >= size_of::<Entity>() || std::mem::needs_drop::<T>();
        if has_room && size_of::<T>() > 0 && (is_skipped_by_serde || !self.is_serialised) {
            self.note(field, false);
        }
    }

    fn note(&self, field: Option<&'static str>, is_certain: bool) {
        (self.finding).set(self.finding.get().or(Some(Finding { field, is_certain })));
    }
}
