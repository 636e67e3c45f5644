//! Parents and children.

use ecs_core::Error;
use ecs_core::prelude::*;

use crate::support::{A, B, Log, Tag, error_naming, logged_world};

/// ```text
/// 0 ─┬─ 1 ─┬─ 3
///    │     └─ 4
///    └─ 2 ─── 5
/// ```
fn tree(world: &mut World) -> Vec<Entity> {
    let ids = world.spawn_batch((0..6).map(A));
    for (child, parent) in [(1, 0), (2, 0), (3, 1), (4, 1), (5, 2)] {
        world.set_parent(ids[child], ids[parent]).unwrap();
    }
    ids
}

fn labels(world: &World, entities: impl Iterator<Item = Entity>) -> Vec<i32> {
    entities.map(|id| world.get::<A>(id).unwrap().0).collect()
}

fn children(world: &World, parent: Entity) -> Vec<i32> {
    labels(world, world.hierarchy().children(parent))
}

#[test]
fn a_tree_can_be_read_in_every_direction() {
    let mut world = World::new();
    let ids = tree(&mut world);
    let links = world.hierarchy();
    assert_eq!(links.parent(ids[0]), None);
    assert_eq!(links.child_count(ids[1]), 2);
    assert_eq!(children(&world, ids[0]), [1, 2]);
    assert_eq!(labels(&world, links.ancestors(ids[4])), [1, 0]);
    assert_eq!(labels(&world, links.descendants(ids[0])), [1, 3, 4, 2, 5]);
    assert_eq!(labels(&world, links.descendants(ids[1])), [3, 4]);
}

#[test]
fn a_parent_can_be_changed_and_cleared_and_children_reordered() {
    let mut world = World::new();
    let ids = tree(&mut world);
    world.set_parent(ids[3], ids[0]).unwrap();
    world.set_parent(ids[1], ids[0]).unwrap();
    assert_eq!(children(&world, ids[0]), [1, 2, 3]);
    assert_eq!(children(&world, ids[1]), [4]);
    world.move_before(ids[3], ids[1]).unwrap();
    world.move_before(ids[4], ids[2]).unwrap();
    assert_eq!(children(&world, ids[0]), [3, 1, 4, 2]);
    world.clear_parent(ids[2]).unwrap();
    assert_eq!(children(&world, ids[0]), [3, 1, 4]);
    assert_eq!(children(&world, ids[2]), [5]);
    error_naming(world.move_before(ids[1], ids[2]), &["has no parent"]);
}

#[test]
fn a_cycle_is_refused_and_named_by_every_route() {
    let mut world = World::new();
    let ids = tree(&mut world);
    let [root, middle, leaf] = [ids[0], ids[1], ids[3]];
    let named = format!("{root} > {middle} > {leaf} > {root}");
    let error = error_naming(world.set_parent(root, leaf), &[&named]);
    assert!(matches!(error, Error::Cycle { chain, .. } if chain == [root, middle, leaf]));
    error_naming(world.set_parent(leaf, leaf), &["own ancestor"]);
    error_naming(world.move_before(root, leaf), &["own ancestor"]);
    world.commands().set_parent(root, leaf);
    error_naming(world.flush(), &[&named]);
    world.commands().insert(root, ChildOf(leaf));
    error_naming(world.flush(), &[&named]);
    let below = world.hierarchy().descendants(root);
    assert_eq!(labels(&world, below), [1, 3, 4, 2, 5]);
}

#[test]
fn a_stale_id_neither_reads_nor_changes_the_links_of_its_successor() {
    let mut world = World::new();
    let ids = tree(&mut world);
    world.despawn(ids[5]).unwrap();
    let successor = world.spawn((A(6), ChildOf(ids[2])));
    assert_eq!(successor.index(), ids[5].index());
    assert_eq!(world.hierarchy().parent(ids[5]), None);
    assert!(world.clear_parent(ids[5]).is_err());
    assert!(world.set_parent(ids[3], ids[5]).is_err());
    world.apply(|commands| commands.clear_parent(ids[5]));
    assert_eq!(children(&world, ids[2]), [6]);
}

#[test]
fn hooks_see_the_whole_subtree_and_then_children_are_dropped_first() {
    #[derive(Component)]
    struct Noisy(usize, Log);

    impl Drop for Noisy {
        fn drop(&mut self) {
            self.1.push(format!("drop {}", self.0));
        }
    }

    #[derive(System)]
    #[filter(all: &A, exit = leave)]
    #[resource(log: &Log)]
    struct Mourn;

    impl Behavior for Mourn {}

    impl Mourn {
        fn leave(&mut self, entity: Entity, cx: &mut Context<Self>) {
            let label = |id| cx.pools.get::<A>(id).unwrap().0.to_string();
            let line = [entity].into_iter().chain(cx.hierarchy.ancestors(entity));
            cx.res.log.push(line.map(label).collect::<String>());
        }
    }

    let (mut world, log) = logged_world();
    let ids = tree(&mut world);
    for (number, &id) in ids.iter().enumerate() {
        world.insert(id, Noisy(number, log.clone())).unwrap();
    }
    world.add_system(Mourn).unwrap();
    world.despawn(ids[0]).unwrap();
    let lines = log.take();
    assert_eq!(lines[..6], ["0", "10", "20", "310", "410", "520"]);
    assert_eq!(lines[6..], [3, 4, 1, 5, 2, 0].map(|n| format!("drop {n}")));
    assert!(world.is_empty());
}

#[test]
fn children_can_be_kept() {
    let mut world = World::new();
    let ids = tree(&mut world);
    world.despawn_keeping_children(ids[1]).unwrap();
    world.apply(|commands| commands.despawn_keeping_children(ids[0]));
    assert_eq!(labels(&world, world.query::<Entity>().iter()), [2, 3, 4, 5]);
    let parents = [2, 3, 4, 5].map(|row| world.hierarchy().parent(ids[row]));
    assert_eq!(parents, [None, None, None, Some(ids[2])]);
}

#[test]
fn queued_links_and_despawns_take_effect_in_their_order() {
    let mut world = World::new();
    let ids = tree(&mut world);
    let adopted = world.apply(|commands| {
        commands.set_parent(ids[3], ids[2]);
        let adopted = commands.spawn((A(6), ChildOf(ids[1])));
        commands.despawn(ids[1]);
        commands.set_parent(ids[4], ids[2]);
        adopted
    });
    assert_eq!(children(&world, ids[2]), [5, 3]);
    assert!(!world.is_alive(adopted) && !world.is_alive(ids[4]));
}

#[test]
fn a_system_builds_a_tree_whose_enter_hooks_find_it_linked() {
    #[derive(System)]
    #[filter(turrets: Entity if Tag, enter = mount)]
    #[resource(log: &Log)]
    struct Shipyard;

    impl Shipyard {
        fn mount(&mut self, turret: Entity, cx: &mut Context<Self>) {
            let ship = cx.hierarchy.parent(turret).unwrap();
            let (hull, turrets) = (cx.pools.get::<A>(ship), cx.hierarchy.child_count(ship));
            cx.res.log.push(format!("{hull:?} has {turrets}"));
        }
    }

    impl Behavior for Shipyard {
        fn update(&mut self, cx: &mut Context<Self>) {
            let (early, ship) = (cx.commands.spawn(Tag), cx.commands.spawn(A(7)));
            cx.commands.set_parent(early, ship);
            cx.commands.spawn((Tag, ChildOf(ship)));
        }
    }

    let (mut world, log) = logged_world();
    world.add_system(Shipyard).unwrap();
    world.tick().unwrap();
    log.expect(&["Some(A(7)) has 2"; 2]);
}

/// Sets each `B` to the sum of the `A`s from the root down.
#[derive(System)]
#[filter(nodes: (&A, &mut B))]
struct Propagate;

impl Behavior for Propagate {
    fn update(&mut self, cx: &mut Context<Self>) {
        cx.pools.nodes().each_parents_first(|(own, sum), parent| {
            sum.0 = own.0 + parent.map_or(0, |(_, sum)| sum.0);
        });
    }
}

#[test]
fn the_walk_goes_parents_first_and_restarts_below_a_gap() {
    let mut world = World::new();
    world.add_system(Propagate).unwrap();
    // Each parent has a higher index than its child.
    let ids = world.spawn_batch([1, 10, 100, 1000, 10_000].map(|own| (A(own), B(0))));
    for pair in ids.windows(2) {
        world.set_parent(pair[0], pair[1]).unwrap();
    }
    let sums = |world: &mut World| {
        world.tick().unwrap();
        Vec::from_iter(world.query::<&B>().iter().map(|sum| sum.0))
    };
    assert_eq!(sums(&mut world), [11_111, 11_110, 11_100, 11_000, 10_000]);
    world.remove::<B>(ids[2]);
    assert_eq!(sums(&mut world), [11, 10, 11_000, 10_000]);
}

#[test]
fn a_chain_may_be_100_000_deep() {
    for downwards in [true, false] {
        let mut world = World::new();
        let ids = world.spawn_batch((0..100_000).map(|_| (A(1), B(0))));
        let (root, leaf) = (ids[0], ids[99_999]);
        for step in 1..100_000 {
            let child = if downwards { step } else { 100_000 - step };
            world.set_parent(ids[child], ids[child - 1]).unwrap();
        }
        assert_eq!(world.hierarchy().ancestors(leaf).count(), 99_999);
        assert_eq!(world.hierarchy().descendants(root).count(), 99_999);
        let cycle = error_naming(world.set_parent(root, leaf), &["99988 more"]);
        assert!(cycle.to_string().len() < 300);
        world.add_system(Propagate).unwrap();
        world.tick().unwrap();
        assert_eq!(world.get(leaf), Some(&B(100_000)));
        world.despawn(root).unwrap();
        assert!(world.is_empty());
    }
}

/// If unlinking searched the siblings, this would not end.
#[test]
fn a_parent_may_have_1_000_000_children() {
    let mut world = World::new();
    let parent = world.spawn(());
    let ids = world.spawn_batch((0..1_000_000).map(|_| ChildOf(parent)));
    for &child in ids[400_000..600_000].iter().step_by(2) {
        world.clear_parent(child).unwrap();
    }
    assert_eq!(world.hierarchy().child_count(parent), 900_000);
    assert_eq!(
        world.hierarchy().next_sibling(ids[399_999]),
        Some(ids[400_001])
    );
    world.despawn(parent).unwrap();
    assert_eq!(world.len(), 100_000);
}

#[test]
fn clearing_the_world_leaves_no_links() {
    let mut world = World::new();
    let old = tree(&mut world);
    world.clear();
    let new = world.spawn_batch([(); 6]);
    for &id in old.iter().chain(&new) {
        let links = world.hierarchy();
        assert_eq!((links.parent(id), links.child_count(id)), (None, 0));
    }
}
