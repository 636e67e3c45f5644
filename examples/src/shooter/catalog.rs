//! Spawns things by the names of their aspects.

use ecs_aspects::{Aspect, Instance, Library, Overrides, Parts};
use ecs_core::prelude::*;
use glam::Vec2;

use super::components::{Heading, Position, Velocity};

pub const SHIP: &str = "ship";
pub const BLAST: &str = "blast";

/// The ways in which this game uses a [`Library`]. Each looks its aspect up anew, and so follows a
/// reload. What goes wrong is returned by the running `update`.
pub trait Catalog {
    /// Spawns one at `at`.
    fn spawn(&self, commands: &mut Commands<'_>, name: &str, at: Vec2) -> Option<Entity>;

    /// Spawns one that is on its way already.
    fn launch(&self, commands: &mut Commands<'_>, name: &str, at: Vec2, velocity: Vec2);

    /// Gives the ship a weapon's components, in place of those that it has of the same types.
    fn arm(&self, commands: &mut Commands<'_>, ship: Entity, weapon: &str);
}

impl Catalog for Library {
    fn spawn(&self, commands: &mut Commands<'_>, name: &str, at: Vec2) -> Option<Entity> {
        self.aspect(name)
            .and_then(|aspect| {
                aspect
                    .instance()
                    .replace(Position(at))
                    .spawn(&mut *commands)
            })
            .map_err(|error| commands.report(error))
            .ok()
    }

    fn launch(&self, commands: &mut Commands<'_>, name: &str, at: Vec2, velocity: Vec2) {
        match self.aspect(name) {
            Ok(aspect) => _ = launched(aspect, at, velocity).spawn_or_report(commands),
            Err(error) => commands.report(error),
        }
    }

    fn arm(&self, commands: &mut Commands<'_>, ship: Entity, weapon: &str) {
        let armed = self.aspect(weapon).and_then(|weapon| {
            weapon.remove_from(commands, ship)?;
            weapon.add_to(commands, ship)
        });
        armed.unwrap_or_else(|error| commands.report(error));
    }
}

pub fn launched(aspect: &Aspect, at: Vec2, velocity: Vec2) -> Instance<impl Parts, impl Overrides> {
    aspect
        .instance()
        .replace(Position(at))
        .replace(Velocity(velocity))
        .replace(Heading(velocity.normalize_or(Vec2::Y)))
}
