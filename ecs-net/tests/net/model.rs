//! Random play, after which each copy must be the original as it was at some tick.

use std::collections::BTreeMap;

use ecs_core::{Disabled, Ids, MaybeDisabled, Relation, Snapshot, prelude::*};
use ecs_net::{ClientId, Conditions, Journal, Replica};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};

use crate::support::*;

/// Each entity in words, with the original's ids. The resource is under `DANGLING`.
type Picture = BTreeMap<Entity, String>;

fn entities(world: &World) -> Vec<Entity> {
    world
        .query::<Entity>()
        .when::<MaybeDisabled>()
        .iter()
        .collect()
}

/// `id` gives the original's id for an entity that belongs in the picture.
fn picture(world: &World, id: &dyn Fn(Entity) -> Option<Entity>) -> Picture {
    let id = &|entity| id(entity).filter(|_| world.is_alive(entity));
    fn links<R: Relation>(world: &World, source: Entity) -> impl Iterator<Item = (Entity, &R)> {
        world.relations().targets::<R>(source).with_values()
    }
    let describe = |it: Entity| {
        let values = (
            world.get::<Position>(it),
            world.get::<Label>(it),
            world.get::<Zone>(it),
        );
        let more = (
            world.get::<Hunts>(it).map(|it| id(it.0)),
            world.has::<Disabled>(it),
            world.keys().of(it),
        );
        let children: Vec<_> = world.hierarchy().children(it).filter_map(id).collect();
        let owns: Vec<_> = links::<Owns>(world, it)
            .filter_map(|(to, it)| Some((id(to)?, it.0)))
            .collect();
        let serves: Vec<_> = links::<Serves>(world, it)
            .filter_map(|(to, it)| Some((id(to)?, id(it.0))))
            .collect();
        let spouse = world.relations().target::<Married>(it).and_then(id);
        Some((
            id(it)?,
            format!("{values:?} {more:?} {children:?} {owns:?} {serves:?} {spouse:?}"),
        ))
    };
    let leader = world.resource::<Leader>().map(|it| (it.0, id(it.1)));
    let resource = (Entity::DANGLING, format!("{leader:?}"));
    entities(world)
        .into_iter()
        .filter_map(describe)
        .chain([resource])
        .collect()
}

fn copy(world: &World, replica: &Replica) -> Picture {
    let picture = picture(world, &|local| replica.original(local));
    assert_eq!(
        picture.len(),
        world.len() + 1,
        "an entity stands for nothing"
    );
    picture
}

fn zone(world: &World, number: usize) -> Picture {
    let is_shown =
        |it: &Entity| world.get(*it) == Some(&Zone(number as u64)) && !world.has::<Disabled>(*it);
    picture(world, &|it| Some(it).filter(is_shown))
}

struct Play {
    dice: Pcg32,
    saved: Option<Snapshot>,
}

impl Play {
    fn new(seed: u64, world: &mut World) -> Self {
        world.set_ids(if seed.is_multiple_of(2) {
            Ids::ByKind
        } else {
            Ids::BySpawn
        });
        Self {
            dice: Pcg32::seed_from_u64(seed),
            saved: None,
        }
    }

    /// The world refuses some of these, such as cycles.
    fn step(&mut self, world: &mut World) {
        let mut roll = |sides: usize| self.dice.next_u32() as usize % sides;
        let all = entities(world);
        if all.len() < 8 + roll(16) {
            world.spawn((Position(roll(9) as f32), Zone(roll(2) as u64)));
            return;
        }
        let [a, b, c] = [(); 3].map(|()| all[roll(all.len())]);
        match roll(24) {
            0 => _ = world.despawn(a),
            1 => _ = world.despawn_keeping_children(a),
            2 | 3 => world
                .get_mut::<Position>(a)
                .into_iter()
                .for_each(|mut it| it.0 += 1.0),
            4 => _ = world.remove::<Position>(a),
            5 => _ = world.insert(a, Label("x".repeat(roll(60)))),
            6 => _ = world.remove::<Label>(a),
            7 | 8 => _ = world.insert(a, Zone(roll(2) as u64)),
            9 => _ = world.insert(a, Hunts(b)),
            10 if roll(4) == 0 => _ = world.insert(a, Disabled),
            10 => _ = world.remove::<Disabled>(a),
            11 | 12 => _ = world.set_parent(a, b),
            13 => _ = world.move_before(a, b),
            14 => _ = (world.clear_parent(a), world.clear_key(b)),
            15 => {
                let key = format!("key{}", roll(4));
                _ = world
                    .keys()
                    .find(&key)
                    .map(|holder| world.clear_key(holder));
                world.set_key(a, key).unwrap();
            }
            16 | 17 => _ = world.relations_mut().link(a, Owns(roll(3) as u32), b),
            18 => _ = world.relations_mut().link(a, Married, b),
            19 => _ = world.relations_mut().link(a, Serves(c), b),
            20 => {
                world.relations_mut().unlink_targets::<Owns>(a);
                world.relations_mut().unlink_sources::<Serves>(b);
            }
            21 if roll(4) == 0 => _ = world.remove_resource::<Leader>(),
            21 => _ = world.insert_resource(Leader(roll(3) as u32, a)),
            22 if roll(4) == 0 => self.saved = Some(world.snapshot().unwrap()),
            23 if roll(4) == 0 => {
                let tick = world.time().tick;
                self.saved
                    .iter()
                    .for_each(|it| world.roll_back(it).unwrap());
                world.set_tick(tick).unwrap();
            }
            _ => {}
        }
    }
}

#[test]
fn a_replica_equals_the_original_however_seldom_it_asks() {
    for seed in 0..12 {
        let (mut world, mut journal) = (World::new(), Journal::new(&protocol()).unwrap());
        let mut play = Play::new(seed, &mut world);
        let mut copies =
            [1, 3, 17].map(|every| (every, World::new(), Replica::new(&protocol()).unwrap()));
        for tick in 1..=120 {
            (0..4).for_each(|_| play.step(&mut world));
            world.tick().unwrap();
            for (_, other, replica) in copies.iter_mut().filter(|it| tick % it.0 == 0) {
                replica
                    .apply(other, &journal.delta(&mut world, replica.tick()).unwrap())
                    .unwrap();
                assert_eq!(
                    copy(other, replica),
                    picture(&world, &Some),
                    "seed {seed}, tick {tick}"
                );
            }
        }
    }
}

#[test]
fn on_a_bad_network_a_client_has_only_ever_whole_ticks() {
    for seed in 0..6 {
        let mut rig = Rig::new(seed, 2);
        let (mut play, mut past) = (Play::new(seed, &mut rig.world), BTreeMap::new());
        rig.show_zones();
        rig.network.set_conditions(BAD);
        let mut checked = 0;
        for frame in 0..400 {
            (0..2).for_each(|_| play.step(&mut rig.world));
            if frame == 200 {
                rig.players[1]
                    .client
                    .reconnect(rig.network.client(ClientId(1)));
            }
            let before: Vec<_> = rig
                .players
                .iter()
                .map(|it| it.client.server_tick())
                .collect();
            rig.run(1);
            past.insert(rig.world.time().tick, [0, 1].map(|it| zone(&rig.world, it)));
            for (number, Player { client, world }) in rig.players.iter().enumerate() {
                if let Some(tick) = client.server_tick().filter(|&it| Some(it) > before[number]) {
                    assert_eq!(
                        copy(world, client.replica()),
                        past[&tick][number],
                        "seed {seed}, tick {tick}"
                    );
                    checked += 1;
                }
            }
        }
        assert!(checked > 100, "only {checked} updates arrived");
    }
}

#[test]
fn under_a_short_budget_links_never_clash_and_clients_converge() {
    for seed in 0..8 {
        let mut rig = Rig::new(seed, 2);
        let mut play = Play::new(seed, &mut rig.world);
        rig.show_zones();
        rig.server.set_budget(Some(2000)).unwrap();
        rig.network.set_conditions(BAD);
        for _ in 0..400 {
            (0..2).for_each(|_| play.step(&mut rig.world));
            rig.run(1);
        }
        rig.network.set_conditions(Conditions { loss: 0.1, ..BAD });
        rig.run(300);
        for (number, Player { client, world }) in rig.players.iter().enumerate() {
            assert_eq!(
                copy(world, client.replica()),
                zone(&rig.world, number),
                "seed {seed}"
            );
        }
    }
}
