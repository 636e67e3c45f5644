//! What things look like and are called. It is saved, so that a view needs no aspect files.

use ecs_aspects::Library;
use ecs_core::prelude::*;
use ecs_core::{Result, Setup};
use serde::{Deserialize, Serialize};

use crate::shell::{Color, hex};

/// How something is drawn.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[component(save)]
pub struct Look {
    pub figure: Figure,
    #[serde(with = "hex")]
    pub color: Color,
    /// 1 is the figure's natural size.
    pub size: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Figure {
    Settler,
    Raider,
    Wolf,
    Pine,
    Oak,
    Bush,
    Sack,
    Hearth,
    Site,
    Hut,
    Farm,
    Tower,
    Banner,
    Tent,
    Axe,
    Basket,
    Spear,
    Bow,
    Club,
    /// For a weapon that is part of its owner, such as fangs.
    Nothing,
}

/// What kind of thing it is, in the player's words.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(save, no_interior_mutability)]
pub struct Label(pub String);

pub fn types(setup: &mut Setup) -> Result {
    Ok(Library::extend(setup, |it| it.register::<(Look, Label)>())?)
}
