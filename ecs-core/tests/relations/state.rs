//! Links in snapshots, checksums, diffs and saves.

use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};

use ecs_core::prelude::*;
use ecs_core::{HasSource, HasTarget, Relation};

use crate::support::*;

fn sums(world: &mut World) -> [u64; 2] {
    [world.checksum().unwrap(), world.fingerprint().unwrap()]
}

#[test]
fn sums_tell_apart_ends_values_and_both_orders() {
    let cases: [&[(usize, i32, usize)]; 8] = [
        &[],
        &[(0, 1, 1)],
        &[(0, 2, 1)],
        &[(1, 1, 0)],
        &[(0, 1, 1), (0, 1, 2)],
        &[(0, 1, 2), (0, 1, 1)],
        &[(0, 1, 2), (1, 1, 2)],
        &[(1, 1, 2), (0, 1, 2)],
    ];
    let all = cases.map(|links| {
        let (mut world, ids) = world_of::<3>();
        for &(source, value, target) in links {
            link(&mut world, ids[source], Likes(value), ids[target]);
        }
        sums(&mut world)
    });
    for (position, a) in all.iter().enumerate() {
        assert!(all[..position].iter().all(|b| a[0] != b[0] && a[1] != b[1]));
    }
}

#[test]
fn sums_do_not_show_how_the_links_came_about() {
    let ((mut first, [a, b, c, d]), (mut second, _)) = (world_of(), world_of::<4>());
    link(&mut second, c, Likes(0), d);
    second.relations_mut().unlink::<Likes>(c, d);
    assert_eq!(sums(&mut first), sums(&mut second));

    link(&mut first, a, Near(1), b);
    link(&mut first, c, Near(2), d);
    link(&mut second, d, Near(2), c);
    link(&mut second, b, Near(1), a);
    assert_eq!(sums(&mut first), sums(&mut second));
}

#[test]
fn a_diff_names_the_link() {
    let (mut world, [a, b, c]) = world_of();
    link(&mut world, a, Likes(1), b);
    let before = world.snapshot().unwrap();
    link(&mut world, a, Likes(2), b);
    link(&mut world, c, Likes(3), b);
    let differences = before.diff(&world.snapshot().unwrap()).unwrap();
    let sentences: Vec<_> = differences.iter().map(ToString::to_string).collect();
    let expected = [
        "the field `sources` of the list of `Likes` links of entity 2v1 is [1v1] and then [1v1, 3v1]",
        "the list of `Likes` links of entity 3v1 is only in the second state",
        "the field `0` of the `Likes` link from 1v1 to 2v1 is 1 and then 2",
        "the `Likes` link from 3v1 to 2v1 is only in the second state",
    ];
    assert_eq!(sentences, expected);
}

#[test]
fn the_sync_test_finds_a_link_that_depends_on_the_outside() {
    let (mut world, [a, b]) = world_of();
    let mut runs = 0;
    let count = move |world: &mut World| {
        runs += 1;
        world.relations_mut().link(a, Likes(runs), b)
    };
    world.add_system(count.stateless()).unwrap();
    world.set_sync_test(true).unwrap();
    error_naming(world.tick(), &["the `Likes` link from 1v1 to 2v1"]);
}

#[test]
fn a_relation_must_say_what_becomes_of_it() {
    #[derive(Relation)]
    struct Silent;

    #[derive(Relation, Clone)]
    #[relation(copy)]
    struct Copied;

    let (mut world, [a, b]) = world_of();
    link(&mut world, a, Silent, b);
    error_naming(
        world.snapshot(),
        &["the relation `Silent`", "#[relation(save)]"],
    );
    world.relations_mut().unlink::<Silent>(a, b);
    link(&mut world, a, Copied, b);
    world.snapshot().unwrap();
    error_naming(
        world.checksum(),
        &["the relation `Copied`", "#[relation(save)]"],
    );
}

#[test]
fn transient_links_stay_where_both_ends_survive() {
    #[derive(Relation)]
    #[relation(transient)]
    struct Follows;

    let (mut world, [camera, map, hero]) = world_of();
    let (start, sum) = (world.snapshot().unwrap(), sums(&mut world));
    link(&mut world, camera, Follows, hero);
    assert_eq!(sums(&mut world), sum);
    let ghost = world.spawn(());
    link(&mut world, map, Follows, ghost);
    link(&mut world, ghost, Follows, camera);

    world.restore(&start).unwrap();
    assert_eq!(matching::<HasTarget<Follows>>(&world), [camera]);
    assert_eq!(matching::<HasSource<Follows>>(&world), [hero]);
    assert_eq!(world.spawn(()), ghost);
    assert_eq!(targets::<Follows>(&world, map), []);
}

#[test]
fn snapshots_and_restores_clone_only_what_was_written() {
    static CLONES: AtomicUsize = AtomicUsize::new(0);

    #[derive(Relation)]
    #[relation(copy, no_interior_mutability)]
    struct Counted;

    impl Clone for Counted {
        fn clone(&self) -> Self {
            CLONES.fetch_add(1, Relaxed);
            Self
        }
    }

    let (mut world, [hub]) = world_of();
    let spokes = world.spawn_batch((0..5000).map(|_| ()));
    spokes
        .iter()
        .for_each(|&it| link(&mut world, hub, Counted, it));
    let before = world.snapshot().unwrap();
    assert_eq!(CLONES.swap(0, Relaxed), 5000);
    world.relations_mut().unlink::<Counted>(hub, spokes[1000]);
    world.snapshot().unwrap();
    world.restore(&before).unwrap();
    assert!(CLONES.load(Relaxed) < 300);
    assert_eq!(targets::<Counted>(&world, hub), spokes);
}

#[test]
fn a_value_that_changes_through_a_shared_borrow_is_restored() {
    #[derive(Relation)]
    #[relation(copy)]
    struct Traffic(AtomicU32);

    impl Clone for Traffic {
        fn clone(&self) -> Self {
            Self(self.0.load(Relaxed).into())
        }
    }

    let (mut world, [a, b]) = world_of();
    link(&mut world, a, Traffic(0.into()), b);
    let count =
        |world: &World| (world.relations().get::<Traffic>(a, b).unwrap().0).fetch_add(1, Relaxed);
    let snapshots = [0, 1].map(|_| (world.snapshot().unwrap(), count(&world)));
    for (snapshot, then) in snapshots.iter().rev() {
        world.restore(snapshot).unwrap();
        assert_eq!(count(&world), *then);
    }
}
