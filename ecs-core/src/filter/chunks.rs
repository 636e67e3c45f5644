//! Divides a pool into parts that threads can work on.

use std::marker::PhantomData;

use super::condition::Condition;
use super::fetch::{Fetch, Run, fold_word};
use super::iter::Scan;
use super::lens::Lens;
use super::pool::Pool;
use crate::storage::bits::{Ones, WORD_BITS};
use crate::util::Invariant;

/// More than one, so that a thread that is held up leaves work for the others.
const CHUNKS_PER_THREAD: usize = 16;

/// Exclusive access to some of a pool's rows.
pub(crate) struct Chunk<'w, Q> {
    lens: Lens<'w>,
    /// Word numbers with their matches. No bit is in two chunks.
    words: Vec<(usize, u64)>,
    fetch: Invariant<Q>,
}

impl<'w, Q: Fetch> Chunk<'w, Q> {
    /// Visits the rows that have not been visited, in ascending entity index.
    #[inline]
    pub fn drain(&mut self, mut visit: impl FnMut(Q::Item<'w>)) {
        let (source, avx2) = (Q::source(self.lens), self.lens.storage.workers.use_avx2());
        let visit = &mut |(), row| visit(row);
        for (word, matches) in self.words.drain(..) {
            let cursor = Q::cursor(source, word);
            // SAFETY: these rows match, belong to this chunk alone, and come only once.
            unsafe {
                if matches == !0 && Q::consecutive(cursor, 0, WORD_BITS) == WORD_BITS {
                    Q::fold_run(
                        Run {
                            cursor,
                            bit: 0,
                            len: WORD_BITS,
                        },
                        avx2,
                        (),
                        visit,
                    );
                } else {
                    fold_word::<Q, ()>(cursor, matches, (), visit);
                }
            }
        }
    }
}

impl<Q: Fetch, C: Condition> Pool<Q, C> {
    /// Visits each row, on [the world's threads](crate::World::threads) and in no fixed order. To
    /// queue changes from the loop, use [`par_for_each_with`](Self::par_for_each_with).
    ///
    /// Waking the threads takes some tens of microseconds, so it pays for loops that take longer.
    pub fn par_for_each<'a>(&'a mut self, visit: impl Fn(Q::Item<'a>) + Sync) {
        if self.lens().storage.workers.threads() == 1 {
            return self.iter_mut().for_each(visit);
        }
        let (lens, mut chunks) = self.chunks();
        lens.storage
            .workers
            .run(&mut chunks, |chunk| chunk.drain(&visit));
    }

    /// All rows, in chunks of about equal size, in ascending entity index.
    pub(crate) fn chunks(&mut self) -> (Lens<'_>, Vec<Chunk<'_, Q>>) {
        let lens = self.lens();
        let size = self
            .len()
            .div_ceil(lens.storage.workers.threads() * CHUNKS_PER_THREAD);
        let mut chunks = Vec::new();
        let mut rows_in_last = size;
        let mut add = |word, matches: u64| {
            if rows_in_last >= size {
                chunks.push(Chunk {
                    lens,
                    words: Vec::new(),
                    fetch: PhantomData,
                });
                rows_in_last = 0;
            }
            rows_in_last += matches.count_ones() as usize;
            chunks
                .last_mut()
                .into_iter()
                .for_each(|last| last.words.push((word, matches)));
        };
        for (word, matches) in Scan::<Q, C>::new(lens) {
            // A few heavy rows may all lie in one word.
            if size < WORD_BITS as usize {
                Ones(matches).for_each(|bit| add(word, 1 << bit));
            } else {
                add(word, matches);
            }
        }
        (lens, chunks)
    }
}
