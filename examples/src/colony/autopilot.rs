//! Plays in the player's place, with the same orders.

use ecs_core::prelude::*;
use ecs_core::{Current, HasTarget, Setup, Timer};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::building::{self, Blueprint, Building, Prices, Site};
use super::calendar::Calendar;
use super::land::{Footprint, Position};
use super::orders::{self, Order};
use super::raids::Camp;
use super::schedule::ORDERS;
use super::squads::{Arms, Banner, MemberOf};
use super::states::Play;
use super::village::{BelongsTo, Settler, Store, Village};
use crate::dice::Dice;

/// What it builds, over and over.
const PLAN: [Blueprint; 5] = [
    Blueprint::Farm,
    Blueprint::Tower,
    Blueprint::Hut,
    Blueprint::Farm,
    Blueprint::Tower,
];
const MOST_BUILDINGS: usize = 20;
/// It thinks about each village once in so many ticks, and not about all in the same one.
const ROUND: u64 = 45;

/// The system that plays.
#[derive(System, Clone, Debug, Serialize, Deserialize)]
#[system(save, in_set = ORDERS)]
#[filter(villages: (Entity, &Position, &Store) if Village)]
#[filter(settlers: Entity if Settler)]
#[filter(guards: Entity if Settler & HasTarget<MemberOf>)]
#[filter(buildings: Entity if Building)]
#[filter(sites: Entity if Site)]
#[filter(camps: &Position if Camp)]
#[filter(banners: &Position if Banner)]
#[filter(places: &Position)]
#[filter(grounds: (&Position, &Footprint))]
#[resource(play: &Current<Play>, calendar: &Calendar, prices: &Prices, dice: &mut Dice)]
pub struct Autopilot {
    /// Leaves the end on the screen for a while.
    curtain: Timer,
}

pub fn rules(setup: &mut Setup) {
    let curtain = Timer::seconds(6.0).repeating();
    setup.add_system(Autopilot { curtain }.disabled());
}

impl Behavior for Autopilot {
    fn update(&mut self, cx: &mut Context<Self>) {
        match cx.res.play.get() {
            None => Order::Start.give(&mut cx.commands),
            Some(Play::Running) => Self::govern(cx),
            Some(Play::Won | Play::Lost) if self.curtain.tick(cx.time) => {
                Order::Leave.give(&mut cx.commands);
            }
            Some(_) => {}
        }
    }
}

impl Autopilot {
    fn govern(cx: &mut Context<Self>) {
        let tick = cx.time.tick;
        let due: Vec<_> = (cx.pools.villages().iter())
            .filter(|(village, ..)| (tick + u64::from(village.index())).is_multiple_of(ROUND))
            .map(|(village, hearth, store)| (village, hearth.0, store.wood))
            .collect();
        for (village, hearth, wood) in due {
            let camps = cx.pools.camps();
            let threats = camps.linked_to::<BelongsTo>(village);
            let front: Vec2 = threats.map(|it| (it.0 - hearth).normalize_or_zero()).sum();
            let front = front.clamp_length_max(1.0);

            let order = Self::rally(cx, village, hearth + front * 5.0)
                .or_else(|| Self::enlist(cx, village, hearth, wood))
                .or_else(|| Self::build(cx, village, hearth, front));
            if let Some(order) = order {
                order.give(&mut cx.commands);
            }
        }
    }

    fn rally(cx: &mut Context<Self>, village: Entity, post: Vec2) -> Option<Order> {
        let banner = cx.pools.banners().linked_to::<BelongsTo>(village).next()?.0;
        (banner.distance(post) > 1.0).then(|| Order::Rally(orders::tile_at(post)))
    }

    /// Arms a growing share of the settlers.
    fn enlist(cx: &mut Context<Self>, village: Entity, hearth: Vec2, wood: u32) -> Option<Order> {
        let settlers = cx.pools.settlers().linked_to::<BelongsTo>(village).count();
        let guards = cx.pools.guards().linked_to::<BelongsTo>(village).count();
        let arms = Arms::ALL[guards % Arms::ALL.len()];
        let is_short = guards * 10 < settlers * (1 + cx.res.calendar.day as usize);
        (is_short && wood >= cx.res.prices.of(arms.name()))
            .then(|| Order::Enlist(arms, orders::tile_at(hearth)))
    }

    /// Builds one thing at a time, and towers towards the enemy.
    fn build(cx: &mut Context<Self>, village: Entity, hearth: Vec2, front: Vec2) -> Option<Order> {
        let built = cx.pools.buildings().linked_to::<BelongsTo>(village).count();
        let sites = cx.pools.sites().linked_to::<BelongsTo>(village).count();
        if sites > 0 || built >= MOST_BUILDINGS {
            return None;
        }
        let (blueprint, dice) = (PLAN[built % PLAN.len()], &mut cx.res.dice);
        let offset = match blueprint {
            Blueprint::Tower => front * 4.0 + dice.direction() * dice.between(2.0, 5.0),
            _ => dice.direction() * Vec2::new(1.5, 1.0) * dice.between(4.5, 7.0),
        };
        let tile = orders::tile_at(hearth + offset);
        let (places, grounds) = cx.pools.split(|f| (f.places, f.grounds));
        let ground_of = |it| grounds.get(it).map(|(&at, &size)| (at, size));
        building::has_room(&places.index(), orders::middle_of(tile), ground_of)
            .then_some(Order::Build(blueprint, tile))
    }
}
