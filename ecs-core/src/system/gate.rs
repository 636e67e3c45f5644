//! Whether a system runs when its turn or an event comes.

use std::mem;

use super::rules::Edge;
use super::state::AnyState;
use super::table::{Slot, Systems};
use super::when::{Occasion, Test};
use crate::change::{Env, Scope};
use crate::storage::SystemNumber;

impl Env<'_, Systems> {
    /// Whether a system updates at its turn in its step.
    #[inline]
    pub(super) fn is_due(&mut self, system: usize) -> bool {
        let slot = &self.systems.slots[system];
        match slot.gate {
            None => slot.enabled,
            Some(_) => self.is_triggered(system) && self.may_run(system, Occasion::Update),
        }
    }

    /// The simulation's systems run at the switch itself. The others notice it at their next turn, and so
    /// follow a restore too.
    fn is_triggered(&mut self, system: usize) -> bool {
        let slot = &mut self.systems.slots[system];
        let (triggers, is_simulation) = (&slot.meta.rules.triggers, slot.is_simulation());
        let Some(gate) = slot
            .gate
            .as_mut()
            .filter(|_| !triggers.is_empty() && !is_simulation)
        else {
            return triggers.is_empty();
        };
        let mut is_triggered = false;
        for ((edge, state), held) in triggers.iter().zip(&mut gate.held) {
            let holds = state.holds(self.scope.shared.resources);
            is_triggered |= mem::replace(held, holds) != holds && holds == (*edge == Edge::Enter);
        }
        is_triggered
    }

    /// Whether a system is enabled, and its conditions and those of its sets hold.
    pub(super) fn may_run(&mut self, system: usize, occasion: Occasion) -> bool {
        let Self { scope, systems } = self;
        let (slot, sets) = (&systems.slots[system], &mut systems.plan.sets);
        let mut around = slot.gate.iter().flat_map(|gate| &gate.sets);
        let mut ask = |conditions: &[Test]| all_hold(conditions, occasion, slot, scope);
        slot.enabled
            && around.all(|&set| match (&mut sets[set], occasion) {
                (set, Occasion::Event) => ask(&set.rules.conditions),
                (set, Occasion::Update) => *set
                    .verdict
                    .get_or_insert_with(|| ask(&set.rules.conditions)),
            })
            && ask(&slot.meta.rules.conditions)
    }
}

fn all_hold(conditions: &[Test], occasion: Occasion, slot: &Slot, scope: &mut Scope<'_>) -> bool {
    conditions.iter().all(
        |test| match test.ask(&scope.shared, slot.rank.number, occasion) {
            Ok(answer) => answer != Some(false),
            Err(why) => {
                scope
                    .exclusive
                    .queue
                    .errors
                    .report(why.into_error(Some(&slot.name)));
                false
            }
        },
    )
}

impl Systems {
    /// Has the conditions of sets asked anew.
    #[inline]
    pub fn forget_verdicts(&mut self) {
        self.plan.sets.iter_mut().for_each(|set| set.verdict = None);
    }

    /// The simulation's systems that run at this end of this state, in their order.
    pub fn triggered_by(&self, edge: Edge, state: AnyState) -> Vec<SystemNumber> {
        let is_it = |it: &(Edge, AnyState)| {
            (it.0, it.1.kind, it.1.position) == (edge, state.kind, state.position)
        };
        let slots = self.slots.iter().filter(|slot| slot.is_simulation());
        let triggered = slots.filter(|slot| slot.meta.rules.triggers.iter().any(is_it));
        triggered.map(|slot| slot.rank.number).collect()
    }
}
