//! What birds are made of. Lengths are in sky units, and times in seconds.

use ecs_core::prelude::*;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::shell::Color;

/// Where something is in the [`Sky`](super::Sky).
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[component(save)]
pub struct Position(pub Vec2);

/// How far a bird flies in a second.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[component(save)]
pub struct Velocity(pub Vec2);

/// A bird flocks with its own species, and keeps clear of the others.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[component(save)]
pub enum Species {
    /// Flies in large, even flocks.
    Starling,
    /// Fast, in loose streams.
    Swift,
    /// Slow, in tight knots.
    Finch,
    /// A finch that lets a hawk come close.
    Bullfinch,
    /// Hunts all the others.
    Hawk,
}

/// How well a bird flies.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[component(save)]
pub struct Wings {
    /// The speed that it returns to.
    pub cruise: f32,
    /// Its greatest acceleration.
    pub agility: f32,
}

/// The strength of each urge of a bird that lives in a flock.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[component(save)]
pub struct Flocking {
    /// To fly to the middle of its kin.
    pub cohesion: f32,
    /// To fly as they do.
    pub alignment: f32,
    /// To keep its distance.
    pub separation: f32,
    /// To get away from hawks.
    pub fear: f32,
}

/// A bird that chases those that flock.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[component(save)]
pub struct Hunter {
    /// The time until it is hungry again.
    pub sated_for: f32,
}

/// Marks the place of a catch for a moment.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[component(save)]
pub struct Ripple {
    /// From 0, when it appears, to 1, when it is gone.
    pub progress: f32,
}

/// How a bird is drawn.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[component(save)]
pub struct Plumage {
    /// Its colour.
    pub color: Color,
    /// From beak to tail.
    pub length: f32,
}
