//! Villages, their people, and who has what.

use ecs_aspects::Library;
use ecs_core::prelude::*;
use ecs_core::{Relation, Result, Setup, Time};
use glam::IVec2;
use serde::{Deserialize, Serialize};

use crate::dice::Dice;

/// A village. Its entity is its hearth, and it is indexed by its plot.
#[derive(Component, Clone, Debug, Default, Serialize, Deserialize)]
#[component(save, no_interior_mutability, index(IVec2 = |village| village.plot))]
pub struct Village {
    /// What it is called.
    pub name: String,
    /// The plot that it is on.
    pub plot: IVec2,
}

/// One of the player's people.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(save, no_interior_mutability)]
pub struct Settler {
    /// What they are called.
    pub name: String,
}

/// What settlers gather.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Good {
    /// To eat, and to raise children on.
    Food,
    /// For buildings and weapons.
    Wood,
}

/// The goods that a village keeps at its hearth.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[component(save)]
pub struct Store {
    /// How much food there is.
    pub food: u32,
    /// How much wood there is.
    pub wood: u32,
    /// With so much of a good, nobody goes out for more.
    pub plenty: u32,
}

impl Store {
    /// How much there is of a good.
    pub fn amount(&self, good: Good) -> u32 {
        match good {
            Good::Food => self.food,
            Good::Wood => self.wood,
        }
    }

    pub(super) fn put(&mut self, good: Good, amount: u32) {
        *self.pile(good) = self.amount(good).saturating_add(amount);
    }

    /// Takes all of `amount`, or nothing if there is less.
    pub(super) fn take(&mut self, good: Good, amount: u32) -> bool {
        let left = self.amount(good).checked_sub(amount);
        left.map(|left| *self.pile(good) = left).is_some()
    }

    fn pile(&mut self, good: Good) -> &mut u32 {
        match good {
            Good::Food => &mut self.food,
            Good::Wood => &mut self.wood,
        }
    }
}

/// The latest thing that a village has to tell.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(save, no_interior_mutability)]
pub struct News {
    /// A short sentence.
    pub text: String,
    /// When it happened.
    pub tick: u64,
}

impl News {
    pub(super) fn new(text: impl Into<String>, time: Time) -> Self {
        let (text, tick) = (text.into(), time.tick);
        Self { text, tick }
    }
}

/// From a settler, a building or a camp to its village. When a hearth falls, they all go with it.
#[derive(Relation, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[relation(save, one_target, despawn_sources)]
pub struct BelongsTo;

/// From an owner to a tool, a weapon or a hut. What is carried is also its owner's child, and goes
/// with them. A hut is left for the next.
#[derive(Relation, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[relation(save, one_source, acyclic)]
pub struct Owns;

pub fn types(setup: &mut Setup) -> Result {
    setup.register::<News>().register_relation::<BelongsTo>();
    Ok(Library::extend(setup, |it| {
        it.register::<(Village, Settler, Store)>()
            .register_relation::<Owns>()
            .factory("given_name", given_name)
            .factory("place_name", place_name)
    })?)
}

fn given_name(dice: &mut Dice) -> String {
    const STARTS: &[&str] = &[
        "Al", "Br", "Ed", "Gis", "Hal", "Ing", "Mar", "Os", "Run", "Tov",
    ];
    const ENDS: &[&str] = &["a", "an", "da", "en", "ild", "in", "o", "ric", "un", "win"];
    compound(dice, [STARTS, ENDS])
}

fn place_name(dice: &mut Dice) -> String {
    const STARTS: &[&str] = &["Ash", "Elm", "Fern", "Fox", "Mill", "Oak", "Thorn", "Wil"];
    const ENDS: &[&str] = &["bury", "by", "dale", "ford", "ham", "stead", "ton", "wick"];
    compound(dice, [STARTS, ENDS])
}

fn compound(dice: &mut Dice, parts: [&[&str]; 2]) -> String {
    let picked = parts.into_iter().filter_map(|choices| dice.pick(choices));
    picked.copied().collect()
}
