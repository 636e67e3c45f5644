//! Counts what happens, and ends a game that is lost.

use ecs_core::prelude::*;
use ecs_core::{On, Query, Relations, Row, Setup, Time};
use serde::{Deserialize, Serialize};

use super::combat::Died;
use super::raids::Raider;
use super::schedule::RECKONING;
use super::states::{Play, Screen};
use super::village::{BelongsTo, News, Settler};

/// What has happened in this game.
#[derive(Resource, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[resource(save)]
pub struct Tally {
    /// Buildings that were finished.
    pub built: u32,
    /// Raiders who were killed.
    pub slain: u32,
    /// Settlers who were killed, or starved.
    pub fallen: u32,
}

pub fn types(setup: &mut Setup) {
    setup.insert_resource(Tally::default());
}

pub fn rules(setup: &mut Setup) {
    setup
        .add_system(wipe_tally.on_enter(Screen::Game))
        .add_system(count_slain.in_set(RECKONING))
        .add_system(mourn.in_set(RECKONING))
        .add_system(lose.in_set(RECKONING).run_if(is_deserted));
}

fn wipe_tally(tally: &mut Tally) {
    *tally = Tally::default();
}

fn count_slain(_: On<Died>, _: Row<&Raider>, tally: &mut Tally) {
    tally.slain += 1;
}

fn mourn(
    died: On<Died>,
    settler: Row<&Settler>,
    relations: &Relations,
    tally: &mut Tally,
    time: Time,
    mut commands: Commands,
) {
    tally.fallen += 1;
    if let Some(village) = relations.target::<BelongsTo>(died.entity())
        && commands.is_alive(village)
    {
        let text = format!("{} has died", settler.name);
        commands.insert(village, News::new(text, time));
    }
}

/// Settlers go with their hearth, so this covers the fall of the last one too.
fn is_deserted(settlers: Query<&Settler>) -> bool {
    settlers.is_empty()
}

fn lose(mut commands: Commands) {
    commands.set_state(Play::Lost);
}
