//! Who is near, and who is weakest? Indexes find entities by a value without a loop over all.

use ecs_core::Peek;
use ecs_core::prelude::*;

#[derive(Component)]
#[component(index([i32; 2] = Position::cell))]
struct Position([f32; 2]);

impl Position {
    fn cell(&self) -> [i32; 2] {
        self.0.map(|axis| (axis / 10.0).floor() as i32)
    }
}

#[derive(Component)]
#[component(ordered_index(u32 = |health| health.0))]
struct Health(u32);

#[derive(Component)]
struct Wolf;

/// Each wolf in a sheep's cell bites it.
#[derive(System)]
#[filter(sheep: (&mut Health, &Position, Peek<&Position>, Peek<&Wolf>))]
struct Bite;

impl Behavior for Bite {
    fn update(&mut self, cx: &mut Context<Self>) {
        for (mut health, position, positions, wolves) in cx.pools.sheep() {
            let cells = positions.index();
            let bites = cells.get(position.cell()).filter(|&it| wolves.contains(it));
            health.0 -= bites.count() as u32;
        }
    }
}

fn main() -> ecs_core::Result {
    let mut world = World::new();
    world.add_system(Bite)?;
    world.spawn_batch((0..8).map(|it| (Position([it as f32 * 4.0, 0.0]), Health(10))));
    let wolf = world.spawn((Position([1.0, 0.0]), Wolf));
    world.tick()?;
    world.tick()?;
    world.insert(wolf, Position([15.0, 0.0]))?;
    world.tick()?;

    println!("The wounded, weakest first:");
    for sheep in world.index::<Health>().range(..10) {
        println!("  {sheep} has {} health", world.fetch::<&Health>(sheep)?.0);
    }
    Ok(())
}
