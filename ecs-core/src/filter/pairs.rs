//! Loops that hold two rows of one pool at a time.
//!
//! Invariant: the two rows belong to different entities, and neither outlives the call that gets it.

#![allow(unsafe_code, reason = "see the invariant above")]

use std::convert::Infallible;
use std::ops::ControlFlow;

use super::condition::Condition;
use super::fetch::Fetch;
use super::iter::Iter;
use super::pool::Pool;
use super::view::View;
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
        let view = self.view();
        // SAFETY: the pool is borrowed exclusively.
        let mut rows = unsafe { Iter::<Q, C>::new(view) };
        while let Some(index) = rows.next_index() {
            let others = Others {
                view,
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

    /// Visits each row once, parents before their children, with read access to the parent's row.
    ///
    /// A row whose entity has no parent, or a parent that does not match, gets `None`. Those roots
    /// come in ascending entity index, each followed by what is below it, depth first. View
    /// entities come after all others.
    ///
    /// ```
    /// # use ecs_core::{ChildOf, Component, World};
    /// #[derive(Component)] struct Offset(f32);
    /// #[derive(Component)] struct Position(f32);
    ///
    /// let mut world = World::new();
    /// let ship = world.spawn((Offset(10.0), Position(0.0)));
    /// let turret = world.spawn((Offset(2.0), Position(0.0), ChildOf(ship)));
    ///
    /// world.query_mut::<(&Offset, &mut Position)>()?.each_parents_first(|(offset, position), parent| {
    ///     position.0 = offset.0 + parent.map_or(0.0, |(_, origin)| origin.0);
    /// });
    /// assert_eq!(world.get::<Position>(turret).unwrap().0, 12.0);
    /// # Ok::<(), ecs_core::Error>(())
    /// ```
    pub fn each_parents_first(
        &mut self,
        mut visit: impl for<'r> FnMut(Q::Item<'r>, Option<<Q::ReadOnly as Fetch>::Item<'r>>),
    ) {
        let view = self.view();
        let hierarchy = view.links.hierarchy();
        let mut visit_row = |entity: Entity, parent: Option<Entity>| {
            // SAFETY: the pool is borrowed exclusively, an entity is never its own parent, and
            // neither row can outlive the call.
            unsafe {
                let row = view.row::<Q, C>(entity)?;
                visit(row, parent.and_then(|it| view.row::<Q::ReadOnly, C>(it)));
            }
            Some(())
        };
        for root in self.entities() {
            let parent = hierarchy.parent(root).filter(|&it| self.contains(it));
            // A view entity is not among the children of one of the simulation, which has come by now.
            if parent.is_some_and(|it| it.is_view() == root.is_view()) {
                continue;
            }
            visit_row(root, parent);
            let mut next = hierarchy.first_child(root);
            while let Some(entity) = next {
                let visited = visit_row(entity, hierarchy.parent(entity));
                let below = visited.and_then(|()| hierarchy.first_child(entity));
                next = below.or_else(|| hierarchy.after_subtree(entity, root));
            }
        }
    }
}

/// Read access to every row of a pool but the one that [`Pool::each`] is visiting.
pub struct Others<'r, Q, C = ()> {
    view: View<'r>,
    skipped: u32,
    filter: Invariant<(Q, C)>,
}

opaque_debug!(Others<'_, Q, C> where [Q, C]);

impl<'r, Q: Fetch, C: Condition> Others<'r, Q, C> {
    /// The other rows.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = <Q::ReadOnly as Fetch>::Item<'r>> + use<'r, Q, C> {
        // SAFETY: for `'r`, only the skipped row is written, and its item is never made.
        let mut rows = unsafe { Iter::<Q::ReadOnly, C>::new(self.view) };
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
        unsafe { self.view.row::<Q::ReadOnly, C>(entity) }
    }
}
