//! What has been queued, and the round that is being applied.

use std::any::TypeId;
use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;

use super::component_queue::{ComponentQueues, Wanted};
use super::deferred::Deferred;
use super::factory::Factory;
use super::link_queue::{LinkQueue, RelationEdit};
use super::outbox::Outbox;
use super::reports::Reports;
use crate::entity::{Allocator, Entity};
use crate::links::{LinkChange, Links};
use crate::resource::Resources;
use crate::storage::bits::{Bits, locate};
use crate::storage::{Component, ComponentId, Flag, SplitBits, Storage, TypeInfo};

/// Changes that wait for a flush. Between flushes it holds no simulation state.
///
/// Entities that are passed to its methods must be alive.
#[derive(Default)]
pub(crate) struct Queue {
    /// False only if a flush would have nothing to do.
    pub busy: bool,
    pub events: Outbox,
    pub errors: Reports,
    pub deferred: VecDeque<Deferred>,
    /// In one list with the despawns that they may affect, and applied in that order before each
    /// round. So a child that is moved away before its parent is despawned survives, and enter hooks
    /// find parents and keys in place.
    pub links: LinkQueue,
    queues: ComponentQueues,
    insertions: Pending,
    removals: Pending,
    round: Round,
    /// Despawned and dropped. Their indices are freed once no queue can mention them any more.
    evicted: Vec<Entity>,
}

/// The insertions and spawns, or the removals and despawns, that one round will take.
#[derive(Default)]
struct Pending {
    queues: Vec<usize>,
    entities: Vec<Entity>,
    /// The queue of each, in the order queued, since factories may share a random generator.
    factories: VecDeque<usize>,
}

impl Pending {
    /// Notes a queue that is about to get a change.
    #[inline(always)]
    fn list(&mut self, queue: usize, is_listed: &mut bool, busy: &mut bool) {
        if !*is_listed {
            std::hint::cold_path();
            (*is_listed, *busy) = (true, true);
            self.queues.push(queue);
        }
    }

    #[inline]
    fn is_empty(&self) -> bool {
        self.queues.is_empty() && self.entities.is_empty()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum RoundKind {
    Removal,
    Insertion,
}

/// What has been taken from the queue and not yet applied. It outlasts a panic in a hook or a
/// destructor, and the next flush finishes it.
#[derive(Default)]
struct Round {
    kind: Option<RoundKind>,
    changes: Pending,
    /// The component of each queue in the changes.
    components: Vec<ComponentId>,
    /// By component: who gains or loses it. Under `ComponentId::NONE`: who is despawned.
    changing: Vec<SplitBits>,
}

impl Round {
    #[inline]
    fn changing_mut(&mut self, id: ComponentId) -> &mut SplitBits {
        if id.index() >= self.changing.len() {
            self.changing
                .resize_with(id.index() + 1, SplitBits::default);
        }
        &mut self.changing[id.index()]
    }
}

impl Queue {
    #[inline]
    pub fn spawn(&mut self, entity: Entity) {
        self.busy = true;
        self.insertions.entities.push(entity);
    }

    /// Does nothing for a dead entity.
    #[inline(always)]
    pub fn despawn(&mut self, entity: Entity, entities: &mut Allocator, links: &Links) {
        if !entities.kill(entity) {
            return;
        }
        self.busy = true;
        if self.links.is_empty() && !links.has_relatives(entity) {
            self.removals.entities.push(entity);
        } else {
            self.link(LinkChange::Despawn(entity));
        }
    }

    #[inline(never)]
    pub fn link(&mut self, change: LinkChange) {
        self.busy = true;
        self.links.push(change);
    }

    #[inline(always)]
    pub fn has_links(&self) -> bool {
        !self.links.is_empty()
    }

    /// `number` is from the `LinkQueue`.
    #[inline]
    pub fn edit_relation(&mut self, number: usize, edit: RelationEdit) {
        self.busy = true;
        self.links.push_edit(number, edit);
    }

    pub fn apply_links(&mut self, owners: (&mut Links, &mut Allocator, &mut Storage)) {
        (self.links).apply(owners, &mut self.removals.entities, &mut self.errors);
    }

    pub fn is_transient<T: Component>(&mut self) -> bool {
        self.queues.of::<T>(None).1.blank.type_info().is_transient()
    }

    /// Here and below, `runtime` is the type, if it is a run-time one whose values are all a `T`.
    #[inline(always)]
    pub fn insert<T: Component>(
        &mut self,
        runtime: Option<&Arc<TypeInfo>>,
        entity: Entity,
        value: T,
    ) {
        let (number, queue) = self.queues.of::<T>(runtime);
        (self.insertions).list(number, &mut queue.listed_inserting, &mut self.busy);
        queue.push(entity, value);
    }

    pub fn insert_with<T: Component>(
        &mut self,
        runtime: Option<&Arc<TypeInfo>>,
        entity: Entity,
        factory: Factory,
    ) {
        let (number, queue) = self.queues.of::<T>(runtime);
        (self.insertions).list(number, &mut queue.listed_inserting, &mut self.busy);
        queue.push_factory(entity, factory);
        self.insertions.factories.push_back(number);
    }

    #[inline(always)]
    pub fn remove<T: Component>(
        &mut self,
        runtime: Option<&Arc<TypeInfo>>,
        word: usize,
        bits: u64,
    ) {
        let (number, queue) = self.queues.of::<T>(runtime);
        (self.removals).list(number, &mut queue.listed_removing, &mut self.busy);
        queue.remove(word, bits);
    }

    /// Queues a change to a flag, unless it will be so anyway.
    pub(super) fn set_flag(
        &mut self,
        storage: &Storage,
        id: ComponentId,
        entity: Entity,
        is_set: bool,
    ) {
        let (number, _) = self.queues.of_flag(storage.set(id));
        if self.will_have_in(Some(number), id, storage, entity.index()) == is_set {
            return;
        }
        let (queue, (word, bit)) = (
            self.queues.of_flag(storage.set(id)).1,
            locate(entity.index()),
        );
        if is_set {
            (self.insertions).list(number, &mut queue.listed_inserting, &mut self.busy);
            queue.push(entity, Flag);
        } else {
            (self.removals).list(number, &mut queue.listed_removing, &mut self.busy);
            queue.remove(word, 1 << bit);
        }
    }

    /// Whether an index will have a component.
    pub fn will_have(
        &self,
        (component, runtime): (TypeId, Option<&Arc<TypeInfo>>),
        storage: &Storage,
        index: u32,
    ) -> bool {
        let (number, id) = match runtime {
            None => (self.queues.find(component), storage.id_of(component)),
            Some(info) => self.find_runtime_type(info, storage),
        };
        self.will_have_in(number, id, storage, index)
    }

    fn find_runtime_type(
        &self,
        info: &Arc<TypeInfo>,
        storage: &Storage,
    ) -> (Option<usize>, ComponentId) {
        let number = self.queues.find_runtime_type(info);
        (number, storage.find(info).unwrap_or(ComponentId::NONE))
    }

    /// Like `will_have`, for a component whose queue, if it has one, and set are known.
    #[inline]
    fn will_have_in(
        &self,
        number: Option<usize>,
        id: ComponentId,
        storage: &Storage,
        index: u32,
    ) -> bool {
        let (word, bit) = locate(index);
        match number.map(|number| &self.queues[number]) {
            Some(queue) if queue.inserting.contains(index) => true,
            Some(queue) if queue.removing.contains(index) => false,
            _ if id != ComponentId::NONE && self.changing(id, word) >> bit & 1 != 0 => {
                self.round.kind == Some(RoundKind::Insertion)
            }
            _ => storage.is_present(id, index),
        }
    }

    pub fn spawn_count(&self) -> usize {
        self.insertions.entities.len()
    }

    #[inline]
    pub fn has_removals(&self) -> bool {
        !self.removals.is_empty()
    }

    #[inline]
    pub fn has_insertions(&self) -> bool {
        !self.insertions.is_empty() || !self.evicted.is_empty()
    }

    #[inline]
    pub fn round_in_progress(&self) -> Option<RoundKind> {
        self.round.kind
    }

    /// Takes what is queued of one kind. What hooks queue from now on waits for a later round.
    pub fn begin_round(&mut self, kind: RoundKind, storage: &mut Storage) {
        let round = &mut self.round;
        round.kind = Some(kind);
        let queued = match kind {
            RoundKind::Removal => &mut self.removals,
            RoundKind::Insertion => &mut self.insertions,
        };
        mem::swap(queued, &mut round.changes);
        for position in 0..round.changes.queues.len() {
            let queue = &mut self.queues[round.changes.queues[position]];
            let id = queue.component(storage);
            round.components.push(id);
            match kind {
                RoundKind::Removal => {
                    queue.listed_removing = false;
                    mem::swap(&mut queue.removing, round.changing_mut(id));
                }
                RoundKind::Insertion => {
                    queue.listed_inserting = false;
                    mem::swap(&mut queue.inserting, round.changing_mut(id));
                    queue.values().begin_round();
                }
            }
        }
        if kind == RoundKind::Removal {
            let mut despawned = mem::take(round.changing_mut(ComponentId::NONE));
            for entity in &round.changes.entities {
                despawned.insert(entity.index());
            }
            *round.changing_mut(ComponentId::NONE) = despawned;
        }
    }

    /// Begins a round that removes one component from one entity.
    #[inline]
    pub fn begin_single_removal(&mut self, id: ComponentId, entity: Entity) {
        self.round.kind = Some(RoundKind::Removal);
        self.round.components.push(id);
        self.round.changing_mut(id).insert(entity.index());
    }

    /// The value is the caller's to take.
    #[inline]
    pub fn end_single_removal(&mut self, id: ComponentId, entity: Entity) {
        self.round.changing_mut(id).remove(entity.index());
        self.round.components.clear();
        self.round.kind = None;
    }

    /// The entities that this round spawns or despawns.
    pub fn round_entities(&self) -> &[Entity] {
        &self.round.changes.entities
    }

    /// Whether this round despawns the resident.
    pub fn is_despawning(&self, entity: Entity) -> bool {
        (self.round_despawns()).is_some_and(|it| it.contains(entity.index()))
    }

    /// Those that it despawns.
    pub fn round_despawns(&self) -> Option<&SplitBits> {
        self.round.changing.first()
    }

    /// The components that this round inserts or removes, each with the entities concerned.
    pub fn round_components(&self) -> impl Iterator<Item = (ComponentId, &SplitBits)> {
        let round = &self.round;
        (round.components.iter()).map(|&id| (id, &round.changing[id.index()]))
    }

    /// Which of 64 entities gain or lose a component in this round.
    #[inline]
    pub fn changing(&self, id: ComponentId, word: usize) -> u64 {
        let changing = self.round.changing.get(id.index());
        changing.map_or(0, |bits| bits.word(word))
    }

    /// Ends a removal round.
    pub fn drop_removed(&mut self, storage: &mut Storage, links: &mut Links) {
        for (id, losers) in self.round_components() {
            storage.discard_all(id, &losers.simulation);
            if losers.has_view() {
                storage.view_mut().discard_all(id, &losers.view);
            }
        }
        let despawned = self.round.changing_mut(ComponentId::NONE);
        let mut is_done = storage.evict_plain(&despawned.simulation);
        if despawned.has_view() {
            is_done &= storage.view_mut().evict_plain(&despawned.view);
        }
        despawned.for_each_word(|word, bits| is_done &= bits & links.word(word) == 0);
        if !is_done {
            for &entity in &self.round.changes.entities {
                links.forget(entity);
                storage.change_half(entity, Storage::evict);
            }
        }
        self.evicted.append(&mut self.round.changes.entities);
        self.end_round();
    }

    /// Keeps the indices of the simulation's entities that have just been dropped from ever being freed.
    pub fn retire_evicted(&mut self) {
        self.evicted.retain(|it| it.is_view());
    }

    /// Ends an insertion round.
    pub fn store_inserted(
        &mut self,
        entities: &mut Allocator,
        storage: &mut Storage,
        resources: &mut Resources,
    ) {
        let (changes, changing) = (&mut self.round.changes, &self.round.changing);
        let wanted = |id: ComponentId| Wanted {
            indices: &changing[id.index()],
            entities,
            is_settled: self.removals.entities.is_empty() && self.links.is_empty(),
        };

        while let Some(queue) = changes.factories.pop_front() {
            let id = self.queues[queue].component(storage);
            let values = self.queues[queue].values();
            if let Err(error) = values.run_next_factory(wanted(id), resources) {
                self.errors.report(error);
            }
        }
        let born = changes.entities.drain(..);
        for entity in born {
            if entities.is_simulated(entity) {
                storage.admit(entity);
            } else if entities.is_alive(entity) {
                storage.change_half(entity, Storage::admit);
            }
        }
        for (&queue, &id) in changes.queues.iter().zip(&self.round.components) {
            let values = self.queues[queue].values();
            values.store(id, wanted(id), storage);
        }
        for entity in self.evicted.drain(..) {
            entities.release(entity);
        }
        self.end_round();
    }

    fn end_round(&mut self) {
        let round = &mut self.round;
        for id in round.components.drain(..).chain([ComponentId::NONE]) {
            if let Some(changing) = round.changing.get_mut(id.index()) {
                changing.clear();
            }
        }
        round.changes.queues.clear();
        round.kind = None;
    }

    /// Drops all that is queued for entities, except despawns: those have already taken effect.
    pub fn abandon_changes(&mut self, entities: &mut Allocator, links: &Links) {
        for entity in mem::take(&mut self.insertions.entities) {
            self.despawn(entity, entities, links);
        }
        // A destructor may panic, so the queues stay on their lists until all are empty.
        for &number in self.insertions.queues.iter().chain(&self.removals.queues) {
            self.queues[number].discard_queued();
        }
        self.insertions.factories.clear();
        let (inserting, removing) = (&mut self.insertions.queues, &mut self.removals.queues);
        for number in inserting.drain(..).chain(removing.drain(..)) {
            let queue = &mut self.queues[number];
            (queue.listed_inserting, queue.listed_removing) = (false, false);
        }
    }

    /// Before a restore: drops all that is queued for the simulation's entities, except changes to the
    /// transient components of those that are not `lost`. The queue then disagrees with the allocator, so no
    /// user code may run until that has been replaced.
    ///
    /// Returns the view entities that were about to depend on an entity that will not be there.
    pub fn keep_transient_changes(
        &mut self,
        entities: &mut Allocator,
        storage: &mut Storage,
        lost: &Bits,
    ) -> Vec<Entity> {
        let unborn = || self.insertions.entities.iter().filter(|it| !it.is_view());
        for &number in self.insertions.queues.iter().chain(&self.removals.queues) {
            let queue = &mut self.queues[number];
            let id = queue.component(storage);
            if storage.set(id).type_info().is_transient() {
                for index in lost.indices().chain(unborn().map(|it| it.index())) {
                    queue.inserting.remove(index);
                    queue.removing.remove(index);
                }
            } else if queue.inserting.has_view() || queue.removing.has_view() {
                queue.discard_simulation();
            } else {
                queue.discard_queued();
                self.insertions.factories.retain(|&queue| queue != number);
            }
        }
        unborn().for_each(|&it| _ = entities.kill(it));
        self.insertions.entities.retain(|it| it.is_view());
        self.removals.entities.retain(|it| it.is_view());
        let survives =
            |it: Entity| it.is_view() || entities.is_alive(it) && !lost.contains(it.index());
        self.links.keep_transient(survives)
    }

    pub fn shrink_to_fit(&mut self) {
        for queue in self.queues.iter_mut() {
            queue.inserting.shrink_to_fit();
            queue.removing.shrink_to_fit();
            queue.values().shrink_to_fit();
        }
        for changes in [
            &mut self.insertions,
            &mut self.removals,
            &mut self.round.changes,
        ] {
            changes.entities.shrink_to_fit();
            changes.factories.shrink_to_fit();
        }
        self.round
            .changing
            .iter_mut()
            .for_each(SplitBits::shrink_to_fit);
        self.evicted.shrink_to_fit();
        self.events.shrink_to_fit();
        self.deferred.shrink_to_fit();
        self.links.shrink_to_fit();
    }
}
