//! Seeing inside: the schedule, statistics, and why an entity does not move.

use ecs_core::prelude::*;

#[derive(Component)]
struct Position(f32);

#[derive(Component)]
struct Velocity(f32);

#[derive(Component)]
struct Frozen;

#[derive(System)]
#[system(parallel, order = 10)]
#[filter(falling: &mut Velocity)]
struct Gravity;

impl Behavior for Gravity {
    fn update(&mut self, cx: &mut Context<Self>) {
        let falling = cx.pools.falling();
        falling.for_each(|velocity| velocity.0 -= 9.8 * cx.time.delta);
    }
}

#[derive(System)]
#[system(parallel, order = 20)]
#[filter(movers: (&mut Position, &Velocity) if !Frozen)]
struct Move;

impl Behavior for Move {
    fn update(&mut self, cx: &mut Context<Self>) {
        let movers = cx.pools.movers();
        movers.for_each(|(position, velocity)| position.0 += velocity.0 * cx.time.delta);
    }
}

fn main() -> ecs_core::Result {
    let mut world = World::new();
    world.add_system(Gravity)?;
    world.add_system(Move)?;
    world.spawn_batch((0..1000).map(|_| (Position(0.0), Velocity(0.0))));
    let statue = world.spawn((Position(0.0), Frozen));
    println!("{}", world.schedule());

    world.set_timing(true);
    world.tick()?;
    for system in world.systems() {
        println!(
            "{} took {:?}",
            system.name(),
            system.timing().unwrap_or_default().last
        );
        for filter in system.filters() {
            println!("  {}: {filter}, {} entities", filter.name(), filter.count());
            println!("  {statue} {}", filter.explain(statue));
        }
    }

    println!();
    for component in world.components() {
        let (name, count, bytes) = (component.name(), component.count(), component.bytes());
        println!("{name:10}{count:5} entities{bytes:7} bytes");
    }
    Ok(())
}
