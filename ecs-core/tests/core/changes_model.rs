//! Change detection against a model that keeps a plain set of entities for each observer.

use std::collections::BTreeSet;

use ecs_core::prelude::*;
use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};

use crate::support::{under_both_ids, world_with};

#[derive(Component)]
#[component(track)]
struct Value(u32);

#[derive(Component)]
struct Sliced;

const OBSERVERS: usize = 4;
const HOST: usize = OBSERVERS;

#[derive(Resource)]
struct Model {
    rng: Pcg32,
    holders: BTreeSet<Entity>,
    /// What each observer, and last the host, has yet to see.
    added: [BTreeSet<Entity>; OBSERVERS + 1],
    changed: [BTreeSet<Entity>; OBSERVERS + 1],
    changes_seen: usize,
}

impl Model {
    fn below(&mut self, bound: usize) -> usize {
        self.rng.next_u32() as usize % bound
    }

    fn pick(&mut self) -> Entity {
        let position = self.below(self.holders.len());
        *self.holders.iter().nth(position).unwrap()
    }

    fn write(&mut self, entity: Entity, writer: Option<usize>) {
        for observer in (0..=HOST).filter(|&observer| Some(observer) != writer) {
            self.changed[observer].insert(entity);
        }
    }

    fn insert(&mut self, entity: Entity) {
        self.write(entity, None);
        if self.holders.insert(entity) {
            self.added.iter_mut().for_each(|set| _ = set.insert(entity));
        }
    }

    fn remove(&mut self, entity: Entity) {
        let sets = self.added.iter_mut().chain(&mut self.changed);
        for set in sets.chain([&mut self.holders]) {
            set.remove(&entity);
        }
    }

    /// What an observer must see now as added and as changed.
    fn take(&mut self, observer: usize) -> [Vec<Entity>; 2] {
        self.changes_seen += self.changed[observer].len();
        [&mut self.added, &mut self.changed]
            .map(|sets| std::mem::take(&mut sets[observer]).into_iter().collect())
    }
}

/// Makes each listener write, and perhaps emit again while this many levels are left.
struct Poke(u32);

#[derive(System)]
#[filter(added: Entity if Added<Value>)]
#[filter(changed: Entity if Changed<Value>)]
#[filter(all: (Entity, &mut Value))]
#[filter(sliced: (Entity, &mut Value) if Sliced)]
#[on_change(Value => react)]
#[resource(model: &mut Model)]
#[listen(Poke)]
struct Observer {
    number: usize,
    reacted_to: Vec<Entity>,
}

impl Observer {
    fn react(&mut self, entity: Entity, _: &mut Context<Self>) {
        self.reacted_to.push(entity);
    }

    fn act(&self, levels: u32, cx: &mut Context<Self>) {
        let (model, me) = (&mut *cx.res.model, Some(self.number));
        match model.below(8) {
            0 | 1 => {
                let entity = model.pick();
                cx.pools.get_mut::<Value>(entity).unwrap().0 += 1;
                model.write(entity, me);
            }
            2 => cx.pools.all().iter_mut().for_each(|(entity, mut value)| {
                if model.below(50) == 0 {
                    value.0 += 1;
                    model.write(entity, me);
                }
            }),
            3 => {
                for (entities, _) in cx.pools.sliced().slices_mut() {
                    entities.iter().for_each(|entity| model.write(entity, me));
                }
            }
            4 if levels > 0 => cx.emit(Poke(levels - 1)),
            5 if levels > 0 => cx.commands.send(Poke(levels - 1)),
            _ => {}
        }
    }
}

impl Behavior for Observer {
    fn update(&mut self, cx: &mut Context<Self>) {
        let [added, changed] = cx.res.model.take(self.number);
        assert_eq!(std::mem::take(&mut self.reacted_to), changed);
        // What it sees stays the same throughout the update, whoever writes meanwhile.
        for _ in 0..2 {
            assert_eq!(Vec::from_iter(cx.pools.added()), added);
            assert_eq!(Vec::from_iter(cx.pools.changed()), changed);
            self.act(2, cx);
        }
    }
}

impl Listen<Poke> for Observer {
    fn on(&mut self, poke: &Poke, cx: &mut Context<Self>) {
        self.act(poke.0, cx);
    }
}

fn model(world: &mut World) -> &mut Model {
    world.resource_mut().unwrap()
}

fn add_observer(world: &mut World, number: usize) {
    let model = model(world);
    model.added[number] = model.holders.clone();
    model.changed[number] = model.holders.clone();
    let (order, reacted_to) = (model.below(100) as i32, Vec::new());
    let observer = Observer { number, reacted_to }.named(&number.to_string());
    world.add_system(observer.with_order(order)).unwrap();
}

fn spawn(world: &mut World, sliced: bool) {
    let entity = world.spawn((Value(0), sliced.then_some(Sliced)));
    model(world).insert(entity);
}

fn act_as_host(world: &mut World) {
    let (entity, observer) = (model(world).pick(), model(world).below(OBSERVERS));
    let name = &*observer.to_string();
    match model(world).below(24) {
        0..3 => spawn(world, observer == 0),
        3 | 4 => {
            world.despawn(entity).unwrap();
            model(world).remove(entity);
        }
        5 | 6 => {
            world.remove::<Value>(entity);
            model(world).remove(entity);
            if observer < 3 {
                world.apply(|commands| commands.insert(entity, Value(0)));
                model(world).insert(entity);
            }
        }
        7 => {
            world.insert(entity, Value(0)).unwrap();
            model(world).insert(entity);
        }
        8 | 9 => {
            world.get_mut::<Value>(entity).unwrap().0 += 1;
            model(world).write(entity, None);
        }
        10 => world.disable_system(name).unwrap(),
        11 | 12 => world.enable_system(name).unwrap(),
        13 => {
            world.remove_system(name).unwrap();
            add_observer(world, observer);
        }
        14 => {
            let seen = [world.take_added::<Value>(), world.take_changed::<Value>()];
            assert_eq!(seen, model(world).take(HOST));
        }
        15 => world.emit(Poke(1)).unwrap(),
        16 => world.shrink_to_fit(),
        _ => world.tick().unwrap(),
    }
}

#[test]
fn every_observer_sees_what_the_model_does() {
    for (seed, ids) in under_both_ids(0..12) {
        let mut world = world_with(ids);
        world.insert_resource(Model {
            rng: Pcg32::seed_from_u64(seed),
            holders: BTreeSet::new(),
            added: Default::default(),
            changed: Default::default(),
            changes_seen: 0,
        });
        // The holders straddle the border between two pages of 4,096 indices.
        world.spawn_batch([(); 4000]);
        (0..200).for_each(|row| spawn(&mut world, (80..110).contains(&row)));
        (0..OBSERVERS).for_each(|number| add_observer(&mut world, number));
        (0..400).for_each(|_| act_as_host(&mut world));
        assert!(model(&mut world).changes_seen > 5000, "seed {seed}");
    }
}
