//! Flocks of several species, the hawks that hunt them, and a pointer that attracts or scares.
//!
//! Each tick copies the birds into a grid. They then steer in parallel, by what the grid shows them.

mod aviary;
mod components;
mod flight;
mod grid;
mod hunt;
mod input;
mod resources;
mod view;

use std::num::NonZero;
use std::thread;

use ecs_core::prelude::*;
use ecs_core::{Ids, Result};
use glam::{Vec2, vec2};

pub use self::aviary::Aviary;
pub use self::components::*;
use self::resources::Dice;
pub use self::resources::{Caught, Lure, Sky};
use crate::shell::{Controls, DrawList, Game};

/// The size of the playfield, which shows the whole [`Sky`].
pub const FIELD: Vec2 = vec2(1120.0, 700.0);

/// The number of birds that fills the playfield well.
pub const USUAL_COUNT: u32 = 3000;

const BIRDS_PER_HAWK: u32 = 750;

/// The birds take their species from this list in turn.
const MIX: [Species; 7] = {
    use Species::{Bullfinch, Finch, Starling, Swift};
    [Starling, Swift, Finch, Starling, Bullfinch, Swift, Starling]
};

/// Sets up a sky with `count` birds that flock, and some hawks.
pub fn new(seed: u64, count: u32) -> Result<Game> {
    let mut world = World::new();
    world.set_ids(Ids::ByKind);
    world.set_threads(thread::available_parallelism().map_or(1, NonZero::get))?;

    let (aviary, sky) = (Aviary::new()?, Sky::for_birds(count));
    world.insert_resource(aviary.clone());
    world.insert_resource(sky);
    world.insert_resource(Dice::new(seed));
    world.insert_resource(Lure::Off);
    world.insert_resource(Caught::default());
    world.insert_resource(grid::Grids::default());
    world.register_input::<Lure>();
    world.insert_resource(Controls::default());
    world.insert_resource(DrawList::new(FIELD, view::DUSK));

    world.add_system(input::toggle_pause.in_step(Step::ProcessIn))?;
    world.add_system(input::ReadControls)?;

    world.add_system(input::Obey)?;
    let autopilot = world.add_system(input::Autopilot.disabled())?;
    world.add_system(grid::Survey::default())?;
    world.add_system(flight::Flock)?;
    world.add_system(hunt::Hunt)?;
    world.add_system(hunt::Replace)?;
    world.add_system(flight::Fly)?;
    world.add_system(hunt::Fade)?;

    world.add_system(view::Birds)?;
    world.add_system(view::Hud)?;

    let flocks = MIX.into_iter().cycle().take(count as usize);
    let hawks = (0..count.div_ceil(BIRDS_PER_HAWK)).map(|_| Species::Hawk);
    for species in flocks.chain(hawks) {
        let anywhere = move |dice: &mut Dice| Position(dice.place_in(sky));
        let bird = aviary.aspect(species).instance();
        bird.replace_with(anywhere).spawn(&mut world)?;
    }

    Game::new("Boids", input::KEYS, world)
        .with_autopilot(autopilot)
        .with_summary(summary)
        // A shorter interval would take more memory, and a longer one slow the rewinding down.
        .with_history(300, 5)
}

fn summary(world: &World) -> String {
    let birds = world.query::<&Flocking>().len();
    let hawks = world.query::<&Hunter>().len();
    let caught = world.resource::<Caught>().map_or(0, |caught| caught.0);
    format!("birds={birds} hawks={hawks} caught={caught}")
}
