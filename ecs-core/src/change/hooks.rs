//! Finds out which enter and exit hooks are due, and runs them.
//!
//! A filter with hooks has one bit for each entity that has entered it. A change only notes which
//! words to look at again. There, the difference between those bits and what matches is what is
//! due. A bit flips just before its hook runs, so the two alternate whatever happens in between.

use super::cascade::Cascade;
use super::members::{Hook, HookRunner, HookedFilter, Moment, Transition};
use super::queue::RoundKind;
use super::scope::Env;
use crate::entity::Entity;
use crate::filter::Expr;
use crate::storage::bits::{Bits, Ones, index_at, locate};
use crate::storage::{ComponentId, Storage, SystemNumber, VIEW_WORD};
use crate::util::opaque_debug;

/// The hooks of one system.
struct SystemHooks {
    filters: Vec<HookedFilter>,
    /// The words in which a filter may no longer agree with its members.
    dirty: Vec<usize>,
    number: SystemNumber,
}

/// Who cares about one component. Under `ComponentId::NONE`: about entities with no components.
#[derive(Clone, Default)]
struct Interest {
    systems: Vec<usize>,
    negated: bool,
}

#[derive(Default)]
pub struct Hooks {
    /// One for each system, in running order.
    systems: Vec<SystemHooks>,
    /// By component. Empty if no filter has hooks.
    interests: Vec<Interest>,
    negates_any: bool,
    /// Whether the filters leave out disabled entities. Until a world has any, they pay nothing for that.
    knows_disabled: bool,
    /// The systems with dirty words.
    due: Vec<usize>,
    // Kept only for their memory.
    due_bits: Vec<u64>,
    due_hooks: Vec<Hook>,
}

opaque_debug!(Hooks);

impl Hooks {
    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.interests.is_empty()
    }

    #[inline(always)]
    pub(super) fn watches(&self, id: ComponentId) -> bool {
        (self.interests.get(id.index())).is_some_and(|it| !it.systems.is_empty())
    }

    /// Whether a resident could be a member of any filter.
    #[inline]
    pub(super) fn watches_entity(&self, storage: &Storage, entity: Entity) -> bool {
        !self.is_empty()
            && (self.watches(ComponentId::NONE)
                || storage.sets_of(entity.index()).any(|id| self.watches(id)))
    }

    #[inline(always)]
    pub(super) fn negates_any(&self) -> bool {
        self.negates_any
    }

    #[inline(always)]
    pub(super) fn negates(&self, id: ComponentId) -> bool {
        self.interests.get(id.index()).is_some_and(|it| it.negated)
    }

    #[inline]
    pub(crate) fn any_due(&self) -> bool {
        !self.due.is_empty()
    }

    /// Notes that a component comes or goes somewhere in a word.
    #[inline]
    pub(super) fn touch(&mut self, id: ComponentId, word: usize) {
        let Some(interest) = self.interests.get(id.index()) else {
            return;
        };
        for &system in &interest.systems {
            let dirty = &mut self.systems[system].dirty;
            match dirty.last() {
                Some(&last) if last == word => continue,
                Some(_) => {}
                None => self.due.push(system),
            }
            dirty.push(word);
        }
    }

    /// Makes one system look at every entity again.
    pub(crate) fn touch_all(&mut self, system: usize, storage: &Storage) {
        for records in storage
            .halves(self.systems[system].number)
            .map(Storage::records)
        {
            let first = locate(records.origin()).0;
            self.look_at(
                system,
                records.residents().words().map(|(word, _)| first + word),
            );
        }
    }

    pub(crate) fn touch_words(&mut self, system: usize, words: &[usize]) {
        self.look_at(system, words.iter().copied());
    }

    fn look_at(&mut self, system: usize, words: impl Iterator<Item = usize>) {
        let SystemHooks { filters, dirty, .. } = &mut self.systems[system];
        if !filters.is_empty() {
            let was_due = !dirty.is_empty();
            dirty.extend(words);
            self.due
                .extend((!was_due && !dirty.is_empty()).then_some(system));
        }
    }

    /// For each of a system's filters, who matches and has not entered.
    pub(crate) fn not_entered(&self, system: usize, storage: &Storage) -> Vec<Bits> {
        let outsiders = |HookedFilter { expr, members, .. }: &HookedFilter| {
            let mut bits = Bits::default();
            bits.fill(without(expr.matches(storage), &members.simulation));
            bits
        };
        self.systems[system].filters.iter().map(outsiders).collect()
    }

    /// Makes all who match a system's filters its members, with exceptions, and runs no hooks.
    pub(crate) fn assume_entered(&mut self, system: usize, storage: &Storage, except: &[Bits]) {
        let nobody = Bits::default();
        for (position, filter) in self.systems[system].filters.iter_mut().enumerate() {
            let except = except.get(position).unwrap_or(&nobody);
            (filter.members.simulation).fill(without(filter.expr.matches(storage), except));
        }
    }

    /// Like `assume_entered`, with no exceptions, for a system whose other words are right.
    pub(crate) fn assume_entered_in(&mut self, system: usize, storage: &Storage, words: &[usize]) {
        for HookedFilter { expr, members, .. } in &mut self.systems[system].filters {
            for &word in words {
                let matches = expr.word(&|id| storage.set(id).index().word(word))
                    & storage.records().residents().word(word);
                members.remove_word(word, !matches);
                if matches != 0 {
                    *members.occupy(word) = matches;
                }
            }
        }
    }

    pub(crate) fn add_system(
        &mut self,
        (position, number): (usize, SystemNumber),
        filters: Vec<HookedFilter>,
        storage: &Storage,
    ) {
        let dirty = Vec::new();
        (self.systems).insert(
            position,
            SystemHooks {
                filters,
                dirty,
                number,
            },
        );
        self.hide_disabled(storage);
    }

    /// Whatever can give an entity `Disabled` must call this before any hook is looked for: the storage may
    /// have only just learned of the type.
    #[inline(always)]
    pub(crate) fn notice_disabled(&mut self, storage: &Storage) {
        if storage.disabled_id().is_some() != self.knows_disabled {
            self.hide_disabled(storage);
        }
    }

    #[cold]
    fn hide_disabled(&mut self, storage: &Storage) {
        self.knows_disabled = storage.disabled_id().is_some();
        for filter in self.systems.iter_mut().flat_map(|it| &mut it.filters) {
            filter.expr = filter
                .expr
                .hiding(filter.hides_disabled, storage)
                .into_owned();
            filter.hides_disabled &= !self.knows_disabled;
        }
        self.index();
    }

    pub(crate) fn remove_system(&mut self, position: usize) {
        self.systems.remove(position);
        self.index();
    }

    pub(crate) fn swap_systems(&mut self, swaps: &[(usize, usize)]) {
        swaps.iter().for_each(|&(a, b)| self.systems.swap(a, b));
        self.index();
    }

    fn index(&mut self) {
        let interests = &mut self.interests;
        interests.clear();
        for (system, hooks) in self.systems.iter().enumerate() {
            let mut watch = |id: ComponentId, negated: bool| {
                interests.resize(interests.len().max(id.index() + 1), Interest::default());
                let interest = &mut interests[id.index()];
                interest.negated |= negated;
                if interest.systems.last() != Some(&system) {
                    interest.systems.push(system);
                }
            };
            for HookedFilter { expr, .. } in &hooks.filters {
                expr.visit_leaves(false, &mut |leaf, negated| {
                    if let Expr::Has(id) = *leaf {
                        watch(id, negated);
                    }
                });
                if expr.word(&|_| 0) != 0 {
                    watch(ComponentId::NONE, false);
                }
            }
        }
        self.negates_any = interests.iter().any(|interest| interest.negated);
        self.list_due();
    }

    fn list_due(&mut self) {
        let due = (0..self.systems.len()).filter(|&system| !self.systems[system].dirty.is_empty());
        self.due.clear();
        self.due.extend(due);
    }

    /// Runs `exit` for the members that will not match. The words stay dirty, since a removal can
    /// also make an entity enter.
    #[inline(always)]
    pub(super) fn run_exits(
        &mut self,
        moment: Moment,
        env: &mut Env<'_, impl HookRunner>,
        cascade: &mut Cascade,
    ) {
        if !matches!(moment, Moment::After(RoundKind::Insertion)) || self.negates_any {
            self.run_due(moment, env, cascade);
        }
    }

    /// Runs `enter` for what matches and is no member.
    #[inline(always)]
    pub(super) fn run_enters(&mut self, env: &mut Env<'_, impl HookRunner>, cascade: &mut Cascade) {
        self.run_due(Moment::Now, env, cascade);
        self.forget_due();
    }

    #[inline]
    pub(super) fn forget_due(&mut self) {
        while let Some(system) = self.due.pop() {
            self.systems[system].dirty.clear();
        }
    }

    #[inline(always)]
    fn run_due(
        &mut self,
        moment: Moment,
        env: &mut Env<'_, impl HookRunner>,
        cascade: &mut Cascade,
    ) {
        self.due.sort_unstable();
        for position in 0..self.due.len() {
            self.run_system(self.due[position], moment, env, cascade);
        }
    }

    /// Brings the members of one system in line with a moment, in its dirty words.
    pub(crate) fn run_system(
        &mut self,
        system: usize,
        moment: Moment,
        env: &mut Env<'_, impl HookRunner>,
        cascade: &mut Cascade,
    ) {
        let transition = match moment {
            Moment::Now => Transition::Enter,
            _ => Transition::Exit,
        };
        let SystemHooks {
            filters,
            dirty,
            number,
        } = &mut self.systems[system];
        if dirty.len() > 1 {
            dirty.sort_unstable();
            dirty.dedup();
        }
        for &word in &*dirty {
            if word >= VIEW_WORD && number.is_simulation() {
                break;
            }
            // The common case, which has no order among filters to work out for each entity.
            if let [filter] = &mut filters[..]
                && filter.has_hook(transition)
                && cascade.is_shallow(env.scope.shared.limits)
            {
                let due = filter.due(word, moment, &env.scope);
                if due == 0 || filter.run_word(system, (word, due), transition, env) {
                    continue;
                }
            }
            self.due_bits.clear();
            self.due_bits
                .extend(filters.iter().map(|it| it.due(word, moment, &env.scope)));
            let (half, word_there) = env.scope.shared.storage.half_at(word);
            for bit in Ones(self.due_bits.iter().fold(0, |all, bits| all | bits)) {
                let entity = half.records().entity_at(index_at(word_there, bit));
                let hooks = &mut self.due_hooks;
                hooks.clear();
                for (position, filter) in filters.iter_mut().enumerate() {
                    if self.due_bits[position] >> bit & 1 == 0 {
                        continue;
                    }
                    if filter.has_hook(transition) {
                        let filter = filter.declared_name();
                        hooks.push(Hook { filter, position });
                    } else {
                        filter.cross(entity, transition, &env.scope);
                    }
                }
                if hooks.len() > 1 {
                    if transition == Transition::Exit {
                        hooks.reverse();
                    }
                    env.systems.order_hooks(system, entity, transition, hooks);
                }
                for &Hook { position, .. } in &*hooks {
                    filters[position].run((system, position), entity, transition, env, cascade);
                }
            }
        }
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        for hooks in &mut self.systems {
            hooks.dirty.shrink_to_fit();
            for filter in &mut hooks.filters {
                filter.members.shrink_to_fit();
            }
        }
    }
}

fn without(
    words: impl Iterator<Item = (usize, u64)>,
    bits: &Bits,
) -> impl Iterator<Item = (usize, u64)> {
    words.map(|(word, found)| (word, found & !bits.word(word)))
}
