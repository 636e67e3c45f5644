//! Change detection, with no counters.
//!
//! Each system that asks about a component has its own set of bits, and a write sets the entity's
//! bit for every such system but the writer. So it is exact, nothing can wrap around, and unchanged
//! regions are skipped like any other empty region.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use super::bits::{Bits, WORD_BITS, locate, span_mask};
use super::index::SparseIndex;
use super::shared_bits::SharedBits;
use super::upkeep::Upkeep;

/// Tells apart the systems of one world, in the order in which they were added. It is odd for those of the
/// simulation, which see no view entities.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SystemNumber(pub(crate) u64);

impl SystemNumber {
    /// Stands for code that is not a derived system.
    pub(crate) const OUTSIDE: Self = Self(0);

    /// For the system that is added as number `count`, from 1.
    pub(crate) fn new(count: u64, is_simulation: bool) -> Self {
        Self(2 * count + u64::from(is_simulation))
    }

    #[inline(always)]
    pub(crate) fn is_simulation(self) -> bool {
        self.0 & 1 != 0
    }

    /// Like `OUTSIDE`, for code that acts for this system.
    #[inline(always)]
    pub(crate) fn outside(self) -> Self {
        Self(self.0 & 1)
    }

    /// The observer behind `World::take_changed`, and the one behind `World::take_added`. They write
    /// nothing themselves.
    pub(crate) const fn host(kind: ChangeKind) -> Self {
        Self(u64::MAX - 1 - 2 * kind as u64)
    }

    /// The observer behind a `ChangeCursor`. No other token has this address while `token` exists.
    fn cursor(token: &Weak<()>) -> Self {
        // Odd, since a cursor follows only the simulation.
        Self((1 << 63 | token.as_ptr().addr() as u64 >> 1) | 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ChangeKind {
    Added,
    Changed,
}

/// The systems that observe one component.
#[derive(Debug, Default)]
pub struct Changes {
    /// Sorted by system and kind.
    observers: Vec<Observer>,
    /// The tokens of the cursors among them.
    cursors: Vec<Weak<()>>,
    /// For a component that is indexed.
    pub(crate) upkeep: Option<Box<Upkeep>>,
}

#[derive(Debug)]
struct Observer {
    system: SystemNumber,
    kind: ChangeKind,
    /// What happened since the system's last update began.
    pending: SharedBits,
    /// What its current update sees. Empty between updates.
    visible: Bits,
    /// For a host's observer: whether its list has been taken during a tick. From then on the list
    /// decides the simulation's future.
    is_simulation: bool,
}

impl Changes {
    pub(super) fn new(is_indexed: bool) -> Self {
        Self {
            upkeep: is_indexed.then(Box::default),
            ..Self::default()
        }
    }

    /// Notes for the index alone that values have gone, or have been restored.
    #[inline(always)]
    pub(super) fn record_for_index(&mut self, word: usize, bits: u64) {
        if let Some(upkeep) = &mut self.upkeep {
            std::hint::cold_path();
            upkeep.mark(word, bits);
        }
    }

    /// Starts to record for a system, unless it has started. To the system, all that is present is new.
    pub(crate) fn observe(
        &mut self,
        system: SystemNumber,
        kind: ChangeKind,
        present: &SparseIndex,
    ) {
        let Err(position) = self.position(system, kind) else {
            return;
        };
        let mut pending = SharedBits::default();
        for (word, &bits) in present.bits().words() {
            pending.insert(word, bits);
        }
        self.observers.insert(
            position,
            Observer {
                system,
                kind,
                pending,
                visible: Bits::default(),
                is_simulation: false,
            },
        );
    }

    pub(super) fn observers(&self) -> impl Iterator<Item = (SystemNumber, ChangeKind)> {
        self.observers.iter().map(|it| (it.system, it.kind))
    }

    /// Notes that the host's list of this kind belongs to the simulation.
    pub(super) fn give_to_simulation(&mut self, kind: ChangeKind) {
        (self.observers_mut(SystemNumber::host(kind))).for_each(|it| it.is_simulation = true);
    }

    /// Whether the host's list of this kind belongs to the simulation, if there is such a list.
    pub(super) fn is_of_simulation(&self, kind: ChangeKind) -> Option<bool> {
        Some(self.observer(SystemNumber::host(kind), kind)?.is_simulation)
    }

    /// Makes `entities` the host's list of this kind, and gives it to the simulation. With `None`,
    /// all that is present is new, as for a list that was never taken.
    pub(super) fn restore_list(
        &mut self,
        kind: ChangeKind,
        present: &SparseIndex,
        entities: Option<&Bits>,
    ) {
        let host = SystemNumber::host(kind);
        self.observe(host, kind, present);
        for observer in self.observers_mut(host) {
            observer.is_simulation = true;
            observer.pending.drain(|_, _| {});
            observer
                .pending
                .extend(entities.unwrap_or(present.bits()), present);
        }
    }

    /// Gives each observer its `pending` changes back, or else shows it all that is `present` as changed.
    /// What a restore adds has been recorded as any insertion is.
    pub(super) fn restore<'p>(
        &mut self,
        present: &SparseIndex,
        pending: impl Fn(SystemNumber, ChangeKind) -> Option<&'p Bits>,
    ) {
        // The simulation's lists are left to `restore_list`.
        for observer in self.observers.iter_mut().filter(|it| !it.is_simulation) {
            if let Some(saved) = pending(observer.system, observer.kind) {
                observer.visible.clear();
                observer.pending.drain(|_, _| {});
                observer.pending.extend(saved, present);
            } else if observer.kind == ChangeKind::Changed {
                observer.pending.extend(present.bits(), present);
            }
        }
    }

    /// Also forgets the cursors that have been dropped. One that is new here gets a new token, which
    /// ends what another world has recorded for it.
    pub(super) fn observer_of_cursor(&mut self, token: &mut Arc<()>) -> SystemNumber {
        for dropped in self.cursors.extract_if(.., |it| it.strong_count() == 0) {
            (self.observers).retain(|it| it.system != SystemNumber::cursor(&dropped));
        }
        if !(self.cursors.iter()).any(|it| it.as_ptr() == Arc::as_ptr(token)) {
            *token = Arc::new(());
            self.cursors.push(Arc::downgrade(token));
        }
        SystemNumber::cursor(&Arc::downgrade(token))
    }

    /// Moves what is pending for a cursor's observer to `bits`.
    pub(super) fn drain_into(&mut self, observer: SystemNumber, bits: &mut Bits) {
        for it in self.observers_mut(observer) {
            (it.pending).drain(|word, pending| *bits.occupy(word) |= pending);
        }
    }

    pub(crate) fn forget(&mut self, system: SystemNumber) {
        self.observers.retain(|observer| observer.system != system);
    }

    pub(crate) fn begin_update(&mut self, system: SystemNumber) {
        for it in self.observers_mut(system) {
            (it.pending).drain(|word, bits| *it.visible.occupy(word) |= bits);
        }
    }

    pub(crate) fn end_update(&mut self, system: SystemNumber) {
        self.observers_mut(system)
            .for_each(|observer| observer.visible.clear());
    }

    fn observers_mut(&mut self, system: SystemNumber) -> impl Iterator<Item = &mut Observer> {
        let start = self.observers.partition_point(|it| it.system < system);
        (self.observers[start..].iter_mut()).take_while(move |it| it.system == system)
    }

    /// May hold bits of entities that have since lost the component.
    #[inline]
    pub(crate) fn visible(&self, system: SystemNumber, kind: ChangeKind) -> Option<&Bits> {
        self.observer(system, kind)
            .map(|observer| &observer.visible)
    }

    /// One word of what the system's next update will see.
    pub(crate) fn upcoming(&self, system: SystemNumber, kind: ChangeKind, word: usize) -> u64 {
        let Some(observer) = self.observer(system, kind) else {
            return 0;
        };
        observer.visible.word(word)
            | observer
                .pending
                .atomic(word)
                .map_or(0, |it| it.load(Relaxed))
    }

    #[inline]
    fn observer(&self, system: SystemNumber, kind: ChangeKind) -> Option<&Observer> {
        Some(&self.observers[self.position(system, kind).ok()?])
    }

    #[inline]
    fn position(&self, system: SystemNumber, kind: ChangeKind) -> Result<usize, usize> {
        (self.observers).binary_search_by_key(&(system, kind), |it| (it.system, it.kind))
    }

    /// All that the system's next update will see, in a time that follows how much that is.
    pub(super) fn copy_upcoming(
        &self,
        (system, kind): (SystemNumber, ChangeKind),
        present: &SparseIndex,
        copy: &mut Bits,
    ) {
        copy.clear();
        let mut add = |word, bits: u64| {
            let bits = bits & present.word(word);
            if bits != 0 {
                *copy.occupy(word) |= bits;
            }
        };
        if let Some(observer) = self.observer(system, kind) {
            observer.visible.for_each_word(&mut add);
            observer.pending.for_each_word(&mut add);
        }
    }

    #[inline(always)]
    pub(super) fn is_observed(&self) -> bool {
        !self.observers.is_empty() || self.upkeep.is_some()
    }

    pub(super) fn record_insertion(&mut self, word: usize, bits: u64, is_new: bool) {
        self.record_for_index(word, bits);
        for observer in &mut self.observers {
            if is_new || observer.kind == ChangeKind::Changed {
                observer.pending.insert(word, bits);
            }
        }
    }

    #[inline]
    fn record_write(&self, writer: SystemNumber, word: usize, bits: u64) {
        if let Some(upkeep) = &self.upkeep {
            upkeep.mark_shared(word, bits);
        }
        for observer in &self.observers {
            if observer.kind == ChangeKind::Changed && observer.system != writer {
                observer.pending.insert_shared(word, bits);
            }
        }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let bytes =
            |observer: &Observer| observer.pending.heap_bytes() + observer.visible.heap_bytes();
        self.observers.iter().map(bytes).sum()
    }
}

/// Where to record that one system wrote one entity's component.
#[derive(Clone, Copy, Debug)]
pub struct Mark<'w> {
    pub(crate) changes: &'w Changes,
    pub(crate) writer: SystemNumber,
    pub(crate) index: u32,
}

impl Mark<'_> {
    /// Records writes to `len` consecutive entities, starting with this one.
    #[inline]
    pub(crate) fn record(mut self, mut len: u32) {
        while len > 0 {
            let (word, bit) = locate(self.index);
            let in_word = len.min(WORD_BITS - bit);
            self.changes
                .record_write(self.writer, word, span_mask(bit, in_word));
            self.index += in_word;
            len -= in_word;
        }
    }
}

/// Mutable access to a tracked component. Reading through it is free; writing marks it as changed.
///
/// ```
/// use ecs_core::{Component, World};
///
/// #[derive(Component, PartialEq)]
/// #[component(track)]
/// struct Level(u32);
///
/// let mut world = World::new();
/// let hero = world.spawn(Level(1));
/// world.take_changed::<Level>();
///
/// world.get_mut::<Level>(hero).unwrap().set_if_different(Level(1));
/// assert!(world.take_changed::<Level>().is_empty());
/// world.get_mut::<Level>(hero).unwrap().0 += 1;
/// assert_eq!(world.take_changed::<Level>(), [hero]);
/// ```
pub struct Mut<'w, T> {
    value: &'w mut T,
    mark: Mark<'w>,
}

impl<'w, T> Mut<'w, T> {
    #[inline(always)]
    pub(super) fn new(value: &'w mut T, mark: Mark<'w>) -> Self {
        Self { value, mark }
    }

    /// Stores `value` if it differs from the present one, and returns whether it did.
    pub fn set_if_different(&mut self, value: T) -> bool
    where
        T: PartialEq,
    {
        let differs = *self.value != value;
        if differs {
            **self = value;
        }
        differs
    }

    /// Marks the component as changed, and gives up the guard for a plain reference.
    pub fn into_inner(self) -> &'w mut T {
        self.mark.record(1);
        self.value
    }
}

impl<T> Deref for Mut<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.value
    }
}

impl<T> DerefMut for Mut<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        self.mark.record(1);
        self.value
    }
}

impl<T: fmt::Debug> fmt::Debug for Mut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}
