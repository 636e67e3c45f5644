//! A system with filters, hooks and a resource, and a second one that listens to it.

use ecs_core::prelude::*;

#[derive(Component)]
struct Position(f32);

#[derive(Component)]
struct Velocity(f32);

#[derive(Component)]
struct Bullet;

#[derive(Resource, Default)]
struct Score(u32);

struct Hit {
    bullet: Entity,
    target: Entity,
}

#[derive(System)]
#[filter(bullets: (Entity, &mut Position, &Velocity) if Bullet)]
#[filter(targets: (Entity, &Position) if !Bullet, enter = appear, exit = fall)]
struct Ballistics {
    reach: f32,
}

impl Ballistics {
    fn appear(&mut self, target: Entity, _: &mut Context<Self>) {
        println!("target {target} appears");
    }

    fn fall(&mut self, target: Entity, cx: &mut Context<Self>) {
        if let Some((_, position)) = cx.pools.targets().get(target) {
            println!(
                "target {target} falls at {} in tick {}",
                position.0, cx.time.tick
            );
        }
    }
}

impl Behavior for Ballistics {
    fn update(&mut self, cx: &mut Context<Self>) {
        let (bullets, targets) = cx.pools.split(|f| (f.bullets, f.targets));
        bullets.for_each(|(bullet, position, velocity)| {
            position.0 += velocity.0 * cx.time.delta;
            for (target, stand) in targets {
                if (stand.0 - position.0).abs() < self.reach {
                    cx.commands.send(Hit { bullet, target });
                }
            }
        });
    }
}

#[derive(System)]
#[listen(Hit)]
#[resource(score: &mut Score)]
struct Referee;

impl Listen<Hit> for Referee {
    fn on(&mut self, hit: &Hit, cx: &mut Context<Self>) {
        cx.res.score.0 += 10;
        cx.commands.despawn(hit.bullet);
        cx.commands.despawn(hit.target);
    }
}

fn main() -> ecs_core::Result {
    let mut world = World::new();
    world.insert_resource(Score::default());
    world.add_system(Ballistics { reach: 0.5 })?;
    world.add_system(Referee)?;

    world.spawn_batch([Position(10.0), Position(-20.0)]);
    world.spawn_batch([30.0, -30.0].map(|speed| (Bullet, Position(0.0), Velocity(speed))));
    for _ in 0..60 {
        world.update(1.0 / 60.0)?;
    }
    println!(
        "score {}",
        world.resource::<Score>().map_or(0, |score| score.0)
    );
    Ok(())
}
