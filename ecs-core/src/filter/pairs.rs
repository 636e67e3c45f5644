//! Loops that hold two rows of one pool at a time.

use std::convert::Infallible;
use std::ops::ControlFlow;

use super::condition::Condition;
use super::fetch::Fetch;
use super::iter::Iter;
use super::lens::Lens;
use super::pool::Pool;
use crate::entity::Entity;
use crate::util::{Invariant, opaque_debug};

impl<Q: Fetch, C: Condition> Pool<Q, C> {
    /// Visits each row, with read access to all the others.
    ///
    /// ```
    /// # use ecs_core::{Component, World};
    /// #[derive(Component)]
    /// struct Runner { distance: u32, ahead: usize }
    ///
    /// let mut world = World::new();
    /// let ids = world.spawn_batch([5, 9, 7].map(|distance| Runner { distance, ahead: 0 }));
    /// world.query_mut::<&mut Runner>()?.each(|me, others| {
    ///     me.ahead = others.iter().filter(|other| other.distance > me.distance).count();
    /// });
    /// assert_eq!(world.get::<Runner>(ids[0]).unwrap().ahead, 2);
    /// # Ok::<(), ecs_core::Error>(())
    /// ```
    #[inline]
    pub fn each(&mut self, mut visit: impl for<'r> FnMut(Q::Item<'r>, Others<'r, Q, C>)) {
        let ControlFlow::Continue(()) = self.try_each::<Infallible>(|row, others| {
            visit(row, others);
            ControlFlow::Continue(())
        });
    }

    /// Like [`each`](Self::each), until `visit` breaks.
    #[inline]
    pub fn try_each<B>(
        &mut self,
        mut visit: impl for<'r> FnMut(Q::Item<'r>, Others<'r, Q, C>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let lens = self.lens();
        // SAFETY: the pool is borrowed exclusively.
        let mut rows = unsafe { Iter::<Q, C>::new(lens) };
        while let Some(index) = rows.next_index() {
            let others = Others {
                lens,
                skipped: index,
                filter: std::marker::PhantomData,
            };
            // SAFETY: `others` leaves this row out, and neither can outlive the call.
            visit(unsafe { rows.item(index) }, others)?;
        }
        ControlFlow::Continue(())
    }

    /// Visits each pair of different rows once, the lower index first.
    #[inline]
    pub fn each_pair(&mut self, mut visit: impl for<'r> FnMut(Q::Item<'r>, Q::Item<'r>)) {
        let ControlFlow::Continue(()) = self.try_each_pair::<Infallible>(|first, second| {
            visit(first, second);
            ControlFlow::Continue(())
        });
    }

    /// Like [`each_pair`](Self::each_pair), until `visit` breaks.
    #[inline]
    pub fn try_each_pair<B>(
        &mut self,
        mut visit: impl for<'r> FnMut(Q::Item<'r>, Q::Item<'r>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let mut firsts = self.iter_mut();
        while let Some(first) = firsts.next_index() {
            // SAFETY: the fork yields only later rows, and no row outlives the call that it is
            // passed to.
            unsafe {
                for second in firsts.fork() {
                    visit(firsts.item(first), second)?;
                }
            }
        }
        ControlFlow::Continue(())
    }
}

/// Read access to every row of a pool but the one that [`Pool::each`] is visiting.
pub struct Others<'r, Q, C = ()> {
    lens: Lens<'r>,
    skipped: u32,
    filter: Invariant<(Q, C)>,
}

opaque_debug!(Others<'_, Q, C> where [Q, C]);

impl<'r, Q: Fetch, C: Condition> Others<'r, Q, C> {
    /// The other rows.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = <Q::ReadOnly as Fetch>::Item<'r>> + use<'r, Q, C> {
        // SAFETY: for `'r`, only the skipped row is written, and its item is never made.
        let mut rows = unsafe { Iter::<Q::ReadOnly, C>::new(self.lens) };
        let skipped = self.skipped;
        std::iter::from_fn(move || {
            let mut index = rows.next_index()?;
            if index == skipped {
                index = rows.next_index()?;
            }
            // SAFETY: read-only items may coexist.
            Some(unsafe { rows.item(index) })
        })
    }

    /// One entity's row, if it matches and is not the one being visited.
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<<Q::ReadOnly as Fetch>::Item<'r>> {
        if entity.index() == self.skipped {
            return None;
        }
        // SAFETY: for `'r`, only the skipped row is written.
        unsafe { self.lens.row::<Q::ReadOnly, C>(entity) }
    }
}
