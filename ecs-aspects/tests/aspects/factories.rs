//! Values that are made for each instance.

use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use ecs_aspects::{Aspect, field};
use ecs_core::prelude::*;

use crate::support::*;

fn scattered() -> Aspect {
    (creature().extend("scattered"))
        .set_with(field!(Position.x), Dice::roll)
        .set_with(field!(Position.y), Dice::roll)
        .with_factory(|dice: &mut Dice| Serial(dice.roll()))
        .build()
        .unwrap()
}

#[test]
fn factories_run_once_for_each_instance_in_order() {
    for way in WAYS {
        let mut world = world_with_dice();
        let entities = through!(way, world, |target| scattered().spawn_many(target, 2)).unwrap();
        let made = |entity| world.fetch::<(&Position, &Serial)>(entity).unwrap();
        assert_eq!(made(entities[0]), (&Position { x: 1, y: 2 }, &Serial(3)));
        assert_eq!(made(entities[1]), (&Position { x: 4, y: 5 }, &Serial(6)));
        assert_eq!(rolls(&world), 6);
    }
}

#[test]
fn a_factory_may_read_a_resource_or_need_none() {
    let calls = Arc::new(AtomicI32::new(0));
    let counter = calls.clone();
    let aspect = (creature().extend("numbered"))
        .with_factory(move || Serial(counter.fetch_add(1, Relaxed)))
        .set_with(field!(Health.max), |dice: &Dice| dice.0 * 2)
        .build()
        .unwrap();
    assert_eq!(calls.load(Relaxed), 0);
    assert_eq!(
        told(aspect.origin(field!(Serial.0))),
        "a factory of aspect `numbered`"
    );

    let mut world = World::new();
    world.insert_resource(Dice(21));
    let second = aspect.spawn_many(&mut world, 2).unwrap()[1];
    assert_eq!(world.get(second), Some(&Serial(1)));
    assert_eq!(
        world.get(second),
        Some(&Health {
            current: 10,
            max: 42
        })
    );
}

#[test]
fn an_overridden_factory_neither_runs_nor_needs_its_resource() {
    let half = scattered()
        .extend("half")
        .set(field!(Position.x), -1)
        .build()
        .unwrap();
    for way in WAYS {
        let mut world = World::new();
        let instance = (half.instance())
            .set_with(field!(Position.y), Dice::roll)
            .set(field!(Position.y), -2)
            .replace(Serial(-3));
        let entity = through!(way, world, |target| instance.spawn(target)).unwrap();
        assert_eq!(world.get(entity), Some(&Position { x: -1, y: -2 }));
        assert_eq!(world.get(entity), Some(&Serial(-3)));
    }
}

#[test]
fn a_factory_runs_if_only_a_part_of_its_value_is_overridden() {
    let aspect = (creature().extend("rolled"))
        .replace_with(|dice: &mut Dice| Health {
            current: dice.roll(),
            max: dice.roll(),
        })
        .set(field!(Health.current), 0)
        .build()
        .unwrap();
    let mut world = world_with_dice();
    let plain = aspect.spawn(&mut world).unwrap();
    let instance = aspect.instance().set(field!(Health.current), 9);
    let healed = instance.spawn(&mut world).unwrap();
    assert_eq!(world.get(plain), Some(&Health { current: 0, max: 2 }));
    assert_eq!(world.get(healed), Some(&Health { current: 9, max: 4 }));
}

#[test]
fn a_spawn_can_bring_factories() {
    for way in WAYS {
        let (mut world, creature) = (world_with_dice(), creature());
        let instance = (creature.instance())
            .with(Serial(0))
            .set_with(field!(Serial.0), Dice::roll)
            .replace_with(|dice: &mut Dice| Health {
                current: 0,
                max: dice.roll(),
            })
            .set_with(field!(Position.y), Dice::roll);
        assert_eq!(
            told(instance.origin(field!(Health.max))),
            "a factory of the spawn"
        );
        let entity = through!(way, world, |target| instance.spawn(target)).unwrap();
        assert_eq!(world.get(entity), Some(&Position { x: 0, y: 1 }));
        assert_eq!(world.get(entity), Some(&Health { current: 0, max: 2 }));
        assert_eq!(world.get(entity), Some(&Serial(3)));
    }
}

#[test]
fn no_factory_runs_for_an_entity_despawned_before_the_flush() {
    let mut world = world_with_dice();
    let entity = scattered().spawn(&mut world.commands()).unwrap();
    world.commands().despawn(entity);
    world.flush().unwrap();
    assert_eq!(rolls(&world), 0);
}

#[test]
fn a_resource_that_goes_before_the_flush_is_reported() {
    let mut world = world_with_dice();
    let entity = scattered().spawn(&mut world.commands()).unwrap();
    world.remove_resource::<Dice>();
    assert_eq!(
        world.flush(),
        Err(ecs_core::Error::missing_resource("Dice"))
    );
    assert_eq!(names(&world, entity), ["Health"]);
}
