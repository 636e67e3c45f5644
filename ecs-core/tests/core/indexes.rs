//! Looking entities up by value, against a plain scan.

use std::cell::Cell;
use std::ops::Bound::Excluded;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ecs_core::prelude::*;
use ecs_core::{Disabled, Encoding, MaybeDisabled, Peek, Result};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};
use serde::{Deserialize, Serialize};

use crate::support::*;

thread_local! {
    static KEYS: Cell<usize> = const { Cell::new(0) };
    /// The key's code panics when it has run this often.
    static FUSE: Cell<usize> = const { Cell::new(0) };
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[component(save, ordered_index(i32 = floor_of))]
struct Height(i32);

fn floor_of(height: &Height) -> i32 {
    KEYS.set(KEYS.get() + 1);
    assert_ne!(KEYS.get(), FUSE.get());
    height.0.div_euclid(10)
}

/// It has a destructor, and its snapshots share nothing.
#[derive(Component, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[component(save, index)]
struct Clan(String);

fn clan(number: i32) -> Clan {
    Clan(format!("clan {}", number % 3))
}

fn check(world: &World) {
    let heights = world.query::<(Entity, &Height)>().into_iter();
    let mut floors = Vec::from_iter(heights.map(|(entity, it)| (it.0.div_euclid(10), entity)));
    floors.sort();
    let within = |low, high| {
        floors
            .iter()
            .filter(move |it| (low..high).contains(&it.0))
            .map(|it| it.1)
    };
    let index = world.index::<Height>();
    assert!(index.range(..).eq(within(i32::MIN, i32::MAX)));
    assert!(index.range(2..5).eq(within(2, 5)) && index.get(0).eq(within(0, 1)));
    for clan in (0..3).map(clan) {
        let all = world
            .query::<(Entity, &Clan)>()
            .when::<MaybeDisabled>()
            .into_iter();
        let members = all.filter(|it| *it.1 == clan).map(|it| it.0);

        assert!(
            world
                .index::<Clan>()
                .get(&clan)
                .eq(members.filter(|&it| !world.has::<Disabled>(it)))
        );
    }
}

#[test]
fn a_lookup_is_never_stale() -> Result {
    for (seed, ids) in under_both_ids(0..3) {
        let (mut world, mut rng) = (world_with(ids), Pcg32::seed_from_u64(seed));
        world.register::<Disabled>();
        // Enough for every kind of bucket.
        let mut entities = world.spawn_batch((0..900).map(|it| (Height(it % 30), clan(it))));
        let mut kept = world.snapshot()?;
        for _ in 0..120 {
            let (start, n) = (
                rng.next_u32() as usize % entities.len(),
                rng.next_u32() as i32 % 200,
            );
            let mut some = Vec::from_iter(entities[start..].iter().copied().take(70));
            some.retain(|&it| world.is_alive(it));
            let one = entities[start];
            match rng.next_u32() % 19 {
                0 => {
                    entities.extend(world.spawn_batch((0..70).map(|it| (Height(n + it), clan(it)))))
                }
                1 => _ = world.insert(one, (Height(n), clan(n))),
                2 => world.insert_column(&some, |it| Height(n * it as i32))?,
                3 => world
                    .apply(|commands| some.iter().for_each(|&it| commands.insert(it, Height(n)))),
                4 => _ = (world.remove::<Height>(one), world.remove::<Clan>(one)),
                5 => world.remove_column(&some, |_, _: Height| {}),
                6 => {
                    world.apply(|commands| some.iter().for_each(|&it| commands.remove::<Clan>(it)))
                }
                7 => world.apply(|commands| some.iter().for_each(|&it| commands.despawn(it))),
                8 => _ = world.despawn(one),
                9 => _ = world.get_mut::<Clan>(one).map(|mut it| *it = clan(n)),
                10 => world
                    .query_mut::<&mut Height>()?
                    .par_for_each(|mut it| it.0 = (it.0 + n) % 500),
                11 => world
                    .query_mut::<&mut Height>()?
                    .slices_mut()
                    .for_each(|it| it[0].0 = n),
                12 => _ = world.set_field(one, "Height", "0", n),
                13 => {
                    _ = (
                        world.insert(one, Disabled),
                        world.remove::<Disabled>(entities[start / 2]),
                    )
                }
                14 => kept = world.snapshot()?,
                15 => world.restore(&kept)?,
                16 => _ = world.load(&kept.save(Encoding::Binary)?)?,
                17 => {
                    let Ok(mut despawned) = world.despawn_reversibly(one) else {
                        continue;
                    };
                    check(&world);
                    world.revive(&mut despawned)?;
                }
                _ => {
                    world.insert_column(&some, |_| Height(n))?;
                    if !some.is_empty() {
                        FUSE.set(KEYS.get() + 1 + some.len() / 2);
                        assert_panics(|| world.index::<Height>().get(0).count());
                    }
                    FUSE.set(0);
                }
            }
            if rng.next_u32() % 3 != 0 {
                check(&world);
            }
        }
    }
    Ok(())
}

#[test]
fn the_upkeep_costs_what_changed() -> Result {
    let mut world = World::new();
    let entities = world.spawn_batch((0..5_000).map(Height));
    let keys_for_a_lookup = |world: &World| {
        KEYS.set(0);
        assert_eq!(world.index::<Height>().get(300).count(), 10);
        KEYS.get()
    };
    let (snapshot, checksum) = (world.snapshot()?, world.checksum()?);
    assert_eq!([(); 2].map(|()| keys_for_a_lookup(&world)), [5_000, 0]);
    assert_eq!(world.checksum()?, checksum);
    world.get_mut::<Height>(entities[7]).unwrap().0 = -1;
    world.despawn(entities[8])?;
    assert_eq!(keys_for_a_lookup(&world), 1);
    world.restore(&snapshot)?;
    assert!((2..=512).contains(&keys_for_a_lookup(&world)));
    Ok(())
}

#[test]
fn odd_lookups_find_nothing() {
    let mut world = World::new();
    assert_eq!(world.index::<Height>().range(..).count(), 0);
    world.spawn(Height(10));
    let index = world.index::<Height>();
    let (low, high) = (0, 2);
    assert_eq!(
        index
            .range(high..low)
            .chain(index.range((Excluded(1), Excluded(1))))
            .count(),
        0
    );
}

#[test]
fn a_leaked_index_does_not_keep_later_ones_stale() {
    let mut world = World::new();
    let entity = world.spawn(Height(10));
    std::mem::forget(world.index::<Height>());
    world.get_mut::<Height>(entity).unwrap().0 = 20;
    assert!(world.index::<Height>().get(2).eq([entity]));
}

#[derive(System)]
#[filter(heights: &mut Height)]
#[filter(counters: (&mut A, &Height, Peek<&Height>))]
#[filter(everyone: &Height if MaybeDisabled)]
struct Lift;

impl Behavior for Lift {
    fn update(&mut self, cx: &mut Context<Self>) {
        let heights = cx.pools.heights();
        heights.for_each(|mut height| height.0 += 10);
        assert_eq!(heights.index().get(0).count(), 0);
        assert_eq!(cx.pools.everyone().index().get(0).count(), 1);
        let neighbours = AtomicUsize::new(0);
        cx.pools.counters().par_for_each(|(count, height, others)| {
            count.0 = others.index().get(height.0 / 10).count() as i32;
            neighbours.fetch_add(1, Relaxed);
        });
        assert_eq!(
            neighbours.into_inner(),
            cx.pools.index::<Height>().range(1..).count()
        );
    }
}

#[test]
fn a_system_finds_what_it_has_just_written_from_any_thread() -> Result {
    let mut world = World::new();
    world.set_threads(2)?;
    world.add_system(Lift)?;
    world.spawn_batch((0..1_000).map(|it| (Height(it), A(0))));
    world.spawn((Height(0), Disabled));
    world.tick()?;
    assert!(world.query::<&A>().iter().all(|it| it.0 == 10));
    Ok(())
}
