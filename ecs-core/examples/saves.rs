//! Loads an old save into a newer game, and stamps out copies of a saved subtree.

use ecs_core::prelude::*;
use ecs_core::{Encoding, Save};
use serde::{Deserialize, Serialize};

/// The first release.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Hp(u32);

/// The second renames it and adds a field.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(save, alias = "Hp", version = 2, migrate(1 = Hp))]
struct Health {
    now: u32,
    max: u32,
}

impl From<Hp> for Health {
    fn from(Hp(now): Hp) -> Self {
        Self { now, max: 100 }
    }
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Guards(Entity);

fn main() -> ecs_core::Result {
    let mut first = World::new();
    let castle = first.spawn(Hp(80));
    first.spawn((Hp(10), Guards(castle), ChildOf(castle)));
    let old = first.save(Encoding::Text)?;
    println!("{}", String::from_utf8_lossy(old.as_bytes()));

    let mut second = World::new();
    second.register::<(Health, Guards)>();
    second.load(&old)?;
    println!("migrated: {:?}", second.get::<Health>(castle));

    let template = second.save_subtree(castle, Encoding::Binary)?;
    for _ in 0..2 {
        println!("merged:   {:?}", second.merge(&template)?.ids);
    }
    let guards = second.query::<(Entity, &Guards)>();
    guards.for_each(|(guard, Guards(castle))| println!("{guard} guards {castle}"));

    if let Err(error) = second.merge(&Save::from_bytes(&template.as_bytes()[..40])) {
        println!("{error}");
    }
    Ok(())
}
