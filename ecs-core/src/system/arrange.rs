//! Keeps the table of systems in the sequence that their rules give.

use std::any::TypeId;
use std::collections::HashSet;
use std::mem;

use super::label::SystemSet;
use super::manage::Trial;
use super::order::Node;
use super::plan::Set;
use super::rules::{Rules, SetConfig};
use super::table::{Systems, Turn};
use crate::change::Parts;
use crate::error::{Error, Result};

impl Systems {
    pub fn note_state(&mut self, kind: TypeId) {
        self.plan.states.push(kind);
    }
}

impl Parts<'_, Systems> {
    pub fn configure_set(&mut self, config: SetConfig) -> Result {
        // The rules of several sets are added all or not at all.
        if !config.parts.is_empty() {
            Trial::new(&self.sim.systems).configure_set(&config)?;
        }
        self.add_set_rules(config.set, config.rules)?;
        (config.parts.into_iter()).try_for_each(|part| self.add_set_rules(part.set, part.rules))
    }

    fn add_set_rules(&mut self, name: SystemSet, rules: Rules) -> Result {
        let Systems { plan, slots, .. } = &mut self.sim.systems;
        plan.order.add_set_rules(&name, &rules)?;
        let sequence = plan.order.sequence();
        let position = plan
            .sets
            .iter()
            .position(|set| set.name == name)
            .unwrap_or_else(|| {
                let (rules, verdict) = (Rules::default(), None);
                plan.sets.push(Set {
                    name,
                    rules,
                    verdict,
                });
                plan.sets.len() - 1
            });
        plan.sets[position].rules.append(&rules);
        plan.is_unchecked = true;
        if !rules.sets.is_empty() || !rules.conditions.is_empty() {
            slots.iter_mut().for_each(|slot| slot.update_gate(plan));
        }
        self.sim.systems.begin_change();
        self.arrange(&sequence);
        Ok(())
    }

    /// Moves the systems, and their hooks with them.
    pub(super) fn arrange(&mut self, sequence: &[Node]) {
        let systems = &mut self.sim.systems;
        if systems.slots.iter().map(|slot| &slot.node).eq(sequence) {
            return;
        }
        let mut places = vec![0; systems.plan.order.len()];
        (0..)
            .zip(sequence)
            .for_each(|(place, &node)| places[node] = place);
        let mut swaps = Vec::new();
        for position in 0..sequence.len() {
            while systems.slots[position].node != sequence[position] {
                let place = places[systems.slots[position].node];
                systems.slots.swap(position, place);
                swaps.push((position, place));
            }
        }
        systems.reindex();
        self.hooks.swap_systems(&swaps);
    }

    /// For a step in which systems were added, removed or ordered, after the turn that ended at `last` of
    /// the `earlier` sequence. Each system must still get one turn, so those that have had theirs go first
    /// until the step ends. Returns the position of the first of the others.
    #[cold]
    pub(super) fn displace(&mut self, last: Turn) -> usize {
        let Systems { plan, slots, .. } = &mut self.sim.systems;
        let earlier = plan.earlier.take().unwrap_or_default();
        let newest = earlier.iter().max().copied();
        let done: HashSet<_> = earlier
            .iter()
            .take(last.position + 1)
            .map(|it| it.0)
            .collect();
        let was_removed = !slots
            .iter()
            .any(|slot| slot.rank.number == last.rank.number);
        let last_done = slots
            .iter()
            .rposition(|slot| done.contains(&slot.rank.number.0));
        let (mut sequence, mut others) = (Vec::new(), Vec::new());
        for (position, slot) in slots.iter().enumerate() {
            // A new system whose place has been passed waits for the next time.
            let is_passed = Some(position) < last_done || was_removed && slot.rank < last.rank;
            let is_new = Some(slot.rank.number) > newest;
            match done.contains(&slot.rank.number.0)
                || is_new && is_passed
                || slot.rank.step < last.rank.step
            {
                true => sequence.push(slot.node),
                false => others.push(slot.node),
            }
        }
        let next = sequence.len();
        sequence.extend(others);
        plan.is_displaced |= !slots.iter().map(|slot| &slot.node).eq(&sequence);
        self.arrange(&sequence);
        next
    }

    /// Sees to what has changed since the last step began. A step that is displaced also ends with it.
    #[inline(never)]
    pub(super) fn tidy_plan(&mut self) {
        if mem::take(&mut self.sim.systems.plan.is_displaced) {
            let sequence = self.sim.systems.plan.order.sequence();
            self.arrange(&sequence);
        }
        let systems = &mut self.sim.systems;
        systems.forget_verdicts();
        systems.plan.earlier = None;
        systems.plan.needs_care = !systems.plan.sets.is_empty() || systems.plan.is_unchecked;
    }

    /// Reports the mistakes in rules that could not be told when they were added.
    #[cold]
    pub(super) fn check_rules(&mut self) {
        let Systems { plan, slots, .. } = &mut self.sim.systems;
        plan.is_unchecked = false;
        let of_sets = plan
            .sets
            .iter()
            .map(|set| (set.name.name(), plan.missing_from(&set.rules)));
        let of_systems = slots.iter().map(|slot| {
            let miscount = || {
                plan.miscount(&slot.meta.rules, slot.rank.step)
                    .map(String::from)
            };
            (
                &*slot.name,
                plan.missing_from(&slot.meta.rules).or_else(miscount),
            )
        });
        for (name, problem) in of_sets.chain(of_systems) {
            if let Some(problem) = problem {
                self.queue
                    .errors
                    .report(Error::invalid_system(name, problem));
            }
        }
    }
}
