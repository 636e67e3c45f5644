use std::fmt;

use ecs_core::Entity;

use crate::delta::{Head, RESOURCES};

/// An entity that a client may see. It sorts by index, and then by falling priority.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Shown(u64);

impl Shown {
    /// Above any priority that a game can give. No budget holds such an entity back.
    pub const URGENT: u32 = u32::MAX;

    #[inline]
    fn new(entity: Entity, priority: u32) -> Self {
        Self(u64::from(entity.index()) << 32 | u64::from(!priority))
    }

    #[inline]
    pub fn index(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline]
    pub fn priority(self) -> u32 {
        !(self.0 as u32)
    }
}

/// Collects the entities that one client may see. See [`Server::set_interest`](crate::Server::set_interest).
///
/// They may come in any order and more than once. Dead ones are passed over.
pub struct Interest<'a> {
    heads: &'a [Head],
    shown: &'a mut Vec<Shown>,
}

impl<'a> Interest<'a> {
    /// Shows these entities, with priority 1.
    pub fn show(&mut self, entities: impl IntoIterator<Item = Entity>) {
        self.add(entities, 1);
    }

    /// Shows these entities. While the [budget](crate::Server::set_budget) is short, one with twice the
    /// priority goes first, and twice as often. 0 counts as 1, and an entity's highest counts.
    pub fn show_with_priority(
        &mut self,
        entities: impl IntoIterator<Item = Entity>,
        priority: u16,
    ) {
        self.add(entities, priority.max(1).into());
    }

    /// Fills `shown` with the resources, `controlled` and what `choose` shows: once each, by index.
    pub(super) fn collect(
        heads: &'a [Head],
        controlled: impl Iterator<Item = Entity>,
        shown: &'a mut Vec<Shown>,
        choose: impl FnOnce(&mut Self),
    ) {
        shown.clear();
        let mut interest = Self { heads, shown };
        interest.add([*RESOURCES].into_iter().chain(controlled), Shown::URGENT);
        choose(&mut interest);
        // This sort merges the runs that filters and indexes give.
        interest.shown.sort();
        interest.shown.dedup_by_key(|it| it.index());
    }

    pub(super) fn show_all(&mut self) {
        self.shown.extend(
            self.heads
                .iter()
                .filter_map(|it| Some(Shown::new(it.entity?, 1))),
        );
    }

    #[inline]
    fn add(&mut self, entities: impl IntoIterator<Item = Entity>, priority: u32) {
        entities.into_iter().for_each(|entity| {
            if self
                .heads
                .get(entity.index() as usize)
                .is_some_and(|it| it.entity == Some(entity))
            {
                self.shown.push(Shown::new(entity, priority));
            }
        });
    }
}

impl fmt::Debug for Interest<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Interest").finish_non_exhaustive()
    }
}
