//! Reads what everything in the game is made of, from `assets/shooter.toml` or a designer's files.

use std::path::Path;

use ecs_aspects::{Library, LibraryBuilder};
use ecs_core::prelude::*;
use ecs_core::{Error, Result};
use glam::Vec2;

use super::catalog::{BLAST, SHIP, launched};
use super::components::*;
use super::look::Look;
use super::{showroom, waves};
use crate::dice::Dice;

const BUILT_IN: &str = include_str!("../../assets/shooter.toml");

/// The aspects in a file or a folder, or else the built-in ones.
pub fn load(path: Option<&Path>) -> Result<Library> {
    let library = match path {
        Some(path) => vocabulary().path(path).build()?,
        None => vocabulary().text("shooter.toml", BUILT_IN).build()?,
    };
    check(&library)?;
    Ok(library)
}

fn vocabulary() -> LibraryBuilder {
    Library::builder()
        .register::<Age>()
        .register::<Blast>()
        .register::<Boss>()
        .register::<Bounty>()
        .register::<Brood>()
        .register::<Cooldown>()
        .register::<Drag>()
        .register::<Enemy>()
        .register::<Flight>()
        .register::<Gun>()
        .register::<Heading>()
        .register::<Health>()
        .register::<Hitbox>()
        .register::<Homing>()
        .register::<Hostile>()
        .register::<Lifetime>()
        .register::<Look>()
        .register::<Loot>()
        .register::<Mount>()
        .register::<Position>()
        .register::<Prize>()
        .register::<Shield>()
        .register::<Ship>()
        .register::<Shot>()
        .register::<Velocity>()
        .factory("stagger", |dice: &mut Dice| {
            Cooldown(dice.between(0.4, 1.4))
        })
        .factory("patrol_speed", |dice: &mut Dice| dice.between(70.0, 115.0))
}

/// Tries out every name that the game or a component may ask for. To the library they are plain
/// text, so a misspelt one would otherwise fail in the middle of a game.
pub fn check(library: &Library) -> Result {
    let mut trial = World::new();
    trial.insert_resource(Dice::new(0));

    let mut bodies: Vec<(String, String)> = Vec::new();
    let known = [SHIP, BLAST].into_iter().chain(waves::enemies());
    bodies.extend(
        known
            .chain(showroom::exhibits())
            .map(|name| ("the game".into(), name.into())),
    );
    let mut weapons = Vec::new();
    for aspect in library.aspects() {
        let root = aspect.spawn(&mut trial)?;
        let place = |field| format!("`{field}` in `{}`", aspect.name());
        trial.query::<&Gun>().for_each(|gun| {
            bodies.push((place("Gun.ammo"), gun.ammo.clone()));
        });
        trial.query::<&Brood>().for_each(|brood| {
            bodies.push((place("Brood.aspect"), brood.aspect.clone()));
        });
        for name in trial.query::<&Loot>().iter().flat_map(|loot| &loot.pickups) {
            bodies.push((place("Loot.pickups"), name.clone()));
        }
        trial.query::<&Prize>().for_each(|prize| {
            if let Prize::Weapon(name) = prize {
                weapons.push((place("Prize"), name.clone()));
            }
        });
        trial.despawn(root)?;
    }

    let mut faults = Vec::new();
    for (place, name) in bodies {
        let body = library.aspect(&name);
        let spawned = body.and_then(|body| launched(body, Vec2::ZERO, Vec2::Y).spawn(&mut trial));
        faults.extend(spawned.err().map(|error| (error.to_string(), place)));
    }
    for (place, name) in weapons {
        faults.extend(
            library
                .aspect(&name)
                .err()
                .map(|error| (error.to_string(), place)),
        );
    }
    if faults.is_empty() {
        return Ok(());
    }
    // Aspects inherit a mistake, and it is enough to hear of it once.
    faults.sort();
    faults.dedup_by(|(a, _), (b, _)| a == b);
    let lines: Vec<_> = faults
        .iter()
        .map(|(error, place)| format!("{place}: {error}"))
        .collect();
    Err(Error::custom(lines.join("\n")))
}
