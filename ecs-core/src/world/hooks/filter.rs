//! One filter with hooks: who its members are, and how they come and go.

use std::borrow::Cow;

use super::table::{Outlook, Transition};
use crate::entity::Entity;
use crate::filter::Expr;
use crate::storage::ComponentId;
use crate::storage::bits::{Bits, index_at};
use crate::world::cascade::{Cascade, Suspect};
use crate::world::commands::RoundKind;
use crate::world::system::{Call, Env};

pub(crate) struct HookedFilter {
    pub name: Cow<'static, str>,
    pub expr: Expr,
    pub has_enter: bool,
    pub has_exit: bool,
    pub members: Bits,
}

impl HookedFilter {
    pub fn new(name: Cow<'static, str>, expr: Expr, has_enter: bool, has_exit: bool) -> Self {
        Self {
            name,
            expr,
            has_enter,
            has_exit,
            members: Bits::default(),
        }
    }

    /// Only derived systems order their hooks, and their filters' names are literals.
    pub(super) fn declared_name(&self) -> &'static str {
        match self.name {
            Cow::Borrowed(name) => name,
            Cow::Owned(_) => "",
        }
    }

    pub(super) fn has_hook(&self, transition: Transition) -> bool {
        match transition {
            Transition::Enter => self.has_enter,
            Transition::Exit => self.has_exit,
        }
    }

    /// Which of 64 entities must enter, if the outlook is `Now`, or else exit.
    #[inline]
    pub(super) fn due(&self, word: usize, outlook: Outlook, env: &Env<'_>) -> u64 {
        let storage = env.shared.storage;
        let members = *self.members.word(word);
        let present = |id| storage.set(id).index().word(word);
        let changing = |id| env.queue.changing(id, word);
        match outlook {
            Outlook::Now => {
                self.expr.word(&present) & storage.records().residents().word(word) & !members
            }
            Outlook::After(RoundKind::Insertion) => {
                members & !self.expr.word(&|id| present(id) | changing(id))
            }
            Outlook::After(RoundKind::Removal) => {
                let staying = self.expr.word(&|id| present(id) & !changing(id));
                members & (!staying | changing(ComponentId::NONE))
            }
            Outlook::Only(staying) => members & !staying(storage, &self.expr, word),
        }
    }

    /// Flips an entity's bit, unless it would enter after its death. Returns whether it did.
    #[inline]
    pub(super) fn cross(&mut self, entity: Entity, transition: Transition, env: &Env<'_>) -> bool {
        match transition {
            Transition::Enter if !env.queue.entities.is_alive(entity) => return false,
            Transition::Enter => _ = self.members.insert(entity.index()),
            Transition::Exit => _ = self.members.remove(entity.index()),
        }
        true
    }

    /// Like `run`, for many in one call to the system, and with no cascade to count. Returns those
    /// that are left for `run`.
    #[inline]
    pub(super) fn run_word(
        &mut self,
        system: usize,
        (word, due): (usize, u64),
        transition: Transition,
        env: &mut Env<'_>,
    ) -> u64 {
        let mut crossing = Crossing {
            members: self.members.occupy(word),
            word,
            due,
            transition,
        };
        while crossing.due != 0 && env.run_hooks(system, &mut crossing) {}
        let left = crossing.due;
        // The word may have ended up empty.
        self.members.remove_word(word, 0);
        left
    }

    #[inline(always)]
    pub(super) fn run(
        &mut self,
        filter: usize,
        system: usize,
        entity: Entity,
        transition: Transition,
        env: &mut Env<'_>,
        cascade: &mut Cascade,
    ) {
        if !self.cross(entity, transition, env) {
            return;
        }
        let entering = transition == Transition::Enter;
        cascade.count(env.shared.limits, || {
            let kind = if entering {
                "the enter hook of filter"
            } else {
                "the exit hook of filter"
            };
            Suspect(
                env.systems.slots[system].name.clone(),
                kind,
                self.name.to_string(),
            )
        });
        let ran = env.run(
            system,
            Call::Hook {
                filter,
                transition,
                entity,
            },
        );
        if !ran && entering {
            // The system lacks a resource. The entity enters when that arrives.
            self.members.remove(entity.index());
            env.systems.slots[system].waiting = true;
        }
    }
}

/// The entities of one word that are due to enter a system's only hooked filter, or to exit it.
pub(crate) struct Crossing<'a> {
    members: &'a mut u64,
    word: usize,
    due: u64,
    transition: Transition,
}

impl Crossing<'_> {
    /// Has `hook` run for one entity after another, until events must be delivered. Returns false if
    /// a hook could not run; its entity stays due.
    #[inline(always)]
    pub fn advance(
        &mut self,
        system: usize,
        env: &mut Env<'_>,
        mut hook: impl FnMut(&Call<'_>, &mut Env<'_>) -> bool,
    ) -> bool {
        let Self {
            word, transition, ..
        } = *self;
        let records = env.shared.storage.records();
        while self.due != 0 {
            let (bit, mask) = (
                self.due.trailing_zeros(),
                self.due & self.due.wrapping_neg(),
            );
            let entity = records.entity_at(index_at(word, bit));
            if transition == Transition::Exit || env.queue.entities.is_alive(entity) {
                *self.members ^= mask;
                let call = Call::Hook {
                    filter: 0,
                    transition,
                    entity,
                };
                if !hook(&call, env) {
                    *self.members ^= mask;
                    return false;
                }
            }
            self.due ^= mask;
            if env.has_events_waiting(system) {
                break;
            }
        }
        true
    }
}
