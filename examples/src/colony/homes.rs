//! Sleep, huts, and the settlers who grow up in them.

use ecs_aspects::Library;
use ecs_core::prelude::*;
use ecs_core::{HasSource, On, Query, Relations, Result, Row, Setup, Time, Timer, When};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::combat::Health;
use super::founding;
use super::jobs::{Done, Errand, Idle, Sleeping};
use super::land::{self, Position};
use super::schedule::{NATURE, REST};
use super::states::Hour;
use super::village::{BelongsTo, Good, News, Owns, Settler, Store};
use crate::dice::Dice;

/// A house. Its owner sleeps there, and raises a family.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[component(save)]
pub struct Hut {
    /// Each time that it finishes, a new settler comes of age.
    pub upbringing: Timer,
    /// How much food that takes.
    pub food: u32,
    /// How many more it has room for.
    pub room: u32,
}

pub fn types(setup: &mut Setup) -> Result {
    Ok(Library::extend(setup, |it| it.register::<Hut>())?)
}

pub fn rules(setup: &mut Setup) {
    setup
        .add_system(go_sleep.in_set(REST).run_if(Hour::Night))
        .add_system(move_in.in_set(NATURE).run_if(When::every(30)))
        .add_system(raise_children.in_set(NATURE))
        .add_system(wake);
}

/// Sends each to their own hut, or else to a place of their own by the fire.
fn go_sleep(
    idle: Query<Entity, Idle>,
    huts: Query<&Position, Hut>,
    places: Query<&Position>,
    relations: &Relations,
    dice: &mut Dice,
    mut commands: Commands,
) {
    for settler in idle {
        let at_home = huts.linked_from::<Owns>(settler).next();
        let by_the_fire = || {
            let village = relations.target::<BelongsTo>(settler)?;
            let rank = (relations.sources::<BelongsTo>(village)).position(|it| it == settler)?;
            // The first places are in the fire.
            Some(places.get(village)?.0 + land::place_in_crowd(rank + 8))
        };
        if let Some(bed) = at_home
            .map(|hut| hut.0 + Vec2::Y * 0.6)
            .or_else(by_the_fire)
        {
            let nap = Errand::new(bed, dice.between(2.0, 4.0));
            commands.insert(settler, (Sleeping, nap));
        }
    }
}

fn wake(done: On<Done>, mut health: Row<&mut Health, Sleeping>, mut commands: Commands) {
    health.wounds = health.wounds.saturating_sub(2);
    commands.insert(done.entity(), Idle);
}

/// Gives each empty hut to the first in its village who has none.
fn move_in(
    empty: Query<Entity, (Hut, Not<HasSource<Owns>>)>,
    huts: Query<&Hut>,
    settlers: Query<Entity, Settler>,
    relations: &Relations,
    mut commands: Commands,
) {
    // Links wait for the flush, so `relations` does not know of these yet.
    let mut housed = Vec::new();
    for hut in empty {
        let Some(village) = relations.target::<BelongsTo>(hut) else {
            continue;
        };
        let is_homeless =
            |it: &Entity| huts.linked_from::<Owns>(*it).next().is_none() && !housed.contains(it);
        if let Some(settler) = settlers.linked_to::<BelongsTo>(village).find(is_homeless) {
            commands.link(settler, Owns, hut);
            housed.push(settler);
        }
    }
}

fn raise_children(
    huts: Query<(Entity, &Position, &mut Hut), HasSource<Owns>>,
    mut stores: Query<(Entity, &mut Store)>,
    library: &Library,
    dice: &mut Dice,
    time: Time,
    mut commands: Commands,
) -> Result {
    for (home, position, hut) in huts {
        if hut.room > 0
            && hut.upbringing.tick(time)
            && let Some((village, store)) = stores.linked_from_mut::<BelongsTo>(home).next()
            && store.take(Good::Food, hut.food)
        {
            hut.room -= 1;
            let trade = founding::TRADES[usize::from(dice.chance(0.5))];
            let settler = land::place(library, trade, position.0)?.spawn(&mut commands)?;
            commands.link(settler, BelongsTo, village);
            commands.insert(village, News::new("A settler has come of age", time));
        }
    }
    Ok(())
}
