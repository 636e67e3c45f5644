//! The way from a player into the simulation.
//!
//! An order names tiles and no entities, so it means the same in every world. Any number may come in
//! one tick, from anyone: each is checked against what those before it have done, and one that makes
//! no sense does nothing.

use ecs_core::prelude::*;
use ecs_core::{Inputs, Result, Setup};
use ecs_net::{ClientInput, Presence};
use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::building::Blueprint;
use super::land::Land;
use super::schedule::ORDERS;
use super::squads::Arms;
use super::states::{Play, Screen};
use super::village::Village;

/// What a player can ask for. One with a tile goes to the village on whose plot that is.
#[derive(Input, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[input(save)]
pub enum Order {
    /// Leaves the menu for a new game.
    Start,
    /// Stops time.
    Pause,
    /// Lets it go on.
    Resume,
    /// Goes back to the menu, from a pause or from the end.
    Leave,
    /// Stakes out a building site on the tile.
    Build(Blueprint, IVec2),
    /// Gives up the site on the tile, and gets its wood back.
    Cancel(IVec2),
    /// Arms a settler, who joins the guards.
    Enlist(Arms, IVec2),
    /// Has a guard leave the squad.
    Dismiss(IVec2),
    /// Moves the guards' banner to the tile.
    Rally(IVec2),
}

impl Order {
    /// Has it carried out in the next flush, when all that was queued before it has taken effect.
    pub(super) fn give(self, commands: &mut Commands) {
        commands.defer(move |world| self.carry_out(world));
    }

    fn carry_out(self, world: &mut World) -> Result {
        use Play::{Lost, Paused, Running, Won};
        match (self, world.state::<Play>()) {
            (Self::Start, None) => world.set_state(Screen::Game),
            (Self::Pause, Some(Running)) => world.set_state(Paused),
            (Self::Resume, Some(Paused)) => world.set_state(Running),
            (Self::Leave, Some(Paused | Won | Lost)) => world.set_state(Screen::Menu),
            (_, None | Some(Won | Lost)) => Ok(()),
            (Self::Build(blueprint, tile), _) => tell(world, tile, |at| Build { blueprint, at }),
            (Self::Cancel(tile), _) => tell(world, tile, |at| Cancel { at }),
            (Self::Enlist(arms, tile), _) => tell(world, tile, |_| Enlist { arms }),
            (Self::Dismiss(tile), _) => tell(world, tile, |_| Dismiss),
            (Self::Rally(tile), _) => tell(world, tile, |at| Rally { at }),
            (Self::Start | Self::Pause | Self::Resume | Self::Leave, _) => Ok(()),
        }
    }
}

// The events by which a village hears of its orders.

#[derive(Clone, Copy)]
pub struct Build {
    pub blueprint: Blueprint,
    pub at: Vec2,
}

pub struct Cancel {
    pub at: Vec2,
}

pub struct Enlist {
    pub arms: Arms,
}

pub struct Dismiss;

pub struct Rally {
    pub at: Vec2,
}

pub fn types(setup: &mut Setup) {
    // A server's replay has the other two.
    (setup.register_input::<Order>())
        .register_input::<ClientInput<Order>>()
        .register_input::<Presence>();
}

pub fn rules(setup: &mut Setup) {
    setup.add_system(obey.in_set(ORDERS));
}

/// The tile that a point is on.
pub fn tile_at(point: Vec2) -> IVec2 {
    point.floor().as_ivec2()
}

pub fn middle_of(tile: IVec2) -> Vec2 {
    tile.as_vec2() + 0.5
}

fn obey(inputs: &Inputs, mut commands: Commands) {
    let from_clients = inputs
        .get::<ClientInput<Order>>()
        .iter()
        .map(|it| &it.input);
    for order in inputs.get::<Order>().iter().chain(from_clients) {
        order.give(&mut commands);
    }
}

/// Sends an event to the village that a tile belongs to, if there is one.
fn tell<E: Send + Sync + 'static>(
    world: &mut World,
    tile: IVec2,
    event: impl FnOnce(Vec2) -> E,
) -> Result {
    let at = middle_of(tile);
    let village = world.index::<Village>().get(Land::plot_at(at)).next();
    village.map_or(Ok(()), |village| world.emit_to(village, event(at)))
}
