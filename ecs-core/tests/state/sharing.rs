//! Snapshots, restores and fingerprints cost what was written, in counted calls and bytes.

use std::cell::Cell;
use std::sync::{Arc, Mutex};

use ecs_core::{Buffer, Element};

use crate::memory::peak_bytes_in;
use crate::support::*;

thread_local! {
    static CLONES: Cell<usize> = const { Cell::new(0) };
    static READS: Cell<usize> = const { Cell::new(0) };
}

/// Counts how often it is cloned and serialised.
#[derive(Component, Element, Deserialize)]
#[component(save, no_interior_mutability)]
#[element(save, no_interior_mutability)]
struct Counted(u64);

impl Clone for Counted {
    fn clone(&self) -> Self {
        CLONES.set(CLONES.get() + 1);
        Self(self.0)
    }
}

impl Serialize for Counted {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        READS.set(READS.get() + 1);
        serializer.serialize_newtype_struct("Counted", &self.0)
    }
}

/// Clones and reads.
fn calls_in<R>(body: impl FnOnce() -> Result<R>) -> [usize; 2] {
    CLONES.set(0);
    READS.set(0);
    body().unwrap();
    [CLONES.get(), READS.get()]
}

const PAGE: usize = 512;

#[test]
fn only_the_pages_that_a_loop_visits_are_copied_summed_and_restored() -> Result {
    let mut world = World::new();
    world.spawn_batch((0..10_000).map(|it| (Counted(it), Tag)));
    world.spawn_batch((0..100).map(Counted));
    world.create_buffer(Vec::from_iter((0..10_000).map(Counted)));
    let mut first = Snapshot::default();
    assert_eq!(calls_in(|| world.snapshot_into(&mut first)), [20_100, 0]);
    assert_eq!(calls_in(|| first.fingerprint()), [0, 20_100]);
    assert_eq!(calls_in(|| world.fingerprint()), [0, 0]);
    assert_eq!(calls_in(|| world.restore(&first.clone())), [0, 0]);

    world
        .query_mut::<&mut Counted>()?
        .when::<Not<Tag>>()
        .for_each(|it| it.0 += 1);
    let [clones, reads] = calls_in(|| world.fingerprint());
    assert!(
        (100..=PAGE).contains(&clones) && reads == clones,
        "{clones}, {reads}"
    );
    assert_eq!(calls_in(|| world.restore(&first)), [clones, 0]);
    assert_eq!(calls_in(|| world.fingerprint()), [0, 0]);
    Ok(())
}

#[test]
fn one_written_element_costs_one_page_of_its_buffer() -> Result {
    let mut world = World::new();
    let buffer = world.create_buffer(Vec::from_iter((0..40_960).map(Counted)));
    let before = world.fingerprint()?;
    world.buffer_mut(buffer).unwrap()[5_000].0 = 0;
    assert_eq!(calls_in(|| world.fingerprint()), [4_096, 4_096]);
    assert_ne!(world.fingerprint()?, before);
    Ok(())
}

/// What 60 ticks of history take after the first snapshot, and what that one takes.
fn bytes_of_history(world: &mut World, mut change: impl FnMut(&mut World)) -> Result<[usize; 2]> {
    let (kept, first) = peak_bytes_in(|| world.keep_history(60, 1));
    let (played, rest) = peak_bytes_in(|| {
        (0..70).try_for_each(|_| {
            change(world);
            world.tick()
        })
    });
    kept.and(played).map(|()| [rest, first])
}

#[test]
fn a_history_shares_ids_links_keys_and_buffers() -> Result {
    for ids in [Ids::BySpawn, Ids::ByKind] {
        let mut world = World::new();
        world.set_ids(ids);
        let root = world.spawn(());
        let row = |now| (health(now), ChildOf(root), Key::generated("tree"));
        let mut last = world.spawn_batch((0..50_000).map(row)).pop().unwrap();
        let map: Buffer<u16> = world.create_buffer(vec![0; 1 << 20]);
        let [rest, first] = bytes_of_history(&mut world, |world| {
            world.despawn(last).unwrap();
            last = world.spawn(row(0));
            world.buffer_mut(map).unwrap()[7] += 1;
        })?;
        assert!(rest < first / 2, "{ids:?}: {rest} after {first}");
    }
    Ok(())
}

#[test]
fn a_history_of_a_world_that_was_large_shares_its_free_ids() -> Result {
    for ids in [Ids::BySpawn, Ids::ByKind] {
        let mut world = World::new();
        world.set_ids(ids);
        let crowd = world.spawn_batch((0..200_000).map(health));
        world.apply(|commands| crowd[100..].iter().for_each(|&it| commands.despawn(it)));
        let [rest, first] = bytes_of_history(&mut world, |world| {
            let spark = world.spawn(health(0));
            world.despawn(spark).unwrap();
        })?;
        assert!(
            first < 2_000_000 && rest < 60 * 10_000,
            "{ids:?}: {rest} after {first}"
        );
    }
    Ok(())
}

#[test]
fn a_fingerprint_tells_apart_values_that_trade_places() {
    let of = |values: [i32; 4]| {
        let mut world = World::new();
        world.spawn_batch(values.map(Heat));
        world.fingerprint().unwrap()
    };
    let all = (0..256).map(|bits| of([0, 2, 4, 6].map(|shift| bits >> shift & 3)));
    assert_eq!(std::collections::BTreeSet::from_iter(all).len(), 256);
}

#[test]
fn the_sync_test_names_a_value_that_its_clones_share() -> Result {
    #[derive(Resource, Clone, Deserialize)]
    #[resource(save)]
    #[serde(from = "u32")]
    struct Purse(Arc<Mutex<u32>>);

    impl From<u32> for Purse {
        fn from(coins: u32) -> Self {
            Self(Arc::new(coins.into()))
        }
    }

    impl Serialize for Purse {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            self.0.lock().unwrap().serialize(serializer)
        }
    }

    let mut world = World::new();
    world.insert_resource(Purse::from(0));
    world.add_system(|world: &mut World| {
        *world.resource::<Purse>().unwrap().0.lock().unwrap() += 1
    })?;
    world.set_sync_test(true)?;
    error_naming(world.tick(), &["resource `Purse`", "`Clone`"]);
    Ok(())
}
