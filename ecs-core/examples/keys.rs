//! Keys: unique names by which entities are found.

use ecs_core::{Key, World};

fn main() -> ecs_core::Result {
    let mut world = World::new();
    let king = world.spawn(Key::new("king"));
    let guards = world.spawn_batch([(); 2].map(|()| Key::generated("guard")));
    println!("{:?}", world.keys());

    if let Err(error) = world.set_key(guards[0], "king") {
        println!("refused: {error}");
    }

    world.despawn(king)?;
    world.set_key(guards[0], "king")?;
    println!("the king is now {:?}", world.keys().find("king"));
    Ok(())
}
