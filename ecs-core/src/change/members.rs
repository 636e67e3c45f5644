//! One filter with hooks: who its members are, and how they come and go.

use std::borrow::Cow;
use std::sync::Arc;

use super::cascade::{Cascade, Culprit};
use super::queue::RoundKind;
use super::scope::{Env, Exclusive, Scope};
use crate::entity::Entity;
use crate::filter::Expr;
use crate::storage::bits::index_at;
use crate::storage::{ComponentId, SplitBits, Storage};

/// Whether an entity starts or stops matching a filter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Transition {
    /// It starts to match.
    Enter,
    /// It stops matching.
    Exit,
}

/// A hook that is about to run. See [`Behavior::order_hooks`](crate::Behavior::order_hooks).
#[derive(Debug)]
pub struct Hook {
    pub(super) filter: &'static str,
    /// Among the system's filters that have hooks.
    pub(super) position: usize,
}

impl Hook {
    /// The name of its filter.
    pub fn filter(&self) -> &'static str {
        self.filter
    }
}

/// The state of the world to compare the members with.
#[derive(Clone, Copy)]
pub(crate) enum Moment<'a> {
    Now,
    After(RoundKind),
    Only(Staying<'a>),
}

/// Which of one word's entities go on matching a filter.
pub(crate) type Staying<'a> = &'a dyn Fn(&Storage, &Expr, usize) -> u64;

/// How the flush reaches systems, which it knows only by their positions.
pub(crate) trait HookRunner: Sized {
    fn name(&self, system: usize) -> Arc<str>;

    fn order_hooks(
        &self,
        system: usize,
        entity: Entity,
        transition: Transition,
        hooks: &mut [Hook],
    );

    /// Runs one hook, and delivers the events that it raised. Returns whether it ran.
    fn run_hook(
        env: &mut Env<'_, Self>,
        system: usize,
        filter: usize,
        transition: Transition,
        entity: Entity,
    ) -> bool;

    /// Like `run_hook`, for as many as `DueHooks::advance` gets through.
    fn run_due(env: &mut Env<'_, Self>, system: usize, due: &mut DueHooks<'_>) -> bool;

    /// Delivers the events that were sent from outside a callback.
    fn deliver_sent(env: &mut Env<'_, Self>);
}

pub(crate) struct HookedFilter {
    name: Cow<'static, str>,
    pub(super) expr: Expr,
    /// Whether `expr` is still to be made to leave out disabled entities, once the world knows of any.
    pub hides_disabled: bool,
    has_enter: bool,
    has_exit: bool,
    pub(super) members: SplitBits,
}

impl HookedFilter {
    pub fn new(name: Cow<'static, str>, expr: Expr, has_enter: bool, has_exit: bool) -> Self {
        Self {
            name,
            expr,
            hides_disabled: false,
            has_enter,
            has_exit,
            members: SplitBits::default(),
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

    /// Which of 64 entities must enter, if the moment is `Now`, or else exit.
    #[inline]
    pub(super) fn due(&self, word: usize, moment: Moment, scope: &Scope<'_>) -> u64 {
        let (half, word_there) = scope.shared.storage.half_at(word);
        let members = self.members.word(word);
        let present = |id| half.set(id).index().word(word_there);
        let changing = |id| scope.exclusive.queue.changing(id, word);
        match moment {
            Moment::Now => {
                self.expr.word(&present) & half.records().residents().word(word_there) & !members
            }
            Moment::After(RoundKind::Insertion) => {
                members & !self.expr.word(&|id| present(id) | changing(id))
            }
            Moment::After(RoundKind::Removal) => {
                let staying = self.expr.word(&|id| present(id) & !changing(id));
                members & (!staying | changing(ComponentId::NONE))
            }
            Moment::Only(staying) => members & !staying(scope.shared.storage, &self.expr, word),
        }
    }

    /// Flips an entity's bit, unless it would enter after its death. Returns whether it did.
    #[inline]
    pub(super) fn cross(&mut self, entity: Entity, transition: Transition, scope: &Scope) -> bool {
        match transition {
            Transition::Enter if !scope.exclusive.entities.is_alive(entity) => return false,
            Transition::Enter => _ = self.members.insert(entity.index()),
            Transition::Exit => _ = self.members.remove(entity.index()),
        }
        true
    }

    /// Runs the hooks of one word in one call to the system, with no cascade to count. Returns false
    /// if some are left, because the system lacks a resource.
    #[inline]
    pub(super) fn run_word<S: HookRunner>(
        &mut self,
        system: usize,
        (word, due): (usize, u64),
        transition: Transition,
        env: &mut Env<'_, S>,
    ) -> bool {
        let members = self.members.occupy(word);
        let mut hooks = DueHooks {
            members,
            word,
            due,
            transition,
        };
        while hooks.due != 0 && S::run_due(env, system, &mut hooks) {}
        let is_done = hooks.due == 0;
        // The word may have ended up empty.
        self.members.remove_word(word, 0);
        is_done
    }

    #[inline(always)]
    pub(super) fn run<S: HookRunner>(
        &mut self,
        (system, filter): (usize, usize),
        entity: Entity,
        transition: Transition,
        env: &mut Env<'_, S>,
        cascade: &mut Cascade,
    ) {
        if !self.cross(entity, transition, &env.scope) {
            return;
        }
        let kind = match transition {
            Transition::Enter => "the enter hook of filter",
            Transition::Exit => "the exit hook of filter",
        };
        let culprit = || Culprit(env.systems.name(system), kind, self.name.to_string());
        cascade.count(env.scope.shared.limits, culprit);
        if !S::run_hook(env, system, filter, transition, entity) && transition == Transition::Enter
        {
            // The system lacks a resource. The entity enters when that arrives.
            self.members.remove(entity.index());
        }
    }
}

/// The entities of one word that are due to enter a system's only hooked filter, or to exit it.
pub(crate) struct DueHooks<'a> {
    members: &'a mut u64,
    word: usize,
    due: u64,
    pub transition: Transition,
}

impl DueHooks<'_> {
    /// Has `hook` run for one entity after another, until events must be delivered. `exclusive` finds the
    /// queue in the `state` that the hooks share. Returns false if a hook could not run; its entity stays
    /// due.
    #[inline(always)]
    pub fn advance<S>(
        &mut self,
        storage: &Storage,
        state: &mut S,
        exclusive: impl Fn(&S) -> &Exclusive<'_>,
        mut hook: impl FnMut(Entity, &mut S) -> bool,
    ) -> bool {
        let (members, is_exit) = (&mut *self.members, self.transition == Transition::Exit);
        let ((half, word), mut due) = (storage.half_at(self.word), self.due);
        let records = half.records();
        while due != 0 {
            let (entity, mask) = (
                records.entity_at(index_at(word, due.trailing_zeros())),
                due & due.wrapping_neg(),
            );
            if is_exit || exclusive(state).entities.is_alive(entity) {
                *members ^= mask;
                if !hook(entity, state) {
                    *members ^= mask;
                    break;
                }
            }
            due ^= mask;
            if exclusive(state).queue.events.is_waiting() {
                self.due = due;
                return true;
            }
        }
        self.due = due;
        due == 0
    }
}
