//! The colony, played by orders and by keys.

mod aspects;
mod net;
mod replay;
mod rules;
mod view;

use std::time::Duration;

use ecs_aspects::Library;
use ecs_core::prelude::*;
use ecs_core::{Ids, Relation, Timer};
use ecs_examples::colony::*;
use glam::{IVec2, Vec2, ivec2};

const TICK: Duration = Duration::from_nanos(16_666_667);
/// The tile of the first hearth, and a free one near it.
const HOME: IVec2 = ivec2(22, 12);
const LOT: IVec2 = ivec2(16, 12);

fn simulation(seed: u64, settlers: u32) -> World {
    let mut world = World::new();
    world.set_ids(Ids::ByKind);
    let aspects = None;
    (world.add_plugin(Simulation {
        seed,
        settlers,
        aspects,
    }))
    .unwrap();
    world
}

fn count<T: Component>(world: &World) -> usize {
    world.query::<&T>().len()
}

/// A simulation with no view.
struct Colony(World);

impl Colony {
    /// A game that has just begun.
    fn new(settlers: u32) -> Self {
        let mut colony = Self(simulation(1, settlers));
        colony.order(Order::Start);
        colony
    }

    /// Gives an order, and waits for any switch of state that it asks for.
    fn order(&mut self, order: Order) {
        self.0.queue_input(order);
        self.wait(2);
    }

    fn wait(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.0.tick().unwrap());
    }

    #[track_caller]
    fn wait_until(&mut self, seconds: u32, has_happened: impl Fn(&Self) -> bool) {
        for _ in 0..seconds * 60 {
            self.wait(1);
            if has_happened(self) {
                return;
            }
        }
        panic!("it did not happen in {seconds} s: {}", summary(&self.0));
    }

    /// Ends the day or the night.
    fn skip_hour(&mut self) {
        self.0.resource_mut::<Calendar>().unwrap().hour = Timer::ticks(1);
        self.wait(2);
    }

    fn first<T: Component>(&self) -> Entity {
        self.0.query::<&T>().entities().next().unwrap()
    }

    fn count<T: Component>(&self) -> usize {
        count::<T>(&self.0)
    }

    fn targets<R: Relation>(&self, source: Entity) -> Vec<Entity> {
        self.0.relations().targets::<R>(source).collect()
    }

    fn place_of(&self, entity: Entity) -> Vec2 {
        self.0.get::<Position>(entity).unwrap().0
    }

    fn store(&self) -> Store {
        *self.0.get(self.first::<Village>()).unwrap()
    }

    fn stock(&mut self, food: u32, wood: u32) {
        let store = self.0.get_mut::<Store>(self.first::<Village>()).unwrap();
        (store.food, store.wood) = (food, wood);
    }

    fn news(&self) -> &str {
        &self.0.get::<News>(self.first::<Village>()).unwrap().text
    }

    fn tally(&self) -> Tally {
        *self.0.resource().unwrap()
    }

    fn remove_all<T: Component>(&mut self) {
        let all: Vec<_> = self.0.query::<&T>().entities().collect();
        all.into_iter().for_each(|it| self.0.despawn(it).unwrap());
    }

    /// Spawns something that belongs to the first village.
    fn build(&mut self, aspect: &str, at: Vec2) -> Entity {
        let aspect = self
            .0
            .resource::<Library>()
            .unwrap()
            .aspect(aspect)
            .unwrap()
            .clone();
        let entity = aspect
            .instance()
            .replace(Position(at))
            .spawn(&mut self.0)
            .unwrap();
        let village = self.first::<Village>();
        self.0
            .relations_mut()
            .link(entity, BelongsTo, village)
            .unwrap();
        entity
    }

    fn hit(&mut self, victim: Entity, damage: u32, by: Option<Entity>) {
        self.0.emit_to(victim, Hit { damage, by }).unwrap();
    }
}
