//! Reading and writing components in place.

use super::World;
use crate::entity::Entity;
use crate::filter::{Reader, View, Writer, component_access};
use crate::storage::ComponentInfo;
use crate::util::sort_by_name;

impl World {
    component_access!();

    #[inline(always)]
    pub(crate) fn reader(&self) -> Reader<'_> {
        let sim = &self.sim;
        Reader::new(View::new(
            &sim.components,
            &sim.links,
            &self.workers,
            self.caller.number,
        ))
    }

    #[inline(always)]
    pub(crate) fn writer(&mut self) -> Writer<'_> {
        Writer::new(
            &mut self.sim.components,
            &self.sim.links,
            &self.workers,
            self.caller.number,
        )
    }

    #[inline(always)]
    fn before_loop(&mut self) {
        self.sim.components.tidy();
    }

    /// The entity's components, sorted by name, or `None` if it is gone.
    pub fn components_of(&self, entity: Entity) -> Option<Vec<ComponentInfo<'_>>> {
        if let Some((half, index)) = self.reader().view().resident(entity) {
            let sets = half.sets_of(index).map(|id| half.set(id));
            return Some(sorted(sets.filter(|it| !it.is_flag()).map(|it| it.info())));
        }
        self.is_alive(entity).then(Vec::new)
    }

    /// Every component type that this world has met, sorted by name.
    pub fn components(&self) -> Vec<ComponentInfo<'_>> {
        sorted(self.sim.components.infos())
    }
}

fn sorted<'w>(components: impl Iterator<Item = ComponentInfo<'w>>) -> Vec<ComponentInfo<'w>> {
    let mut components: Vec<_> = components.collect();
    sort_by_name(&mut components, |it| it.name());
    components
}
