//! The insertions and removals that are queued for each component type.
//!
//! Invariant: the queue under a component's `TypeId` is a `TypedQueue` of that component, and the one under
//! a flag's key, which is no component's, is of `Flag`. A queue has a value or a factory for each bit of
//! `inserting`.

#![allow(unsafe_code, reason = "see the invariant above")]

use std::any::{Any, TypeId};
use std::collections::{HashMap, VecDeque};
use std::mem;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use super::factory::Factory;
use crate::entity::{Allocator, Entity};
use crate::error::Result;
use crate::resource::Resources;
use crate::storage::{Component, ComponentId, Flag, SparseSet, SplitBits, Storage, TypeInfo};
use crate::type_table::TypeMap;

/// Queues are numbered in the order in which their types came.
#[derive(Default)]
pub(super) struct ComponentQueues {
    by_type: TypeMap<Box<ComponentQueue>, 128>,
    /// Run-time types have no `TypeId` to be found by.
    by_name: HashMap<String, usize>,
}

impl ComponentQueues {
    /// The queue for `T` and its number. `runtime` is the type, if it is a run-time one whose values are
    /// all a `T`.
    #[inline(always)]
    pub fn of<T: Component>(
        &mut self,
        runtime: Option<&Arc<TypeInfo>>,
    ) -> (usize, &mut TypedQueue<T>) {
        let number = match runtime {
            None => (self.by_type).position_or_insert(TypeId::of::<T>(), || {
                TypedQueue::<T>::new(SparseSet::new::<T>())
            }),
            Some(info) => self.of_runtime_type::<T>(info),
        };
        // SAFETY: the queue exists. It is of `T`, by the invariant or by the check in `of_runtime_type`.
        // Checks here would be a fifth of a command's instructions.
        let queue = unsafe {
            let queue = &raw mut **self.by_type.values.get_unchecked_mut(number);
            &mut *queue.cast::<TypedQueue<T>>()
        };
        (number, queue)
    }

    fn of_runtime_type<T: Component>(&mut self, info: &Arc<TypeInfo>) -> usize {
        let number = self.find_or_add(info, |it| {
            TypedQueue::<T>::new(SparseSet::described::<T>(it))
        });
        assert!((self[number].values() as &dyn Any).is::<Values<T>>());
        number
    }

    fn find_or_add(
        &mut self,
        info: &Arc<TypeInfo>,
        new: fn(Arc<TypeInfo>) -> Box<ComponentQueue>,
    ) -> usize {
        self.find_runtime_type(info).unwrap_or_else(|| {
            let queues = &mut self.by_type.values;
            queues.push(new(info.clone()));
            self.by_name.insert(info.name.to_string(), queues.len() - 1);
            queues.len() - 1
        })
    }

    /// Like `of`, for the flag of this set.
    #[inline]
    pub fn of_flag(&mut self, set: &SparseSet) -> (usize, &mut TypedQueue<Flag>) {
        assert!(set.is_flag());
        let new = || TypedQueue::<Flag>::new(set.empty_like()) as _;
        let number = self.by_type.position_or_insert(set.type_info().key(), new);
        let queue = &raw mut self[number];
        // SAFETY: the invariant.
        (number, unsafe { &mut *queue.cast() })
    }

    #[inline]
    pub fn find(&self, component: TypeId) -> Option<usize> {
        self.by_type.position(component)
    }

    pub fn find_runtime_type(&self, info: &TypeInfo) -> Option<usize> {
        self.by_name.get(&*info.name).copied()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut ComponentQueue> {
        self.by_type.values.iter_mut().map(|queue| &mut **queue)
    }
}

impl Index<usize> for ComponentQueues {
    type Output = ComponentQueue;

    #[inline]
    fn index(&self, number: usize) -> &ComponentQueue {
        &self.by_type.values[number]
    }
}

impl IndexMut<usize> for ComponentQueues {
    #[inline]
    fn index_mut(&mut self, number: usize) -> &mut ComponentQueue {
        &mut *self.by_type.values[number]
    }
}

/// What is queued for one component type.
///
/// The bits say what will happen, and the values merely follow them: to cancel an insertion is to
/// clear its bit.
pub(super) struct ComponentQueue<V: ?Sized = dyn AnyValues> {
    pub inserting: SplitBits,
    pub removing: SplitBits,
    /// Whether the queue has this one on its list of those with insertions, and with removals.
    pub listed_inserting: bool,
    pub listed_removing: bool,
    /// An empty set of this queue's type. Describing a type runs user code, which must not panic
    /// while a round is being taken from the queue.
    pub blank: SparseSet,
    /// The world's set of this type, once that has been looked up. A world never loses a set.
    id: Option<ComponentId>,
    values: V,
}

pub(super) type TypedQueue<T> = ComponentQueue<Values<T>>;

impl<T: Component> TypedQueue<T> {
    fn new(blank: SparseSet) -> Box<Self> {
        Box::new(Self {
            inserting: SplitBits::default(),
            removing: SplitBits::default(),
            listed_inserting: false,
            listed_removing: false,
            blank,
            id: None,
            values: Values {
                queued: Queued {
                    values: Vec::new(),
                    factories: VecDeque::new(),
                },
                values: Vec::new(),
                factories: VecDeque::new(),
                made: VecDeque::new(),
                stored: 0,
                is_reversed: false,
                has_factories: false,
            },
        })
    }

    #[inline(always)]
    pub fn push(&mut self, entity: Entity, value: T) {
        self.values.queued.values.push((entity, value));
        self.inserting.insert(entity.index());
    }

    #[inline(always)]
    pub fn remove(&mut self, word: usize, bits: u64) {
        if self.listed_inserting && self.inserting.word(word) & bits != 0 {
            cancel(&mut self.inserting, word, bits);
        }
        *self.removing.occupy(word) |= bits;
    }

    pub fn push_factory(&mut self, entity: Entity, factory: Factory) {
        let Queued { values, factories } = &mut self.values.queued;
        factories.push_back((values.len(), entity, factory));
        self.inserting.insert(entity.index());
    }
}

impl ComponentQueue {
    pub fn values(&mut self) -> &mut dyn AnyValues {
        &mut self.values
    }

    #[inline]
    pub fn component(&mut self, storage: &mut Storage) -> ComponentId {
        *(self.id).get_or_insert_with(|| storage.register_like(&self.blank))
    }

    pub fn discard_queued(&mut self) {
        self.inserting.clear();
        self.removing.clear();
        self.values.discard_queued();
    }

    /// Like `discard_queued`, but keeps what is queued for view entities.
    pub fn discard_simulation(&mut self) {
        self.inserting.simulation.clear();
        self.removing.simulation.clear();
        self.values.discard_simulation();
    }
}

pub(super) struct Values<T> {
    queued: Queued<T>,
    // The rest belongs to the round in progress.
    /// Last first, if `is_reversed`.
    values: Vec<(Entity, T)>,
    factories: VecDeque<Between<Factory>>,
    made: VecDeque<Between<T>>,
    /// How many of the round's `values` have been taken out.
    stored: usize,
    is_reversed: bool,
    has_factories: bool,
}

struct Queued<T> {
    values: Vec<(Entity, T)>,
    factories: VecDeque<Between<Factory>>,
}

/// With the number of plain values that were queued before it, since the later value wins.
type Between<T> = (usize, Entity, T);

/// The insertions of a round that still hold: not cancelled, and not for an entity that has died.
#[derive(Clone, Copy)]
pub(super) struct Wanted<'a> {
    pub indices: &'a SplitBits,
    pub entities: &'a Allocator,
    /// Whether no despawn is waiting, so that the residents are exactly the living.
    pub is_settled: bool,
}

impl Wanted<'_> {
    #[inline(always)]
    fn contains(self, entity: Entity) -> bool {
        self.indices.contains(entity.index()) && self.entities.is_alive(entity)
    }
}

/// The typed half of a component's queue. If user code panics in a method, calling it again finishes the work.
pub(super) trait AnyValues: Any + Send {
    fn begin_round(&mut self);
    fn run_next_factory(&mut self, wanted: Wanted, resources: &mut Resources) -> Result;
    fn store(&mut self, id: ComponentId, wanted: Wanted, storage: &mut Storage);
    fn discard_queued(&mut self);
    fn discard_simulation(&mut self);
    fn shrink_to_fit(&mut self);
}

impl<T: Component> AnyValues for Values<T> {
    fn begin_round(&mut self) {
        // The two trade their memory.
        mem::swap(&mut self.values, &mut self.queued.values);
        (self.stored, self.is_reversed) = (0, false);
        self.has_factories = !self.queued.factories.is_empty();
        if self.has_factories {
            mem::swap(&mut self.queued.factories, &mut self.factories);
        }
    }

    fn run_next_factory(&mut self, wanted: Wanted, resources: &mut Resources) -> Result {
        if let Some((position, entity, factory)) = self.factories.pop_front()
            && wanted.contains(entity)
        {
            self.made
                .push_back((position, entity, factory.run(resources)?));
        }
        Ok(())
    }

    fn store(&mut self, id: ComponentId, wanted: Wanted, storage: &mut Storage) {
        let has_view = wanted.indices.has_view();
        let is_untouched = !self.is_reversed && !self.values.is_empty() && !self.has_factories;
        if wanted.is_settled
            && is_untouched
            && !has_view
            // SAFETY: a bit is set only with a value or a factory, and all the values are still here.
            && unsafe { storage.overwrite(id, &mut self.values, &wanted.indices.simulation) }
        {
            return;
        }
        if !mem::replace(&mut self.is_reversed, true) {
            self.values.reverse();
        }
        if has_view {
            return self.store_in_halves(id, wanted, storage);
        }
        let mut set = storage.writer_of::<T>(id);
        while let Some((entity, value)) = self.next_value() {
            if wanted.contains(entity) {
                set.insert(entity.index(), value);
            }
        }
    }

    fn discard_queued(&mut self) {
        // In this order, a panic in a factory's destructor leaves no value that nothing wants.
        self.queued.values.clear();
        self.queued.factories.clear();
    }

    fn discard_simulation(&mut self) {
        let Queued { values, factories } = &mut self.queued;
        if factories.is_empty() {
            return values.retain(|(entity, _)| entity.is_view());
        }
        // Factories count what is before them, so these keep their places, for nobody.
        let owners = factories.iter_mut().map(|it| &mut it.1);
        for owner in owners.chain(values.iter_mut().map(|it| &mut it.0)) {
            if !owner.is_view() {
                *owner = Entity::DANGLING;
            }
        }
    }

    fn shrink_to_fit(&mut self) {
        self.queued.values.shrink_to_fit();
        free_if_empty(&mut self.queued.factories);
        self.values.shrink_to_fit();
        free_if_empty(&mut self.factories);
        free_if_empty(&mut self.made);
    }
}

impl<T: Component> Values<T> {
    #[cold]
    fn store_in_halves(&mut self, id: ComponentId, wanted: Wanted, storage: &mut Storage) {
        while let Some((entity, value)) = self.next_value() {
            if wanted.contains(entity) {
                storage.change_half(entity, |half, it| {
                    half.writer_of(id).insert_out_of_line(it.index(), value)
                });
            }
        }
    }

    /// The values of the round, plain and made, in the order queued.
    #[inline(always)]
    fn next_value(&mut self) -> Option<(Entity, T)> {
        if let Some((_, entity, value)) = self.made.pop_front_if(|it| it.0 <= self.stored) {
            return Some((entity, value));
        }
        self.stored += 1;
        self.values.pop()
    }
}

/// A deque's `shrink_to_fit` would be compiled for each component type, and these hold items only for a moment.
fn free_if_empty<T>(items: &mut VecDeque<T>) {
    if items.is_empty() {
        *items = VecDeque::new();
    }
}

#[cold]
fn cancel(inserting: &mut SplitBits, word: usize, bits: u64) {
    inserting.remove_word(word, bits);
}
