//! Ids, and the world's operations on entities, components and resources.

use std::collections::HashSet;

use ecs_core::prelude::*;
use ecs_core::{Bundle, Error, Inserter};

use crate::support::*;

#[test]
fn an_id_is_eight_bytes_with_the_version_above_the_index() {
    assert_eq!((size_of::<Entity>(), size_of::<Option<Entity>>()), (8, 8));

    let mut world = World::new();
    let ids = world.spawn_batch([(); 7]);
    world.despawn(ids[6]).unwrap();
    let reused = world.spawn(());
    assert_eq!(ids[6].to_bits(), 1 << 32 | 7);
    assert_eq!(reused.to_bits(), 3 << 32 | 7);
    assert_eq!((reused.index(), reused.to_string()), (7, "7v3".into()));
    assert_eq!(Entity::from_bits(reused.to_bits()), Some(reused));
    assert_eq!(Entity::from_bits(0), None);
}

#[test]
fn ids_sort_by_index_first() {
    let mut world = World::new();
    let (first, second) = (world.spawn(()), world.spawn(()));
    world.despawn(first).unwrap();
    let reused = world.spawn(());
    assert!(first < reused && reused < second);
}

#[test]
fn a_reused_slot_never_repeats_an_id() {
    let mut world = World::new();
    let mut seen = HashSet::new();
    for _ in 0..1000 {
        let entity = world.spawn(Tag);
        assert!(entity.index() == 1 && seen.insert(entity));
        world.despawn(entity).unwrap();
        world.shrink_to_fit();
    }
    world.spawn(Tag);
    assert!(
        seen.iter()
            .all(|&old| !world.is_alive(old) && !world.has::<Tag>(old))
    );
}

#[test]
fn a_stale_or_forged_id_finds_nothing_and_changes_nothing() {
    let mut world = World::new();
    let stale = world.spawn(A(1));
    world.despawn(stale).unwrap();
    let heir = world.spawn(A(2));
    assert_eq!(heir.index(), stale.index());

    let forged = [1 << 32, 1 << 32 | 5000, u64::MAX].map(|bits| Entity::from_bits(bits).unwrap());
    for id in forged.into_iter().chain([stale]) {
        let name = id.to_string();
        assert!(!world.is_alive(id) && !world.has::<A>(id));
        assert!(world.get::<A>(id).is_none() && world.get_mut::<A>(id).is_none());
        assert!(world.components_of(id).is_none() && world.remove::<A>(id).is_none());
        assert!(!world.query::<Entity>().contains(id));
        for result in [
            world.insert(id, B(0)),
            world.despawn(id),
            world.fetch::<&A>(id).map(drop),
        ] {
            let error = error_naming(result, &[&name]);
            assert!(matches!(error, Error::NoSuchEntity { entity, .. } if entity == id));
        }
        world.apply(|commands| {
            commands.insert(id, B(0));
            commands.remove::<A>(id);
            commands.despawn(id);
        });
        assert_eq!(world.flush(), Ok(()));
        assert_eq!(world.fetch::<(&A, Option<&B>)>(heir), Ok((&A(2), None)));
    }
}

#[test]
fn components_are_inserted_replaced_and_returned() {
    let mut world = World::new();
    let entity = world.spawn((A(1), Tag));
    world.insert(entity, (A(2), B(3))).unwrap();
    world.get_mut::<B>(entity).unwrap().0 += 1;
    assert_eq!(
        world.fetch::<(&A, &B, &Tag)>(entity),
        Ok((&A(2), &B(4), &Tag))
    );

    assert_eq!(world.remove::<A>(entity), Some(A(2)));
    assert_eq!(world.remove::<A>(entity), None);
    assert_eq!(world.remove::<C>(entity), None);
    assert_eq!(world.remove::<Tag>(entity), Some(Tag));
    assert!(world.is_alive(entity) && world.has::<B>(entity) && !world.has::<A>(entity));
}

#[test]
fn a_missing_component_is_named() {
    let mut world = World::new();
    let entity = world.spawn(A(1));
    let error = error_naming(world.fetch_mut::<(&mut A, &B)>(entity), &["`B`", "1v1"]);
    assert!(matches!(error, Error::MissingComponent { .. }));
    assert_eq!(world.get::<B>(entity), None);
}

#[test]
fn bundles_nest_and_the_later_value_wins() {
    struct Pair(i32);
    impl Bundle for Pair {
        fn insert_into(self, entity: &mut Inserter) {
            entity.insert((A(self.0), B(self.0)));
        }
    }

    let bundle = || (Pair(1), (None::<C>, Some(Tag)), A(2));
    let mut world = World::new();
    for entity in [
        world.spawn(bundle()),
        world.apply(|commands| commands.spawn(bundle())),
    ] {
        let row = world.fetch::<(&A, &B, Option<&C>, &Tag)>(entity);
        assert_eq!(row, Ok((&A(2), &B(1), None, &Tag)));
    }
}

#[test]
fn a_batch_returns_its_ids_in_order() {
    let mut world = World::new();
    let ids = world.spawn_batch((0..5000).map(|n| (A(n), Tag)));
    assert_eq!(world.len(), 5000);
    assert!(
        ids.iter()
            .zip(0..)
            .all(|(&id, n)| world.get(id) == Some(&A(n)))
    );
}

#[test]
fn several_entities_are_written_at_once_unless_one_repeats() {
    let mut world = World::new();
    let (first, second) = (world.spawn(A(1)), world.spawn(A(2)));
    let [x, y] = world.fetch_many_mut::<&mut A, _>([first, second]).unwrap();
    std::mem::swap(x, y);
    assert_eq!(
        (world.get(first), world.get(second)),
        (Some(&A(2)), Some(&A(1)))
    );

    let twice = [first, second, first];
    let error = error_naming(world.fetch_many_mut::<&mut A, _>(twice), &["1v1", "twice"]);
    assert!(matches!(error, Error::DuplicateEntity { .. }));
    assert_eq!(
        world.query_mut::<&mut A>().unwrap().get_many_mut(twice),
        Err(error)
    );
}

#[test]
fn an_entity_lists_its_components_by_name() {
    let mut world = World::new();
    let entity = world.spawn((Tag, C(0), A(0), B(0)));
    world.remove::<B>(entity);
    let listed = world.components_of(entity).unwrap();
    assert_eq!(
        Vec::from_iter(listed.iter().map(|info| info.name())),
        ["A", "C", "Tag"]
    );

    let queued = world.commands().spawn(A(0));
    assert_eq!(world.components_of(queued).unwrap().len(), 0);
}

#[test]
fn clear_despawns_queued_entities_too_and_keeps_resources_and_systems() {
    let (mut world, log) = logged_world();
    world.add_system(log.system("runs")).unwrap();
    let mut old = world.spawn_batch([A(1), A(2)]);
    old.push(world.commands().spawn(A(3)));

    world.clear();
    assert!(world.is_empty() && world.query::<Entity>().is_empty());
    world.spawn_batch([B(0); 3]);
    assert!(old.iter().all(|&id| !world.is_alive(id)) && world.query::<&A>().is_empty());
    world.tick().unwrap();
    assert!(world.has_resource::<Log>());
    log.expect(&["runs"]);
}

#[test]
fn reserve_takes_memory_and_shrink_gives_it_back() {
    let mut world = World::new();
    world.reserve::<(A, B)>(10_000);
    assert!(bytes_of::<A>(&world) >= 40_000 && bytes_of::<B>(&world) >= 40_000);

    let entity = world.spawn(A(7));
    let queued = world.commands().spawn(A(8));
    world.shrink_to_fit();
    assert!(bytes_of::<A>(&world) < 4000);
    assert_eq!(bytes_of::<B>(&world), 0);
    world.flush().unwrap();
    assert_eq!(
        (world.get(entity), world.get(queued)),
        (Some(&A(7)), Some(&A(8)))
    );
}

#[test]
fn worlds_share_nothing_and_can_change_threads() {
    let (mut left, mut right) = (World::new(), World::new());
    left.insert_resource(Score(1));
    let on_left = left.spawn((A(1), B(2)));
    let on_right = right.spawn((B(3), A(4)));
    right.remove::<B>(on_right);

    let left = std::thread::spawn(move || left).join().unwrap();
    assert_eq!(left.fetch::<(&A, &B)>(on_left), Ok((&A(1), &B(2))));
    assert_eq!(right.fetch::<(&A, Option<&B>)>(on_right), Ok((&A(4), None)));
    assert!(!right.has_resource::<Score>());
}

#[test]
fn resources_are_stored_replaced_and_removed() {
    let mut world = World::new();
    assert!(world.resource::<Score>().is_none() && world.remove_resource::<Score>().is_none());
    assert_eq!(world.insert_resource(Score(1)), None);
    world.resource_mut::<Score>().unwrap().0 += 1;
    assert_eq!(world.insert_resource(Score(5)), Some(Score(2)));
    assert_eq!(world.remove_resource(), Some(Score(5)));

    world.commands().insert_resource(Score(6));
    assert!(!world.has_resource::<Score>());
    world.flush().unwrap();
    assert_eq!(world.resource(), Some(&Score(6)));
    world.apply(|commands| commands.remove_resource::<Score>());
    assert!(!world.has_resource::<Score>());
}

#[test]
fn commands_foresee_what_an_entity_will_have() {
    let mut world = World::new();
    let entity = world.spawn((A(0), B(0)));
    let mut commands = world.commands();
    commands.remove::<A>(entity);
    commands.insert(entity, Tag);
    assert!(commands.will_have::<B>(entity) && commands.will_have::<Tag>(entity));
    assert!(!commands.will_have::<A>(entity) && !commands.will_have::<C>(entity));
    commands.despawn(entity);
    assert!(!commands.will_have::<B>(entity));
}

#[test]
fn a_batch_that_panics_leaves_the_earlier_entities_whole() {
    let mut world = World::new();
    let bundles = (0..5).map(|n| if n < 3 { (A(n), B(n)) } else { panic!("batch") });
    assert_panics(|| world.spawn_batch(bundles));
    assert_eq!((world.len(), world.query::<(&A, &B)>().len()), (3, 3));
}
