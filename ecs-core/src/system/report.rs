//! The schedule as text, and why two systems do not run together.

use std::fmt;

use super::id::SystemId;
use super::label::Label;
use super::order::Rank;
use super::rules::{Edge, Rules};
use super::table::{Slot, Systems};
use crate::error::Result;

/// The systems in running order, for printing, each with the reasons why it is where it is.
///
/// ```text
/// Process
///     50  Steer   parallel, wave 1
///     50  Drift   parallel, wave 2
///           after Steer: the filters `boids` and `movers` can reach the same `Velocity`, and one writes it
///     10  Score   alone
///           held back until Drift has run
///           in the set rules, which runs after the set motion, if in Screen::Playing
/// ```
///
/// The systems of one wave run side by side. A system that runs alone has a flush before and after. One
/// that is held back runs later than its number says, because of its rules.
#[derive(Clone, Copy)]
pub struct Schedule<'w>(&'w Systems);

impl Systems {
    pub fn schedule(&self) -> Schedule<'_> {
        Schedule(self)
    }

    pub fn why_not_together(&self, first: &SystemId, second: &SystemId) -> Result<Option<String>> {
        let (first, second) = (self.require(first)?, self.require(second)?);
        let between = &self.slots[first.min(second)..=first.max(second)];
        let (early, late) = (&between[0], &between[between.len() - 1]);
        let waves = [first.min(second), first.max(second)].map(|it| self.waves()[it]);
        let serial = |slot: &&Slot| !slot.meta.parallel;
        let reason = if first == second {
            "they are the same system".into()
        } else if early.rank.step != late.rank.step {
            let (early, late) = (early.rank.step, late.rank.step);
            format!("they run in the steps {early:?} and {late:?}")
        } else if let Some(slot) = [early, late].into_iter().find(serial) {
            format!("`{}` is not marked `parallel`", slot.name.escape_debug())
        } else if let Some(conflict) = early.meta.conflict_with(&late.meta) {
            conflict.to_string()
        } else if let Some(slot) = between.iter().find(serial) {
            let name = slot.name.escape_debug();
            format!("`{name}` runs between them, and is not marked `parallel`")
        } else if waves[0].batch != waves[1].batch {
            let name = self.slots[waves[1].batch].name.escape_debug();
            format!("`{name}` waits for a flush, because of a rule of order or a run condition")
        } else if waves[0].number != waves[1].number {
            let [early, late] = waves.map(|it| it.number + 1);
            format!("their conflicts with other systems put them in the waves {early} and {late}")
        } else {
            return Ok(None);
        };
        Ok(Some(reason))
    }
}

const INDENT: &str = "          ";

impl fmt::Display for Schedule<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Systems { slots, plan, .. } = self.0;
        let name = |slot: &Slot| slot.name.escape_debug().to_string();
        let widths = slots.iter().map(|slot| name(slot).chars().count());
        let width = widths.max().unwrap_or(0);
        // By node: the latest system so far that it must follow.
        let mut follows = vec![None; plan.order.len()];
        let mut highest: Option<Rank> = None;
        for (position, (slot, wave)) in slots.iter().zip(self.0.waves()).enumerate() {
            if highest.is_none_or(|it| it.step != slot.rank.step) {
                writeln!(f, "{:?}", slot.rank.step)?;
            }
            write!(f, "{:>6}  {:width$}   ", slot.rank.order, name(slot))?;
            match slot.meta.parallel {
                true => write!(f, "parallel, wave {}", wave.number + 1)?,
                false => f.write_str("alone")?,
            }
            writeln!(f, "{}", if slot.enabled { "" } else { ", disabled" })?;
            if let Some(awaited) = follows[slot.node].filter(|_| Some(slot.rank) < highest) {
                writeln!(
                    f,
                    "{INDENT}held back until {} has run",
                    name(&slots[awaited])
                )?;
            }
            self.write_rules(f, &slot.meta.rules)?;
            for earlier in &slots[wave.batch..position] {
                if let Some(conflict) = earlier.meta.conflict_with(&slot.meta) {
                    writeln!(f, "{INDENT}after {}: {conflict}", name(earlier))?;
                }
            }
            highest = highest.max(Some(slot.rank));
            plan.order.visit_followers(slot.node, |it| {
                follows[it].replace(position) != Some(position)
            });
        }
        Ok(())
    }
}

impl Schedule<'_> {
    /// A line for a system's own rules, and one for each set that it is in.
    fn write_rules(self, f: &mut fmt::Formatter<'_>, rules: &Rules) -> fmt::Result {
        let plan = &self.0.plan;
        if let Some(own) = self.describe(rules) {
            writeln!(f, "{INDENT}runs {own}")?;
        }
        let (mut sets, mut listed) = (Vec::from_iter(&rules.sets), 0);
        while let Some(&name) = sets.get(listed) {
            listed += 1;
            if sets[..listed - 1].contains(&name) {
                continue;
            }
            let rules = plan
                .sets
                .iter()
                .find(|it| it.name == *name)
                .map(|it| &it.rules);
            sets.extend(rules.into_iter().flat_map(|it| &it.sets));
            write!(f, "{INDENT}in {}", Label::Set(name.clone()))?;
            match rules.and_then(|it| self.describe(it)) {
                Some(rules) => writeln!(f, ", which runs {rules}")?,
                None => writeln!(f)?,
            }
        }
        Ok(())
    }

    fn describe(self, rules: &Rules) -> Option<String> {
        let label = |label: &Label| match label {
            Label::System(id) if !self.0.plan.order.has(id) => {
                format!("{label} (not in the world)")
            }
            _ => label.to_string(),
        };
        let triggers = rules.triggers.iter().map(|(edge, state)| match edge {
            Edge::Enter => format!("on entering {state}"),
            Edge::Exit => format!("on leaving {state}"),
        });
        let clauses: Vec<_> = triggers
            .chain(rules.after.iter().map(|it| format!("after {}", label(it))))
            .chain(
                rules
                    .before
                    .iter()
                    .map(|it| format!("before {}", label(it))),
            )
            .chain(rules.conditions.iter().map(|it| format!("if {it}")))
            .collect();
        (!clauses.is_empty()).then(|| clauses.join(", "))
    }
}

impl fmt::Debug for Schedule<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
