//! Building sites, and the settlers who carry wood to them.

use std::collections::BTreeMap;

use ecs_aspects::Library;
use ecs_core::prelude::*;
use ecs_core::{Index, On, Query, Relations, Result, Row, Setup, Time, When};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::gathering::Load;
use super::jobs::{Done, Errand, Fetching, Hammering, Idle, WorksOn};
use super::land::{self, Footprint, Land, PLOT, Position};
use super::orders::{Build, Cancel};
use super::referee::Tally;
use super::schedule::{BUILDING, ORDERS};
use super::village::{BelongsTo, Good, News, Store};
use crate::dice::Dice;

pub const SITE: &str = "site";
/// The radius of the ground that a building needs.
pub const ROOM: f32 = 1.3;
/// How much wood a settler carries to a site.
const ARMFUL: u32 = 4;
/// The most sites that a village has at a time.
const MOST_SITES: usize = 6;

/// What can be built.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Blueprint {
    /// Brings new settlers.
    Hut,
    /// Grows food.
    Farm,
    /// Shoots at raiders.
    Tower,
}

impl Blueprint {
    /// Each of them.
    pub const ALL: [Self; 3] = [Self::Hut, Self::Farm, Self::Tower];

    /// The name of its aspect.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hut => "hut",
            Self::Farm => "farm",
            Self::Tower => "tower",
        }
    }
}

/// A building that is not finished.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[component(save)]
pub struct Site {
    /// What it will be.
    pub blueprint: Blueprint,
    /// How much wood it takes.
    pub cost: u32,
    /// How much of that is yet to come.
    pub missing: u32,
}

/// A finished building.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[component(save)]
pub struct Building;

/// How much wood a building or a weapon takes.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[component(save)]
pub struct Cost(pub u32);

/// The [`Cost`] of each aspect that has one. It is saved, so that a view needs no aspect files.
#[derive(Resource, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[resource(save)]
pub struct Prices(BTreeMap<String, u32>);

impl Prices {
    pub fn of(&self, aspect: &str) -> u32 {
        self.0.get(aspect).copied().unwrap_or(0)
    }
}

pub fn types(setup: &mut Setup) -> Result {
    setup.register::<Site>().insert_resource(Prices::default());
    Ok(Library::extend(setup, |it| {
        it.register::<(Building, Cost)>()
    })?)
}

pub fn rules(setup: &mut Setup) {
    // At the start, and then often enough to follow a reload.
    let is_due = When::resource(Prices::default()) | When::every(60);
    setup
        .add_system(post_prices.before(ORDERS).run_if(is_due))
        .add_system(go_fetch.in_set(BUILDING))
        .add_system(stake_out)
        .add_system(cancel)
        .add_system(take_wood)
        .add_system(hammer);
}

/// Whether a building fits `at` a place.
pub fn has_room(
    map: &Index<Position>,
    at: Vec2,
    ground_of: impl Fn(Entity) -> Option<(Position, Footprint)>,
) -> bool {
    const WIDEST: f32 = 5.0;
    let from_middle = (at - Land::middle_of(Land::plot_at(at))).abs();
    from_middle.cmple(PLOT / 2.0 - ROOM).all()
        && land::within(map, at - WIDEST, at + WIDEST)
            .filter_map(ground_of)
            .all(|(position, footprint)| position.0.distance(at) >= footprint.0 + ROOM)
}

fn post_prices(library: &Library, prices: &mut Prices) {
    let costs = library.aspects();
    prices.0 = costs
        .filter_map(|it| Some((it.name().into(), it.get::<Cost>()?.0)))
        .collect();
}

fn stake_out(
    order: On<Build>,
    sites: Query<&Site>,
    grounds: Query<(&Position, &Footprint)>,
    places: Query<&Position>,
    library: &Library,
    prices: &Prices,
    time: Time,
    mut commands: Commands,
) -> Result {
    let (village, Build { blueprint, at }) = (order.entity(), *order);
    let ground_of = |it| grounds.get(it).map(|(&at, &size)| (at, size));
    if sites.linked_to::<BelongsTo>(village).count() >= MOST_SITES {
        commands.insert(village, News::new("Finish some buildings first", time));
    } else if !has_room(&places.index(), at, ground_of) {
        commands.insert(village, News::new("There is no room for that", time));
    } else {
        let cost = prices.of(blueprint.name()).max(1);
        let site = Site {
            blueprint,
            cost,
            missing: cost,
        };
        let site = (land::place(library, SITE, at)?.with(site)).spawn(&mut commands)?;
        commands.link(site, BelongsTo, village);
    }
    Ok(())
}

fn cancel(
    order: On<Cancel>,
    mut store: Row<&mut Store>,
    sites: Query<(Entity, &Position, &Site)>,
    mut commands: Commands,
) {
    for (entity, position, site) in sites.linked_to::<BelongsTo>(order.entity()) {
        if position.0.distance(order.at) <= ROOM {
            store.put(Good::Wood, site.cost.saturating_sub(site.missing));
            commands.despawn(entity);
        }
    }
}

fn go_fetch(
    idle: Query<Entity, Idle>,
    hearths: Query<(Entity, &Position, &Store)>,
    sites: Query<(Entity, &Site)>,
    relations: &Relations,
    dice: &mut Dice,
    mut commands: Commands,
) {
    let lacks_hands = |&(entity, site): &(Entity, &Site)| {
        relations.sources::<WorksOn>(entity).len() as u32 * ARMFUL < site.missing
    };
    for settler in idle {
        if let Some((village, hearth, store)) = hearths.linked_from::<BelongsTo>(settler).next()
            && store.wood >= ARMFUL
            && let Some((site, _)) = sites.linked_to::<BelongsTo>(village).find(lacks_hands)
        {
            let errand = Errand::new(hearth.0 + dice.direction() * 1.7, 0.3);
            commands.insert(settler, (Fetching, errand));
            commands.link(settler, WorksOn, site);
        }
    }
}

fn take_wood(
    done: On<Done>,
    _: Row<Entity, Fetching>,
    mut stores: Query<&mut Store>,
    sites: Query<&Position, Site>,
    dice: &mut Dice,
    mut commands: Commands,
) {
    let (settler, good, amount) = (done.entity(), Good::Wood, ARMFUL);
    if let Some(site) = sites.linked_from::<WorksOn>(settler).next()
        && let Some(store) = stores.linked_from_mut::<BelongsTo>(settler).next()
        && store.take(good, amount)
    {
        let errand = Errand::new(site.0 + dice.direction() * ROOM, 2.5);
        commands.insert(settler, (Hammering, errand, Load { good, amount }));
    } else {
        commands.insert(settler, Idle);
    }
}

/// What the site does not take, the settler hauls home again.
fn hammer(
    done: On<Done>,
    mut load: Row<&mut Load, Hammering>,
    mut sites: Query<(Entity, &Position, &mut Site)>,
    relations: &Relations,
    library: &Library,
    tally: &mut Tally,
    mut commands: Commands,
) -> Result {
    let settler = done.entity();
    commands.insert(settler, Idle);
    let mut unfinished = sites.linked_from_mut::<WorksOn>(settler);
    let Some((entity, position, site)) = unfinished.find(|(.., site)| site.missing > 0) else {
        return Ok(());
    };
    let used = load.amount.min(site.missing);
    site.missing -= used;
    load.amount -= used;
    if load.amount == 0 {
        commands.remove::<Load>(settler);
    }
    if site.missing == 0
        && let Some(village) = relations.target::<BelongsTo>(entity)
    {
        let building = land::place(library, site.blueprint.name(), position.0)?;
        let building = building.spawn(&mut commands)?;
        commands.link(building, BelongsTo, village);
        commands.despawn(entity);
        tally.built += 1;
    }
    Ok(())
}
