//! Spawns things by kind. What each kind is made of is in `aspects`.

use std::collections::BTreeMap;

use ecs_aspects::Aspect;
use ecs_core::prelude::*;
use ecs_core::{Error, Result};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::aspects;
use super::components::{Heading, Position, Velocity};

/// The name of one of the game's aspects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each kind's aspect describes it")]
pub enum Kind {
    Ship,
    // Enemies
    Drone,
    Mite,
    Dart,
    Gunner,
    Pod,
    Bomber,
    Boss,
    // Weapons, which are added to the ship and not spawned
    Fan,
    Lance,
    Seeker,
    // What weapons and bombs send out
    Bolt,
    Beam,
    Missile,
    Plasma,
    Blast,
    // Pickups
    FanPickup,
    LancePickup,
    SeekerPickup,
    ShieldPickup,
    BombPickup,
    LifePickup,
}

/// The aspect of each [`Kind`]. What goes wrong in using one is returned by the running `update`.
#[derive(Resource, Clone, Debug)]
#[resource(transient)]
pub struct Catalog(BTreeMap<Kind, Aspect>);

impl Catalog {
    pub(super) fn new() -> Result<Self> {
        Ok(Self(aspects::all()?.into_iter().collect()))
    }

    /// Spawns one at `at`.
    pub fn spawn(&self, commands: &mut Commands<'_>, kind: Kind, at: Vec2) -> Option<Entity> {
        let instance = self.aspect(commands, kind)?.instance();
        instance.replace(Position(at)).spawn_or_report(commands)
    }

    /// Spawns one that is on its way already.
    pub(super) fn launch(
        &self,
        commands: &mut Commands<'_>,
        kind: Kind,
        at: Vec2,
        velocity: Vec2,
    ) -> Option<Entity> {
        self.aspect(commands, kind)?
            .instance()
            .replace(Position(at))
            .replace(Velocity(velocity))
            .replace(Heading(velocity.normalize_or(Vec2::Y)))
            .spawn_or_report(commands)
    }

    /// Swaps the ship's weapon. All weapons have the same components, so any one of them can take
    /// the old one off.
    pub(super) fn arm(&self, commands: &mut Commands<'_>, ship: Entity, weapon: Kind) {
        if let Some(weapon) = self.aspect(commands, weapon)
            && let Err(error) = weapon
                .remove_from(commands, ship)
                .and_then(|()| weapon.add_to(commands, ship))
        {
            commands.report(error);
        }
    }

    fn aspect(&self, commands: &mut Commands<'_>, kind: Kind) -> Option<&Aspect> {
        let aspect = self.0.get(&kind);
        if aspect.is_none() {
            commands.report(Error::custom(format!(
                "`{kind:?}` has no aspect; add one to the catalog"
            )));
        }
        aspect
    }
}
