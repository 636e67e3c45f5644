//! Random commands, for the host and for callbacks alike.

use ecs_core::Error;
use ecs_core::prelude::*;

use crate::components::*;
use crate::dice::Dice;
use crate::play::Play;
use crate::single;
use crate::trace::{Aspect, note, outcome};

/// Queues one change. `targets` are few, so that several commands meet on one entity.
pub fn queue_one(commands: &mut Commands, dice: &mut Dice, targets: &mut Vec<Entity>) {
    let (entity, other) = (dice.pick(targets), dice.pick(targets));
    let (kind, value) = (any_kind(dice), dice.value());
    let mut spawned = |entity| {
        note(Aspect::Ids, "Commands::spawn", entity);
        targets.push(entity);
    };
    match dice.below(40) {
        0 => spawned(commands.spawn(())),
        1 | 2 => spawned(commands.spawn((A(value), B(value), Heat(value)))),
        3 => spawned(commands.spawn((Owner::new(value), Tag(()), ChildOf(other)))),
        4 | 5 => spawned(commands.spawn(Medley(dice.fork()))),
        6..=9 => commands.despawn(entity),
        10..=16 => (kind.queue_insert)(commands, entity, value),
        17..=22 => (kind.queue_remove)(commands, entity),
        23..=27 => {
            for step in 0..2 + dice.below(3) as u32 {
                if dice.one_in(2) {
                    (kind.queue_insert)(commands, entity, value + step);
                } else {
                    (kind.queue_remove)(commands, entity);
                }
                note(
                    Aspect::Values,
                    "will_have",
                    (kind.will_have)(commands, entity),
                );
            }
        }
        28 => commands.insert(entity, (A(value), Tag(()), A(value + 1))),
        29 => commands.insert(entity, Medley(dice.fork())),
        30 | 31 => commands.set_parent(entity, other),
        32 => match dice.below(3) {
            0 => commands.move_before(entity, other),
            1 => commands.clear_parent(entity),
            _ => commands.despawn_keeping_children(entity),
        },
        33 if dice.one_in(4) => commands.clear_key(entity),
        33 => commands.set_key(entity, any_key(dice)),
        34 => commands.send(Ping(entity, value % 3)),
        35 => commands.send(Pong(entity, value % 3)),
        36 if dice.one_in(2) => {
            _ = outcome("remove_by_name", commands.remove_by_name(entity, "Age"))
        }
        36 => _ = outcome("insert_by_name", commands.insert_by_name(entity, "Age", ())),
        37 => commands.report(Error::custom(format!("report {}", value % 4))),
        _ => {
            let mut dice = dice.fork();
            commands.defer(move |world| {
                note(Aspect::Calls, "deferred", (entity, world.len()));
                single::change(world, &mut dice, entity, other);
                if dice.one_in(2) {
                    queue_one(&mut world.commands(), &mut dice, &mut vec![entity, other]);
                }
            });
        }
    }
    let foreseen = (
        commands.is_alive(entity),
        (kind.will_have)(commands, entity),
    );
    note(Aspect::Values, "queued", (entity, foreseen));
}

/// What a callback does about an entity: mostly nothing.
pub fn react(commands: &mut Commands, fate: &mut Fate, entity: Entity) {
    if fate.fuel > 0 && fate.dice.one_in(3) {
        fate.fuel -= 1;
        let mut targets = vec![entity, entity, fate.last];
        for _ in 0..=fate.dice.below(2) {
            queue_one(commands, &mut fate.dice, &mut targets);
        }
        fate.last = entity;
    }
}

/// Leaves a few commands in the queue.
pub fn queue_few(play: &mut Play) {
    let mut targets = vec![play.any_entity(), play.any_entity()];
    for _ in 0..=play.dice.below(6) {
        queue_one(&mut play.world.commands(), &mut play.dice, &mut targets);
    }
    play.recent.extend(targets.last());
}

pub fn act(play: &mut Play) {
    let mut targets = play.some_entities();
    let Play { world, dice, .. } = play;
    match dice.below(10) {
        0..=2 => {
            queue_few(play);
            outcome("flush", play.world.flush());
        }
        3..=5 => world.apply(|commands| {
            targets.truncate(1);
            targets.push(*targets.first().unwrap_or(&Entity::DANGLING));
            (0..dice.below(12)).for_each(|_| queue_one(commands, dice, &mut targets));
        }),
        6 => world.apply(|commands| {
            for &entity in &targets {
                queue_one(commands, dice, &mut vec![entity]);
            }
        }),
        7 => world.apply(|commands| {
            let (old, new) = (any_kind(dice), any_kind(dice));
            for &entity in &targets {
                (old.queue_remove)(commands, entity);
                (new.queue_insert)(commands, entity, dice.value());
            }
        }),
        8 => world.apply(|commands| {
            for &entity in &targets {
                commands.despawn(entity);
                let successor = commands.spawn((A(dice.value()), Quiet(0), Mark(())));
                note(Aspect::Ids, "successor", successor);
                if dice.one_in(8) {
                    commands.despawn(successor);
                }
            }
        }),
        _ => {
            // Cuts off the chains that the hooks and listeners start.
            let usual = world.limits().clone();
            world.limits_mut().cascade_depth = 1 + dice.below(3) as u32;
            queue_few(play);
            outcome("flush with a limit", play.world.flush());
            *play.world.limits_mut() = usual;
        }
    }
}
