//! Raiders pitch a camp each morning, attack at dusk and flee at dawn.

use std::collections::BTreeMap;

use ecs_aspects::Library;
use ecs_core::prelude::*;
use ecs_core::{During, HasTarget, On, Query, Result, Row, Setup, Time, Timer};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::calendar::{self, Calendar};
use super::combat::Died;
use super::jobs::{Done, Errand, Fighting, Fleeing};
use super::land::{self, PLOT, Position};
use super::schedule::{DUTY, NATURE, RECKONING};
use super::squads::{MemberOf, Squad};
use super::states::Hour;
use super::village::{BelongsTo, Village};
use crate::dice::Dice;

pub const LOOT: &str = "sack";

/// An enemy of the colony.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[component(save)]
pub struct Raider {
    /// Where they came from, and flee to.
    pub lair: Vec2,
}

/// Where a band of raiders comes from. It is their squad.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(save, no_interior_mutability)]
pub struct Camp {
    /// How many of each aspect have yet to come out.
    pub band: BTreeMap<String, u8>,
    /// The time from one to the next.
    pub gap: Timer,
    /// How many such camps a village faces.
    pub fronts: u8,
}

/// The name of the aspect for the camps of a day.
pub fn camp_of(day: u32) -> String {
    format!("camp_{day}")
}

pub fn types(setup: &mut Setup) -> Result {
    Ok(Library::extend(setup, |it| {
        it.register::<(Raider, Camp)>()
    })?)
}

pub fn rules(setup: &mut Setup) {
    setup
        .add_system(pitch_camps.on_enter(Hour::Day).after(calendar::dawn))
        .add_system(declare_war.on_enter(Hour::Night))
        .add_system(sally.in_set(NATURE).run_if(Hour::Night))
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
    let name = camp_of(calendar.day);
    let fronts = library
        .aspect(&name)?
        .get::<Camp>()
        .map_or(0, |it| it.fronts);
    for (village, hearth) in villages {
        for _ in 0..fronts {
            let direction = dice.direction();
            let edge = direction / direction.abs().max_element() * (PLOT / 2.0 - 1.5);
            let camp = land::place(library, &name, hearth.0 + edge)?.spawn(&mut commands)?;
            commands.link(camp, BelongsTo, village);
        }
    }
    Ok(())
}

fn declare_war(
    camps: Query<(Entity, &mut Squad), Camp>,
    hearths: Query<&Position>,
    mut commands: Commands,
) {
    for (camp, squad) in camps {
        let prey = hearths.linked_from::<BelongsTo>(camp).next();
        squad.call = prey.map(|hearth| (hearth.0, Timer::ticks(u32::MAX)));
        commands.insert(camp, During::state(Hour::Night));
    }
}

fn sally(
    camps: Query<(Entity, &Position, &mut Camp)>,
    library: &Library,
    dice: &mut Dice,
    time: Time,
    mut commands: Commands,
) -> Result {
    for (squad, &Position(lair), camp) in camps {
        if camp.gap.tick(time)
            && let Some((kind, left)) = camp.band.iter_mut().find(|(_, left)| **left > 0)
        {
            *left -= 1;
            let raider = land::place(library, kind, lair + dice.direction())?;
            let raider = raider.replace(Raider { lair }).spawn(&mut commands)?;
            commands.link(raider, MemberOf, squad);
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
