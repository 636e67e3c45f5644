//! What one client may see in one send.

use std::fmt;

use ecs_core::Entity;

use crate::delta::{Head, RESOURCES};

/// Above any priority that a game can give. No budget holds such an entity back.
pub(super) const URGENT: u32 = u32::MAX;

/// A set of living entities with their priorities. The clients use one in turn, so it stays in the cache.
#[derive(Default)]
pub(super) struct Sight {
    /// Each once, in the order shown.
    entities: Vec<Entity>,
    /// By entity index.
    marks: Vec<Mark>,
    /// By entity index, where the mark says so. Most entities need none.
    priorities: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
struct Mark(u8);

impl Mark {
    const SHOWN: u8 = 1;
    const HAS_PRIORITY: u8 = 2;
    /// The client's ledger has it already.
    const KNOWN: u8 = 4;

    fn has(self, flag: u8) -> bool {
        self.0 & flag != 0
    }
}

impl Sight {
    /// Starts again, with the resources, `controlled` and what `choose` shows.
    pub fn fill(
        &mut self,
        heads: &[Head],
        controlled: impl Iterator<Item = Entity>,
        choose: impl FnOnce(&mut Interest<'_>),
    ) {
        self.entities
            .drain(..)
            .for_each(|it| self.marks[it.index() as usize] = Mark(0));
        self.marks.resize(heads.len(), Mark(0));
        self.priorities.resize(heads.len(), 0);
        let mut interest = Interest { heads, sight: self };
        interest.add([*RESOURCES].into_iter().chain(controlled), URGENT);
        choose(&mut interest);
    }

    /// Whether the entity that now has this index is shown.
    #[inline]
    pub fn has(&self, index: u32) -> bool {
        self.marks
            .get(index as usize)
            .is_some_and(|it| it.has(Mark::SHOWN))
    }

    #[inline]
    pub fn priority(&self, index: u32) -> u32 {
        match self.marks[index as usize].has(Mark::HAS_PRIORITY) {
            true => self.priorities[index as usize],
            false => 1,
        }
    }

    #[inline]
    pub fn mark_known(&mut self, index: u32) {
        self.marks[index as usize].0 |= Mark::KNOWN;
    }

    pub fn unknown(&self) -> impl Iterator<Item = Entity> {
        let is_unknown = |it: &Entity| !self.marks[it.index() as usize].has(Mark::KNOWN);
        self.entities.iter().copied().filter(is_unknown)
    }
}

/// Collects the entities that one client may see. See [`Server::set_interest`](crate::Server::set_interest).
///
/// They may come in any order and more than once. Dead ones are passed over.
pub struct Interest<'a> {
    heads: &'a [Head],
    sight: &'a mut Sight,
}

impl Interest<'_> {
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
        self.add(entities, priority.into());
    }

    pub(super) fn show_all(&mut self) {
        self.show(
            (0..)
                .zip(self.heads)
                .filter_map(|(index, head)| head.entity(index)),
        );
    }

    fn add(&mut self, entities: impl IntoIterator<Item = Entity>, priority: u32) {
        let start = self.sight.entities.len();
        entities
            .into_iter()
            .for_each(|entity| self.sight.entities.push(entity));
        self.mark_from(start, priority);
    }

    /// A loop of its own, so that its loads from all over the table overlap.
    fn mark_from(&mut self, start: usize, priority: u32) {
        let Sight {
            entities,
            marks,
            priorities,
        } = self.sight;
        let mut kept = start;
        for position in start..entities.len() {
            let (entity, index) = (entities[position], entities[position].index() as usize);
            if !self.heads.get(index).is_some_and(|it| it.is(entity)) {
                continue;
            }
            let mark = &mut marks[index];
            entities[kept] = entity;
            kept += usize::from(!mark.has(Mark::SHOWN));
            mark.0 |= Mark::SHOWN;
            if priority > 1 && (!mark.has(Mark::HAS_PRIORITY) || priorities[index] < priority) {
                (mark.0, priorities[index]) = (mark.0 | Mark::HAS_PRIORITY, priority);
            }
        }
        entities.truncate(kept);
    }
}

impl fmt::Debug for Interest<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Interest").finish_non_exhaustive()
    }
}
