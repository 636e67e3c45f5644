//! What the systems tell each other.

use glam::Vec2;

use super::components::Side;

/// A paddle has returned the ball.
#[derive(Clone, Copy, Debug)]
pub struct Returned {
    pub by: Side,
    pub at: Vec2,
}

/// The ball has hit a wall.
#[derive(Clone, Copy, Debug)]
pub struct Bounced {
    pub at: Vec2,
    pub velocity: Vec2,
}

/// The ball has left the court.
#[derive(Clone, Copy, Debug)]
pub struct Scored {
    pub by: Side,
    pub at: Vec2,
}

/// The score is to be wiped.
#[derive(Clone, Copy, Debug)]
pub struct NewMatch;
