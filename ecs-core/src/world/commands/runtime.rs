//! Queues components of run-time types, whose values are all a `T`. The entity is alive in each call.

use std::sync::Arc;

use super::lane::{Factory, Lane};
use super::queue::Queue;
use crate::entity::Entity;
use crate::storage::{Component, ComponentId, SparseSet, Storage, TypeInfo};

impl Queue {
    pub fn insert_runtime<T: Component>(&mut self, entity: Entity, info: &Arc<TypeInfo>, value: T) {
        let lane = self.runtime_lane::<T>(info);
        self.inserting_lane(lane).push(entity, value);
    }

    pub fn insert_runtime_with<T: Component>(
        &mut self,
        entity: Entity,
        info: &Arc<TypeInfo>,
        factory: Factory<T>,
    ) {
        let lane = self.runtime_lane::<T>(info);
        self.push_factory(lane, entity, factory);
    }

    pub fn remove_runtime<T: Component>(&mut self, entity: Entity, info: &Arc<TypeInfo>) {
        let lane = self.runtime_lane::<T>(info);
        self.remove_in(lane, entity);
    }

    pub fn will_have_runtime(&self, storage: &Storage, entity: Entity, info: &TypeInfo) -> bool {
        let lane = self
            .runtime_lanes
            .get(&*info.name)
            .map(|&lane| &self.lanes.values[lane]);
        self.will_have_in(
            lane,
            storage,
            storage.find(info).unwrap_or(ComponentId::NONE),
            entity.index(),
        )
    }

    fn runtime_lane<T: Component>(&mut self, info: &Arc<TypeInfo>) -> usize {
        if let Some(&lane) = self.runtime_lanes.get(&*info.name) {
            return lane;
        }
        let lane = self.lanes.values.len();
        self.lanes
            .values
            .push(Lane::of::<T>(SparseSet::described::<T>(info.clone())));
        self.runtime_lanes.insert(info.name.to_string(), lane);
        lane
    }
}
