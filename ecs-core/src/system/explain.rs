//! Why an entity does or does not match a filter.

use std::fmt;

use super::info::FilterInfo;
use crate::entity::Entity;
use crate::filter::Expr;
use crate::storage::ChangeKind;
use crate::storage::bits::locate;

/// Why an entity does or does not match a filter. It displays as one sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explanation {
    /// Whether it matches.
    pub matches: bool,
    /// The facts that decide it, such as ``it lacks `Velocity` ``.
    pub reasons: Vec<String>,
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reasons = self.reasons.join(", and ");
        match self.matches {
            true => write!(f, "matches: {reasons}"),
            false => write!(f, "does not match: {reasons}"),
        }
    }
}

impl FilterInfo<'_> {
    /// Why this entity does or does not match.
    pub fn explain(self, entity: Entity) -> Explanation {
        let (mut matches, mut reasons) = (false, Vec::new());
        if entity.is_view() && self.system.slot.is_simulation() {
            reasons.push("it is a view entity, which no `Process` system sees".into());
        } else if self.system.storage.is_resident(entity) {
            let all = self.matching();
            matches = self.holds(&all, entity);
            // That it is not disabled goes without saying.
            self.collect_reasons(
                if matches { &self.filter.expr } else { &all },
                entity,
                &mut reasons,
            );
        } else {
            reasons.push("it is despawned, or its spawn has not been flushed".into());
        }
        if reasons.is_empty() {
            reasons.push(format!("the filter takes {self}"));
        }
        Explanation { matches, reasons }
    }

    fn holds(self, expr: &Expr, entity: Entity) -> bool {
        let (word, bit) = locate(entity.index());
        self.word(expr, word) >> bit & 1 != 0
    }

    fn collect_reasons(self, expr: &Expr, entity: Entity, reasons: &mut Vec<String>) {
        let holds = self.holds(expr, entity);
        let name = |id| self.system.storage.set(id).info().name();
        let reason = match *expr {
            Expr::Not(ref inner) => return self.collect_reasons(inner, entity, reasons),
            // The terms that agree with the outcome are the ones that bring it about.
            Expr::All(ref terms) | Expr::Any(ref terms) => {
                let deciding = terms.iter().filter(|it| self.holds(it, entity) == holds);
                return deciding.for_each(|term| self.collect_reasons(term, entity, reasons));
            }
            Expr::Has(id) if holds => format!("it has `{}`", name(id)),
            Expr::Has(id) | Expr::Since(_, id) if !self.holds(&Expr::Has(id), entity) => {
                format!("it lacks `{}`", name(id))
            }
            Expr::Has(_) => return,
            Expr::Since(kind, id) => {
                let happened = match (kind, holds) {
                    (ChangeKind::Added, true) => "has been added",
                    (ChangeKind::Added, false) => "has not been added",
                    (ChangeKind::Changed, true) => "has changed",
                    (ChangeKind::Changed, false) => "has not changed",
                };
                format!("its `{}` {happened} since the system last ran", name(id))
            }
        };
        if !reasons.contains(&reason) {
            reasons.push(reason);
        }
    }
}
