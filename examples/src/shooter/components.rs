//! The components of the simulation. Those that only matter to the eye are in `look`.
//!
//! Lengths are in playfield units, times in seconds and angles in radians.

use ecs_core::prelude::*;
use glam::Vec2;
use serde::{Deserialize, Serialize};

/// Where an entity's centre is.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[component(save)]
pub struct Position(pub Vec2);

/// How far it moves in a second.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[component(save)]
pub struct Velocity(pub Vec2);

/// The unit vector along which it points and shoots.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[component(save)]
pub struct Heading(pub Vec2);

impl Default for Heading {
    fn default() -> Self {
        Self(Vec2::Y)
    }
}

/// The share of its speed that it loses in a second.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[component(save)]
pub struct Drag(pub f32);

/// How long it has existed.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[component(save)]
pub struct Age(pub f32);

/// The [`Age`] at which it disappears.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[component(save)]
pub struct Lifetime(pub f32);

/// The circle in which it touches other things.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[component(save)]
pub struct Hitbox {
    /// The circle's radius.
    pub radius: f32,
}

/// How much damage it can take.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[component(save, track)]
pub struct Health {
    /// The damage that destroys it.
    pub max: u32,
    /// The damage so far.
    pub lost: u32,
}

impl Health {
    /// What is left, from 1 down to 0.
    pub fn fraction(self) -> f32 {
        self.max.saturating_sub(self.lost) as f32 / self.max.max(1) as f32
    }
}

/// The player's ship.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[component(save)]
pub struct Ship;

/// Something to shoot at. A wave lasts until none is left.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[component(save)]
pub struct Enemy;

/// An enemy with turrets and a health bar.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[component(save)]
pub struct Boss;

/// Its touch hurts the ship.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[component(save)]
pub struct Hostile;

/// A projectile, which is spent on the first thing that it hits.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[component(save)]
pub struct Shot {
    /// What it takes from its target's [`Health`].
    pub damage: u32,
}

/// Turns a shot towards the nearest enemy.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[component(save)]
pub struct Homing {
    /// The angle by which it can turn in a second.
    pub turn_rate: f32,
}

/// A bomb's shock wave, which wipes out hostile shots and wears enemies down.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[component(save)]
pub struct Blast {
    /// How much its radius grows in a second.
    pub speed: f32,
}

/// Nothing can hurt it for now.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[component(save)]
pub struct Shield {
    /// The time that is left.
    pub seconds: f32,
}

/// Fires volleys of shots.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(save)]
pub struct Gun {
    /// The aspect that it fires.
    pub ammo: String,
    /// The time between volleys.
    pub interval: f32,
    /// The number of shots in a volley.
    pub barrels: u8,
    /// The angle between neighbouring shots.
    pub spread: f32,
    /// The speed of the shots.
    pub speed: f32,
    /// Where a volley goes.
    pub aim: Aim,
}

/// How a [`Gun`] is aimed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Aim {
    /// Along the [`Heading`].
    Ahead,
    /// At the player.
    AtShip,
    /// Round and round, by this angle in a second.
    Spin(f32),
}

/// The time until a [`Gun`] can fire again.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[component(save)]
pub struct Cooldown(pub f32);

/// How an enemy moves.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[component(save)]
pub struct Flight {
    /// The course that it takes.
    pub path: Path,
    /// Its cruising speed in the first wave.
    pub speed: f32,
}

/// The course of a [`Flight`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Path {
    /// Down the screen in a slalom.
    #[default]
    Weave,
    /// Takes aim at the ship, then rushes at it in a straight line.
    Dive,
    /// After the ship, for as long as it takes.
    Chase,
    /// Down to this y, then from side to side.
    Patrol(f32),
}

/// Holds a turret in place on its parent.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[component(save)]
pub struct Mount {
    /// The turret's place, from the parent's centre.
    pub offset: Vec2,
}

/// The reward for destroying an enemy.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[component(save)]
pub struct Bounty {
    /// Its worth before the multiplier.
    pub points: u32,
}

/// What it may leave behind when it is destroyed.
#[derive(Component, Clone, Debug, Default, Serialize, Deserialize)]
#[component(save)]
pub struct Loot {
    /// The chance that it leaves anything, from 0 to 1.
    pub chance: f32,
    /// The aspects from which one is drawn.
    pub pickups: Vec<String>,
}

/// Enemies that come out when it is destroyed.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(save)]
pub struct Brood {
    /// Their aspect.
    pub aspect: String,
    /// How many there are.
    pub count: u8,
}

/// What the ship gains by touching a pickup.
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(save)]
pub enum Prize {
    /// The weapon of this aspect in place of its own, until the ship is lost.
    Weapon(String),
    /// A [`Shield`] for this long.
    Shield(f32),
    /// One more bomb.
    Bomb,
    /// One more life.
    Life,
}
