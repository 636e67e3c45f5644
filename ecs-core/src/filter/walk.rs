//! The loop that follows the hierarchy.

use super::condition::Condition;
use super::fetch::Fetch;
use super::pool::Pool;
use crate::entity::Entity;

impl<Q: Fetch, C: Condition> Pool<Q, C> {
    /// Visits each row once, parents before their children, with read access to the parent's row.
    ///
    /// A row whose entity has no parent, or a parent that does not match, gets `None`. Those roots
    /// come in ascending entity index, each followed by what is below it, depth first.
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
        let lens = self.lens();
        let hierarchy = &lens.storage.hierarchy;
        let mut visit_row = |entity: Entity, parent: Option<Entity>| {
            // SAFETY: the pool is borrowed exclusively, an entity is never its own parent, and
            // neither row can outlive the call.
            unsafe {
                let row = lens.row::<Q, C>(entity)?;
                visit(
                    row,
                    parent.and_then(|parent| lens.row::<Q::ReadOnly, C>(parent)),
                );
            }
            Some(())
        };
        for root in self.entities() {
            if hierarchy
                .parent(root)
                .is_some_and(|parent| self.contains(parent))
            {
                continue;
            }
            visit_row(root, None);
            let mut next = hierarchy.first_child(root);
            while let Some(entity) = next {
                let visited = visit_row(entity, hierarchy.parent(entity));
                let below = visited.and_then(|()| hierarchy.first_child(entity));
                next = below.or_else(|| hierarchy.after_subtree(entity, root));
            }
        }
    }
}
