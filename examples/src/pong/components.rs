//! The components. Lengths are in playfield units, and times in seconds.

use ecs_core::prelude::*;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::FIELD;

/// An end of the court, and the player who defends it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Side {
    /// Player 0.
    Left,
    /// Player 1.
    Right,
}

impl Side {
    /// Both sides, by player number.
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// The player's number.
    pub const fn index(self) -> usize {
        self as usize
    }

    /// The opponent.
    #[must_use]
    pub const fn other(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }

    /// The x coordinate that lies `distance` from the net on this side.
    pub const fn x(self, distance: f32) -> f32 {
        FIELD.x / 2.0 + self.sign() * distance
    }

    /// The direction from the net to this end: -1 or 1.
    pub const fn sign(self) -> f32 {
        match self {
            Self::Left => -1.0,
            Self::Right => 1.0,
        }
    }
}

/// Where an entity's centre is.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[component(save)]
pub struct Position {
    /// After the latest tick.
    pub now: Vec2,
    /// Before it.
    pub before: Vec2,
}

impl Position {
    /// A position with no past.
    pub const fn at(now: Vec2) -> Self {
        Self { now, before: now }
    }

    /// Where to draw, in a frame that is `alpha` of a tick late.
    pub fn blend(self, alpha: f32) -> Vec2 {
        self.before.lerp(self.now, alpha)
    }
}

/// How far it moves in a second.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[component(save)]
pub struct Velocity(pub Vec2);

/// What a paddle is told to do. This is all that a player sends over the network.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Steer {
    /// Stand still.
    #[default]
    Stay,
    /// Move up.
    Up,
    /// Move down.
    Down,
    /// Move to this y coordinate.
    To(i16),
}

/// A player's bat.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[component(save)]
pub struct Paddle {
    /// The end that it defends.
    pub side: Side,
    /// Its standing order.
    pub steer: Steer,
}

impl Paddle {
    /// Half of its width and height.
    pub const HALF: Vec2 = Vec2::new(7.0, 52.0);
    /// How far its centre is from the net.
    pub const DISTANCE: f32 = FIELD.x / 2.0 - 44.0;
    /// How far the ball's centre is from the net when it touches a paddle.
    pub const CONTACT: f32 = Self::DISTANCE - Self::HALF.x - Ball::RADIUS;
}

/// Marks a paddle that the computer plays.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[component(save)]
pub struct Computer;

/// The ball.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[component(save)]
pub struct Ball {
    /// The downward acceleration that a moving paddle gave it.
    pub spin: f32,
    /// How badly the computer misjudges this shot, from -1 to 1.
    pub deception: f32,
}

impl Ball {
    /// Its radius.
    pub const RADIUS: f32 = 9.0;
}

/// Where the ball has lately been, latest first.
#[derive(Component, Clone, Debug, Default, Serialize, Deserialize)]
#[component(save)]
pub struct Trail(pub Vec<Vec2>);

/// A short-lived decoration: a spark if it has a [`Velocity`], and otherwise a ripple.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[component(save)]
pub struct Flare {
    /// Whose colour it has.
    pub side: Side,
    /// How long it has existed.
    pub age: f32,
    /// The age at which it disappears.
    pub lifetime: f32,
}
