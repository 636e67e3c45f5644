//! The menu, the pause and the end.

use ecs_core::{IntoSystem, Query, Setup};
use glam::{Vec2, vec2};

use super::hud::{LINE, panel};
use super::{BAD, Camera, FIELD, GOLD, MUTED, SCREENS, TEXT, drawing};
use crate::colony::calendar::{Calendar, NIGHTS};
use crate::colony::land::Position;
use crate::colony::look::Label;
use crate::colony::referee::Tally;
use crate::colony::states::{Play, Screen};
use crate::shell::{Align, Color, DrawList};

pub fn plugin(setup: &mut Setup) {
    setup
        .add_system(drawing(SCREENS, draw_menu).run_if(Screen::Menu))
        .add_system(drawing(SCREENS, draw_pause).run_if(Play::Paused))
        .add_system(drawing(SCREENS, draw_victory).run_if(Play::Won))
        .add_system(drawing(SCREENS, draw_defeat).run_if(Play::Lost));
}

fn draw_menu(exhibits: Query<(&Position, &Label)>, camera: &Camera, list: &mut DrawList) {
    let goal = format!("Gather by day, and keep the fire burning for {NIGHTS} nights.");
    banner(list, 110.0, "C O L O N Y", GOLD, &[&goal]);
    for (position, label) in exhibits {
        let at = camera.to_field(position.0 + Vec2::Y * 1.7);
        list.text(at, Align::Center, 14.0, TEXT, &label.0);
    }
    let at = vec2(FIELD.x / 2.0, 508.0);
    panel(list, at - vec2(130.0, 18.0), at + vec2(130.0, 18.0));
    list.text(at, Align::Center, 18.0, GOLD, "Press Enter to start");
}

/// It is small, since the player may go on giving orders.
fn draw_pause(list: &mut DrawList) {
    let at = vec2(FIELD.x / 2.0, FIELD.y - 2.2 * LINE);
    panel(list, at - vec2(200.0, 15.0), at + vec2(200.0, 15.0));
    list.text(
        at,
        Align::Center,
        16.0,
        GOLD,
        "PAUSED   P go on   M give up",
    );
}

fn draw_victory(tally: &Tally, list: &mut DrawList) {
    let lines = [&*account(tally), "Press Enter"];
    banner(list, 240.0, "THE COLONY STANDS", GOLD, &lines);
}

fn draw_defeat(tally: &Tally, calendar: &Calendar, list: &mut DrawList) {
    let title = format!("LOST ON DAY {}", calendar.day);
    banner(list, 240.0, &title, BAD, &[&account(tally), "Press Enter"]);
}

fn account(
    Tally {
        built,
        slain,
        fallen,
    }: &Tally,
) -> String {
    format!("Buildings: {built}   Raiders slain: {slain}   Deaths: {fallen}")
}

/// A band across the screen, with a title at the height `y` and lines under it.
fn banner(list: &mut DrawList, y: f32, title: &str, color: Color, lines: &[&str]) {
    let row = |number: usize| vec2(FIELD.x / 2.0, y + 18.0 + number as f32 * LINE);
    panel(
        list,
        vec2(0.0, y - 42.0),
        vec2(FIELD.x, row(lines.len() + 1).y),
    );
    list.text(vec2(FIELD.x / 2.0, y), Align::Center, 44.0, color, title);
    for (number, &line) in (1..).zip(lines) {
        list.text(row(number), Align::Center, 16.0, MUTED, line);
    }
}
