//! Switching a subtree off and on.

use super::World;
use crate::change::Commands;
use crate::entity::Entity;
use crate::error::Result;
use crate::storage::Disabled;

impl World {
    /// Gives [`Disabled`] to an entity and all that is below it now, or takes it from them, in one change.
    ///
    /// # Errors
    /// If the entity is not alive.
    pub fn set_subtree_disabled(&mut self, root: Entity, disabled: bool) -> Result {
        self.settle();
        self.require_alive(root)?;
        let subtree = Vec::from_iter(self.hierarchy().descendants(root).chain([root]));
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
