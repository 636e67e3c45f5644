//! Fights. Guards, towers and raiders all follow the same rules.

use ecs_aspects::Library;
use ecs_core::prelude::*;
use ecs_core::{HasTarget, On, Peek, Query, Relation, Relations, Result, Row, Setup};
use ecs_core::{TargetsOf, Time, Timer};
use serde::{Deserialize, Serialize};

use super::jobs::Fighting;
use super::land::{self, Position};
use super::schedule::{ACTING, RECKONING};
use super::states::Hour;
use super::village::Owns;
use super::walking::Legs;

/// Each fighter looks around once in so many ticks, and not all in the same one.
const GLANCE: u64 = 20;

#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[component(save)]
pub enum Side {
    Colony,
    Raiders,
}

/// What something can take. It holds the wounds and not what is left, so that a reload can raise `most`.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[component(save)]
pub struct Health {
    /// So many wounds are the end.
    pub most: u32,
    /// The damage so far.
    pub wounds: u32,
}

impl Health {
    /// How much more it can take.
    pub fn left(&self) -> u32 {
        self.most.saturating_sub(self.wounds)
    }
}

/// When something was last hit.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[component(save, track)]
pub struct Hurt {
    pub tick: u64,
}

/// Something that its owner fights with.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[component(save)]
pub struct Weapon {
    /// The wounds of one hit.
    pub damage: u32,
    /// From how far it hits.
    pub reach: f32,
    /// It runs while an enemy is in reach, and hits each time that it finishes.
    pub swing: Timer,
}

/// How far a fighter sees enemies.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[component(save)]
struct Sight(f32);

/// From a fighter to the enemy that they are after.
#[derive(Relation, Clone, Copy, Debug, Serialize, Deserialize)]
#[relation(save, one_target)]
pub struct Attacks;

/// The event for something that is damaged.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    /// How many wounds it gets.
    pub damage: u32,
    /// The attacker, unless it was hunger.
    pub by: Option<Entity>,
}

/// The event for something whose last wound it was. Its listeners can still read all of it.
pub struct Died;

pub fn types(setup: &mut Setup) -> Result {
    setup.register::<Hurt>().register_relation::<Attacks>();
    Ok(Library::extend(setup, |it| {
        it.register::<(Side, Health, Weapon, Sight)>()
    })?)
}

pub fn rules(setup: &mut Setup) {
    setup
        .add_system(break_off.in_set(ACTING))
        .add_system(pick_enemies.in_set(ACTING).run_if(Hour::Night))
        .add_system(fight.in_set(ACTING).after(break_off).after(pick_enemies))
        .add_system(repair.on_enter(Hour::Day))
        .add_system(wound)
        .add_system(bury.after(RECKONING));
}

fn break_off(others: Query<Entity, (HasTarget<Attacks>, Not<Fighting>)>, mut commands: Commands) {
    for former in others {
        commands.unlink_targets::<Attacks>(former);
    }
}

fn pick_enemies(
    fighters: Query<(Entity, &Position, &Side, &Sight), Fighting>,
    bodies: Query<(&Position, &Side), Health>,
    places: Query<&Position>,
    relations: &Relations,
    time: Time,
    mut commands: Commands,
) {
    let map = places.index();
    fighters.for_each(|(fighter, position, side, sight)| {
        if !(time.tick + u64::from(fighter.index())).is_multiple_of(GLANCE) {
            return;
        }
        let enemy = land::nearest(&map, position.0, sight.0, |it| {
            let (place, their_side) = bodies.get(it)?;
            (their_side != side).then_some(place.0)
        });
        match (enemy, relations.target::<Attacks>(fighter)) {
            (Some((new, _)), old) if old != Some(new) => commands.link(fighter, Attacks, new),
            (None, Some(_)) => commands.unlink_targets::<Attacks>(fighter),
            _ => {}
        }
    });
}

type Attacker<'a> = (Entity, &'a Position, Option<&'a mut Legs>);

fn fight(
    attackers: Query<(Attacker, TargetsOf<Attacks>, Peek<&Position>)>,
    mut weapons: Query<&mut Weapon>,
    time: Time,
    mut commands: Commands,
) {
    for ((attacker, position, legs), mut enemies, places) in attackers {
        let enemy = enemies.find_map(|it| Some((it, places.get(it)?.0)));
        let weapon = weapons.linked_from_mut::<Owns>(attacker).next();
        let (Some((enemy, place)), Some(weapon)) = (enemy, weapon) else {
            continue;
        };
        let is_in_reach = position.0.distance(place) <= weapon.reach;
        if let Some(legs) = legs {
            // Each makes for a side of their own, so that they fan out and surround an enemy.
            let side = land::place_in_crowd(attacker.index() as usize).normalize();
            let gap = weapon.reach.min(1.2) * 0.8;
            let spot = place + side * gap.max((position.0.distance(place) - weapon.reach) * 0.5);
            legs.goal = (position.0.distance(spot) > weapon.reach - gap).then_some(spot);
            legs.faces_left = place.x < position.0.x;
        }
        if !is_in_reach {
            weapon.swing.reset();
        } else if weapon.swing.tick(time) {
            let (damage, by) = (weapon.damage, Some(attacker));
            commands.send_to(enemy, Hit { damage, by });
        }
    }
}

fn wound(hit: On<Hit>, mut health: Row<&mut Health>, time: Time, mut commands: Commands) {
    // Several hits can land in one tick, and only one of them kills.
    let was_alive = health.left() > 0;
    health.wounds = health.wounds.saturating_add(hit.damage);
    commands.insert(hit.entity(), Hurt { tick: time.tick });
    if was_alive && health.left() == 0 {
        commands.send_to(hit.entity(), Died);
    }
}

/// It comes after all other listeners, who would not hear of an entity that is gone.
fn bury(died: On<Died>, mut commands: Commands) {
    commands.despawn(died.entity());
}

/// Each morning, half of all wounds heal.
fn repair(mut bodies: Query<&mut Health>) {
    bodies.for_each(|health| health.wounds /= 2);
}
