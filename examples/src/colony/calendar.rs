//! Day follows night, until the last one.

use ecs_core::prelude::*;
use ecs_core::{Current, Setup, Time, Timer};
use serde::{Deserialize, Serialize};

use super::schedule::NATURE;
use super::states::{Hour, Play, Screen};

/// A colony that lasts through so many nights has won.
pub const NIGHTS: u32 = 5;
const DAY: Timer = Timer::seconds(36.0);
const NIGHT: Timer = Timer::seconds(24.0);

/// The date in the colony.
#[derive(Resource, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[resource(save)]
pub struct Calendar {
    /// The first day is number 1. A night has the number of the day before it.
    pub day: u32,
    /// It finishes with the present [`Hour`].
    pub hour: Timer,
}

pub fn types(setup: &mut Setup) {
    setup.insert_resource(Calendar::default());
}

pub fn rules(setup: &mut Setup) {
    setup
        .add_system(start_counting.on_enter(Screen::Game))
        .add_system(dawn.on_enter(Hour::Day))
        .add_system(dusk.on_enter(Hour::Night))
        .add_system(pass_time.in_set(NATURE));
}

fn start_counting(calendar: &mut Calendar) {
    calendar.day = 0;
}

pub fn dawn(calendar: &mut Calendar) {
    calendar.day += 1;
    calendar.hour = DAY;
}

fn dusk(calendar: &mut Calendar) {
    calendar.hour = NIGHT;
}

fn pass_time(calendar: &mut Calendar, hour: &Current<Hour>, time: Time, mut commands: Commands) {
    if !calendar.hour.tick(time) {
        return;
    }
    if hour.is(Hour::Day) {
        commands.set_state(Hour::Night);
    } else if calendar.day < NIGHTS {
        commands.set_state(Hour::Day);
    } else {
        commands.set_state(Play::Won);
    }
}
