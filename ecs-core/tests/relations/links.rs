//! Making, reading and removing links, and what a despawn does.

use std::sync::Arc;

use ecs_core::prelude::*;
use ecs_core::{Error, HasSource, HasTarget, LinkFrom, LinkTo, Persistence, Relation};

use crate::support::*;

#[test]
fn both_directions_come_in_the_order_of_linking() {
    let (mut world, [a, b, c, d]) = world_of();
    for (source, value, target) in [(a, 1, d), (b, 2, d), (a, 3, b), (a, 4, c), (a, 5, d)] {
        link(&mut world, source, Likes(value), target);
    }
    assert_eq!(targets::<Likes>(&world, a), [d, b, c]);
    assert_eq!(sources::<Likes>(&world, d), [a, b]);
    let liked = world.relations().targets::<Likes>(a);
    assert_eq!(format!("{liked:?}"), "[4v1, 2v1, 3v1]");
    assert!((liked.with_values().rev()).eq([(c, &Likes(4)), (b, &Likes(3)), (d, &Likes(5))]));

    assert_eq!(world.relations_mut().unlink(a, d), Some(Likes(5)));
    assert_eq!(world.relations_mut().unlink::<Likes>(a, d), None);
    link(&mut world, a, Likes(6), d);
    world.relations_mut().get_mut::<Likes>(a, b).unwrap().0 += 10;
    assert_eq!(targets::<Likes>(&world, a), [b, c, d]);
    assert_eq!(sources::<Likes>(&world, d), [b, a]);
    assert_eq!(world.relations().get(a, b), Some(&Likes(13)));
    assert!(!world.relations().contains::<Likes>(b, a));
}

#[test]
fn a_stale_id_has_none_of_the_links_of_its_successor() {
    let (mut world, [old, other]) = world_of();
    link(&mut world, old, Likes(1), other);
    world.despawn(old).unwrap();
    let new = world.spawn(LinkTo(Likes(2), other));
    assert_eq!(new.index(), old.index());

    assert_eq!(targets::<Likes>(&world, old), []);
    assert_eq!(world.relations_mut().unlink::<Likes>(old, other), None);
    let refused = world.relations_mut().link(old, Likes(3), other);
    assert!(matches!(refused, Err(Error::NoSuchEntity { entity, .. }) if entity == old));
    world.apply(|commands| commands.link(other, Likes(4), old));
    assert_eq!(world.relations().all()[0].count(), 1);
}

#[test]
fn a_refused_link_names_the_relation_and_changes_nothing() {
    let (mut world, [a, b, c]) = world_of();
    link(&mut world, a, Owns, b);
    link(&mut world, b, Owns, c);
    let cycle = world.relations_mut().link(c, Owns, a);
    let error = error_naming(cycle, &["`Owns`", "3v1 to 1v1", "`unlink`"]);
    assert!(matches!(error, Error::LinkCycle { source, target, .. } if [source, target] == [c, a]));
    error_naming(world.relations_mut().link(b, Owns, b), &["2v1 to itself"]);
    error_naming(world.relations_mut().link(b, Near(1), b), &["`Near`"]);

    world.commands().link(c, Owns, b);
    error_naming(world.flush(), &["`Owns`"]);
    assert_eq!(sources::<Owns>(&world, b), [a]);
}

#[test]
fn queued_links_and_despawns_keep_their_order() {
    let (mut world, [hero, thief, sword, ring]) = world_of();
    link(&mut world, hero, Owns, sword);
    let bag = world.apply(|commands| {
        commands.link(thief, Owns, sword);
        let bag = commands.spawn(LinkFrom(Owns, hero));
        commands.link(bag, Owns, ring);
        commands.despawn(hero);
        commands.link(thief, Owns, ring);
        commands.set_parent(thief, ring);
        bag
    });
    let alive = [hero, thief, sword, ring, bag].map(|it| world.is_alive(it));
    assert_eq!(alive, [false, true, true, false, false]);
    assert_eq!(targets::<Owns>(&world, thief), [sword]);
    assert_eq!(world.hierarchy().parent(thief), None);
}

#[test]
fn a_chain_of_any_length_is_walked_and_despawned() {
    let mut world = World::new();
    let chain = world.spawn_batch((0..30_000).map(|_| ()));
    for pair in chain.windows(2) {
        link(&mut world, pair[0], Owns, pair[1]);
    }
    let (first, last) = (chain[0], chain[chain.len() - 1]);
    assert!((world.relations().walk_targets::<Owns>(first)).eq(chain[1..].iter().copied()));
    assert_eq!(
        world.relations().walk_sources::<Owns>(last).last(),
        Some(first)
    );
    world.despawn(first).unwrap();
    assert!(world.is_empty());
}

/// If any step took time in proportion to a list, this would take minutes.
#[test]
fn two_hubs_with_many_links_stay_quick() {
    let (mut world, [hub, other]) = world_of();
    let spokes = world.spawn_batch((0..40_000).map(|_| ()));
    for &spoke in &spokes {
        link(&mut world, hub, Likes(1), spoke);
        link(&mut world, spoke, Likes(2), other);
        link(&mut world, hub, Likes(3), other);
        assert_eq!(world.relations_mut().unlink(hub, other), Some(Likes(3)));
    }
    let (kept, gone) = spokes.split_last().unwrap();
    world.apply(|commands| gone.iter().for_each(|&it| commands.despawn(it)));
    assert_eq!(targets::<Likes>(&world, hub), [*kept]);
}

#[test]
fn each_value_is_dropped_once_its_link_is_gone() {
    #[derive(Relation)]
    #[relation(one_target)]
    struct Holds(#[expect(dead_code, reason = "held for its count")] Arc<()>);

    let ((mut world, [a, b, c]), count) = (world_of(), Arc::new(()));
    let held = || Arc::strong_count(&count) - 1;
    for target in [b, b, c] {
        link(&mut world, a, Holds(count.clone()), target);
        assert_eq!(held(), 1);
    }
    for target in [c, b] {
        world.apply(|commands| commands.link(a, Holds(count.clone()), target));
        assert_eq!(held(), 1);
    }
    world.despawn(b).unwrap();
    assert_eq!(held(), 0);
    link(&mut world, a, Holds(count.clone()), c);
    world.commands().link(c, Holds(count.clone()), a);
    drop(world);
    assert_eq!(held(), 0);
}

#[test]
fn relations_are_listed_and_their_flags_are_no_components() {
    let (mut world, [a, b]) = world_of();
    link(&mut world, a, Near(1), b);
    world.register_relation::<Owns>();
    let all = world.relations().all();
    assert!((all.iter().map(|it| (it.name(), it.count()))).eq([("Near", 1), ("Owns", 0)]));
    assert!(all[0].is::<Near>() && all[0].targets(b).eq([a]) && all[0].sources(b).eq([a]));
    assert!(all[1].rules().acyclic && all[1].persistence() == Persistence::Saved);
    assert!(world.components().is_empty() && world.components_of(a).unwrap().is_empty());
}

#[test]
fn a_revival_brings_back_links_and_all_that_they_took_along() {
    let (mut world, [hero, rack, sword, shield, last, fan, foe]) = world_of();
    for child in [sword, shield, last] {
        world.set_parent(child, rack).unwrap();
    }
    world.insert(sword, Health(3)).unwrap();
    link(&mut world, hero, Owns, shield);
    link(&mut world, shield, Owns, sword);
    link(&mut world, fan, Likes(1), hero);
    link(&mut world, sword, Likes(2), hero);
    link(&mut world, foe, Targets, hero);
    let before = world.snapshot().unwrap();

    let mut despawned = world.despawn_reversibly(hero).unwrap();
    assert!(despawned.entities().eq([hero, sword, shield]));
    assert_eq!(matching::<HasTarget<Likes>>(&world), []);
    world.revive(&mut despawned).unwrap();
    assert_eq!(before.diff(&world.snapshot().unwrap()).unwrap(), []);
    assert_eq!(matching::<HasTarget<Likes>>(&world), [sword, fan]);

    let mut despawned = world.despawn_reversibly(hero).unwrap();
    world.despawn(fan).unwrap();
    link(&mut world, foe, Targets, rack);
    world.revive(&mut despawned).unwrap();
    assert_eq!(sources::<Likes>(&world, hero), [sword]);
    assert_eq!(targets::<Targets>(&world, foe), [rack]);
    assert_eq!(matching::<HasSource<Targets>>(&world), [rack]);
}

#[test]
fn a_wide_walk_over_scattered_links_is_breadth_first() {
    let mut world = World::new();
    let all = world.spawn_batch([(); 2000]);
    for part in (1..2000).map(|it| it * 733 % 2000) {
        link(&mut world, all[part], Likes(0), all[(part - 1) / 4]);
    }
    let mut expected = vec![all[0]];
    for next in 0..all.len() {
        expected.extend(sources::<Likes>(&world, expected[next]));
    }
    assert!((world.relations().walk_sources::<Likes>(all[0])).eq(expected[1..].iter().copied()));
}
