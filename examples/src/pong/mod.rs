//! Pong: against the computer, for two on one keyboard, or between two machines.
//!
//! The rules are the same systems in all three. Only the source of their orders differs.

mod components;
mod computer;
mod effects;
mod events;
mod input;
pub mod net;
mod physics;
mod referee;
mod resources;
mod view;

use std::time::Duration;

use ecs_core::Ids;
use ecs_core::prelude::*;
use glam::{Vec2, vec2};

pub use self::components::*;
pub use self::resources::{Phase, Score};
use crate::shell::{Controls, DrawList, Error, Game, Setup};

/// The size of the court. The origin is its top left corner, and y points down.
pub const FIELD: Vec2 = vec2(960.0, 600.0);

/// Sets up a game on one machine, at its title screen.
pub fn new(seed: u64) -> ecs_core::Result<Game> {
    let mut world = court(seed, Phase::Title)?;
    world.add_system(input::ReadControls)?;
    world.add_system(computer::Opponent)?;
    let autopilot = world.add_system(computer::Autopilot.disabled())?;

    Game::new("Pong", input::KEYS, world)
        .with_autopilot(autopilot)
        .with_summary(summary)
        .with_replay_setup(prepare_replay)
        .with_history(600, 10)
}

/// A match over the network had no computer in its simulation.
fn prepare_replay(world: &mut World, setup: &Setup) -> ecs_core::Result {
    if setup.is_networked && world.system::<computer::Opponent>().is_some() {
        world.remove_system(computer::Opponent::id())?;
        world.remove_system(computer::Autopilot::id())?;
    }
    Ok(())
}

/// Sets up one side of a match against whoever is at the other end of `wire`. It fails when the
/// peer holds it up for longer than `timeout`.
pub fn networked(
    seed: u64,
    side: Side,
    wire: impl net::Wire + 'static,
    timeout: Duration,
) -> Result<Game, Error> {
    let mut world = court(seed, Phase::OPENING)?;
    world.insert_resource(net::Status {
        side,
        steer: Steer::Stay,
        peer: wire.peer(),
        rollbacks: 0,
        ping: None,
        giving_up_in: None,
    });
    world.add_system(net::ReadControls)?;
    let autopilot = world.add_system(net::Autopilot.disabled())?;

    Ok(Game::new("Pong", net::KEYS, world)
        .with_autopilot(autopilot)
        .with_summary(summary)
        .with_driver(net::Session::new(wire, seed, side, timeout)?))
}

/// The rules and the picture.
fn court(seed: u64, phase: Phase) -> ecs_core::Result<World> {
    let mut world = World::new();
    world.set_ids(Ids::ByKind);

    world.insert_resource(resources::Dice::new(seed));
    world.insert_resource(phase);
    world.insert_resource(Score::default());
    world.register_input::<input::Order>();
    for side in Side::BOTH {
        world.spawn((
            Paddle {
                side,
                steer: Steer::Stay,
            },
            Position::at(vec2(side.x(Paddle::DISTANCE), FIELD.y / 2.0)),
            Velocity::default(),
        ));
    }

    // These are not part of the simulation.
    world.insert_resource(Controls::default());
    world.insert_resource(DrawList::new(FIELD, view::NIGHT));

    // Systems of one step and the same `order` run in the order in which they are added.
    world.add_system(input::Obey)?;
    world.add_system(referee::Referee)?;
    world.add_system(physics::Drive)?;
    world.add_system(physics::Advance)?;
    world.add_system(physics::Collide)?;
    world.add_system(effects::Effects)?;

    world.add_system(view::Court)?;
    world.add_system(view::Pieces)?;
    world.add_system(view::Signs)?;
    Ok(world)
}

fn summary(world: &World) -> String {
    let Score {
        points: [left, right],
        longest_rally,
        ..
    } = world.resource().copied().unwrap_or_default();
    let rollbacks = world
        .resource::<net::Status>()
        .map(|status| format!(" rollbacks={}", status.rollbacks));
    format!(
        "score={left}:{right} longest_rally={longest_rally}{}",
        rollbacks.unwrap_or_default()
    )
}
