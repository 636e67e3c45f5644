//! A small simulation that must end with the same checksum on every platform: sparks that fall,
//! split and die, across a rollback and a save in each encoding, with ids by spawn and by kind.

use ecs_aspects::{Library, field};
use ecs_core::prelude::*;
use ecs_core::{Encoding, EntityKind, Ids, Result};
use serde::{Deserialize, Serialize};

const ASPECTS: &str = r#"
[aspect.spark]
add = ["Height"]
Flight = { speed = "@speed", bounces = 0 }

[aspect.comet]
include = "spark"
Height = 30
children = ["spark"]
"#;

#[derive(Component, Clone, Default, Serialize, Deserialize)]
#[component(save)]
struct Height(f32);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Flight {
    speed: f32,
    bounces: usize,
}

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
#[resource(save)]
struct Dice(u32);

impl Dice {
    fn speed(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(747_796_405).wrapping_add(1);
        (self.0 >> 20) as f32 / 400.0
    }
}

#[derive(System)]
#[filter(movers: (&mut Height, &mut Flight))]
#[filter(sparks: (Entity, &mut Height, &mut Flight))]
#[resource(library: &Library)]
struct Fall;

impl Behavior for Fall {
    fn update(&mut self, cx: &mut Context<Self>) {
        let delta = cx.time.delta;
        cx.pools.movers().iter_mut().for_each(|(height, flight)| {
            flight.speed -= (9.8 + 0.1 * flight.speed) * delta;
            height.0 += flight.speed * delta;
        });
        for (entity, height, flight) in cx.pools.sparks() {
            if height.0 >= 0.0 {
                continue;
            }
            (height.0, flight.speed) = (0.0, flight.speed.abs().sqrt());
            flight.bounces += 1;
            if flight.bounces == 2
                && let Some(spark) = cx.res.library.get("spark")
            {
                cx.commands.despawn(entity);
                let heir = spark.instance().set(field!(Height.0), flight.speed);
                heir.spawn_or_report(&mut cx.commands);
            }
        }
    }
}

fn new_world(library: &Library) -> Result<World> {
    let mut world = World::new();
    world.insert_resource(Dice::default());
    library.apply(&mut world)?;
    world.add_system(Fall)?;
    Ok(world)
}

fn simulate(ids: Ids) -> Result<u64> {
    let library = Library::builder()
        .register::<Height>()
        .register::<Flight>()
        .factory("speed", Dice::speed)
        .text("sparks.toml", ASPECTS)
        .build()?;
    let run = |world: &mut World| (0..100).try_for_each(|_| world.update(0.025));

    let mut world = new_world(&library)?;
    world.set_ids(ids);
    // A comet and its spark have the same components, so bare heights and a marker make other kinds.
    for _ in 0..4 {
        library.aspect("comet")?.spawn_many(&mut world, 50)?;
        world.spawn_batch((0..30).map(|_| Height(1.0)));
        world.spawn(EntityKind::named("marker"));
    }
    for encoding in [Encoding::Binary, Encoding::Text] {
        run(&mut world)?;
        let snapshot = world.snapshot()?;
        run(&mut world)?;
        world.restore(&snapshot)?;
        let save = world.save(encoding)?;
        world = new_world(&library)?;
        world.load(&save)?;
    }
    run(&mut world)?;
    world.checksum()
}

/// Runs the simulation under both settings, and mixes the checksums.
// SAFETY: nothing else in a program has this name.
#[unsafe(no_mangle)]
pub extern "C" fn ecs_portability_checksum() -> u64 {
    let [by_spawn, by_kind] =
        [Ids::BySpawn, Ids::ByKind].map(|ids| simulate(ids).expect("the simulation has no faults"));
    by_spawn ^ by_kind.rotate_left(1)
}
