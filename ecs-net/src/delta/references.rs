use std::collections::{BTreeSet, HashMap};

use ecs_core::Entity;

/// A row's index and a column's number.
pub(super) type Place = (u32, usize);

/// Which cells of a replica name which entities. When an entity arrives, they are stored again, and
/// so get its id.
#[derive(Default)]
pub(super) struct References {
    by_target: BTreeSet<(Entity, Place)>,
    by_place: HashMap<Place, Vec<Entity>>,
}

impl References {
    pub fn replace(&mut self, place: Place, targets: Vec<Entity>) {
        for target in self.by_place.remove(&place).unwrap_or_default() {
            self.by_target.remove(&(target, place));
        }
        if !targets.is_empty() {
            self.by_target
                .extend(targets.iter().map(|&target| (target, place)));
            self.by_place.insert(place, targets);
        }
    }

    pub fn to(&self, target: Entity) -> impl Iterator<Item = Place> {
        let all = (target, (0, 0))..=(target, (u32::MAX, usize::MAX));
        self.by_target.range(all).map(|&(_, place)| place)
    }
}
