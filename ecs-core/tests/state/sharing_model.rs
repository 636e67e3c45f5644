//! Snapshots share what was not written, so every way to write must be noticed. After each random change,
//! a snapshot must hold what the world's own loops and lookups show.

use std::fmt::Write;
use std::sync::Mutex;

use ecs_core::{Buffer, Buffers, Element};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};

use crate::support::*;

/// Shared, and cloned to be restored.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(save, no_interior_mutability)]
struct Name(String);

/// Large enough to keep its slots, and with a page for each word.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[component(save)]
struct Cargo([[u8; 32]; 8]);

/// Never shared.
#[derive(Component, Debug, Serialize, Deserialize)]
#[component(save)]
struct Tally(Mutex<i32>);

impl Clone for Tally {
    fn clone(&self) -> Self {
        Self(Mutex::new(*self.0.lock().unwrap()))
    }
}

#[derive(Element, Clone, Copy, Debug, Serialize, Deserialize)]
#[element(save)]
enum Tile {
    Water,
    Land { height: f32 },
    Range(std::ops::Bound<u8>),
}

/// A view whose exit hook breaks the rules, in the middle of a restore.
#[derive(System)]
#[filter(tagged: Entity if Tag & !Target, exit = meddle)]
#[filter(all: (Entity, &mut Health, &mut Name))]
#[resource(tiles: &mut Buffers<u16>, rude: Option<&Rude>)]
struct Meddler;

#[derive(Resource)]
#[resource(transient)]
struct Rude;

impl Behavior for Meddler {}

impl Meddler {
    fn meddle(&mut self, _: Entity, cx: &mut Context<Self>) {
        if cx.res.rude.is_none() {
            return;
        }
        if let Some((entity, health, name)) = cx.pools.all().iter_mut().last() {
            health.now += 1;
            name.0.push('!');
            cx.commands.despawn(entity);
        }
        cx.commands.spawn(health(-1));
        let first = cx.res.tiles.iter().next().map(|it| it.0);
        if let Some(first) = first {
            cx.res.tiles.get_mut(first).unwrap().push(9);
        }
    }
}

fn empty_world() -> World {
    let mut world = new_world();
    world.register::<(Name, Cargo, Tally)>();
    world.register_resource::<Buffers<Tile>>();
    world.add_system(Meddler.in_step(Step::Render)).unwrap();
    world
}

/// All state, read without a snapshot.
fn describe(world: &World) -> String {
    let mut text = String::new();
    type Row<'a> = (
        Entity,
        (Option<&'a Health>, Option<&'a Heat>, Option<&'a Tag>),
        (Option<&'a Target>, Option<&'a Name>, Option<&'a Tally>),
    );
    for row in world.query::<Row>() {
        let (entity, hierarchy) = (row.0, world.hierarchy());
        let key = world.keys().of(entity);
        assert!(
            world.is_alive(entity) && key.is_none_or(|it| world.keys().find(it) == Some(entity))
        );
        let links = (
            hierarchy.parent(entity),
            hierarchy.next_sibling(entity),
            hierarchy.child_count(entity),
        );
        let cargo = world.get::<Cargo>(entity).map(|it| it.0[7][31]);
        writeln!(text, "{row:?} {cargo:?} {key:?} {links:?}").unwrap();
    }
    for (buffer, tiles) in world.resource::<Buffers<u16>>().unwrap().iter() {
        let sum = tiles.iter().fold(0u64, |sum, &it| {
            sum.wrapping_mul(31).wrapping_add(it.into())
        });
        writeln!(text, "{buffer:?} {} {sum}", tiles.len()).unwrap();
    }
    let tiles = world
        .resource::<Buffers<Tile>>()
        .into_iter()
        .flat_map(Buffers::iter);
    writeln!(
        text,
        "{:?} {} {:?}",
        Vec::from_iter(tiles),
        world.len(),
        world.ids()
    )
    .unwrap();
    text
}

struct Play {
    world: World,
    rng: Pcg32,
}

impl Play {
    fn below(&mut self, bound: usize) -> usize {
        self.rng.next_u32() as usize % bound
    }

    fn entity(&mut self) -> Entity {
        if self.world.len() < 2 {
            self.world.spawn_batch((0..2).map(health));
        }
        let position = self.below(self.world.len());
        self.world.query::<Entity>().iter().nth(position).unwrap()
    }

    /// Some neighbours.
    fn stretch(&mut self) -> Vec<Entity> {
        let (first, len) = (self.entity(), self.below(150));
        let all = self.world.query::<Entity>().into_iter();
        all.skip_while(|&it| it != first).take(len + 1).collect()
    }

    fn buffer<T: Element>(&self) -> Option<Buffer<T>> {
        Some(self.world.resource::<Buffers<T>>()?.iter().last()?.0)
    }

    fn change(&mut self) -> Result {
        let (a, b, some) = (self.entity(), self.entity(), self.stretch());
        let (n, choice) = (self.below(10_000) as i32, self.below(36));
        let (numbers, tiles) = (self.buffer::<u16>(), self.buffer::<Tile>());
        let world = &mut self.world;
        let set = |health: &mut Health| health.now = n;
        match choice {
            0 => _ = world.spawn((health(n), Name(n.to_string()))),
            1 => _ = world.spawn_batch((0..n % 200).map(|it| (health(it), Heat(n)))),
            2 => _ = world.spawn_columns(n as usize % 200, |columns| columns.insert(|_| Tag)),
            3 => world.despawn(a)?,
            4 => world.apply(|commands| some.iter().for_each(|&it| commands.despawn(it))),
            5 => world.insert(a, (health(n), Cargo([[n as u8; 32]; 8]), Tally(n.into())))?,
            6 => world.insert(a, (Tag, Target(b)))?,
            7 => world.insert_column(&some, |_| (health(n), Tag))?,
            8 => {
                world.insert_column(&some, |_| (Name(n.to_string()), Cargo([[n as u8; 32]; 8])))?
            }
            9 => world.apply(|commands| some.iter().for_each(|&it| commands.insert(it, health(n)))),
            10 => {
                _ = (
                    world.remove::<Health>(a),
                    world.remove::<Name>(b),
                    world.remove::<Cargo>(b),
                )
            }
            11 => world.remove_column(&some, |_, _: Health| {}),
            12 => world.apply(|commands| {
                some.iter().for_each(|&it| commands.remove::<Tag>(it));
                some.iter().for_each(|&it| commands.remove::<Name>(it));
            }),
            13 => _ = world.get_mut::<Health>(a).map(set),
            14 => _ = world.get_mut::<Heat>(a).map(|mut it| it.0 = n),
            15 => {
                _ = world
                    .fetch_mut::<Option<&mut Name>>(a)?
                    .map(|it| it.0.push('x'))
            }
            16 => {
                _ = world
                    .fetch_many_mut::<&mut Health, 2>([a, b])
                    .map(|both| both.map(set))
            }
            17 => _ = world.set_field(a, "Health", "max", n),
            18 => world
                .query_mut::<&mut Health>()?
                .when::<Tag>()
                .for_each(set),
            19 => {
                for (health, cargo) in world.query_mut::<(Option<&mut Health>, &mut Cargo)>()? {
                    health.into_iter().for_each(set);
                    cargo.0[7][31] = n as u8;
                }
            }
            20 => {
                let mut rows = world.query_mut::<&mut Health>()?.when::<Not<Heat>>();
                rows.slices_mut().flatten().for_each(set);
            }
            21 => world
                .query_mut::<&mut Heat>()?
                .par_for_each(|mut it| it.0 = n),
            22 => world
                .query_mut::<&mut Health>()?
                .when::<Target>()
                .each_pair(|a, b| b.max += a.now % 3),
            23 => world
                .query_mut::<&mut Health>()?
                .each_parents_first(|it, parent| {
                    it.max = parent.map_or(it.max, |_| n);
                }),
            24 => world
                .query::<&Tally>()
                .for_each(|it| *it.0.lock().unwrap() = n),
            25 => _ = world.set_parent(a, b),
            26 => _ = (world.move_before(a, b), world.clear_parent(some[0])),
            27 => {
                _ = (
                    world.clear_key(b),
                    world.set_key(a, format!("key {}", n % 5)).is_ok(),
                )
            }
            28 => _ = world.create_buffer(vec![n as u16; n as usize]),
            29 => {
                let elements = numbers.and_then(|it| world.buffer_mut(it));
                if let Some(element) = elements.and_then(|it| it.get_mut(n as usize / 2)) {
                    *element ^= 1;
                }
            }
            30 => _ = numbers.map(|it| world.buffer_mut(it).unwrap().resize(n as usize, 0)),
            31 => _ = numbers.map(|it| world.remove_buffer(it)),
            32 => {
                let tiles = tiles.unwrap_or_else(|| world.create_buffer(vec![Tile::Water]));
                world.buffer_mut(tiles).unwrap()[0] = match n % 5 {
                    0 => Tile::Land { height: 0.0 },
                    1 => Tile::Land { height: -0.0 },
                    2 => Tile::Water,
                    _ => Tile::Range(std::ops::Bound::Included(n as u8)),
                };
            }
            33 => world.shrink_to_fit(),
            34 => world.set_ids([Ids::ByKind, Ids::BySpawn][n as usize % 2]),
            _ => world.tick()?,
        }
        Ok(())
    }
}

#[test]
fn a_snapshot_holds_every_write_and_a_restore_undoes_it() -> Result {
    for (seed, ids) in under_both_ids(0..3) {
        let (mut world, rng) = (empty_world(), Pcg32::seed_from_u64(seed));
        world.set_ids(ids);
        // The gap puts the survivors into several pages, and past the first word of marks.
        let crowd = world.spawn_batch((0..4_500).map(health));
        let lost = crowd.iter().enumerate().filter(|(at, _)| at % 1_400 > 70);
        world.apply(|commands| lost.for_each(|(_, &it)| commands.despawn(it)));
        let (mut play, mut follower) = (Play { world, rng }, empty_world());
        let mut kept: Vec<(Snapshot, String, u64)> = Vec::new();
        for step in 0..130 {
            play.change()?;
            if play.below(4) == 0 && !kept.is_empty() {
                let (snapshot, state, fingerprint) = &kept[play.below(kept.len())];
                play.world.insert_resource(Rude);
                play.world.restore(snapshot)?;
                play.world.remove_resource::<Rude>();
                assert!(describe(&play.world) == *state, "restore at step {step}");
                assert_eq!(play.world.fingerprint()?, *fingerprint, "step {step}");
                continue;
            }
            let old = (kept.len() > 4).then(|| kept.swap_remove(play.below(5)));
            let mut snapshot = old.map(|it| it.0).unwrap_or_default();
            play.world.snapshot_into(&mut snapshot)?;
            let (state, fingerprint) = (describe(&play.world), snapshot.fingerprint()?);
            follower.restore(&snapshot)?;
            assert!(describe(&follower) == state, "snapshot at step {step}");
            for (_, other_state, other) in &kept {
                assert!(
                    *other_state == state || *other != fingerprint,
                    "step {step}"
                );
            }
            if step % 10 == 0 {
                // This world has no past, and shares no page or digest.
                let mut loaded = empty_world();
                loaded.load(&snapshot.save(Encoding::Binary)?)?;
                assert_eq!(loaded.fingerprint()?, fingerprint, "step {step}");
                let next = |world: &mut World| world.spawn_batch((0..100).map(health));
                let ids = [&mut loaded, &mut follower, &mut play.world].map(next);
                assert!(ids[0] == ids[1] && ids[1] == ids[2], "step {step}");
            }
            kept.push((snapshot, state, fingerprint));
        }
    }
    Ok(())
}
