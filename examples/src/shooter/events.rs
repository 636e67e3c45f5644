//! What the systems tell each other.

use ecs_core::Entity;
use glam::Vec2;

/// The pilot asks for a fresh game.
#[derive(Debug)]
pub struct NewGame;

/// The pilot asks for a bomb.
#[derive(Debug)]
pub struct DropBomb;

/// Something harmful has touched `target`.
#[derive(Debug)]
pub struct Hit {
    pub target: Entity,
    pub damage: u32,
    pub at: Vec2,
}

/// An entity's health is gone. Listeners can still read its components.
#[derive(Debug)]
pub struct Destroyed(pub Entity);

/// The ship has touched a pickup. Listeners can still read its components.
#[derive(Debug)]
pub struct Collected(pub Entity);

/// A kill has earned points.
#[derive(Debug)]
pub struct Scored {
    pub points: u32,
    pub at: Vec2,
}
