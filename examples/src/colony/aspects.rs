//! Reads what everything in the game is made of, from `assets/colony` or a designer's files.

use std::collections::BTreeSet;
use std::path::PathBuf;

use ecs_aspects::{Library, field};
use ecs_core::prelude::*;
use ecs_core::{During, Error, Plugin, Result, Setup};
use glam::{IVec2, Vec2};

use super::building::{Blueprint, SITE};
use super::calendar::NIGHTS;
use super::founding::{BANNER, EXHIBITS, FLORA, HEARTH, TRADES};
use super::land;
use super::raids::{self, Camp, LOOT, Raider};
use super::squads::Arms;
use super::states::Screen;
use super::village::Village;
use crate::dice::Dice;

macro_rules! built_in {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../assets/colony/", $name)))),*]
    };
}

const BUILT_IN: [(&str, &str); 6] = built_in![
    "bases.toml",
    "buildings.toml",
    "creatures.toml",
    "items.toml",
    "plants.toml",
    "raids.toml"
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

/// Spawns each aspect that the game or a camp asks for, as the game does. To the library their names
/// are plain text, so a misspelt one would otherwise fail in the middle of a game.
pub fn check(library: &Library) -> Result {
    let mut trial = World::new();
    trial.insert_resource(Dice::new(0));
    let placed = |name: &str| land::place(library, name, Vec2::ZERO);
    let mut faults = BTreeSet::new();
    let mut attempt = |spawn: &dyn Fn(&mut World) -> Result<Entity>| {
        faults.extend(spawn(&mut trial).err().map(|error| error.to_string()));
    };

    let camps = Vec::from_iter((1..=NIGHTS).map(raids::camp_of));
    let things = ([SITE, BANNER, LOOT].into_iter().chain(TRADES))
        .chain(Blueprint::ALL.map(Blueprint::name))
        .chain(FLORA.map(|(name, ..)| name))
        .chain(EXHIBITS.into_iter().flatten().copied())
        .chain(camps.iter().map(String::as_str));
    for name in things {
        let during = During::state(Screen::Menu);
        attempt(&|world| Ok(placed(name)?.replace(during).spawn(world)?));
    }
    let bands = library.aspects().filter_map(|it| it.get::<Camp>());
    for name in bands.flat_map(|camp| camp.band.keys()) {
        attempt(&|world| Ok(placed(name)?.replace(Raider::default()).spawn(world)?));
    }
    for arms in Arms::ALL {
        attempt(&|world| Ok(library.aspect(arms.name())?.spawn(world)?));
    }
    let plot = field!(Village.plot);
    attempt(&|world| Ok(placed(HEARTH)?.set(plot, IVec2::ZERO).spawn(world)?));

    if faults.is_empty() {
        return Ok(());
    }
    Err(Error::custom(Vec::from_iter(faults).join("\n")))
}
