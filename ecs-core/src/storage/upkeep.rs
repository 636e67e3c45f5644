//! Which entities an index has to look at again, and a place for its table.

use std::any::Any;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use super::bits::Bits;
use super::shared_bits::SharedBits;
use crate::util::opaque_debug;

#[derive(Default)]
pub(crate) struct Upkeep {
    /// Whose value has come, gone or been written.
    stale: SharedBits,
    is_stale: AtomicBool,
    /// Made by the first lookup. Readers on several threads may each be the first after a write.
    table: Mutex<Option<Arc<dyn Any + Send + Sync>>>,
}

opaque_debug!(Upkeep);

impl Upkeep {
    #[inline(never)]
    pub(super) fn mark(&mut self, word: usize, bits: u64) {
        self.stale.insert(word, bits);
        *self.is_stale.get_mut() = true;
    }

    #[inline]
    pub(super) fn mark_shared(&self, word: usize, bits: u64) {
        self.stale.insert_shared(word, bits);
        // Threads that only read the flag do not fight over it.
        if !self.is_stale.load(Relaxed) {
            self.is_stale.store(true, Relaxed);
        }
    }

    /// The table, after `update` has seen each word in which it is stale. Nothing may be writing the
    /// component.
    pub fn table<T: Any + Default + Send + Sync>(
        &self,
        present: &Bits,
        update: impl Fn(&mut T, usize, u64),
    ) -> Arc<T> {
        let mut place = self.table.lock().unwrap_or_else(PoisonError::into_inner);
        // Taken out, so that the next lookup starts afresh if a key's code panics.
        let mut table: Option<Arc<T>> = place.take().and_then(|it| it.downcast().ok());
        if self.is_stale.load(Relaxed) {
            // Only a lookup that was leaked can still hold it.
            table.take_if(|it| Arc::get_mut(it).is_none());
            let mut old = table.as_mut().and_then(Arc::get_mut);
            (self.stale)
                .drain_shared(|word, bits| old.iter_mut().for_each(|it| update(it, word, bits)));
            self.is_stale.store(false, Relaxed);
        }
        let table = table.unwrap_or_else(|| {
            let mut table = T::default();
            present.for_each_word(|word, bits| update(&mut table, word, bits));
            Arc::new(table)
        });
        *place = Some(table.clone());
        table
    }
}
