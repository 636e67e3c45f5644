//! Raiders pitch a camp each morning, attack at dusk and flee at dawn.

use std::iter::repeat_n;

use ecs_aspects::Library;
use ecs_core::prelude::*;
use ecs_core::{During, HasTarget, On, Query, Result, Row, Setup, Timer};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::calendar::{self, Calendar, NIGHTS};
use super::combat::Died;
use super::jobs::{Done, Errand, Fighting, Fleeing};
use super::land::{self, PLOT, Position};
use super::schedule::{DUTY, RECKONING};
use super::squads::{MemberOf, Squad};
use super::states::Hour;
use super::village::{BelongsTo, Village};
use crate::dice::Dice;

pub const CAMP: &str = "camp";
pub const LOOT: &str = "sack";

/// Who comes out of a camp in each night.
pub const BANDS: [&[(&str, usize)]; NIGHTS as usize] = [
    &[("thug", 4), ("wolf", 2)],
    &[("thug", 6), ("poacher", 3), ("wolf", 3)],
    &[("thug", 5), ("poacher", 2), ("wolf", 2), ("brute", 1)],
    &[("thug", 6), ("poacher", 3), ("wolf", 3), ("brute", 2)],
    &[
        ("thug", 7),
        ("poacher", 3),
        ("wolf", 4),
        ("brute", 2),
        ("warlord", 1),
    ],
];
/// From this day on, a village faces two camps.
const TWO_FRONTS: u32 = 3;

/// An enemy of the colony.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[component(save)]
pub struct Raider {
    /// Where they came from, and flee to.
    pub lair: Vec2,
}

/// Where a band will come from. It is their squad.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[component(save)]
pub struct Camp;

pub fn types(setup: &mut Setup) -> Result {
    Ok(Library::extend(setup, |it| {
        it.register::<(Raider, Camp)>()
    })?)
}

pub fn rules(setup: &mut Setup) {
    setup
        .add_system(pitch_camps.on_enter(Hour::Day).after(calendar::dawn))
        .add_system(set_out.on_enter(Hour::Night))
        .add_system(flee.in_set(DUTY))
        .add_system(escape)
        .add_system(drop_loot.in_set(RECKONING));
}

fn pitch_camps(
    villages: Query<(Entity, &Position), Village>,
    calendar: &Calendar,
    library: &Library,
    dice: &mut Dice,
    mut commands: Commands,
) -> Result {
    let camps = if calendar.day < TWO_FRONTS { 1 } else { 2 };
    for (village, hearth) in villages {
        for _ in 0..camps {
            let direction = dice.direction();
            let edge = direction / direction.abs().max_element() * (PLOT / 2.0 - 1.5);
            let camp = land::place(library, CAMP, hearth.0 + edge)?.spawn(&mut commands)?;
            commands.link(camp, BelongsTo, village);
        }
    }
    Ok(())
}

fn set_out(
    camps: Query<(Entity, &Position, &mut Squad), Camp>,
    hearths: Query<&Position>,
    calendar: &Calendar,
    library: &Library,
    mut commands: Commands,
) -> Result {
    let band = BANDS[calendar.day.clamp(1, NIGHTS) as usize - 1];
    for (camp, &Position(lair), squad) in camps {
        let prey = hearths.linked_from::<BelongsTo>(camp).next();
        squad.call = prey.map(|hearth| (hearth.0, Timer::ticks(u32::MAX)));
        commands.insert(camp, During::state(Hour::Night));

        let kinds = band.iter().flat_map(|&(kind, count)| repeat_n(kind, count));
        for (rank, kind) in kinds.enumerate() {
            let raider = land::place(library, kind, lair + land::place_in_crowd(rank))?;
            let raider = raider.replace(Raider { lair }).spawn(&mut commands)?;
            commands.link(raider, MemberOf, camp);
        }
    }
    Ok(())
}

/// A camp goes with the night, or with the village that it threatened.
fn flee(
    leaderless: Query<(Entity, &Raider), (Fighting, Not<HasTarget<MemberOf>>)>,
    mut commands: Commands,
) {
    for (entity, raider) in leaderless {
        commands.insert(entity, (Fleeing, Errand::new(raider.lair, 0.0)));
    }
}

fn escape(done: On<Done>, _: Row<Entity, Fleeing>, mut commands: Commands) {
    commands.despawn(done.entity());
}

fn drop_loot(
    _: On<Died>,
    position: Row<&Position, Raider>,
    library: &Library,
    dice: &mut Dice,
    mut commands: Commands,
) -> Result {
    if dice.chance(0.4) {
        land::place(library, LOOT, position.0)?.spawn(&mut commands)?;
    }
    Ok(())
}
