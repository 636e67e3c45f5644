//! An arcade shooter.
//!
//! Only the systems of the Process step, with their hooks and listeners, change the simulation. The
//! keyboard reaches them as typed input, and the Render step only reads. So a seed and the input
//! decide the game, at any frame rate.

mod aspects;
mod autopilot;
mod catalog;
mod combat;
mod components;
mod effects;
mod enemies;
mod events;
mod input;
mod look;
mod motion;
mod referee;
mod resources;
mod ship;
mod showroom;
mod view;
mod waves;
mod weapons;

use ecs_aspects::Library;
use ecs_core::Ids;
use ecs_core::prelude::*;
use glam::{Vec2, vec2};

pub use self::catalog::Catalog;
pub use self::components::*;
pub use self::resources::{Phase, Score, Supplies, Wave};
pub use self::view::Backdrop;
pub use self::waves::Director;
use crate::dice::Dice;
use crate::shell::{Controls, DrawList, Game, Setup};

/// The size of the playfield. The origin is its top left corner, and y points down.
pub const FIELD: Vec2 = vec2(960.0, 600.0);

/// The player can rewind half a minute.
const HISTORY_TICKS: u32 = 30 * 60;
/// A rewind replays the ticks since a snapshot, so this trades memory for time.
const SNAPSHOT_INTERVAL: u32 = 10;

/// Sets up a game at its title screen.
pub fn new(seed: u64) -> ecs_core::Result<Game> {
    let game = set_up(seed, &aspects::load(None)?)?.with_aspect_check(aspects::check);
    Ok(game.with_replay_setup(Setup::apply_aspects))
}

/// Like [`new`], with the aspects of a file or a folder, which it reloads when they are saved.
/// They also take the place of those in a replay.
pub fn with_aspects(seed: u64, path: &std::path::Path) -> ecs_core::Result<Game> {
    set_up(seed, &aspects::load(Some(path))?)?.with_reload(aspects::check)
}

fn set_up(seed: u64, library: &Library) -> ecs_core::Result<Game> {
    let mut world = World::new();
    world.set_ids(Ids::ByKind);

    library.apply(&mut world)?;
    world.insert_resource(Dice::new(seed));
    world.insert_resource(resources::Helm::default());
    world.insert_resource(Phase::Title);
    world.insert_resource(Score::default());
    world.insert_resource(Supplies::default());
    world.insert_resource(Wave::default());
    // A replay holds input, and so can a save.
    world.register_input::<input::Order>();

    // These are not part of the simulation.
    world.insert_resource(Controls::default());
    world.insert_resource(DrawList::new(FIELD, look::SPACE));
    world.insert_resource(look::Shake::default());

    // Systems of one step and the same `order` run in the order in which they are added.
    world.add_system(input::toggle_pause.in_step(Step::ProcessIn))?;
    world.add_system(input::ReadControls)?;

    world.add_system(input::Obey)?;
    let autopilot = world.add_system(autopilot::Autopilot.disabled())?;
    world.add_system(motion::Remember)?;
    world.add_system(referee::Referee::default())?;
    world.add_system(showroom::Showroom)?;
    world.add_system(Director)?;
    // These three all write `Velocity`, and still run side by side: no entity can match two of them.
    world.add_system(ship::Steer)?;
    world.add_system(enemies::Fly)?;
    world.add_system(weapons::Home)?;
    world.add_system(motion::Advance)?;
    world.add_system(enemies::Turrets)?;
    world.add_system(weapons::Shoot)?;
    world.add_system(weapons::Bombs)?;
    world.add_system(combat::Collide)?;
    world.add_system(combat::Wound)?;
    world.add_system(enemies::Remains)?;
    world.add_system(ship::Collect)?;
    world.add_system(ship::Shields)?;
    world.add_system(referee::Scorer)?;
    world.add_system(effects::Effects)?;
    world.add_system(motion::Expire)?;

    world.add_system(Backdrop)?;
    world.add_system(view::Sprites)?;
    world.add_system(view::Hud)?;
    world.add_system(view::BossBar::default())?;
    world.add_system(view::Banners)?;

    Game::new("Shooter", input::KEYS, world)
        .with_autopilot(autopilot)
        .with_summary(summary)
        .with_history(HISTORY_TICKS, SNAPSHOT_INTERVAL)
}

fn summary(world: &World) -> String {
    let score = world.resource::<Score>().copied().unwrap_or_default();
    let wave = world.resource::<Wave>().map_or(0, |wave| wave.number);
    let lives = world
        .resource::<Supplies>()
        .map_or(0, |supplies| supplies.lives);
    format!(
        "score={} best={} wave={wave} lives={lives}",
        score.points, score.best
    )
}
