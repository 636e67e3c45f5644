//! Spawns each aspect of a file or a folder, and prints the entities.
//!
//! `cargo run -p ecs-aspects --example aspect_files -- [--watch] [PATH]`
//!
//! With `--watch` it keeps running. Edit `aspect_files.toml`, and the live entities follow.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use ecs_aspects::{Library, Watcher};
use ecs_core::prelude::*;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Enemy;

#[derive(Component, Clone, Default, Serialize, Deserialize)]
#[component(save)]
struct Position {
    x: f32,
    y: f32,
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Health {
    max: u32,
    armor: u32,
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Flight {
    path: Path,
    speed: f32,
}

#[derive(Clone, Serialize, Deserialize)]
enum Path {
    Weave,
    Patrol(f32),
}

#[derive(Resource)]
struct Dice(rand_pcg::Pcg32);

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> ecs_core::Result {
    let (flags, paths): (Vec<_>, Vec<_>) =
        std::env::args_os().skip(1).partition(|it| it == "--watch");
    let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/aspect_files.toml");
    let library = Library::builder()
        .register::<Enemy>()
        .register::<Position>()
        .register::<Health>()
        .register::<Flight>()
        .factory("anywhere", |dice: &mut Dice| {
            dice.0.random_range(0.0..800.0_f32)
        })
        .path(paths.first().map_or(sample.into(), PathBuf::from))
        .build()?;

    let mut world = World::new();
    world.insert_resource(Dice(rand_pcg::Pcg32::seed_from_u64(7)));
    library.apply(&mut world)?;
    for aspect in library.aspects() {
        let root = aspect.spawn(&mut world)?;
        print_entity(&world, root);
        (world.hierarchy().descendants(root)).for_each(|entity| print_entity(&world, entity));
    }
    if flags.is_empty() {
        return Ok(());
    }

    let mut watcher = Watcher::new(&library)?;
    loop {
        // A game would run a frame here.
        watcher.wait(Duration::from_secs(1));
        match watcher.reload(&mut world) {
            Ok(Some(applied)) => applied
                .updated
                .iter()
                .for_each(|&it| print_entity(&world, it)),
            Ok(None) => {}
            Err(error) => eprintln!("{error}"),
        }
    }
}

fn print_entity(world: &World, entity: Entity) {
    let Some(library) = world.resource::<Library>() else {
        return;
    };
    println!("{entity}");
    for name in library.component_types().map(|ty| ty.name()) {
        if let Ok(value) = world.get_by_name(entity, name) {
            let info = library.field_info(world, entity, name, "");
            let origin = info.map_or("the game".into(), |it| it.origin.to_string());
            println!("  {name} {value}, last set by {origin}");
        }
    }
}
