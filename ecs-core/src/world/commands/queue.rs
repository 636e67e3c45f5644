use std::any::TypeId;
use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;

use super::lane::{Factory, Lane, Wanted};
use super::reports::Reports;
use crate::entity::{Allocator, Entity};
use crate::error::Result;
use crate::storage::bits::{Bits, locate};
use crate::storage::{Component, ComponentId, Hierarchy, Storage, Stretch};
use crate::type_table::TypeMap;
use crate::world::World;
use crate::world::events::Outbox;
use crate::world::input::Inputs;
use crate::world::relations::Relation;
use crate::world::resources::Resources;

/// So many in one round are worth sorting into words.
const MANY_DESPAWNS: usize = 64;

/// Everything that a callback may change while it runs.
#[derive(Default)]
pub(crate) struct Queue {
    /// False only if a flush would have nothing to do.
    pub busy: bool,
    pub entities: Allocator,
    pub events: Outbox,
    pub inputs: Inputs,
    pub errors: Reports,
    pub deferred: VecDeque<Deferred>,
    pub relations: Vec<Relation>,
    pub buffers_created: u64,
    pub(super) lanes: TypeMap<Lane>,
    /// The lanes of run-time types have no `TypeId` to be found by.
    pub(super) runtime_lanes: std::collections::HashMap<String, usize>,
    insertions: Batch,
    removals: Batch,
    round: Round,
    /// Despawned and dropped. Their indices are freed once no lane can mention them any more.
    evicted: Vec<Entity>,
}

pub(crate) struct Deferred {
    pub author: Arc<str>,
    pub run: Box<dyn FnOnce(&mut World) -> Result + Send>,
}

/// The insertions and spawns, or the removals and despawns, that one round will take.
#[derive(Default)]
struct Batch {
    lanes: Vec<usize>,
    entities: Vec<Entity>,
    /// The lane of each, in the order queued, since factories may share a random generator.
    factories: VecDeque<usize>,
}

impl Batch {
    #[inline]
    fn is_empty(&self) -> bool {
        self.lanes.is_empty() && self.entities.is_empty()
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
    batch: Batch,
    /// The component of each lane in the batch.
    components: Vec<ComponentId>,
    /// By component: who gains or loses it. Under `ComponentId::NONE`: who is despawned.
    changing: Vec<Bits>,
}

impl Round {
    fn changing_mut(&mut self, id: ComponentId) -> &mut Bits {
        if id.index() >= self.changing.len() {
            self.changing.resize_with(id.index() + 1, Bits::default);
        }
        &mut self.changing[id.index()]
    }
}

impl Queue {
    #[inline]
    pub fn spawn(&mut self) -> Entity {
        let entity = self.entities.allocate();
        self.busy = true;
        self.insertions.entities.push(entity);
        entity
    }

    #[inline]
    pub fn despawn(&mut self, entity: Entity, hierarchy: &Hierarchy) {
        if !self.entities.kill(entity) {
            return;
        }
        self.busy = true;
        if self.relations.is_empty() && !hierarchy.is_linked(entity) {
            self.removals.entities.push(entity);
        } else {
            self.relations.push(Relation::Despawn(entity));
        }
    }

    /// Queues a killed entity for removal, behind all below it.
    pub fn despawn_subtree(&mut self, root: Entity, hierarchy: &mut Hierarchy) {
        if hierarchy.is_doomed(root) {
            return;
        }
        let start = self.removals.entities.len();
        self.removals
            .entities
            .extend(hierarchy.spared_children_first(root));
        for &entity in &self.removals.entities[start..] {
            self.entities.kill(entity);
            hierarchy.doom(entity);
        }
    }

    /// The entity is alive.
    #[inline(always)]
    pub fn insert<T: Component>(&mut self, entity: Entity, value: T) {
        let lane = self.lane::<T>();
        self.inserting_lane(lane).push(entity, value);
    }

    /// The entity is alive.
    pub fn insert_with<T: Component>(&mut self, entity: Entity, factory: Factory<T>) {
        let lane = self.lane::<T>();
        self.push_factory(lane, entity, factory);
    }

    pub(super) fn push_factory<T: Component>(
        &mut self,
        lane: usize,
        entity: Entity,
        factory: Factory<T>,
    ) {
        self.inserting_lane(lane).push_factory(entity, factory);
        self.insertions.factories.push_back(lane);
    }

    #[inline(always)]
    fn lane<T: Component>(&mut self) -> usize {
        (self.lanes).position_or_insert(TypeId::of::<T>(), Lane::new::<T>)
    }

    /// A lane that is about to get an insertion.
    #[inline(always)]
    pub(super) fn inserting_lane(&mut self, number: usize) -> &mut Lane {
        let lane = &mut self.lanes.values[number];
        if !lane.listed_inserting {
            (lane.listed_inserting, self.busy) = (true, true);
            self.insertions.lanes.push(number);
        }
        lane
    }

    /// The entity is alive.
    #[inline(always)]
    pub fn remove<T: Component>(&mut self, entity: Entity) {
        let lane = self.lane::<T>();
        self.remove_in(lane, entity);
    }

    /// The entities are alive.
    #[inline]
    pub fn remove_stretch<T: Component>(&mut self, stretch: Stretch) {
        let lane = self.lane::<T>();
        self.remove_word_in(lane, stretch.word(), stretch.bits());
    }

    #[inline(always)]
    pub(super) fn remove_in(&mut self, lane: usize, entity: Entity) {
        let (word, bit) = locate(entity.index());
        self.remove_word_in(lane, word, 1 << bit);
    }

    #[inline(always)]
    fn remove_word_in(&mut self, number: usize, word: usize, bits: u64) {
        let lane = &mut self.lanes.values[number];
        if !lane.listed_removing {
            (lane.listed_removing, self.busy) = (true, true);
            self.removals.lanes.push(number);
        }
        if lane.listed_inserting {
            lane.inserting.remove_word(word, bits);
        }
        *lane.removing.occupy(word) |= bits;
    }

    /// The entity is alive.
    pub fn will_have<T: Component>(&self, storage: &Storage, entity: Entity) -> bool {
        self.will_have_in(
            self.lanes.get(TypeId::of::<T>()),
            storage,
            storage.id::<T>(),
            entity.index(),
        )
    }

    pub(super) fn will_have_in(
        &self,
        lane: Option<&Lane>,
        storage: &Storage,
        id: ComponentId,
        index: u32,
    ) -> bool {
        let in_round = self
            .round
            .changing
            .get(id.index())
            .filter(|_| id != ComponentId::NONE);
        match lane {
            Some(lane) if lane.inserting.contains(index) => true,
            Some(lane) if lane.removing.contains(index) => false,
            _ if in_round.is_some_and(|changing| changing.contains(index)) => {
                self.round.kind == Some(RoundKind::Insertion)
            }
            _ => storage.set(id).index().bits().contains(index),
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
        mem::swap(queued, &mut round.batch);
        for position in 0..round.batch.lanes.len() {
            let lane = &mut self.lanes.values[round.batch.lanes[position]];
            let id = lane.values().component(storage);
            round.components.push(id);
            match kind {
                RoundKind::Removal => {
                    lane.listed_removing = false;
                    mem::swap(&mut lane.removing, round.changing_mut(id));
                }
                RoundKind::Insertion => {
                    lane.listed_inserting = false;
                    mem::swap(&mut lane.inserting, round.changing_mut(id));
                    lane.values().begin_round();
                }
            }
        }
        if kind == RoundKind::Removal {
            let mut despawned = mem::take(round.changing_mut(ComponentId::NONE));
            for entity in &round.batch.entities {
                despawned.insert(entity.index());
            }
            *round.changing_mut(ComponentId::NONE) = despawned;
        }
    }

    /// The entities that this round spawns or despawns.
    pub fn round_entities(&self) -> &[Entity] {
        &self.round.batch.entities
    }

    /// The components that this round inserts or removes, each with the entities concerned.
    pub fn round_components(&self) -> impl Iterator<Item = (ComponentId, &Bits)> {
        self.round
            .components
            .iter()
            .map(|&id| (id, &self.round.changing[id.index()]))
    }

    /// Which of 64 entities gain or lose a component in this round.
    #[inline]
    pub fn changing(&self, id: ComponentId, word: usize) -> u64 {
        self.round
            .changing
            .get(id.index())
            .map_or(0, |bits| *bits.word(word))
    }

    /// Ends a removal round.
    pub fn drop_removed(&mut self, storage: &mut Storage) {
        for (id, losers) in self.round_components() {
            losers
                .words()
                .for_each(|(word, &bits)| storage.discard_word(id, word, bits));
        }
        let are_all_gone = self.round.batch.entities.len() >= MANY_DESPAWNS && {
            let words = self.round.changing_mut(ComponentId::NONE).words();
            words.fold(0, |left, (word, &bits)| {
                left | storage.evict_plain(word, bits)
            }) == 0
        };
        if !are_all_gone {
            for &entity in &self.round.batch.entities {
                storage.hierarchy.unlink(entity);
                storage.evict(entity);
            }
        }
        self.evicted.append(&mut self.round.batch.entities);
        self.end_round();
    }

    /// Ends an insertion round.
    pub fn store_inserted(&mut self, storage: &mut Storage, resources: &mut Resources) {
        let Round {
            batch,
            components,
            changing,
            ..
        } = &mut self.round;
        let wanted = |id: ComponentId| Wanted {
            indices: &changing[id.index()],
            entities: &self.entities,
        };

        while let Some(lane) = batch.factories.pop_front() {
            let values = self.lanes.values[lane].values();
            let id = values.component(storage);
            if let Err(error) = values.run_next_factory(wanted(id), resources) {
                self.errors.report(error);
            }
        }
        for entity in batch
            .entities
            .drain(..)
            .filter(|&entity| self.entities.is_alive(entity))
        {
            storage.admit(entity);
        }
        for (&lane, &id) in batch.lanes.iter().zip(&*components) {
            self.lanes.values[lane].values().store(wanted(id), storage);
        }
        for entity in self.evicted.drain(..) {
            self.entities.release(entity);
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
        round.batch.lanes.clear();
        round.kind = None;
    }

    /// Drops all that is queued for entities, except despawns: those have already taken effect.
    pub fn abandon_changes(&mut self, hierarchy: &Hierarchy) {
        for entity in mem::take(&mut self.insertions.entities) {
            self.despawn(entity, hierarchy);
        }
        // A destructor may panic, so the lanes stay on their lists until all are empty.
        for &number in self.insertions.lanes.iter().chain(&self.removals.lanes) {
            self.lanes.values[number].discard_queued();
        }
        self.insertions.factories.clear();
        for number in self
            .insertions
            .lanes
            .drain(..)
            .chain(self.removals.lanes.drain(..))
        {
            let lane = &mut self.lanes.values[number];
            (lane.listed_inserting, lane.listed_removing) = (false, false);
        }
    }

    /// Before a restore: drops all that is queued for entities, except changes to the transient
    /// components of those that are not `lost`. The queue then disagrees with the allocator, so no
    /// user code may run until that has been replaced.
    pub fn keep_transient_changes(&mut self, storage: &mut Storage, lost: &Bits) {
        let unborn = || self.insertions.entities.iter().map(|entity| entity.index());
        for &number in self.insertions.lanes.iter().chain(&self.removals.lanes) {
            let lane = &mut self.lanes.values[number];
            let id = lane.values().component(storage);
            if !storage.set(id).type_info().is_transient() {
                lane.discard_queued();
                self.insertions.factories.retain(|&lane| lane != number);
            }
            for index in lost.indices().chain(unborn()) {
                lane.inserting.remove(index);
                lane.removing.remove(index);
            }
        }
        self.insertions.entities.clear();
        self.removals.entities.clear();
        self.relations.clear();
    }

    pub fn shrink_to_fit(&mut self) {
        for lane in &mut self.lanes.values {
            lane.inserting.shrink_to_fit();
            lane.removing.shrink_to_fit();
            lane.values().shrink_to_fit();
        }
        for batch in [
            &mut self.insertions,
            &mut self.removals,
            &mut self.round.batch,
        ] {
            batch.entities.shrink_to_fit();
            batch.factories.shrink_to_fit();
        }
        self.round.changing.iter_mut().for_each(Bits::shrink_to_fit);
        self.evicted.shrink_to_fit();
    }
}
