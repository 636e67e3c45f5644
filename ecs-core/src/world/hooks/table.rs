use super::filter::HookedFilter;
use crate::entity::Entity;
use crate::filter::Expr;
use crate::storage::bits::{Bits, Ones, index_at};
use crate::storage::{ComponentId, Storage};
use crate::util::opaque_debug;
use crate::world::cascade::Cascade;
use crate::world::commands::RoundKind;
use crate::world::system::Env;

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
    filter: &'static str,
    /// Among the system's filters that have hooks.
    position: usize,
}

impl Hook {
    /// The name of its filter.
    pub fn filter(&self) -> &'static str {
        self.filter
    }
}

/// The hooks of one system.
struct Watcher {
    filters: Vec<HookedFilter>,
    /// The words in which a filter may no longer agree with its members.
    dirty: Vec<usize>,
}

/// Who cares about one component. Under `ComponentId::NONE`: about entities with no components.
#[derive(Clone, Default)]
struct Interest {
    systems: Vec<usize>,
    negated: bool,
}

/// The state of the world to compare the members with.
#[derive(Clone, Copy)]
pub(crate) enum Outlook<'a> {
    Now,
    After(RoundKind),
    Only(Staying<'a>),
}

/// Which of one word's entities go on matching a filter.
pub(crate) type Staying<'a> = &'a dyn Fn(&Storage, &Expr, usize) -> u64;

#[derive(Default)]
pub struct Hooks {
    /// One for each system, in running order.
    watchers: Vec<Watcher>,
    /// By component. Empty if no filter has hooks.
    interests: Vec<Interest>,
    negates_any: bool,
    /// The systems with dirty words.
    due: Vec<usize>,
    // Kept only for their memory.
    due_bits: Vec<u64>,
    due_hooks: Vec<Hook>,
}

opaque_debug!(Hooks);

impl Hooks {
    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.interests.is_empty()
    }

    #[inline(always)]
    pub(crate) fn watches(&self, id: ComponentId) -> bool {
        self.interests
            .get(id.index())
            .is_some_and(|interest| !interest.systems.is_empty())
    }

    /// Whether a resident could be a member of any filter.
    #[inline]
    pub(crate) fn watches_entity(&self, storage: &Storage, entity: Entity) -> bool {
        !self.is_empty()
            && (self.watches(ComponentId::NONE)
                || storage.sets_of(entity.index()).any(|id| self.watches(id)))
    }

    #[inline(always)]
    pub(crate) fn negates_any(&self) -> bool {
        self.negates_any
    }

    #[inline(always)]
    pub(crate) fn negates(&self, id: ComponentId) -> bool {
        self.interests
            .get(id.index())
            .is_some_and(|interest| interest.negated)
    }

    #[inline]
    pub(crate) fn any_due(&self) -> bool {
        !self.due.is_empty()
    }

    /// Notes that a component comes or goes somewhere in a word.
    #[inline]
    pub(crate) fn touch(&mut self, id: ComponentId, word: usize) {
        let Some(interest) = self.interests.get(id.index()) else {
            return;
        };
        for &system in &interest.systems {
            let dirty = &mut self.watchers[system].dirty;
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
        let watcher = &mut self.watchers[system];
        if !watcher.filters.is_empty() {
            watcher
                .dirty
                .extend(storage.records().residents().words().map(|(word, _)| word));
            self.list_due();
        }
    }

    /// For each of a system's filters, who matches and has not entered.
    pub(crate) fn owed(&self, system: usize, storage: &Storage) -> Vec<Bits> {
        let owed = |filter: &HookedFilter| {
            let mut owed = Bits::default();
            owed.fill(
                filter
                    .expr
                    .matches(storage)
                    .map(|(word, bits)| (word, bits & !filter.members.word(word))),
            );
            owed
        };
        self.watchers[system].filters.iter().map(owed).collect()
    }

    /// Makes all who match a system's filters its members, but for the `owed`, and runs no hooks.
    pub(crate) fn assume_entered(&mut self, system: usize, storage: &Storage, owed: &[Bits]) {
        for (position, HookedFilter { expr, members, .. }) in
            self.watchers[system].filters.iter_mut().enumerate()
        {
            let owed = |word| owed.get(position).map_or(0, |owed| *owed.word(word));
            members.fill(
                expr.matches(storage)
                    .map(|(word, bits)| (word, bits & !owed(word))),
            );
        }
    }

    pub(crate) fn add_system(&mut self, position: usize, filters: Vec<HookedFilter>) {
        self.watchers.insert(
            position,
            Watcher {
                filters,
                dirty: Vec::new(),
            },
        );
        self.index();
    }

    pub(crate) fn remove_system(&mut self, position: usize) {
        self.watchers.remove(position);
        self.index();
    }

    fn index(&mut self) {
        let interests = &mut self.interests;
        interests.clear();
        for (system, watcher) in self.watchers.iter().enumerate() {
            let mut watch = |id: ComponentId, negated: bool| {
                interests.resize(interests.len().max(id.index() + 1), Interest::default());
                let interest = &mut interests[id.index()];
                interest.negated |= negated;
                if interest.systems.last() != Some(&system) {
                    interest.systems.push(system);
                }
            };
            for HookedFilter { expr, .. } in &watcher.filters {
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
        let due =
            (0..self.watchers.len()).filter(|&system| !self.watchers[system].dirty.is_empty());
        self.due.clear();
        self.due.extend(due);
    }

    /// Runs `exit` for the members that will not match. The words stay dirty, since a removal can
    /// also make an entity enter.
    pub(crate) fn run_exits(&mut self, outlook: Outlook, env: &mut Env<'_>, cascade: &mut Cascade) {
        if !matches!(outlook, Outlook::After(RoundKind::Insertion)) || self.negates_any {
            self.run_due(outlook, env, cascade);
        }
    }

    /// Runs `enter` for what matches and is no member.
    pub(crate) fn run_enters(&mut self, env: &mut Env<'_>, cascade: &mut Cascade) {
        self.run_due(Outlook::Now, env, cascade);
        for system in self.due.drain(..) {
            self.watchers[system].dirty.clear();
        }
    }

    fn run_due(&mut self, outlook: Outlook, env: &mut Env<'_>, cascade: &mut Cascade) {
        self.due.sort_unstable();
        for position in 0..self.due.len() {
            self.run_system(self.due[position], outlook, env, cascade);
        }
    }

    /// Brings the members of one system in line with an outlook, in its dirty words.
    pub(crate) fn run_system(
        &mut self,
        system: usize,
        outlook: Outlook,
        env: &mut Env<'_>,
        cascade: &mut Cascade,
    ) {
        let transition = if matches!(outlook, Outlook::Now) {
            Transition::Enter
        } else {
            Transition::Exit
        };
        let Watcher { filters, dirty } = &mut self.watchers[system];
        dirty.sort_unstable();
        dirty.dedup();
        // The common case, which has no order among filters to work out for each entity.
        if let [filter] = &mut filters[..] {
            for &word in &*dirty {
                let mut due = filter.due(word, outlook, env);
                if due != 0 && filter.has_hook(transition) && cascade.is_shallow(env.shared.limits)
                {
                    due = filter.run_word(system, (word, due), transition, env);
                }
                for bit in Ones(due) {
                    let entity = env.shared.storage.records().entity_at(index_at(word, bit));
                    if filter.has_hook(transition) {
                        filter.run(0, system, entity, transition, env, cascade);
                    } else {
                        filter.cross(entity, transition, env);
                    }
                }
            }
            return;
        }
        for &word in &*dirty {
            self.due_bits.clear();
            self.due_bits
                .extend(filters.iter().map(|filter| filter.due(word, outlook, env)));
            for bit in Ones(self.due_bits.iter().fold(0, |all, bits| all | bits)) {
                let entity = env.shared.storage.records().entity_at(index_at(word, bit));
                let hooks = &mut self.due_hooks;
                hooks.clear();
                for (position, filter) in filters.iter_mut().enumerate() {
                    if self.due_bits[position] >> bit & 1 == 0 {
                        continue;
                    }
                    if filter.has_hook(transition) {
                        hooks.push(Hook {
                            filter: filter.declared_name(),
                            position,
                        });
                    } else {
                        filter.cross(entity, transition, env);
                    }
                }
                if hooks.len() > 1 {
                    if transition == Transition::Exit {
                        hooks.reverse();
                    }
                    env.systems.order_hooks(system, entity, transition, hooks);
                }
                for hook in &*hooks {
                    filters[hook.position].run(
                        hook.position,
                        system,
                        entity,
                        transition,
                        env,
                        cascade,
                    );
                }
            }
        }
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        for watcher in &mut self.watchers {
            watcher.dirty.shrink_to_fit();
            watcher
                .filters
                .iter_mut()
                .for_each(|filter| filter.members.shrink_to_fit());
        }
    }
}
