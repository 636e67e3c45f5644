//! Finds what belongs to a Rust type, for about the price of an array index.

use std::any::TypeId;
use std::hash::{Hash, Hasher};

/// Maps types to small values.
///
/// A `TypeId` is already a hash, and a constant in generic code. Its low bits are used as the
/// array index, so nothing is hashed at run time, and unlike a `static` per type it also works for
/// generic types. The table is kept sparse so that the first probe nearly always decides.
#[derive(Clone)]
pub(crate) struct TypeTable<V> {
    /// A power of two long, and never full.
    entries: Box<[Option<(TypeId, V)>]>,
    len: usize,
}

impl<V: Copy> Default for TypeTable<V> {
    fn default() -> Self {
        Self {
            entries: Box::new([None]),
            len: 0,
        }
    }
}

impl<V: Copy> TypeTable<V> {
    const ENTRIES_PER_TYPE: usize = 8;

    #[inline]
    pub fn get(&self, key: TypeId) -> Option<V> {
        let mut probe = home(key);
        loop {
            let (found, value) = self.entries[probe & (self.entries.len() - 1)]?;
            if found == key {
                return Some(value);
            }
            probe = probe.wrapping_add(1);
        }
    }

    /// Adds a type that is not in the table yet.
    pub fn insert(&mut self, key: TypeId, value: V) {
        self.len += 1;
        let wanted = (self.len * Self::ENTRIES_PER_TYPE).next_power_of_two();
        if wanted > self.entries.len() {
            let old = std::mem::replace(&mut self.entries, vec![None; wanted].into());
            for (key, value) in old.into_iter().flatten() {
                self.place(key, value);
            }
        }
        self.place(key, value);
    }

    fn place(&mut self, key: TypeId, value: V) {
        let mask = self.entries.len() - 1;
        let mut probe = home(key) & mask;
        while self.entries[probe].is_some() {
            probe = (probe + 1) & mask;
        }
        self.entries[probe] = Some((key, value));
    }
}

#[inline]
fn home(key: TypeId) -> usize {
    let mut bits = RawBits(0);
    key.hash(&mut bits);
    bits.finish() as usize
}

struct RawBits(u64);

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
pub(crate) struct TypeMap<V> {
    positions: TypeTable<u32>,
    pub values: Vec<V>,
}

impl<V> Default for TypeMap<V> {
    fn default() -> Self {
        Self {
            positions: TypeTable::default(),
            values: Vec::new(),
        }
    }
}

impl<V> TypeMap<V> {
    #[inline]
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

    #[inline]
    pub fn position_or_insert(&mut self, key: TypeId, make: impl FnOnce() -> V) -> usize {
        self.position(key).unwrap_or_else(|| self.push(key, make()))
    }

    #[inline]
    pub fn get_or_insert(&mut self, key: TypeId, make: impl FnOnce() -> V) -> &mut V {
        let position = self.position_or_insert(key, make);
        &mut self.values[position]
    }

    #[cold]
    fn push(&mut self, key: TypeId, value: V) -> usize {
        let position = self.values.len();
        self.values.push(value);
        self.positions.insert(key, position as u32);
        position
    }
}
