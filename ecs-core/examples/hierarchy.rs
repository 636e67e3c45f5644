//! The hierarchy: a ship with turrets, placed parents first and despawned as a whole.

use ecs_core::prelude::*;

#[derive(Component)]
struct Name(&'static str);

/// Relative to the parent.
#[derive(Component)]
struct Offset(f32);

#[derive(Component)]
struct Position(f32);

#[derive(System)]
#[filter(parts: (&Offset, &mut Position))]
struct Place;

impl Behavior for Place {
    fn update(&mut self, cx: &mut Context<Self>) {
        cx.pools
            .parts()
            .each_parents_first(|(offset, position), parent| {
                position.0 = offset.0 + parent.map_or(0.0, |(_, origin)| origin.0);
            });
    }
}

fn part(name: &'static str, offset: f32) -> (Name, Offset, Position) {
    (Name(name), Offset(offset), Position(0.0))
}

fn main() -> ecs_core::Result {
    let mut world = World::new();
    world.add_system(Place)?;
    let ship = world.spawn(part("ship", 100.0));
    let turret = world.spawn((part("turret", 10.0), ChildOf(ship)));
    let barrel = world.spawn((part("barrel", 1.0), ChildOf(turret)));
    let pod = world.spawn((part("escape pod", -20.0), ChildOf(ship)));
    world.tick()?;

    for entity in [ship]
        .into_iter()
        .chain(world.hierarchy().descendants(ship))
    {
        let indent = "  ".repeat(world.hierarchy().ancestors(entity).count());
        let (name, position) = world.fetch::<(&Name, &Position)>(entity)?;
        println!("{indent}{} at {}", name.0, position.0);
    }

    if let Err(error) = world.set_parent(ship, barrel) {
        println!("refused: {error}");
    }

    world.clear_parent(pod)?;
    world.despawn(ship)?;
    let names = world.query::<&Name>();
    names.for_each(|name| println!("{} survives", name.0));
    Ok(())
}
