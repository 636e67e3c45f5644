//! What there is at the start: the figures in the menu, and the villages of a new game.

use ecs_aspects::{Library, field};
use ecs_core::prelude::*;
use ecs_core::{During, Result, Setup};
use glam::{IVec2, Vec2, vec2};

use super::land::{self, Land, PLOT};
use super::states::Screen;
use super::village::{BelongsTo, Village};
use crate::dice::Dice;

pub const HEARTH: &str = "hearth";
pub const BANNER: &str = "banner";
pub const TRADES: [&str; 2] = ["forager", "woodcutter"];

/// What grows around a village: the plant, the number of clumps, and the plants in each.
pub const FLORA: [(&str, u32, u32); 3] = [("bush", 4, 4), ("pine", 5, 9), ("oak", 3, 5)];
/// The half-axes of the clearing around a hearth.
const CLEARING: Vec2 = vec2(11.0, 7.5);

/// The rows of figures in the menu.
pub const EXHIBITS: [&[&str]; 2] = [
    &[
        "woodcutter",
        "hut",
        "farm",
        HEARTH,
        "bush",
        "tower",
        "forager",
    ],
    &["wolf", "thug", "poacher", "brute", "warlord"],
];

pub fn rules(setup: &mut Setup) {
    setup
        .add_system(exhibit.on_enter(Screen::Menu))
        .add_system(found_villages.on_enter(Screen::Game))
        .add_system(plant.on_enter(Screen::Game));
}

fn exhibit(library: &Library, mut commands: Commands) -> Result {
    for (names, y) in EXHIBITS.into_iter().zip([0.0, 5.6]) {
        for (column, name) in names.iter().enumerate() {
            let x = (column as f32 - (names.len() - 1) as f32 / 2.0) * 5.8;
            land::place(library, name, PLOT / 2.0 + vec2(x, y))?
                .replace(During::state(Screen::Menu))
                .spawn(&mut commands)?;
        }
    }
    Ok(())
}

fn found_villages(land: &Land, library: &Library, mut commands: Commands) -> Result {
    for (plot, founders) in land.villages() {
        let middle = Land::middle_of(plot);
        let hearth = land::place(library, HEARTH, middle)?.set(field!(Village.plot), plot);
        let village = hearth.spawn(&mut commands)?;

        let banner = land::place(library, BANNER, middle + vec2(4.5, 0.5))?;
        let banner = banner.spawn(&mut commands)?;
        commands.link(banner, BelongsTo, village);

        for (rank, trade) in (0..founders as usize).zip(TRADES.into_iter().cycle()) {
            let settler = land::place(library, trade, middle + land::place_in_crowd(rank + 8))?;
            let settler = settler.spawn(&mut commands)?;
            commands.link(settler, BelongsTo, village);
        }
    }
    Ok(())
}

fn plant(land: &Land, library: &Library, dice: &mut Dice, mut commands: Commands) -> Result {
    for (plot, _) in land.villages() {
        for (name, place) in flora(plot, dice) {
            land::place(library, name, place)?.spawn(&mut commands)?;
        }
    }
    Ok(())
}

/// Clumps of plants between the clearing and the edge of a plot.
fn flora(plot: IVec2, dice: &mut Dice) -> Vec<(&'static str, Vec2)> {
    let (middle, edge) = (Land::middle_of(plot), PLOT / 2.0 - 1.0);
    let mut plants: Vec<(&str, Vec2)> = Vec::new();
    for (name, clumps, count) in FLORA {
        for _ in 0..clumps {
            let clump = dice.direction() * CLEARING * dice.between(1.15, 1.9);
            let clump = clump.clamp(-edge + 1.0, edge - 1.0);
            let spread = (count as f32).sqrt() * 1.2;
            let tries =
                (0..count * 3).map(|_| clump + dice.direction() * dice.between(0.0, spread));
            let full = plants.len() + count as usize;
            for offset in tries {
                let place = middle + offset;
                if plants.len() < full
                    && offset.abs().cmple(edge).all()
                    && (offset / CLEARING).length() >= 1.0
                    && plants.iter().all(|(_, other)| other.distance(place) > 1.2)
                {
                    plants.push((name, place));
                }
            }
        }
    }
    plants
}
