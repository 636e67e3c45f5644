//! Adding many systems that are ordered by name.

use std::time::{Duration, Instant};

use ecs_core::prelude::*;
use ecs_core::{SystemSet, When};

const SETS: usize = 50;

#[derive(Resource)]
struct Calls(usize);

fn call(calls: &mut Calls) {
    calls.0 += 1;
}

/// The time to add `count` systems and run one tick. Each is in one of 50 ordered sets that have a run
/// condition, and runs after one system and before another. They are added in scattered order, so half of the
/// rules name a system that is still to come, and many additions move those that are there.
pub fn add_systems_with_rules(count: usize) -> Duration {
    let names: Vec<_> = (0..count).map(|it| format!("system {it}")).collect();
    let set = |number: usize| SystemSet::from(format!("set {number}"));
    let mut world = World::new();
    world.insert_resource(Calls(0));

    let start = Instant::now();
    for number in 0..SETS {
        let config = set(number).before(set(number + 1));
        world.configure_set(config.run_if(When::every(1))).unwrap();
    }
    // The stride is a prime, so it visits every number once.
    for number in (0..count).map(|it| it * 7919 % count) {
        let mut system = call
            .named(&names[number])
            .in_set(set(number * SETS / count));
        if let Some(earlier) = number.checked_sub(3) {
            system = system.after(&*names[earlier]);
        }
        if let Some(later) = names.get(number + 7) {
            system = system.before(&**later);
        }
        world.add_system(system).unwrap();
    }
    world.tick().unwrap();
    let time = start.elapsed();
    assert_eq!(world.resource::<Calls>().unwrap().0, count);
    time
}
