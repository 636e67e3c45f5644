//! Rewinds a small simulation, replays it, and continues it from a save.

use ecs_core::prelude::*;
use ecs_core::{Encoding, Save};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Ball {
    height: f32,
    speed: f32,
}

#[derive(Input, Clone, Serialize, Deserialize)]
#[input(save)]
struct Throw(f32);

#[derive(System, Clone, Default, Serialize, Deserialize)]
#[system(save)]
#[filter(balls: (Entity, &mut Ball))]
struct Juggle {
    dropped: u32,
}

impl Behavior for Juggle {
    fn update(&mut self, cx: &mut Context<Self>) {
        for &Throw(speed) in cx.inputs.get() {
            cx.commands.spawn(Ball { height: 0.0, speed });
        }
        cx.pools.balls().for_each(|(entity, ball)| {
            ball.speed -= 9.8 * cx.time.delta;
            ball.height += ball.speed * cx.time.delta;
            if ball.height < 0.0 {
                self.dropped += 1;
                cx.commands.despawn(entity);
            }
        });
    }
}

fn new_world() -> ecs_core::Result<World> {
    let mut world = World::new();
    world.add_system(Juggle::default())?;
    Ok(world)
}

fn main() -> ecs_core::Result {
    let mut world = new_world()?;
    world.keep_history(120, 10)?;
    world.set_sync_test(true)?;
    for tick in 0..100 {
        if tick % 25 == 0 {
            world.queue_input(Throw(4.0));
        }
        world.tick()?;
    }
    let end = world.snapshot()?;
    println!("tick 100:       {:016x}", end.checksum()?);

    world.rewind_to(85)?;
    println!("back at 85:     {:016x}", world.checksum()?);
    for difference in world.snapshot()?.diff(&end)? {
        println!("  {difference}");
    }
    let text = world.save(Encoding::Text)?.into_bytes();
    let binary = world.save(Encoding::Binary)?.into_bytes();
    world.replay_to(100)?;
    println!("replayed:       {:016x}", world.checksum()?);

    println!("{}", String::from_utf8_lossy(&text));
    for bytes in [text, binary] {
        let mut later = new_world()?;
        later.load(&Save::from_bytes(bytes))?;
        (85..100).try_for_each(|_| later.tick())?;
        println!("loaded, run on: {:016x}", later.checksum()?);
    }
    Ok(())
}
