//! Calls on the world that concern one entity.

use ecs_core::prelude::*;
use ecs_core::{ComponentType, FieldDefinition, FieldType, Value};

use crate::components::*;
use crate::dice::Dice;
use crate::play::Play;
use crate::trace::{self, Aspect, note, outcome};

/// Returns the entity that it changed or spawned.
pub fn change(world: &mut World, dice: &mut Dice, entity: Entity, other: Entity) -> Entity {
    let (kind, value) = (any_kind(dice), dice.value());
    let spawned = match dice.below(24) {
        0 => world.spawn(()),
        1 => world.spawn((A(value), B(value), Heat(value), Target(other))),
        2 => world.spawn((Quiet(value), Wide::new(value), Mark(()))),
        3 => world.spawn((
            Owner::new(value),
            dice.one_in(2).then_some(Tag(())),
            Owner::new(value + 1),
        )),
        4 | 5 => world.spawn(Medley(dice.fork())),
        choice => {
            match choice {
                6..=9 => _ = outcome("despawn", world.despawn(entity)),
                10..=14 => _ = outcome("insert", (kind.insert)(world, entity, value)),
                15 => {
                    _ = outcome(
                        "insert",
                        world.insert(entity, (B(value), Tag(()), Quiet(value))),
                    )
                }
                16 | 17 => _ = outcome("insert", world.insert(entity, Medley(dice.fork()))),
                18..=22 => note(Aspect::Values, "remove", (kind.remove)(world, entity)),
                _ => {
                    let rows = world.fetch_many_mut::<&mut Heat, 2>([entity, other]);
                    if let Some([mut to, from]) = outcome("fetch_many_mut", rows) {
                        to.0 = from.0;
                    }
                }
            }
            note(Aspect::Values, "get", (entity, (kind.get)(world, entity)));
            return entity;
        }
    };
    note(Aspect::Ids, "spawn", spawned);
    spawned
}

pub fn act(play: &mut Play) {
    for _ in 0..3 {
        let (entity, other) = (play.any_entity(), play.any_entity());
        let changed = change(&mut play.world, &mut play.dice, entity, other);
        play.recent.push(changed);
    }
}

pub fn link(play: &mut Play) {
    let (entity, other) = (play.any_entity(), play.any_entity());
    let Play {
        world,
        dice,
        recent,
        ..
    } = play;
    match dice.below(14) {
        0..=2 => _ = outcome("set_parent", world.set_parent(entity, other)),
        3 | 4 => _ = outcome("move_before", world.move_before(entity, other)),
        5 => _ = outcome("clear_parent", world.clear_parent(entity)),
        6 => {
            _ = outcome(
                "despawn_keeping_children",
                world.despawn_keeping_children(entity),
            )
        }
        7 | 8 => {
            let key = outcome("set_key", world.set_key(entity, any_key(dice)));
            note(Aspect::Values, "set_key", key);
        }
        9 => _ = outcome("clear_key", world.clear_key(entity)),
        10 | 11 => {
            let child = world.spawn((ChildOf(entity), any_key(dice), A(dice.value())));
            note(Aspect::Ids, "spawn a child", child);
            recent.push(child);
        }
        12 => {
            let root = world.hierarchy().ancestors(entity).last();
            outcome("despawn a tree", world.despawn(root.unwrap_or(entity)));
        }
        _ => drop_a_tree(play),
    }
}

/// The one order of destructors that is promised: children first, and siblings in their order.
fn drop_a_tree(play: &mut Play) {
    const FIRST: u32 = 1_000_000;
    play.settle();
    play.world.resource_mut::<Fate>().unwrap().fuel = 0;
    let Play { world, dice, .. } = play;
    let mut tree = vec![world.spawn(Owner::new(FIRST))];
    for number in 1..dice.pick(&[5, 20, 90]) {
        tree.push(world.spawn((Owner::new(FIRST + number), ChildOf(dice.pick(&tree)))));
    }
    outcome("despawn", world.despawn(tree[0]));
    let mut dropped = trace::take_dropped();
    dropped.retain(|&value| value >= FIRST);
    note(Aspect::Drops, "tree", dropped);
}

/// Defines the run-time type `Age`, or defines it anew.
pub fn define_age(world: &mut World, has_label: bool) {
    let mut fields = vec![FieldDefinition::new("ticks", FieldType::Int, 0)];
    fields.extend(has_label.then(|| FieldDefinition::new("label", FieldType::String, "new")));
    world
        .register_type(&ComponentType::define("Age", fields).unwrap())
        .unwrap();
}

pub fn by_name(play: &mut Play) {
    let entity = play.any_entity();
    let Play {
        world,
        dice,
        recent,
        ..
    } = play;
    let ticks = Value::fields([("ticks", dice.value())]);
    match dice.below(12) {
        0..=2 => _ = outcome("insert_by_name", world.insert_by_name(entity, "Age", ticks)),
        3 | 4 => {
            _ = outcome(
                "remove_by_name",
                world.remove_by_name(entity, dice.pick(&["Age", "A", "Tag"])),
            )
        }
        5 => {
            _ = outcome(
                "insert_by_name",
                world.insert_by_name(entity, "Heat", dice.value()),
            )
        }
        6 => {
            _ = outcome(
                "set_field",
                world.set_field(entity, "Age", dice.pick(&["ticks", "tocks"]), 7),
            )
        }
        7 | 8 => {
            let age = world.component_type("Age").unwrap();
            let bundles =
                (0..dice.pick(&[1, 3, 20])).map(|row| (age.make(ticks.clone()).unwrap(), B(row)));
            let spawned = world.spawn_batch(bundles);
            note(Aspect::Ids, "spawn with a run-time type", &spawned);
            recent.extend(spawned.last());
        }
        9 => {
            define_age(world, false);
            define_age(world, true);
        }
        _ => note(Aspect::Loops, "find", world.find("Age & (A | !B)").unwrap()),
    }
    let ticks = world
        .get_field(entity, "Age", "ticks")
        .and_then(|ticks| ticks.to::<u32>());
    note(Aspect::Values, "get_field", outcome("get_field", ticks));
}
