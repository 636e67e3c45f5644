//! The player's ship: steering, pickups and the shield.

use ecs_aspects::Library;
use ecs_core::prelude::*;
use glam::Vec2;

use super::FIELD;
use super::catalog::Catalog;
use super::components::{Hitbox, Position, Prize, Shield, Ship, Velocity};
use super::events::Collected;
use super::resources::{Course, Helm, Supplies};

pub const TOP_SPEED: f32 = 380.0;
/// How close to the playfield's edge the ship can fly.
pub const MARGIN: f32 = 22.0;
const ACCELERATION: f32 = 4200.0;

#[derive(System, Debug)]
#[system(parallel)]
#[filter(ships: (&Position, &mut Velocity) if Ship)]
#[resource(helm: &Helm)]
pub struct Steer;

impl Behavior for Steer {
    fn update(&mut self, cx: &mut Context<Self>) {
        let delta = cx.time.delta;
        cx.pools.ships().for_each(|(position, velocity)| {
            let wanted = match cx.res.helm.course {
                Course::Hold => Vec2::ZERO,
                Course::Along(direction) => direction * TOP_SPEED,
                Course::To(point) => ((point - position.0) * 12.0).clamp_length_max(TOP_SPEED),
            };
            // The speeds that would take it just to the edges in this tick.
            let (min, max) = (
                (MARGIN - position.0) / delta,
                (FIELD - MARGIN - position.0) / delta,
            );
            velocity.0 = velocity
                .0
                .move_towards(wanted, ACCELERATION * delta)
                .clamp(min, max);
        });
    }
}

#[derive(System, Debug)]
#[filter(ships: (Entity, &Position) if Ship)]
#[filter(pickups: (Entity, &Position, &Hitbox, &Prize))]
#[resource(library: &Library, supplies: &mut Supplies)]
pub struct Collect;

impl Behavior for Collect {
    fn update(&mut self, cx: &mut Context<Self>) {
        let Some((ship, at)) = cx.pools.ships().single() else {
            return;
        };
        let reached = cx
            .pools
            .pickups()
            .iter()
            .find(|(_, position, hitbox, _)| position.0.distance(at.0) < hitbox.radius);
        let Some((pickup, _, _, prize)) = reached else {
            return;
        };

        let supplies = &mut *cx.res.supplies;
        match prize {
            Prize::Weapon(weapon) => cx.res.library.arm(&mut cx.commands, ship, weapon),
            &Prize::Shield(seconds) => cx.commands.insert(ship, Shield { seconds }),
            Prize::Bomb => supplies.bombs = (supplies.bombs + 1).min(Supplies::MAX),
            Prize::Life => supplies.lives = (supplies.lives + 1).min(Supplies::MAX),
        }
        cx.commands.send(Collected(pickup));
        cx.commands.despawn(pickup);
    }
}

#[derive(System, Debug)]
#[filter(shielded: (Entity, &mut Shield))]
pub struct Shields;

impl Behavior for Shields {
    fn update(&mut self, cx: &mut Context<Self>) {
        cx.pools.shielded().for_each(|(entity, shield)| {
            shield.seconds -= cx.time.delta;
            if shield.seconds <= 0.0 {
                cx.commands.remove::<Shield>(entity);
            }
        });
    }
}
