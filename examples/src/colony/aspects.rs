//! Reads what everything in the game is made of, from `assets/colony` or a designer's files.

use std::collections::BTreeSet;
use std::path::PathBuf;

use ecs_aspects::{Library, field};
use ecs_core::prelude::*;
use ecs_core::{During, Error, Plugin, Result, Setup};
use glam::{IVec2, Vec2};

use super::building::{Blueprint, SITE};
use super::founding::{BANNER, EXHIBITS, FLORA, HEARTH, TRADES};
use super::land;
use super::raids::{BANDS, CAMP, LOOT, Raider};
use super::squads::Arms;
use super::states::Screen;
use super::village::Village;
use crate::dice::Dice;

macro_rules! built_in {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../assets/colony/", $name)))),*]
    };
}

const BUILT_IN: [(&str, &str); 5] = built_in![
    "bases.toml",
    "buildings.toml",
    "creatures.toml",
    "items.toml",
    "plants.toml"
];

/// The plugin with the aspects in a file or a folder, or else the built-in ones.
pub struct Files(pub Option<PathBuf>);

impl Plugin for Files {
    fn build(self, setup: &mut Setup) -> Result {
        setup.require(super::model);
        Library::extend(setup, |library| match self.0 {
            Some(path) => library.path(path),
            None => (BUILT_IN.into_iter()).fold(library, |it, (name, text)| it.text(name, text)),
        })?;
        setup.resource().map_or(Ok(()), check)
    }
}

/// Spawns each aspect that the game asks for, as the game does. A missing one would otherwise fail in
/// the middle of a game.
pub fn check(library: &Library) -> Result {
    let mut trial = World::new();
    trial.insert_resource(Dice::new(0));
    let mut faults = BTreeSet::new();
    let mut note = |outcome: Result<Entity>| faults.extend(outcome.err().map(|it| it.to_string()));
    let placed = |name| land::place(library, name, Vec2::ZERO);

    let things = [SITE, BANNER, CAMP, LOOT].into_iter().chain(TRADES);
    let things = things
        .chain(Blueprint::ALL.map(Blueprint::name))
        .chain(FLORA.map(|(name, ..)| name))
        .chain(EXHIBITS.into_iter().flatten().copied());
    for name in things {
        let during = During::state(Screen::Menu);
        note(placed(name).and_then(|it| Ok(it.replace(during).spawn(&mut trial)?)));
    }
    for &(name, _) in BANDS.into_iter().flatten() {
        note(placed(name).and_then(|it| Ok(it.replace(Raider::default()).spawn(&mut trial)?)));
    }
    let hearth = placed(HEARTH).map(|it| it.set(field!(Village.plot), IVec2::ZERO));
    note(hearth.and_then(|it| Ok(it.spawn(&mut trial)?)));
    for arms in Arms::ALL {
        let weapon = library.aspect(arms.name());
        note((weapon.and_then(|it| it.spawn(&mut trial))).map_err(Error::from));
    }

    match faults.is_empty() {
        true => Ok(()),
        false => Err(Error::custom(Vec::from_iter(faults).join("\n"))),
    }
}
