//! Finding food and wood, and hauling them home.

use ecs_aspects::Library;
use ecs_core::prelude::*;
use ecs_core::{On, Query, Relations, Result, Row, Setup, Time, Timer};
use serde::{Deserialize, Serialize};

use super::jobs::{Done, Errand, Gathering, Hauling, Idle, WorksOn};
use super::land::{self, Position};
use super::schedule::{GATHERING, HAULING, NATURE};
use super::village::{BelongsTo, Good, Owns, Store};
use crate::dice::Dice;

/// How far a settler looks for something to gather.
const RANGE: f32 = 22.0;
/// What bare hands gather at a time.
const HANDFUL: u32 = 2;
/// How much of a source is set aside for each settler who is on the way to it.
const CLAIM: u32 = 4;
/// With less food in store, everybody goes out for food.
const FAMINE: u32 = 12;

/// A plant, a field or a dropped sack.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[component(save)]
pub struct Source {
    /// What it gives.
    pub good: Good,
    /// How much it has when it is full.
    pub most: u32,
    /// How much of that is gone.
    #[serde(default)]
    pub taken: u32,
    /// How long one visit takes.
    pub seconds: f32,
}

impl Source {
    /// How much it has.
    pub fn left(&self) -> u32 {
        self.most.saturating_sub(self.taken)
    }
}

/// Each time that this finishes, a source gets one back. One without it is gone when it is empty.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[component(save)]
struct Growth(Timer);

/// Marks a source that is not full, so that the many full ones cost a tick nothing.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[component(save)]
struct Picked;

/// Its owner prefers this good, and gathers so much at a time.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[component(save)]
struct Tool {
    good: Good,
    amount: u32,
}

/// What a settler is carrying.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[component(save)]
pub struct Load {
    /// Of what.
    pub good: Good,
    /// How much.
    pub amount: u32,
}

pub fn types(setup: &mut Setup) -> Result {
    setup.register::<(Load, Picked)>();
    Ok(Library::extend(setup, |it| {
        it.register::<(Source, Growth, Tool)>()
    })?)
}

pub fn rules(setup: &mut Setup) {
    setup
        .add_system(go_haul.in_set(HAULING))
        .add_system(go_gather.in_set(GATHERING))
        .add_system(grow.in_set(NATURE))
        .add_system(pick)
        .add_system(unload);
}

fn go_gather(
    idle: Query<(Entity, &Position), Idle>,
    sources: Query<(&Position, &Source)>,
    stores: Query<&Store>,
    tools: Query<&Tool>,
    places: Query<&Position>,
    relations: &Relations,
    dice: &mut Dice,
    mut commands: Commands,
) {
    let map = places.index();
    for (settler, position) in idle {
        let Some(store) = stores.linked_from::<BelongsTo>(settler).next() else {
            continue;
        };
        let find = |good| {
            land::nearest(&map, position.0, RANGE, |it| {
                let (place, source) = sources.get(it).filter(|(_, it)| it.good == good)?;
                let claims = relations.sources::<WorksOn>(it).len() as u32;
                (source.left() > claims * CLAIM).then_some(place.0)
            })
        };
        let tool = tools.linked_from::<Owns>(settler).next();
        let Some((plant, place)) = wanted(store, tool).find_map(find) else {
            continue;
        };
        let seconds = sources.get(plant).map_or(0.0, |(_, it)| it.seconds);
        let errand = Errand::new(place + dice.direction() * 0.7, seconds);
        commands.insert(settler, (Gathering, errand));
        commands.link(settler, WorksOn, plant);
    }
}

/// The goods that the owner of a tool would go out for, the first choice first.
fn wanted(store: &Store, tool: Option<&Tool>) -> impl Iterator<Item = Good> {
    let goods = match tool.map(|it| it.good) {
        Some(Good::Wood) if store.food >= FAMINE => [Good::Wood, Good::Food],
        _ => [Good::Food, Good::Wood],
    };
    (goods.into_iter()).filter(|&good| store.amount(good) < store.plenty)
}

fn pick(
    done: On<Done>,
    _: Row<Entity, Gathering>,
    mut sources: Query<(Entity, &mut Source, Option<&Growth>)>,
    tools: Query<&Tool>,
    mut commands: Commands,
) {
    let settler = done.entity();
    commands.insert(settler, Idle);
    let Some((plant, source, growth)) = sources.linked_from_mut::<WorksOn>(settler).next() else {
        return;
    };
    let good = source.good;
    let tool = (tools.linked_from::<Owns>(settler)).find(|it| it.good == good);
    let amount = tool.map_or(HANDFUL, |it| it.amount).min(source.left());
    if amount == 0 {
        return;
    }
    source.taken += amount;
    commands.insert(settler, Load { good, amount });
    match growth {
        None if source.left() == 0 => commands.despawn(plant),
        _ => commands.insert(plant, Picked),
    }
}

fn go_haul(
    laden: Query<Entity, (Idle, Load)>,
    hearths: Query<&Position>,
    dice: &mut Dice,
    mut commands: Commands,
) {
    for settler in laden {
        if let Some(hearth) = hearths.linked_from::<BelongsTo>(settler).next() {
            let errand = Errand::new(hearth.0 + dice.direction() * 1.7, 0.3);
            commands.insert(settler, (Hauling, errand));
        }
    }
}

fn unload(
    done: On<Done>,
    load: Row<&Load, Hauling>,
    mut stores: Query<&mut Store>,
    mut commands: Commands,
) {
    let settler = done.entity();
    for store in stores.linked_from_mut::<BelongsTo>(settler) {
        store.put(load.good, load.amount);
    }
    commands.remove::<Load>(settler);
    commands.insert(settler, Idle);
}

fn grow(
    mut plants: Query<(Entity, &mut Source, &mut Growth), Picked>,
    time: Time,
    mut commands: Commands,
) {
    plants.for_each(|(plant, source, growth)| {
        if growth.0.tick(time) {
            source.taken = source.taken.saturating_sub(1);
            if source.taken == 0 {
                commands.remove::<Picked>(plant);
            }
        }
    });
}
