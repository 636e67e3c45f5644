//! Clones a ship with all its parts, and sends one of the two to another world.

use ecs_core::prelude::*;
use ecs_core::{LinkTo, Relation};

#[derive(Component, Clone)]
struct Name(&'static str);

/// The derive finds the id in this, and replaces it if it points into the group.
#[derive(Component, Clone)]
struct Escorts(Entity);

#[derive(Relation, Clone)]
struct Powers;

fn describe(world: &World, root: Entity) {
    for part in [root]
        .into_iter()
        .chain(world.hierarchy().descendants(root))
    {
        let name = world.get::<Name>(part).map_or("", |it| it.0);
        let escorts = world.get::<Escorts>(part).map(|it| it.0);
        let escorts = escorts.filter(|&it| world.is_alive(it));
        let powers = world.relations().targets::<Powers>(part);
        println!("  {part} {name}: escorts {escorts:?}, powers {powers:?}");
    }
}

fn main() -> ecs_core::Result {
    let mut home = World::new();
    let freighter = home.spawn(Name("freighter"));
    let ship = home.spawn((Name("ship"), Escorts(freighter)));
    let drone = home.spawn((Name("drone"), Escorts(ship), ChildOf(ship)));
    home.spawn((Name("reactor"), LinkTo(Powers, drone), ChildOf(ship)));
    println!("the original:");
    describe(&home, ship);

    let twin = home.group([ship]).with_descendants().spawn_clones()?[&ship];
    println!("its clone escorts the same freighter, and has a drone of its own:");
    describe(&home, twin);

    let mut frontier = World::new();
    let group = home.group([twin]).with_descendants();
    let arrived = group.move_to(&mut frontier)?[&twin];
    println!("in another world, it has left the freighter behind:");
    describe(&frontier, arrived);
    Ok(())
}
