//! Squads. A village's guards are one, and so is a band of raiders.
//!
//! By day guards work like everybody else. At night they gather at their banner, and run to wherever
//! the village is attacked.

use ecs_aspects::Library;
use ecs_core::prelude::*;
use ecs_core::{Address, HasTarget, On, Query, Relation, Result, Row, Setup};
use ecs_core::{SourcesOf, Time, Timer};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::building::Prices;
use super::combat::{Attacks, Hit, Weapon};
use super::jobs::{Errand, Fighting, Idle};
use super::land::{self, Position};
use super::orders::{Dismiss, Enlist, Rally};
use super::raids::Raider;
use super::schedule::{ACTING, DUTY};
use super::states::Hour;
use super::village::{BelongsTo, Good, News, Owns, Settler, Store};
use super::walking::Legs;

/// How long a squad stays where it was called to.
const ALARM: Timer = Timer::seconds(4.0);

/// What a guard can be armed with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Arms {
    /// Hits hard, from close by.
    Spear,
    /// Hits from afar.
    Bow,
}

impl Arms {
    /// Each of them.
    pub const ALL: [Self; 2] = [Self::Spear, Self::Bow];

    /// The name of its aspect.
    pub fn name(self) -> &'static str {
        match self {
            Self::Spear => "spear",
            Self::Bow => "bow",
        }
    }
}

/// Fighters who keep together. They gather at its position, unless they are called elsewhere.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[component(save)]
pub struct Squad {
    /// Where they are called to, and for how long.
    pub call: Option<(Vec2, Timer)>,
}

/// Marks the squad of a village's guards.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[component(save)]
pub struct Banner;

/// From a fighter to their squad.
#[derive(Relation, Clone, Copy, Debug, Serialize, Deserialize)]
#[relation(save, one_target)]
pub struct MemberOf;

/// A cry for help, which travels from whoever is attacked to their village.
struct Alarm {
    at: Vec2,
}

pub fn types(setup: &mut Setup) -> Result {
    setup.register_relation::<MemberOf>();
    Ok(Library::extend(setup, |it| {
        it.register::<(Squad, Banner)>()
    })?)
}

pub fn rules(setup: &mut Setup) {
    setup
        .add_system(muster.in_set(DUTY).run_if(Hour::Night))
        .add_system(stand_down.on_exit(Hour::Night))
        .add_system(keep_together.in_set(ACTING))
        .add_system(enlist)
        .add_system(dismiss)
        .add_system(rally)
        .add_system(cry_for_help)
        .add_system(stand_ground)
        .add_system(call_the_guards);
}

type Guard = (Settler, HasTarget<MemberOf>);

/// Guards drop whatever they are doing.
fn muster(guards: Query<Entity, (Guard, Not<Fighting>)>, mut commands: Commands) {
    for guard in guards {
        commands.remove::<Errand>(guard);
        commands.insert(guard, Fighting);
    }
}

fn stand_down(guards: Query<Entity, (Guard, Fighting)>, mut commands: Commands) {
    for guard in guards {
        commands.insert(guard, Idle);
    }
}

fn keep_together(
    squads: Query<(&Position, &mut Squad, SourcesOf<MemberOf>)>,
    mut unengaged: Query<(&Position, &mut Legs), (Fighting, Not<HasTarget<Attacks>>)>,
    time: Time,
) {
    for (post, squad, members) in squads {
        squad.call.take_if(|(_, timer)| timer.tick(time));
        let middle = squad.call.map_or(post.0, |(place, _)| place);
        for (rank, member) in members.enumerate() {
            if let Some((position, legs)) = unengaged.get_mut(member) {
                legs.reach(position.0, middle + land::place_in_crowd(rank));
            }
        }
    }
}

fn enlist(
    order: On<Enlist>,
    mut store: Row<&mut Store>,
    civilians: Query<Entity, (Settler, Not<HasTarget<MemberOf>>)>,
    banners: Query<Entity, Banner>,
    library: &Library,
    prices: &Prices,
    time: Time,
    mut commands: Commands,
) -> Result {
    let (village, arms) = (order.entity(), order.arms.name());
    let recruit = civilians.linked_to::<BelongsTo>(village).next();
    let banner = banners.linked_to::<BelongsTo>(village).next();
    let Some((recruit, squad)) = recruit.zip(banner) else {
        commands.insert(village, News::new("Nobody is left to enlist", time));
        return Ok(());
    };
    if store.take(Good::Wood, prices.of(arms)) {
        let weapon = library.aspect(arms)?.spawn_under(&mut commands, recruit)?;
        commands.link(recruit, Owns, weapon);
        commands.link(recruit, MemberOf, squad);
    } else {
        let text = format!("There is not enough wood for a {arms}");
        commands.insert(village, News::new(text, time));
    }
    Ok(())
}

fn dismiss(
    order: On<Dismiss>,
    guards: Query<(Entity, Option<&Fighting>), Guard>,
    weapons: Query<Entity, Weapon>,
    mut commands: Commands,
) {
    let Some((guard, on_duty)) = guards.linked_to::<BelongsTo>(order.entity()).last() else {
        return;
    };
    commands.unlink_targets::<MemberOf>(guard);
    for weapon in weapons.linked_from::<Owns>(guard) {
        commands.despawn(weapon);
    }
    if on_duty.is_some() {
        commands.insert(guard, Idle);
    }
}

fn rally(order: On<Rally>, mut banners: Query<(&mut Position, &mut Squad), Banner>) {
    for (mut position, squad) in banners.linked_to_mut::<BelongsTo>(order.entity()) {
        position.0 = order.at;
        squad.call = None;
    }
}

fn cry_for_help(hit: On<Hit>, position: Row<&Position, Not<Raider>>, mut commands: Commands) {
    if hit.by.is_some() {
        let way = Address::bubbling_to_targets::<BelongsTo>(hit.entity());
        commands.send_to(way, Alarm { at: position.0 });
    }
}

/// A guard who is hit is in the fight already, and calls nobody away from their post.
fn stand_ground(alarm: On<Alarm>, _: Row<Entity, Guard>) {
    alarm.stop();
}

fn call_the_guards(alarm: On<Alarm>, mut squads: Query<&mut Squad, Banner>) {
    for squad in squads.linked_to_mut::<BelongsTo>(alarm.entity()) {
        squad.call = Some((alarm.at, ALARM));
    }
}
