//! Switching a subtree off and on.

use super::World;
use crate::change::Commands;
use crate::entity::Entity;
use crate::error::Result;
use crate::storage::Disabled;

impl World {
    /// Gives [`Disabled`] to an entity and all that is below it now, or takes it from them, in one change.
    /// That includes view children.
    ///
    /// # Errors
    /// If the entity is not alive.
    pub fn set_subtree_disabled(&mut self, root: Entity, disabled: bool) -> Result {
        self.settle();
        self.require_alive(root)?;
        let hierarchy = self.hierarchy();
        let tree = |top| hierarchy.descendants(top).chain([top]);
        let view = tree(root)
            .filter(|it| !it.is_view())
            .flat_map(|it| hierarchy.view_children(it));
        let subtree = Vec::from_iter(tree(root).chain(view.flat_map(tree)));
        self.apply(|commands| match disabled {
            true => subtree.iter().for_each(|&it| commands.insert(it, Disabled)),
            false => subtree
                .iter()
                .for_each(|&it| commands.remove::<Disabled>(it)),
        });
        Ok(())
    }
}

impl Commands<'_> {
    /// [Defers](Self::defer) [`World::set_subtree_disabled`]. If the entity is dead by then, nothing happens.
    pub fn set_subtree_disabled(&mut self, root: Entity, disabled: bool) {
        self.defer(move |world| _ = world.set_subtree_disabled(root, disabled));
    }
}
