//! Conway's Game of Life. It has no entities: the cells are in buffers.
//!
//! Drawing reaches the board as typed input, so the history can replay it. The camera is no part of
//! the simulation.

mod board;
mod camera;
mod input;
mod patterns;
mod rules;
mod view;

use ecs_core::prelude::*;
use ecs_core::{Ids, Result};
use glam::{Vec2, vec2};

pub use self::board::{Board, SIDE};
pub use self::camera::Camera;
pub use self::patterns::Pattern;
pub use self::rules::{Colony, Edit};
use crate::shell::{Controls, DrawList, Game};

/// The size of the playfield, which shows the part of the board that the [`Camera`] sees.
pub const FIELD: Vec2 = vec2(1024.0, 640.0);

/// Sets up a board that is filled at random.
pub fn new(seed: u64) -> Result<Game> {
    let mut world = World::new();
    world.set_ids(Ids::ByKind);

    let colony = Colony::new(&mut world);
    world.insert_resource(colony);
    world.insert_resource(rules::Dice::new(seed));
    world.register_input::<Edit>();
    world.register_input::<rules::Hold>();
    world.insert_resource(Camera::default());
    world.insert_resource(Controls::default());
    world.insert_resource(DrawList::new(FIELD, view::VOID));

    world.add_system(camera::MoveCamera::default())?;
    world.add_system(input::ReadControls::default())?;

    world.add_system(rules::Evolve)?;
    world.add_system(rules::Editor)?;
    let autopilot = world.add_system(rules::Autopilot.disabled())?;

    world.add_system(view::Cells)?;
    world.add_system(view::Hud)?;

    world.emit(Edit::Sow)?;

    Game::new("Life", input::KEYS, world)
        .with_autopilot(autopilot)
        .with_summary(summary)
        // A generation is quick to replay, so a minute of history needs few snapshots.
        .with_history(3600, 30)
}

fn summary(world: &World) -> String {
    let summary = world.resource::<Colony>().and_then(|colony| {
        let [now, _] = colony.boards(world.resource()?).ok()?;
        Some(format!(
            "generation={} alive={}",
            colony.generation,
            now.population()
        ))
    });
    summary.unwrap_or_default()
}
