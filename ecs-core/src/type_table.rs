//! Finds what belongs to a Rust type, for about the price of an array index.

use std::any::TypeId;
use std::hash::{Hash, Hasher};

/// Maps types to numbers.
///
/// A `TypeId` is already a hash, and a constant in generic code. Its bits are used as the array
/// index, so nothing is hashed at run time, and unlike a `static` per type it also works for generic
/// types. A type lies in one of two places, nearly always the first.
///
/// `NEAR` types can also lie in the table itself, where finding them takes no pointer and no mask.
/// That shortens the chain of loads before each change, which is most of its cost.
#[derive(Clone)]
pub(crate) struct TypeTable<const NEAR: usize> {
    near_types: [TypeId; NEAR],
    near_values: [u32; NEAR],
    /// A power of two long.
    entries: Box<[Entry]>,
    len: usize,
}

type Entry = (TypeId, u32);

enum Vacant {}

const VACANT: Entry = (TypeId::of::<Vacant>(), 0);

impl<const NEAR: usize> Default for TypeTable<NEAR> {
    fn default() -> Self {
        Self {
            near_types: [VACANT.0; NEAR],
            near_values: [0; NEAR],
            entries: Box::new([VACANT]),
            len: 0,
        }
    }
}

impl<const NEAR: usize> TypeTable<NEAR> {
    const ENTRIES_PER_TYPE: usize = 8;
    /// How many types a new one may displace before the table grows instead.
    const DISPLACEMENTS: usize = 16;

    #[inline(always)]
    pub fn get_near(&self, key: TypeId) -> Option<u32> {
        let near = bits_of(key) as usize % NEAR;
        (self.near_types[near] == key).then(|| self.near_values[near])
    }

    #[inline(always)]
    pub fn get(&self, key: TypeId) -> Option<u32> {
        self.get_near(key).or_else(|| self.get_far(key))
    }

    #[cold]
    #[inline(never)]
    fn get_far(&self, key: TypeId) -> Option<u32> {
        let at = |home| Some(self.entry(home)).filter(|it| it.0 == key);
        let [first, second] = self.homes(key);
        at(first).or_else(|| at(second)).map(|it| it.1)
    }

    /// Like `get`, with 0 for a type that is not here. It has no branch, so a loop that writes nothing
    /// can look the type up once.
    #[inline(always)]
    pub fn get_or_zero(&self, key: TypeId) -> u32 {
        let [first, second] = self.homes(key);
        let [first, second] = [self.entry(first), self.entry(second)];
        (first.1 * u32::from(first.0 == key)) | (second.1 * u32::from(second.0 == key))
    }

    #[inline(always)]
    fn entry(&self, home: usize) -> Entry {
        self.entries[home]
    }

    #[inline(always)]
    fn homes(&self, key: TypeId) -> [usize; 2] {
        let (bits, mask) = (bits_of(key), self.entries.len() - 1);
        [bits as usize & mask, (bits >> 32) as usize & mask]
    }

    /// Adds a type that is not in the table yet.
    pub fn insert(&mut self, key: TypeId, value: u32) {
        let near = bits_of(key) as usize % NEAR;
        if self.near_types[near] == VACANT.0 {
            (self.near_types[near], self.near_values[near]) = (key, value);
        }
        self.len += 1;
        while self.entries.len() < self.len * Self::ENTRIES_PER_TYPE {
            self.double();
        }
        self.place((key, value));
    }

    fn double(&mut self) {
        let larger = vec![VACANT; 2 * self.entries.len()].into();
        let old = std::mem::replace(&mut self.entries, larger);
        let types = old.into_iter().filter(|&entry| entry != VACANT);
        types.for_each(|entry| self.place(entry));
    }

    fn place(&mut self, mut entry: Entry) {
        let mut home = self.homes(entry.0)[0];
        for _ in 0..Self::DISPLACEMENTS {
            entry = std::mem::replace(&mut self.entries[home], entry);
            if entry == VACANT {
                return;
            }
            let [first, second] = self.homes(entry.0);
            home = if home == first { second } else { first };
        }
        self.double();
        self.place(entry);
    }
}

#[inline(always)]
fn bits_of(key: TypeId) -> u64 {
    let mut bits = RawBits(0);
    key.hash(&mut bits);
    bits.0
}

/// For keys that are hashes already.
#[derive(Default)]
pub(crate) struct RawBits(u64);

impl Hasher for RawBits {
    #[inline]
    fn write_u64(&mut self, bits: u64) {
        self.0 ^= bits;
    }

    fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.0 = self.0.rotate_left(8) ^ u64::from(byte);
        }
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}

/// One value for each type, in the order in which the types came.
pub(crate) struct TypeMap<V, const NEAR: usize = 8> {
    positions: TypeTable<NEAR>,
    pub values: Vec<V>,
}

impl<V, const NEAR: usize> Default for TypeMap<V, NEAR> {
    fn default() -> Self {
        Self {
            positions: TypeTable::default(),
            values: Vec::new(),
        }
    }
}

impl<V, const NEAR: usize> TypeMap<V, NEAR> {
    #[inline(always)]
    pub fn position(&self, key: TypeId) -> Option<usize> {
        self.positions.get(key).map(|position| position as usize)
    }

    #[inline]
    pub fn get(&self, key: TypeId) -> Option<&V> {
        self.values.get(self.position(key)?)
    }

    #[inline]
    pub fn get_mut(&mut self, key: TypeId) -> Option<&mut V> {
        let position = self.position(key)?;
        self.values.get_mut(position)
    }

    #[inline(always)]
    pub fn position_or_insert(&mut self, key: TypeId, make: impl FnOnce() -> V) -> usize {
        self.position(key).unwrap_or_else(|| self.push(key, make))
    }

    #[inline]
    pub fn get_or_insert(&mut self, key: TypeId, make: impl FnOnce() -> V) -> &mut V {
        let position = self.position_or_insert(key, make);
        &mut self.values[position]
    }

    #[cold]
    fn push(&mut self, key: TypeId, make: impl FnOnce() -> V) -> usize {
        let position = self.values.len();
        self.values.push(make());
        self.positions.insert(key, position as u32);
        position
    }
}
