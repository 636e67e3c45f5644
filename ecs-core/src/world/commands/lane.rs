use std::any::TypeId;
use std::collections::VecDeque;
use std::mem;

use crate::entity::{Allocator, Entity};
use crate::error::Result;
use crate::storage::bits::Bits;
use crate::storage::{Component, ComponentId, SparseSet, Storage};
use crate::world::resources::Resources;

pub(crate) type Factory<T> = Box<dyn FnOnce(&mut Resources) -> Result<T> + Send>;

/// What is queued for one component type.
///
/// The bits say what will happen, and the values merely follow them: to cancel an insertion is to
/// clear its bit.
pub(super) struct Lane {
    pub inserting: Bits,
    pub removing: Bits,
    /// Whether the queue has this lane on its list of those with insertions, and with removals.
    pub listed_inserting: bool,
    pub listed_removing: bool,
    /// Invariant: a `Values<T>` for this `T`.
    values: Box<dyn AnyValues>,
    value_type: TypeId,
}

impl Lane {
    pub fn new<T: Component>() -> Self {
        Self::of::<T>(None)
    }

    pub fn of<T: Component>(runtime: Option<SparseSet>) -> Self {
        Self {
            inserting: Bits::default(),
            removing: Bits::default(),
            listed_inserting: false,
            listed_removing: false,
            values: Box::new(Values::<T> {
                runtime,
                queued: VecDeque::new(),
                taken: VecDeque::new(),
            }),
            value_type: TypeId::of::<T>(),
        }
    }

    pub fn values(&mut self) -> &mut dyn AnyValues {
        &mut *self.values
    }

    pub fn discard_queued(&mut self) {
        self.inserting.clear();
        self.removing.clear();
        self.values.discard_queued();
    }

    /// Queues an insertion, and returns its position among the lane's.
    #[inline(always)]
    pub fn push<T: Component>(&mut self, entity: Entity, value: Value<T>) -> usize {
        assert!(self.value_type == TypeId::of::<T>());
        // SAFETY: checked just now. A downcast would make a virtual call for each command.
        let queued = unsafe { &mut (*(&raw mut *self.values).cast::<Values<T>>()).queued };
        queued.push_back((entity, value));
        self.inserting.insert(entity.index());
        queued.len() - 1
    }
}

pub(super) enum Value<T> {
    Ready(T),
    Unmade(Factory<T>),
    Failed,
}

struct Values<T> {
    /// An empty set of the run-time type that this lane is for, if it is for one.
    runtime: Option<SparseSet>,
    queued: VecDeque<(Entity, Value<T>)>,
    /// The insertions of the round in progress.
    taken: VecDeque<(Entity, Value<T>)>,
}

/// The insertions of a round that still hold: not cancelled, and not for an entity that has died.
#[derive(Clone, Copy)]
pub(super) struct Wanted<'a> {
    pub indices: &'a Bits,
    pub entities: &'a Allocator,
}

impl Wanted<'_> {
    #[inline(always)]
    fn contains(self, entity: Entity) -> bool {
        self.indices.contains(entity.index()) && self.entities.is_alive(entity)
    }
}

/// The typed half of a lane. If user code panics in a method, calling it again finishes the work.
pub(super) trait AnyValues: Send {
    fn component(&self, storage: &mut Storage) -> ComponentId;
    fn begin_round(&mut self);
    fn run_factory(&mut self, position: usize, wanted: Wanted, resources: &mut Resources)
    -> Result;
    fn store(&mut self, wanted: Wanted, storage: &mut Storage);
    fn discard_queued(&mut self);
    fn shrink_to_fit(&mut self);
}

impl<T: Component> AnyValues for Values<T> {
    fn component(&self, storage: &mut Storage) -> ComponentId {
        match &self.runtime {
            Some(set) => storage.register_like(set),
            None => storage.register::<T>(),
        }
    }

    fn begin_round(&mut self) {
        mem::swap(&mut self.queued, &mut self.taken);
    }

    fn run_factory(
        &mut self,
        position: usize,
        wanted: Wanted,
        resources: &mut Resources,
    ) -> Result {
        let (entity, value) = &mut self.taken[position];
        if let Value::Unmade(factory) = mem::replace(value, Value::Failed)
            && wanted.contains(*entity)
        {
            *value = Value::Ready(factory(resources)?);
        }
        Ok(())
    }

    fn store(&mut self, wanted: Wanted, storage: &mut Storage) {
        let id = self.component(storage);
        let mut set = storage.writer_of::<T>(id);
        // In a loop this short the cache misses overlap. Below, each would be waited for in turn.
        self.taken
            .iter()
            .for_each(|(entity, _)| set.prefetch(entity.index()));
        while let Some((entity, value)) = self.taken.pop_front() {
            if let Value::Ready(value) = value
                && wanted.contains(entity)
            {
                set.insert(entity.index(), value);
            }
        }
    }

    fn discard_queued(&mut self) {
        self.queued.clear();
    }

    fn shrink_to_fit(&mut self) {
        self.queued.shrink_to_fit();
        self.taken.shrink_to_fit();
    }
}
