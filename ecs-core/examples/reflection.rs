//! A mod that adds a component and a system while the game runs, and knows the game's types by name.

use ecs_core::prelude::*;
use ecs_core::{ComponentType, FieldDefinition, FieldType, RuntimeFilter, RuntimeSystem, Value};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Health {
    points: i64,
}

fn install_mod(world: &mut World) -> ecs_core::Result {
    let dose = FieldDefinition::new("dose", FieldType::Int, 1);
    world.register_type(&ComponentType::define("Poison", [dose])?)?;

    let victims = RuntimeFilter::new("victims", "Health & Poison")
        .enter(|entity, _| {
            println!("{entity} is poisoned");
            Ok(())
        })
        .each(|entity, cx| {
            let dose: i64 = cx.pools.get_field(entity, "Poison", "dose")?.to()?;
            let points: i64 = cx.pools.get_field(entity, "Health", "points")?.to()?;
            cx.pools
                .set_field(entity, "Health", "points", points - dose)
        });
    world.add_system(RuntimeSystem::new("poisoning").filter(victims))?;
    Ok(())
}

fn main() -> ecs_core::Result {
    let mut world = World::new();
    let troll = world.spawn(Health { points: 20 });
    install_mod(&mut world)?;
    world.insert_by_name(troll, "Poison", Value::fields([("dose", 3)]))?;
    world.tick()?;

    for info in world.components() {
        let name = info.name();
        println!("{name}: {}", world.get_by_name(troll, name)?);
    }
    if let Err(error) = world.set_field(troll, "Health", "pionts", 5) {
        println!("{error}");
    }
    Ok(())
}
