//! Seeing inside a world: its systems, their filters, and the schedule.

use std::borrow::Cow;
use std::fmt;

use super::id::SystemId;
use super::meta::{DeclaredFilter, SystemMeta};
use super::table::{Slot, Systems};
use super::timing::Timing;
use crate::filter::Expr;
use crate::storage::Storage;
use crate::storage::bits::locate;
use crate::time::Step;

impl Systems {
    pub fn infos<'w>(
        &'w self,
        storage: &'w Storage,
    ) -> impl ExactSizeIterator<Item = SystemInfo<'w>> {
        self.slots.iter().map(|slot| SystemInfo { slot, storage })
    }
}

/// Facts about one system of one world.
#[derive(Clone, Copy)]
pub struct SystemInfo<'w> {
    pub(super) slot: &'w Slot,
    pub(super) storage: &'w Storage,
}

impl<'w> SystemInfo<'w> {
    /// What to pass to `enable_system` and the like.
    pub fn id(self) -> &'w SystemId {
        &self.slot.id
    }

    /// Its name.
    pub fn name(self) -> &'w str {
        &self.slot.name
    }

    /// The step in which it runs.
    pub fn step(self) -> Step {
        self.slot.rank.step
    }

    /// Its place within the step.
    pub fn order(self) -> i32 {
        self.slot.rank.order
    }

    /// Whether it gets updates and events.
    pub fn is_enabled(self) -> bool {
        self.slot.enabled
    }

    /// Whether it is a `#[system(parallel)]`.
    pub fn is_parallel(self) -> bool {
        self.slot.meta.parallel
    }

    /// How long its updates took, if one has run since [`set_timing`](crate::World::set_timing)
    /// switched timing on.
    pub fn timing(self) -> Option<Timing> {
        Some(self.slot.timing).filter(|timing| timing.runs > 0)
    }

    pub(crate) fn meta(self) -> &'w SystemMeta {
        &self.slot.meta
    }

    /// Its filters, in the order declared.
    pub fn filters(self) -> impl ExactSizeIterator<Item = FilterInfo<'w>> {
        let (filters, system) = (self.slot.meta.filters.iter(), self);
        filters.map(move |filter| FilterInfo { filter, system })
    }

    /// Its filter of this name.
    pub fn filter(self, name: &str) -> Option<FilterInfo<'w>> {
        self.filters().find(|filter| filter.name() == name)
    }
}

impl fmt::Debug for SystemInfo<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SystemInfo")
            .field("name", &self.name())
            .field("step", &self.step())
            .field("order", &self.order())
            .field("enabled", &self.is_enabled())
            .field("timing", &self.timing())
            .field("filters", &self.filters().collect::<Vec<_>>())
            .finish()
    }
}

/// Facts about one filter of one system. It displays as what it matches, such as
/// `Position & (Sprite | Shape) & !Hidden`.
///
/// `Added` and `Changed` are judged as the system's next update would see them.
#[derive(Clone, Copy)]
pub struct FilterInfo<'w> {
    pub(super) filter: &'w DeclaredFilter,
    pub(super) system: SystemInfo<'w>,
}

impl<'w> FilterInfo<'w> {
    /// Its name.
    pub fn name(self) -> &'w str {
        &self.filter.name
    }

    /// How many entities match.
    pub fn count(self) -> usize {
        let halves = self.system.storage.halves(self.system.slot.rank.number);
        let words = halves.map(Storage::records).flat_map(|records| {
            let first = locate(records.origin()).0;
            (records.residents().words()).map(move |(word, bits)| (first + word, bits))
        });
        let expr = self.matching();
        let matches = words.map(|(word, residents)| residents & self.word(&expr, word));
        matches.map(|bits| bits.count_ones() as usize).sum()
    }

    pub(super) fn matching(self) -> Cow<'w, Expr> {
        (self.filter.expr).hiding(self.filter.hides_disabled, self.system.storage)
    }

    pub(super) fn word(self, expr: &Expr, word: usize) -> u64 {
        let (storage, word) = self.system.storage.half_at(word);
        let number = self.system.slot.rank.number;
        let upcoming = |kind, id| storage.set(id).changes.upcoming(number, kind, word);
        expr.evaluate(&|id| storage.set(id).index().word(word), &upcoming)
    }

    fn describe(self, expr: &Expr, nested: bool) -> String {
        let name = |id| self.system.storage.set(id).info().name();
        let (terms, separator, if_empty) = match expr {
            Expr::Has(id) => return name(*id).into(),
            Expr::Since(kind, id) => return format!("{kind:?}<{}>", name(*id)),
            Expr::Not(inner) => return format!("!{}", self.describe(inner, true)),
            Expr::All(terms) => (terms, " & ", "anything"),
            Expr::Any(terms) => (terms, " | ", "nothing"),
        };
        let terms: Vec<_> = terms.iter().map(|term| self.describe(term, true)).collect();
        match terms.len() {
            0 => if_empty.into(),
            2.. if nested => format!("({})", terms.join(separator)),
            _ => terms.join(separator),
        }
    }
}

impl fmt::Display for FilterInfo<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.describe(&self.filter.expr, false))
    }
}

impl fmt::Debug for FilterInfo<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {self} ({} entities)", self.name(), self.count())
    }
}
