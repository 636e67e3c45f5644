//! All that a world knows about where and when its systems run.

use std::any::TypeId;
use std::cell::OnceCell;

use super::label::{Label, SystemSet};
use super::order::Order;
use super::rules::Rules;
use super::state::AnyState;
use super::when::Test;
use crate::storage::SystemNumber;
use crate::time::Step;

/// None of it is simulation state: it follows from what has been added to the world.
#[derive(Default)]
pub(crate) struct Plan {
    pub(super) order: Order,
    /// The sets that have rules.
    pub(super) sets: Vec<Set>,
    /// The types of the states that have been added.
    pub(super) states: Vec<TypeId>,
    /// One for each system. It is worked out when it is needed, since adding a system can change all of it.
    pub(super) waves: OnceCell<Vec<Wave>>,
    /// Whether a step has anything to see to before its first turn. The three fields below, or a set's
    /// verdict, may then need it.
    pub(super) needs_care: bool,
    /// Whether the rules have changed since they were checked for what can be added later.
    pub(super) is_unchecked: bool,
    /// If the sequence has changed since the latest turn began: what it was then.
    pub(super) earlier: Option<Vec<SystemNumber>>,
    /// Whether systems are out of sequence until the running step ends.
    pub(super) is_displaced: bool,
}

pub(super) struct Set {
    pub name: SystemSet,
    pub rules: Rules,
    /// What its conditions have said in the running step.
    pub verdict: Option<bool>,
}

/// When a system runs among its parallel neighbours.
#[derive(Clone, Copy)]
pub(super) struct Wave {
    /// The position of the first system of its batch.
    pub batch: usize,
    pub number: usize,
}

/// What a frame needs for a system that does not simply run whenever it is enabled.
pub(super) struct Gate {
    /// The sets around it that have conditions, outermost first.
    pub sets: Vec<usize>,
    /// Outside the simulation, for each trigger: whether its state held at the system's last turn.
    pub held: Vec<bool>,
}

impl Plan {
    /// The sets with rules that a system is in, directly or not, outermost first.
    pub(super) fn sets_around(&self, rules: &Rules) -> Vec<usize> {
        let mut found = Vec::new();
        self.collect_sets(rules, &mut found);
        found
    }

    fn collect_sets(&self, rules: &Rules, found: &mut Vec<usize>) {
        for name in &rules.sets {
            let set = self.sets.iter().position(|set| set.name == *name);
            if let Some(set) = set.filter(|set| !found.contains(set)) {
                self.collect_sets(&self.sets[set].rules, found);
                found.push(set);
            }
        }
    }

    pub(super) fn gate(&self, rules: &Rules, earlier: Option<Gate>) -> Option<Box<Gate>> {
        let mut sets = self.sets_around(rules);
        sets.retain(|&set| !self.sets[set].rules.conditions.is_empty());
        let held = earlier.map_or_else(|| vec![false; rules.triggers.len()], |gate| gate.held);
        let is_open = sets.is_empty() && held.is_empty() && rules.conditions.is_empty();
        (!is_open).then(|| Box::new(Gate { sets, held }))
    }

    /// What the rules name and the world lacks, which may be added in any order until a step begins.
    pub(super) fn missing_from(&self, rules: &Rules) -> Option<String> {
        let system = rules.after.iter().chain(&rules.before).find_map(|label| match label {
            Label::System(id) if id.is_name() && !self.order.knows(id) => Some(format!(
                "it is ordered against `{id}`, and no system is `named` so; add that system, or give the \
                 function or the set itself in place of the string"
            )),
            Label::System(id) if !self.order.knows(id) => Some(format!(
                "it is ordered against `{id}`, which the world does not have; add that system, or order \
                 against a set, which may be empty"
            )),
            _ => None,
        });
        let unknown = |state: &AnyState| {
            let name = state.kind_name;
            (!self.states.contains(&state.kind))
                .then(|| format!("the world has no state `{name}`; add it with `add_state`"))
        };
        let in_test = |test: &Test| match test {
            Test::State(state) => unknown(state),
            _ => None,
        };
        system
            .or_else(|| rules.triggers.iter().find_map(|it| unknown(&it.1)))
            .or_else(|| rules.conditions.iter().find_map(|it| it.find(&in_test)))
    }

    /// Why a system of this step cannot count ticks as its conditions say.
    pub(super) fn miscount(&self, rules: &Rules, step: Step) -> Option<&'static str> {
        let look = |test: &Test| match test {
            Test::Every(0) => Some("it cannot run every 0 ticks; give `When::every` 1 or more"),
            Test::Every(_) if step != Step::Process => Some(
                "a frame may have no tick or several, so `When::every` is only for the step Process; \
                 count `time.delta` instead",
            ),
            _ => None,
        };
        let around = self
            .sets_around(rules)
            .into_iter()
            .map(|set| &self.sets[set].rules);
        let mut conditions = around.chain([rules]).flat_map(|it| &it.conditions);
        conditions.find_map(|it| it.find(&look))
    }
}
