//! The insertions and removals that are queued for one component type.
//!
//! Invariant: `values` is a `Values<T>` for the `T` whose id is `value_type`.

#![allow(unsafe_code, reason = "see the invariant above")]

use std::any::TypeId;
use std::collections::VecDeque;
use std::mem;

use crate::entity::{Allocator, Entity};
use crate::error::Result;
use crate::resource::Resources;
use crate::storage::bits::Bits;
use crate::storage::{Component, ComponentId, SparseSet, Storage};

pub(crate) type Factory<T> = Box<dyn FnOnce(&mut Resources) -> Result<T> + Send>;

/// What is queued for one component type.
///
/// The bits say what will happen, and the values merely follow them: to cancel an insertion is to
/// clear its bit.
pub(super) struct ComponentQueue {
    pub inserting: Bits,
    pub removing: Bits,
    /// Whether the queue has this one on its list of those with insertions, and with removals.
    pub listed_inserting: bool,
    pub listed_removing: bool,

    values: Box<dyn AnyValues>,
    value_type: TypeId,
}

impl ComponentQueue {
    pub fn new<T: Component>(blank: SparseSet) -> Self {
        Self {
            inserting: Bits::default(),
            removing: Bits::default(),
            listed_inserting: false,
            listed_removing: false,
            values: Box::new(Values::<T> {
                blank,
                queued: Insertions::default(),
                taken: Insertions::default(),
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

    #[inline(always)]
    pub fn push<T: Component>(&mut self, entity: Entity, value: T) {
        self.queued::<T>().values.push_back((entity, Some(value)));
        self.inserting.insert(entity.index());
    }

    pub fn push_factory<T: Component>(&mut self, entity: Entity, factory: Factory<T>) {
        let Insertions { values, factories } = self.queued::<T>();
        factories.push_back((values.len(), factory));
        values.push_back((entity, None));
        self.inserting.insert(entity.index());
    }

    #[inline(always)]
    fn queued<T: Component>(&mut self) -> &mut Insertions<T> {
        assert!(self.value_type == TypeId::of::<T>());
        // SAFETY: checked just now. A downcast would make a virtual call for each command.
        unsafe { &mut (*(&raw mut *self.values).cast::<Values<T>>()).queued }
    }
}

struct Values<T> {
    /// An empty set of this queue's type. Describing a type runs user code, which must not panic
    /// while a round is being taken from the queue.
    blank: SparseSet,
    queued: Insertions<T>,
    /// Those of the round in progress.
    taken: Insertions<T>,
}

struct Insertions<T> {
    /// `None` until its factory has made it.
    values: VecDeque<(Entity, Option<T>)>,
    /// With the position of the value that each makes.
    factories: VecDeque<(usize, Factory<T>)>,
}

impl<T> Default for Insertions<T> {
    fn default() -> Self {
        Self {
            values: VecDeque::new(),
            factories: VecDeque::new(),
        }
    }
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

/// The typed half of a component's queue. If user code panics in a method, calling it again finishes the work.
pub(super) trait AnyValues: Send {
    fn component(&self, storage: &mut Storage) -> ComponentId;
    fn begin_round(&mut self);
    fn run_next_factory(&mut self, wanted: Wanted, resources: &mut Resources) -> Result;
    fn store(&mut self, wanted: Wanted, storage: &mut Storage);
    fn discard_queued(&mut self);
    fn shrink_to_fit(&mut self);
}

impl<T: Component> AnyValues for Values<T> {
    fn component(&self, storage: &mut Storage) -> ComponentId {
        storage.register_like(&self.blank)
    }

    fn begin_round(&mut self) {
        mem::swap(&mut self.queued, &mut self.taken);
    }

    fn run_next_factory(&mut self, wanted: Wanted, resources: &mut Resources) -> Result {
        if let Some((position, factory)) = self.taken.factories.pop_front()
            && let (entity, value) = &mut self.taken.values[position]
            && wanted.contains(*entity)
        {
            *value = Some(factory(resources)?);
        }
        Ok(())
    }

    fn store(&mut self, wanted: Wanted, storage: &mut Storage) {
        let id = self.component(storage);
        let mut set = storage.writer_of::<T>(id);
        // In a loop this short the cache misses overlap. Below, each would be waited for in turn.
        for (entity, _) in &self.taken.values {
            set.prefetch(entity.index());
        }
        while let Some((entity, value)) = self.taken.values.pop_front() {
            if let Some(value) = value
                && wanted.contains(entity)
            {
                set.insert(entity.index(), value);
            }
        }
    }

    fn discard_queued(&mut self) {
        self.queued.factories.clear();
        self.queued.values.clear();
    }

    fn shrink_to_fit(&mut self) {
        for Insertions { values, factories } in [&mut self.queued, &mut self.taken] {
            values.shrink_to_fit();
            factories.shrink_to_fit();
        }
    }
}
