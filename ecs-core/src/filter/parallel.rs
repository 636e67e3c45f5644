//! Loops that run on several threads.

use super::condition::Condition;
use super::fetch::Fetch;
use super::iter::Chunk;
use super::pool::Pool;
use crate::workers::Workers;

/// More than one, so that a thread that is held up leaves work for the others.
const CHUNKS_PER_THREAD: usize = 16;

impl<Q: Fetch, C: Condition> Pool<Q, C> {
    /// Visits each row, on [the world's threads](crate::World::threads) and in no fixed order. To
    /// queue changes from the loop, use [`par_for_each_with`](Self::par_for_each_with).
    ///
    /// Waking the threads takes some tens of microseconds, so it pays for loops that take longer.
    pub fn par_for_each<'a>(&'a mut self, visit: impl Fn(Q::Item<'a>) + Sync) {
        if self.view().workers.threads() == 1 {
            return self.iter_mut().for_each(visit);
        }
        let (workers, mut chunks) = self.chunks();
        workers.run(&mut chunks, |chunk| chunk.drain(&visit));
    }

    /// All rows, in chunks of about equal size, in ascending entity index.
    pub(crate) fn chunks(&mut self) -> (&Workers, Vec<Chunk<'_, Q>>) {
        let size = self
            .len()
            .div_ceil(self.view().workers.threads() * CHUNKS_PER_THREAD);
        let rows = self.iter_mut();
        (rows.view.workers, rows.into_chunks(size))
    }
}
