//! Each mistake gets a message that names it, and changes nothing.

use std::fmt::Debug;

use ecs_aspects::{Aspect, Error, Result, field, spawn_batch};
use ecs_core::prelude::*;

use crate::support::*;

fn message(result: Result<impl Debug>) -> String {
    result.unwrap_err().to_string()
}

fn routes(result: Result<impl Debug>) -> [String; 2] {
    let Err(Error::DuplicateComponent { routes, .. }) = result else {
        panic!("{result:?} is no duplicate");
    };
    routes.map(|route| route.aspects().collect::<Vec<_>>().join("/"))
}

#[test]
fn a_diamond_names_both_routes() {
    let creature = creature();
    let bird = flying().extend("bird").include(&creature).build().unwrap();
    let lion = creature.extend("lion").build().unwrap();
    assert_eq!(
        message(bird.extend("griffin").include(&lion).build()),
        "`Position` arrives twice, from `griffin > bird > creature` and from `griffin > lion > \
         creature`; add it once, and change its value with `set` or `replace`"
    );
}

#[test]
fn every_way_to_arrive_twice_is_refused() {
    let (mut world, flying, creature) = (World::new(), flying(), creature());
    let bird = flying.extend("bird").build().unwrap();
    let a = || Aspect::builder("a");

    assert_eq!(routes(a().with(Wings).with(Wings).build()), ["a", "a"]);
    assert_eq!(
        routes(a().with(Wings).include(&bird).build()),
        ["a", "a/bird/flying"]
    );
    assert_eq!(
        routes(a().include(&flying).include(&flying).build()),
        ["a/flying", "a/flying"]
    );

    let two_aspects = bird.instance().include(&creature).include(&flying);
    assert_eq!(
        routes(two_aspects.spawn(&mut world)),
        ["bird/flying", "flying"]
    );
    let two_loose = creature.instance().with(Wings).with(Wings);
    assert_eq!(routes(two_loose.spawn(&mut world)), ["", ""]);
    let one_loose = message(bird.instance().with(Wings).spawn(&mut world));
    assert!(
        one_loose.contains("from `bird > flying` and from the spawn;"),
        "{one_loose}"
    );
    assert!(world.is_empty());
}

#[test]
fn overriding_what_is_not_there() {
    let expected = "aspect `flying` has no `Health` to override; add one with `with`";
    let builder = Aspect::builder("flying").with(Wings);
    assert_eq!(
        message(builder.clone().set(field!(Health.max), 1).build()),
        expected
    );
    assert_eq!(
        message(builder.replace_with(Health::default).build()),
        expected
    );

    for way in WAYS {
        let (mut world, flying) = (World::new(), flying());
        let instance = flying.instance().set(field!(Health.max), 1).replace(Wings);
        assert_eq!(
            message(through!(way, world, |target| instance.spawn(target))),
            expected
        );
        assert_eq!(world.spawn(()), World::new().spawn(()), "an id was used up");
    }
}

#[test]
fn adding_onto_a_present_component() {
    let aspect = (creature().extend("rolled"))
        .set_with(field!(Position.x), Dice::roll)
        .build()
        .unwrap();
    for way in WAYS {
        let mut world = world_with_dice();
        let entity = world.spawn(Health { current: 1, max: 2 });
        assert_eq!(
            message(through!(way, world, |target| aspect.add_to(target, entity))),
            format!(
                "aspect `rolled` cannot be added to entity {entity}, which already has a `Health`; \
                 remove that first"
            )
        );
        assert_eq!(names(&world, entity), ["Health"]);
        assert_eq!(world.get(entity), Some(&Health { current: 1, max: 2 }));
        assert_eq!(rolls(&world), 0);
    }
}

#[test]
fn queued_and_loose_components_clash_too() {
    let (mut world, creature) = (World::new(), creature());
    let queued = world.commands().spawn(Position::default());
    let winged = world.commands().spawn(Wings);
    for result in [
        creature.add_to(&mut world.commands(), queued),
        creature.add_to(&mut world, queued),
        creature.instance().with(Wings).add_to(&mut world, winged),
    ] {
        assert!(
            matches!(result, Err(Error::AlreadyPresent { .. })),
            "{result:?}"
        );
    }
    world.flush().unwrap();
    assert_eq!(world.query::<&Health>().len(), 0);
}

#[test]
fn a_stale_id() {
    for way in WAYS {
        let mut world = World::new();
        let stale = world.spawn(());
        world.despawn(stale).unwrap();
        let heir = world.spawn(Wings);
        for result in [
            through!(way, world, |target| creature().add_to(target, stale)),
            through!(way, world, |target| flying().remove_from(target, stale)),
        ] {
            assert!(matches!(result, Err(Error::NoSuchEntity { entity, .. }) if entity == stale));
        }
        assert_eq!(names(&world, heir), ["Wings"]);
    }
}

#[test]
fn a_missing_resource() {
    let creature = creature();
    let rolled = creature
        .extend("rolled")
        .set_with(field!(Position.x), Dice::roll);
    let rolled = rolled.build().unwrap();
    for way in WAYS {
        let mut world = World::new();
        assert_eq!(
            message(through!(way, world, |target| rolled.spawn_many(target, 3))),
            "a factory of aspect `rolled` needs the resource `Dice`; add it with `insert_resource`"
        );
        let instance = creature.instance().set_with(field!(Health.max), Dice::roll);
        let result = through!(way, world, |target| instance.spawn(target));
        assert!(matches!(result, Err(Error::MissingResource { .. })));
        assert!(world.is_empty());
    }
}

#[test]
fn one_bad_instance_stops_the_whole_batch() {
    for way in WAYS {
        let (mut world, aspects) = (World::new(), [creature(), flying()]);
        let batch = aspects
            .iter()
            .map(|it| it.instance().set(field!(Health.max), 1));
        let result = through!(way, world, |target| spawn_batch(target, batch));
        assert!(matches!(result, Err(Error::NotInAspect { aspect, .. }) if aspect == "flying"));
        assert!(world.is_empty());
    }
}

#[test]
fn a_name_is_visible_text() {
    for name in ["", " orc", "orc\n", "\u{1b}[2J"] {
        let message = message(Aspect::builder(name).build());
        assert!(message.contains("cannot name an aspect"), "{message}");
        assert!(!message.contains(char::is_control), "{message:?}");
    }
    assert_eq!(
        Aspect::builder("großer 竜").build().unwrap().name(),
        "großer 竜"
    );
}
