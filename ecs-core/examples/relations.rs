//! Links of your own kinds: who owns what, and who hunts whom.

use ecs_core::prelude::*;
use ecs_core::{HasTarget, Key, LinkFrom, Relation, SourcesOf};

/// A thing has one owner, and is lost with it.
#[derive(Relation)]
#[relation(one_source, acyclic, despawn_targets)]
struct Owns;

#[derive(Relation)]
#[relation(one_target)]
struct Hunts {
    damage: u32,
}

#[derive(Component)]
struct Health(u32);

#[derive(System)]
#[filter(prey: (Entity, &mut Health, SourcesOf<Hunts>))]
#[filter(hunters: Entity if HasTarget<Hunts>, exit = give_up)]
struct Hunt;

impl Behavior for Hunt {
    fn update(&mut self, cx: &mut Context<Self>) {
        for (prey, health, hunters) in cx.pools.prey() {
            let damage = hunters.with_values().map(|(_, hunt)| hunt.damage).sum();
            health.0 = health.0.saturating_sub(damage);
            if health.0 == 0 {
                cx.commands.despawn(prey);
            }
        }
    }
}

impl Hunt {
    fn give_up(&mut self, hunter: Entity, cx: &mut Context<Self>) {
        let name = |entity| cx.keys.of(entity).unwrap_or("somebody");
        for prey in cx.relations.targets::<Hunts>(hunter) {
            println!("the {} is done with the {}", name(hunter), name(prey));
        }
    }
}

fn main() -> ecs_core::Result {
    let mut world = World::new();
    world.add_system(Hunt)?;

    let pedlar = world.spawn((Key::new("pedlar"), Health(10)));
    let bag = world.spawn((Key::new("bag"), LinkFrom(Owns, pedlar)));
    let coin = world.spawn((Key::new("coin"), LinkFrom(Owns, bag)));
    let owned = world.relations().walk_targets::<Owns>(pedlar);
    let names: Vec<_> = owned.filter_map(|it| world.keys().of(it)).collect();
    println!("the pedlar owns {names:?}");

    if let Err(error) = world.relations_mut().link(coin, Owns, pedlar) {
        println!("refused: {error}");
    }

    for (name, damage) in [("wolf", 3), ("crow", 1)] {
        let hunter = world.spawn(Key::new(name));
        (world.relations_mut()).link(hunter, Hunts { damage }, pedlar)?;
    }
    while world.is_alive(pedlar) {
        world.tick()?;
    }
    println!("the coin is still there: {}", world.is_alive(coin));
    Ok(())
}
