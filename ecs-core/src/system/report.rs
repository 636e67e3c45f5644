//! The schedule as text, and why two systems do not run together.

use std::fmt;

use super::id::SystemId;
use super::table::{Slot, Systems};
use crate::error::Result;

/// The systems in running order, for printing.
///
/// ```text
/// Process
///     10  Steer   parallel, wave 1
///     20  Move    parallel, wave 2
///           after Steer: the filters `boids` and `movers` can reach the same `Velocity`, and one writes it
///     50  Score   alone
/// ```
///
/// The systems of one wave run side by side. A system that runs alone has a flush before and after.
#[derive(Clone, Copy)]
pub struct Schedule<'w>(&'w [Slot]);

impl Systems {
    pub fn schedule(&self) -> Schedule<'_> {
        Schedule(&self.slots)
    }

    pub fn why_not_together(&self, first: &SystemId, second: &SystemId) -> Result<Option<String>> {
        let (first, second) = (self.require(first)?, self.require(second)?);
        let between = &self.slots[first.min(second)..=first.max(second)];
        let (early, late) = (&between[0], &between[between.len() - 1]);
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
        } else if early.wave != late.wave {
            let (early, late) = (early.wave + 1, late.wave + 1);
            format!("their conflicts with other systems put them in the waves {early} and {late}")
        } else {
            return Ok(None);
        };
        Ok(Some(reason))
    }
}

impl fmt::Display for Schedule<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |slot: &Slot| slot.name.escape_debug().to_string();
        let widths = self.0.iter().map(|slot| name(slot).chars().count());
        let width = widths.max().unwrap_or(0);
        for step in self.0.chunk_by(|a, b| a.rank.step == b.rank.step) {
            writeln!(f, "{:?}", step[0].rank.step)?;
            for batch in step.chunk_by(Slot::shares_batch_with) {
                for (position, slot) in batch.iter().enumerate() {
                    write!(f, "{:>6}  {:width$}   ", slot.rank.order, name(slot))?;
                    match slot.meta.parallel {
                        true => write!(f, "parallel, wave {}", slot.wave + 1)?,
                        false => f.write_str("alone")?,
                    }
                    writeln!(f, "{}", if slot.enabled { "" } else { ", disabled" })?;
                    for earlier in &batch[..position] {
                        if let Some(conflict) = earlier.meta.conflict_with(&slot.meta) {
                            writeln!(f, "          after {}: {conflict}", name(earlier))?;
                        }
                    }
                }
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Schedule<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
