//! Frames, events, resources, and systems that come and go.

use ecs_core::Buffers;
use ecs_core::prelude::*;

use crate::components::*;
use crate::play::Play;
use crate::systems::{SWITCHED, queue_in_parallel};
use crate::trace::{Aspect, note, outcome};

pub fn advance(play: &mut Play) {
    let Play { world, dice, .. } = play;
    for _ in 0..dice.below(3) {
        if dice.one_in(2) {
            world.queue_input(Press(dice.value()));
        } else {
            world.commands().queue_input(Press(dice.value()));
        }
    }
    if dice.one_in(2) {
        outcome("tick", world.tick());
    } else {
        outcome("update", world.update(dice.below(9) as f64 / 256.0));
    }
    let time = world.time();
    note(Aspect::Values, "time", (time.tick, time.alpha.to_bits()));
}

pub fn signal(play: &mut Play) {
    let entity = play.any_entity();
    let Play { world, dice, .. } = play;
    let echoes = dice.below(4) as u32;
    match dice.below(5) {
        0 => world.send(Ping(entity, echoes)),
        1 => world.send(Pong(entity, echoes)),
        2 => _ = outcome("emit", world.emit(Ping(entity, echoes))),
        3 => _ = outcome("emit", world.emit(Pong(entity, echoes))),
        _ => _ = outcome("emit with no listener", world.emit(entity)),
    }
}

pub fn visit(play: &mut Play) {
    let Play { world, dice, .. } = play;
    let (step, mut seen) = (dice.value(), Vec::new());
    match dice.below(6) {
        0 => {
            let mut rows = world
                .query_mut::<(Entity, &mut A)>()
                .unwrap()
                .when::<Not<Mark>>();
            let recorded = rows.par_for_each_with(|(entity, a), commands| {
                a.0 += step;
                queue_in_parallel(commands, entity, a.0);
            });
            world.apply(|commands| commands.append(recorded));
        }
        1 => {
            let mut rows = world.query_mut::<(Entity, &mut B)>().unwrap();
            rows.each_parents_first(|(entity, b), parent| {
                b.0 = (b.0 + parent.map_or(0, |(_, above)| above.0)) % 1000;
                seen.push(entity);
            });
        }
        2 => {
            let mut rows = world
                .query_mut::<(Entity, &mut Quiet)>()
                .unwrap()
                .when::<Or<(A, Mark)>>();
            rows.iter_mut().for_each(|(entity, mut quiet)| {
                seen.push(entity);
                if (quiet.0 + step).is_multiple_of(3) {
                    quiet.0 += 1;
                }
            });
        }
        3 => {
            // Joined, since the end of a run is not promised.
            let rows = world.query::<(&A, &B)>();
            let values = rows
                .slices()
                .flat_map(|(a, b)| a.iter().zip(b).map(|(a, b)| (a.0, b.0)));
            note(Aspect::Loops, "slices", Vec::from_iter(values));
        }
        4 => note(
            Aspect::Changes,
            "take_changed",
            world.take_changed::<Heat>(),
        ),
        _ => note(Aspect::Changes, "take_added", world.take_added::<Quiet>()),
    }
    note(Aspect::Loops, "visited", seen);
}

pub fn use_resources(play: &mut Play) {
    let Play { world, dice, .. } = play;
    let value = dice.value();
    let trails = world.resource::<Buffers<u32>>().unwrap();
    let mut trails = Vec::from_iter(trails.iter().map(|(trail, _)| trail));
    if trails.is_empty() || dice.one_in(3) {
        trails.push(match dice.below(2) {
            0 => world.create_buffer(vec![value]),
            _ => world.commands().create_buffer(vec![value; 2]),
        });
    }
    let trail = dice.pick(&trails);
    match dice.below(9) {
        0 => note(Aspect::Values, "remove_buffer", world.remove_buffer(trail)),
        1 => world.commands().remove_buffer(trail),
        2 => {}
        3 => note(
            Aspect::Values,
            "remove_resource",
            world.remove_resource::<Score>().map(|old| old.0),
        ),
        4 => world.commands().remove_resource::<Score>(),
        5 | 6 => note(
            Aspect::Values,
            "insert_resource",
            world.insert_resource(Score(value)).map(|old| old.0),
        ),
        _ => world.commands().insert_resource(Score(value)),
    }
    world.commands().resize_buffer(trail, dice.below(6), value);
    note(Aspect::Values, "buffer", world.buffer(trail));
}

pub fn switch_systems(play: &mut Play) {
    let Play {
        world, dice, hooks, ..
    } = play;
    let mut hooked = hooks.systems();
    let mut names = SWITCHED.to_vec();
    names.extend(hooked.iter().map(|&(name, _)| name));
    let name = dice.pick(&names);
    match dice.below(8) {
        0 => _ = outcome("disable_system", world.disable_system(name)),
        1 => world.commands().disable_system(name),
        2 | 3 => _ = outcome("enable_system", world.enable_system(name)),
        4 => world.commands().enable_system(name),
        _ if hooked.is_empty() => {}
        choice => {
            // Each comes back, since a restore needs all the systems of its snapshot.
            let (name, system) = hooked.swap_remove(dice.below(hooked.len()));
            if choice == 5 {
                world.commands().remove_system(name);
                world.commands().add_system(system);
                outcome("flush", world.flush());
            } else {
                outcome("remove_system", world.remove_system(name));
                crate::single::act(play);
                outcome("add_system", play.world.add_system(system));
            }
        }
    }
}
