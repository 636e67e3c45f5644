//! Kinds of enemy built on one base aspect, and a system that spawns them.

use ecs_aspects::{Aspect, field};
use ecs_core::prelude::*;

#[derive(Component, Clone, Debug, Default)]
struct Position {
    x: i32,
    y: i32,
}

#[derive(Component, Clone, Debug)]
struct Health {
    points: u32,
    armor: u32,
}

#[derive(Component, Clone, Debug)]
struct Gun {
    damage: u32,
}

/// Hands out the lanes of the playfield in turn.
#[derive(Resource, Default)]
struct Lanes(i32);

impl Lanes {
    fn next_x(&mut self) -> i32 {
        self.0 += 1;
        self.0 * 40
    }
}

#[derive(System)]
#[filter(enemies: (&Position, &Health, Option<&Gun>), enter = announce)]
struct Waves {
    drone: Aspect,
    tank: Aspect,
}

impl Waves {
    fn announce(&mut self, enemy: Entity, cx: &mut Context<Self>) {
        if let Some((Position { x, y }, Health { points, armor }, gun)) =
            cx.pools.enemies().get(enemy)
        {
            let damage = gun.map_or(0, |gun| gun.damage);
            println!("{enemy} at ({x}, {y}): {points} points, {armor} armor, {damage} damage");
        }
    }
}

impl Behavior for Waves {
    fn update(&mut self, cx: &mut Context<Self>) {
        self.drone.spawn_or_report(&mut cx.commands);
        self.tank
            .instance()
            .set(field!(Position.y), -20)
            .spawn_or_report(&mut cx.commands);
    }
}

fn main() -> ecs_core::Result {
    let enemy = Aspect::builder("enemy")
        .with_default::<Position>()
        .with(Health {
            points: 10,
            armor: 0,
        })
        .set_with(field!(Position.x), Lanes::next_x)
        .build()?;
    let armed = Aspect::builder("armed").with(Gun { damage: 1 }).build()?;

    let drone = enemy
        .extend("drone")
        .set(field!(Health.points), 2)
        .build()?;
    let tank = enemy
        .extend("tank")
        .include(&armed)
        .set(field!(Health.armor), 5)
        .set(field!(Gun.damage), 3)
        .build()?;

    for field in [field!(Health.points), field!(Health.armor)] {
        if let Some(origin) = tank.origin(field) {
            println!("a tank's {field:?} is set by {origin}");
        }
    }
    if let Err(error) = tank.extend("hybrid").include(&drone).build() {
        println!("{error}");
    }

    let mut world = World::new();
    world.insert_resource(Lanes::default());
    world.add_system(Waves { drone, tank })?;
    for _ in 0..2 {
        world.update(1.0 / 60.0)?;
    }
    Ok(())
}
