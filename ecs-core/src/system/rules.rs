//! What a system or a set says about where and when it runs.

use std::fmt;

use super::label::{Label, SystemOrSet, SystemSet};
use super::state::AnyState;
use super::when::{IntoWhen, Test};

#[derive(Clone, Default)]
pub(crate) struct Rules {
    pub(super) after: Vec<Label>,
    pub(super) before: Vec<Label>,
    pub(super) sets: Vec<SystemSet>,
    pub(super) conditions: Vec<Test>,
    /// If there are any, the system runs at these switches, and not each time that its step does.
    pub(super) triggers: Vec<(Edge, AnyState)>,
}

/// Which end of a state.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Edge {
    Enter,
    Exit,
}

impl Rules {
    pub(super) fn is_empty(&self) -> bool {
        let Self {
            after,
            before,
            sets,
            conditions,
            triggers,
        } = self;
        after.len() + before.len() + sets.len() + conditions.len() + triggers.len() == 0
    }

    pub(super) fn append(&mut self, more: &Self) {
        let Self {
            after,
            before,
            sets,
            conditions,
            triggers,
        } = more;
        self.after.extend_from_slice(after);
        self.before.extend_from_slice(before);
        self.sets.extend_from_slice(sets);
        self.conditions.extend_from_slice(conditions);
        self.triggers.extend_from_slice(triggers);
    }
}

/// A set with rules for all its members, ready for [`World::configure_set`](crate::World::configure_set). The
/// methods of [`SystemSet`] make one.
#[must_use = "pass it to `configure_set`"]
#[derive(Clone)]
pub struct SetConfig {
    pub(super) set: SystemSet,
    pub(super) rules: Rules,
    /// The rules that it brings for other sets. These have no parts of their own.
    pub(super) parts: Vec<SetConfig>,
}

impl fmt::Debug for SetConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SetConfig")
            .field("set", &self.set)
            .finish_non_exhaustive()
    }
}

impl From<SystemSet> for SetConfig {
    fn from(set: SystemSet) -> Self {
        Self {
            set,
            rules: Rules::default(),
            parts: Vec::new(),
        }
    }
}

macro_rules! set_rules {
    ($($Type:ty),*) => {$(
        impl $Type {
            /// Its members run after a system, or after all members of a set.
            pub fn after<Kind>(self, other: impl SystemOrSet<Kind>) -> SetConfig {
                SetConfig::from(self).with(|rules| rules.after.push(other.into_label()))
            }

            /// Its members run before a system, or before all members of a set.
            pub fn before<Kind>(self, other: impl SystemOrSet<Kind>) -> SetConfig {
                SetConfig::from(self).with(|rules| rules.before.push(other.into_label()))
            }

            /// Its members are members of `outer` too.
            pub fn in_set(self, outer: SystemSet) -> SetConfig {
                SetConfig::from(self).with(|rules| rules.sets.push(outer))
            }

            /// Its members run only while this holds. For their updates it is asked once in each step, at the
            /// first member's turn, so that all of them run or none.
            pub fn run_if<Kind>(self, condition: impl IntoWhen<Kind>) -> SetConfig {
                SetConfig::from(self).with(|rules| rules.conditions.push(condition.into_when().0))
            }

            /// These sets are in it, and each runs after the one before.
            pub fn in_turn(self, parts: impl IntoIterator<Item = SystemSet>) -> SetConfig {
                SetConfig::from(self).with_parts(parts)
            }
        }
    )*};
}
set_rules!(SystemSet, SetConfig);

impl SetConfig {
    fn with_parts(mut self, parts: impl IntoIterator<Item = SystemSet>) -> Self {
        let mut previous = None;
        for set in parts {
            let part = set.clone().in_set(self.set.clone());
            let earlier = previous.replace(set).map(Label::Set);
            self.parts
                .push(part.with(|rules| rules.after.extend(earlier)));
        }
        self
    }

    fn with(mut self, change: impl FnOnce(&mut Rules)) -> Self {
        change(&mut self.rules);
        self
    }
}
