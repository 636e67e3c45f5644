//! A match between two machines, with rollback by ggrs.
//!
//! Each machine simulates the whole game at once, with a guess at the peer's input. When the real
//! input proves the guess wrong, the world goes back to a snapshot and runs the ticks again.

mod error;
mod link;
mod rollback;
mod session;
mod wire;

use std::time::Duration;

use ecs_core::prelude::*;

pub use self::error::NetError;
pub(super) use self::session::Session;
pub use self::wire::{Udp, Wire};
use super::components::{Ball, Position, Side, Steer, Velocity};
use super::{computer, input};
use crate::shell::{Controls, KeyHelp};

pub(super) const KEYS: &[KeyHelp] = &[KeyHelp::new("W/S, Up/Down, drag", "move")];

/// This machine's part in the match. It differs between the peers, so it is no part of the
/// simulation, and a rollback leaves it alone.
#[derive(Resource, Clone, Debug)]
#[resource(transient)]
#[non_exhaustive]
pub struct Status {
    /// The side that is played here.
    pub side: Side,
    /// What its player wants now.
    pub steer: Steer,
    /// Who plays the other side.
    pub peer: String,
    /// How often the world has been rolled back.
    pub rollbacks: u64,
    /// The time of a round trip, once it is known.
    pub ping: Option<Duration>,
    /// While the match is held up by the peer, how much longer it will wait.
    pub giving_up_in: Option<Duration>,
}

/// Notes what the player wants. The session makes orders of that, for both peers alike.
#[derive(System, Debug)]
#[system(step = ProcessIn)]
#[resource(controls: &Controls, status: &mut Status)]
pub(super) struct ReadControls;

impl Behavior for ReadControls {
    fn update(&mut self, cx: &mut Context<Self>) {
        cx.res.status.steer = input::solo(&cx.res.controls);
    }
}

/// Takes the player's place. It stays outside the simulation, since the peer may be human.
#[derive(System, Debug)]
#[system(step = ProcessIn)]
#[filter(balls: (&Ball, &Position, &Velocity))]
#[resource(status: &mut Status)]
pub(super) struct Autopilot;

impl Behavior for Autopilot {
    fn update(&mut self, cx: &mut Context<Self>) {
        cx.res.status.steer = computer::plan(cx.res.status.side, cx.pools.balls().single());
    }
}
