//! Events for one entity.

use ecs_core::prelude::*;
use ecs_core::{Address, Error, Event, On, ParallelCommands, Peek, Query, Result, Row, RowContext};

use crate::support::{A, B, Log, Tag, error_naming, logged_world};

struct Hit(i32);

/// Logs the `A` of each entity that a hit reaches.
fn witness(_: On<Hit>, a: Row<&A>, log: &Log) {
    log.push(a.0.to_string());
}

/// The entities 0 to `len - 1`, each the child of the one before. Returns the last.
fn chain(world: &mut World, len: i32) -> Vec<Entity> {
    let entities = world.spawn_batch((0..len).map(A));
    for pair in entities.windows(2) {
        world.set_parent(pair[1], pair[0]).unwrap();
    }
    entities
}

#[test]
fn a_listener_gets_the_row_of_an_entity_that_matches_its_filter() -> Result {
    #[derive(System)]
    #[filter(targets: (&mut A, Peek<&B>) if !Tag, on(Hit) = wound)]
    #[resource(log: &Log)]
    struct Wounds;

    impl Wounds {
        fn wound(
            &mut self,
            hit: On<Hit>,
            (a, armor): (&mut A, Query<&B>),
            cx: &mut RowContext<Self>,
        ) {
            a.0 -= hit.0 - armor.get(hit.target()).map_or(0, |it| it.0);
            cx.res.log.push("wound");
        }
    }

    let (mut world, log) = logged_world();
    world.add_system(Wounds)?;
    world.add_system(|_: Event<Hit>, log: &Log| log.push("to all"))?;
    let entities = [
        world.spawn((A(10), B(1))),
        world.spawn((A(10), Tag)),
        world.spawn(A(10)),
    ];
    world.emit_to(entities[0], Hit(4))?;
    world.emit_to(entities[1], Hit(4))?;
    log.expect(&["wound"]);
    world.emit(Hit(4))?;
    log.expect(&["to all"]);
    world.disable_system(Wounds::id())?;
    world.emit_to(entities[2], Hit(4))?;
    assert_eq!(
        entities.map(|it| world.get::<A>(it).unwrap().0),
        [7, 10, 10]
    );
    Ok(())
}

#[test]
fn it_bubbles_past_those_that_do_not_match_until_it_is_stopped() -> Result {
    let (mut world, log) = logged_world();
    let entities = chain(&mut world, 5);
    let (leaf, shield) = (entities[4], entities[1]);
    world.remove::<A>(entities[3]);
    world.add_system(move |hit: On<Hit>, _: Row<Entity, Tag>| {
        assert_eq!((hit.target(), hit.entity()), (leaf, shield));
        hit.stop();
    })?;
    world.add_system(witness)?;

    world.emit_to(leaf, Hit(0))?;
    log.expect(&["4"]);
    world.emit_to(Address::bubbling(leaf), Hit(0))?;
    log.expect(&["4", "2", "1", "0"]);
    world.insert(shield, Tag)?;
    world.emit_to(Address::bubbling(leaf), Hit(0))?;
    log.expect(&["4", "2", "1"]);
    Ok(())
}

#[test]
fn along_a_relation_it_forks_and_reaches_each_entity_once() -> Result {
    #[derive(ecs_core::Relation)]
    struct Tells;

    let (mut world, log) = logged_world();
    world.add_system(witness)?;
    world.add_system(|hit: On<Hit>, _: Row<Entity, Tag>| hit.stop())?;
    let entities = world.spawn_batch((0..5).map(A));
    for [source, target] in [[0, 2], [0, 1], [1, 3], [2, 3], [2, 4], [3, 0]] {
        world
            .relations_mut()
            .link(entities[source], Tells, entities[target])?;
    }
    world.emit_to(Address::bubbling_to_targets::<Tells>(entities[0]), Hit(0))?;
    log.expect(&["0", "2", "1", "3", "4"]);
    world.emit_to(Address::bubbling_to_sources::<Tells>(entities[4]), Hit(0))?;
    log.expect(&["4", "2", "0", "3", "1"]);
    world.insert(entities[2], Tag)?;
    world.emit_to(Address::bubbling_to_targets::<Tells>(entities[0]), Hit(0))?;
    log.expect(&["0", "2", "1", "3"]);
    Ok(())
}

#[test]
fn one_for_a_dead_entity_reaches_nobody() -> Result {
    let (mut world, log) = logged_world();
    world.add_system(witness)?;
    let entities = chain(&mut world, 3);
    world.apply(|commands| {
        commands.send_to(Address::bubbling(entities[2]), Hit(0));
        commands.despawn(entities[2]);
        commands.send_to(entities[2], Hit(0));
    });
    let heir = world.spawn(A(9));
    assert_eq!(heir.index(), entities[2].index());
    world.emit_to(entities[2], Hit(0))?;
    log.expect(&[]);

    // What kills its target has still happened, as far as the ancestors are concerned.
    let kill = |hit: On<Hit>, mut commands: Commands| commands.despawn(hit.target());
    world.add_system(kill.with_order(0))?;
    world.emit_to(Address::bubbling(entities[1]), Hit(0))?;
    log.expect(&["0"]);
    Ok(())
}

#[test]
fn one_for_a_new_entity_waits_for_its_components_and_its_parent() -> Result {
    let (mut world, log) = logged_world();
    world.add_system(witness)?;
    let root = world.spawn(A(0));
    world.add_system(move |mut commands: Commands| {
        let child = commands.spawn((A(1), ChildOf(root)));
        commands.send_to(Address::bubbling(child), Hit(0));
    })?;
    world.add_system(log.system("next"))?;
    world.tick()?;
    log.expect(&["1", "0", "next"]);
    Ok(())
}

#[test]
fn they_keep_their_order_among_other_events_also_from_a_parallel_system() -> Result {
    let (mut world, log) = logged_world();
    world.add_system(witness)?;
    world.add_system(|_: Event<Hit>, log: &Log| log.push("all"))?;
    let entities = chain(&mut world, 2);
    let send = move |mut commands: ParallelCommands| {
        commands.send_to(entities[1], Hit(0));
        commands.send(Hit(0));
        commands.send_to(entities[0], Hit(0));
    };
    world.add_system(send.parallel())?;
    world.tick()?;
    log.expect(&["1", "all", "0"]);
    Ok(())
}

#[test]
fn a_long_way_is_no_runaway_and_an_endless_exchange_is() -> Result {
    let (mut world, log) = logged_world();
    world.add_system(witness)?;
    let leaf = chain(&mut world, 1500)[1499];
    world.emit_to(Address::bubbling(leaf), Hit(0))?;
    assert_eq!(log.take().len(), 1500);

    let echo = |hit: On<Hit>, mut commands: Commands| commands.send_to(hit.entity(), Hit(0));
    world.add_system(echo.named("echo"))?;
    let error = error_naming(world.emit_to(leaf, Hit(0)), &["`echo`", "Hit"]);
    assert!(error.iter().all(|it| matches!(it, Error::Runaway { .. })));
    Ok(())
}
