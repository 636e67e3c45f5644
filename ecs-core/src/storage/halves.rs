//! The two halves of a world's components: the simulation's, and the view's.
//!
//! View entities lie in a second `Storage` inside the first, which is made for the first of them. It has the
//! same `ComponentId`s, and counts its indices from `VIEW_START`. So the simulation's sets, and all that is
//! made from them, never hold a value of the view.
//!
//! The methods here take an index as its entity has it, and are for the outer storage. Those of other files
//! concern one half, unless they say otherwise.

use super::bits::locate;
use super::changes::{ChangeKind, Changes, SystemNumber};
use super::component::{Component, Tracked};
use super::id::ComponentId;
use super::records::Records;
use super::sets::Storage;
use super::split_bits::VIEW_WORD;
use crate::entity::{Entity, VIEW_START};

impl Storage {
    /// The view's half, if there is one and the system may see it.
    #[inline(always)]
    pub(crate) fn view_for(&self, system: SystemNumber) -> Option<&Self> {
        self.view.as_deref().filter(|_| !system.is_simulation())
    }

    /// The halves that a system sees, in ascending order.
    pub(crate) fn halves(&self, system: SystemNumber) -> impl Iterator<Item = &Self> {
        [Some(self), self.view_for(system)].into_iter().flatten()
    }

    /// The half that a word belongs to, and its number there. While the view has none, this is the
    /// simulation's, which finds nothing so far out.
    #[inline(always)]
    pub(crate) fn half_at(&self, word: usize) -> (&Self, usize) {
        match &self.view {
            Some(view) if word >= VIEW_WORD => (view, word - VIEW_WORD),
            _ => (self, word),
        }
    }

    /// The half in which an entity is resident, and its index there.
    #[inline(always)]
    pub(crate) fn resident(&self, entity: Entity, system: SystemNumber) -> Option<(&Self, u32)> {
        if self.records.contains(entity) {
            return Some((self, entity.index()));
        }
        std::hint::cold_path();
        self.view_resident(entity, system)
    }

    /// Like `resident`, in the view's half alone.
    #[inline]
    pub(crate) fn view_resident(
        &self,
        entity: Entity,
        system: SystemNumber,
    ) -> Option<(&Self, u32)> {
        let (view, local) = (self.view_for(system)?, local(entity)?);
        view.records
            .contains(local)
            .then_some((view, local.index()))
    }

    #[inline]
    pub(crate) fn is_resident(&self, entity: Entity) -> bool {
        self.resident(entity, SystemNumber::OUTSIDE).is_some()
    }

    #[inline]
    pub(crate) fn is_present(&self, id: ComponentId, index: u32) -> bool {
        let (word, bit) = locate(index);
        let (half, word) = self.half_at(word);
        half.set(id).index().word(word) >> bit & 1 != 0
    }

    /// Changes the half that an entity belongs to. `change` gets the id by which that knows it.
    #[inline(always)]
    pub(crate) fn change_half<R>(
        &mut self,
        entity: Entity,
        change: impl FnOnce(&mut Self, Entity) -> R,
    ) -> R {
        let (half, entity) = match local(entity) {
            None => (self, entity),
            Some(local) => (self.view_mut(), local),
        };
        change(half, entity)
    }

    #[cold]
    pub(crate) fn view_mut(&mut self) -> &mut Self {
        // Whatever the caller does there, the next `tidy` looks at it.
        self.tidying.is_due = true;
        let view = self.view.take().unwrap_or_else(|| self.new_view());
        self.view.insert(view)
    }

    fn new_view(&self) -> Box<Self> {
        let mut view = Box::new(Self::default());
        view.records = Records::starting_at(VIEW_START);
        for set in &self.sets[1..] {
            let id = view.add_set(|| set.empty_like());
            for (system, kind) in set.changes.observers().filter(|it| !it.0.is_simulation()) {
                view.observe(id, system, kind);
            }
        }
        view
    }

    /// Visits the changes to a component in each half.
    #[inline]
    pub(crate) fn for_changes(&mut self, id: ComponentId, visit: impl Fn(&mut Changes)) {
        visit(&mut self.sets[id.index()].changes);
        if let Some(view) = &mut self.view {
            visit(&mut view.sets[id.index()].changes);
        }
    }

    /// The entities whose component a system's running update sees as added, or as changed.
    pub(crate) fn marked_entities(
        &self,
        id: ComponentId,
        system: SystemNumber,
        kind: ChangeKind,
    ) -> impl Iterator<Item = Entity> {
        (self.halves(system)).flat_map(move |half| half.marked_here(id, system, kind))
    }

    /// Like `marked_entities`, for an observer that has no updates. It then forgets them. `caller` is who asks.
    pub(crate) fn take_marked<T: Component<Tracking = Tracked>>(
        &mut self,
        kind: ChangeKind,
        in_tick: bool,
        caller: SystemNumber,
    ) -> Vec<Entity> {
        let (id, host) = (self.register::<T>(), SystemNumber::host(kind));
        self.observe(id, host, kind);
        if in_tick {
            self.sets[id.index()].changes.give_to_simulation(kind);
        }
        let mut entities = Vec::new();
        let mut take = |half: &mut Self| {
            half.sets[id.index()].changes.begin_update(host);
            entities.extend(half.marked_here(id, host, kind));
            half.sets[id.index()].changes.end_update(host);
        };
        take(self);
        if let Some(view) = self.view.as_deref_mut().filter(|_| !caller.is_simulation()) {
            take(view);
        }
        entities
    }
}

/// The id by which the view's half knows a view entity.
#[inline(always)]
fn local(entity: Entity) -> Option<Entity> {
    (entity.is_view()).then(|| Entity::from_parts(entity.index() - VIEW_START, entity.version()))
}
