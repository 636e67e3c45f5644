//! The bars at the top and the bottom, and the card of what is selected.

use ecs_core::prelude::*;
use ecs_core::{Current, HasTarget, Query, Relations, Setup, Time};
use glam::{Vec2, vec2};

use super::input::{BUILD_KEYS, DISMISS_KEY, ENLIST_KEYS, Selection};
use super::{BAD, Camera, FIELD, FOOD, GOLD, HUD, MUTED, PANEL, TEXT, WOOD, drawing};
use crate::colony::building::{Prices, Site};
use crate::colony::calendar::{Calendar, NIGHTS};
use crate::colony::combat::Health;
use crate::colony::gathering::Source;
use crate::colony::hunger::Hunger;
use crate::colony::jobs::{
    Eating, Fetching, Fighting, Fleeing, Gathering, Hammering, Hauling, Sleeping,
};
use crate::colony::land::Land;
use crate::colony::look::Label;
use crate::colony::squads::MemberOf;
use crate::colony::states::{Hour, Screen};
use crate::colony::village::{BelongsTo, News, Owns, Settler, Store, Village};
use crate::shell::{Align, Color, DrawList};

const BAR: f32 = 28.0;
const LETTERS: f32 = 15.0;
/// Lines of text lie so far apart that a small terminal has a row for each.
pub const LINE: f32 = 28.0;

pub fn plugin(setup: &mut Setup) {
    setup
        .configure_set(HUD.run_if(Screen::Game))
        .add_system(drawing(HUD, draw_date))
        .add_system(drawing(HUD, draw_village).after(draw_date))
        .add_system(drawing(HUD, draw_choices))
        .add_system(drawing(HUD, draw_card));
}

/// A dark box for text. It is not quite solid, which a terminal would draw as dots.
pub fn panel(list: &mut DrawList, min: Vec2, max: Vec2) {
    list.rect(min, max, PANEL.faded(0.86));
}

fn draw_date(calendar: &Calendar, hour: &Current<Hour>, time: Time, list: &mut DrawList) {
    let (name, color) = match hour.get() {
        Some(Hour::Night) => ("Night", Color::hex(0x9f_b4_ff)),
        _ => ("Day", GOLD),
    };
    panel(list, Vec2::ZERO, vec2(FIELD.x, BAR));
    let end = vec2(FIELD.x * calendar.hour.fraction(time), BAR);
    list.line(vec2(0.0, BAR), end, 2.5, color);
    let date = format!("{name} {}/{NIGHTS}", calendar.day);
    list.text(
        vec2(FIELD.x - 14.0, BAR / 2.0),
        Align::Right,
        LETTERS,
        color,
        date,
    );
}

/// Tells of the village in the middle of the screen.
fn draw_village(
    villages: Query<&Village>,
    hearths: Query<(Entity, &Village, &Store, Option<&News>)>,
    settlers: Query<&Settler>,
    guards: Query<&Settler, HasTarget<MemberOf>>,
    camera: &Camera,
    time: Time,
    list: &mut DrawList,
) {
    const NEWS_TICKS: u64 = 180;
    let here = villages.index().get(Land::plot_at(camera.center)).next();
    let mut say = |x, color, text| list.text(vec2(x, BAR / 2.0), Align::Left, LETTERS, color, text);
    let Some((entity, village, store, news)) = here.and_then(|it| hearths.get(it)) else {
        return say(14.0, MUTED, "Wilderness".into());
    };
    let people = settlers.linked_to::<BelongsTo>(entity).count();
    let armed = guards.linked_to::<BelongsTo>(entity).count();
    say(14.0, TEXT, village.name.clone());
    say(175.0, FOOD, format!("Food {}", store.food));
    say(315.0, WOOD, format!("Wood {}", store.wood));
    say(455.0, TEXT, format!("Settlers {people}"));
    say(640.0, Color::hex(0x8c_c4_ff), format!("Guards {armed}"));

    if let Some(news) = news.filter(|it| time.tick.saturating_sub(it.tick) < NEWS_TICKS) {
        let at = vec2(FIELD.x / 2.0, BAR + LINE);
        let half = vec2(news.text.len() as f32 * 4.6 + 12.0, 12.0);
        panel(list, at - half, at + half);
        list.text(at, Align::Center, LETTERS, TEXT, &news.text);
    }
}

/// Lists each key with what it does, and what that costs in wood.
fn draw_choices(prices: &Prices, selection: &Selection, list: &mut DrawList) {
    let buildings =
        BUILD_KEYS.map(|(key, it)| (key, it.name(), *selection == Selection::Blueprint(it)));
    let arms = ENLIST_KEYS.map(|(key, it)| (key, it.name(), false));
    let place = |column: u8| vec2(100.0 + f32::from(column) * 160.0, FIELD.y - BAR / 2.0);

    panel(list, vec2(0.0, FIELD.y - BAR), FIELD);
    for (column, (key, name, is_picked)) in (0..).zip(buildings.into_iter().chain(arms)) {
        let (at, color) = (place(column), if is_picked { GOLD } else { TEXT });
        list.text(at, Align::Right, LETTERS, color, format!("{key} {name}"));
        list.text(
            at,
            Align::Left,
            LETTERS,
            WOOD,
            format!(" {}", prices.of(name)),
        );
    }
    let dismiss = format!("{DISMISS_KEY} dismiss");
    list.text(place(5), Align::Center, LETTERS, MUTED, dismiss);
}

type Facts<'a> = (
    Option<&'a Settler>,
    Option<&'a Health>,
    Option<&'a Hunger>,
    Option<&'a Source>,
    Option<&'a Site>,
);

type Jobs<'a> = (
    Option<&'a Gathering>,
    Option<&'a Hauling>,
    Option<&'a Eating>,
    Option<&'a Sleeping>,
    Option<&'a Fetching>,
    Option<&'a Hammering>,
    Option<&'a Fighting>,
    Option<&'a Fleeing>,
);

fn draw_card(
    selection: &Selection,
    labels: Query<&Label>,
    facts: Query<Facts, Label>,
    jobs: Query<Jobs, Label>,
    settlers: Query<&Settler>,
    relations: &Relations,
    list: &mut DrawList,
) {
    let Selection::Entity(entity) = *selection else {
        return;
    };
    let Some((Label(label), (settler, health, hunger, source, site))) =
        labels.get(entity).zip(facts.get(entity))
    else {
        return;
    };
    let title = settler.map_or(label.clone(), |it| {
        format!("{}, {}", it.name, label.to_lowercase())
    });
    let owned: Vec<_> = (labels.linked_from::<Owns>(entity))
        .map(|it| it.0.to_lowercase())
        .collect();
    let owner = relations
        .source::<Owns>(entity)
        .and_then(|it| settlers.get(it));
    let lines = [
        Some((title, GOLD)),
        jobs.get(entity)
            .and_then(describe)
            .map(|it| (it.into(), TEXT)),
        health.map(|it| (format!("Health {}/{}", it.left(), it.most), TEXT)),
        hunger
            .filter(|it| it.is_hungry())
            .map(|_| ("Hungry".into(), BAD)),
        source.map(|it| (format!("{:?} {}/{}", it.good, it.left(), it.most), TEXT)),
        site.map(|it| {
            (
                format!("The {} needs {} wood", it.blueprint.name(), it.missing),
                TEXT,
            )
        }),
        (!owned.is_empty()).then(|| (format!("Owns: {}", owned.join(", ")), MUTED)),
        owner.map(|it| (format!("Owned by {}", it.name), MUTED)),
    ];

    let count = lines.iter().flatten().count() as f32;
    let top = FIELD.y - BAR - 12.0 - count * LINE;
    panel(
        list,
        vec2(10.0, top - 2.0),
        vec2(260.0, top + count * LINE + 2.0),
    );
    for (row, (text, color)) in (0_u8..).zip(lines.into_iter().flatten()) {
        let at = vec2(22.0, top + (f32::from(row) + 0.5) * LINE);
        list.text(at, Align::Left, LETTERS, color, text);
    }
}

fn describe(jobs: Jobs) -> Option<&'static str> {
    let (gathering, hauling, eating, sleeping, fetching, hammering, fighting, fleeing) = jobs;
    (gathering.map(|_| "Gathering"))
        .or(hauling.map(|_| "Hauling"))
        .or(eating.map(|_| "Eating"))
        .or(sleeping.map(|_| "Sleeping"))
        .or(fetching.map(|_| "Fetching wood"))
        .or(hammering.map(|_| "Building"))
        .or(fighting.map(|_| "On the lookout"))
        .or(fleeing.map(|_| "Fleeing"))
}
