//! What touches what, and what comes of it.

use ecs_core::prelude::*;

use super::components::{Enemy, Health, Hitbox, Hostile, Position, Shield, Ship, Shot};
use super::events::{Destroyed, Hit};

/// What the ship and an enemy do to each other in each tick of a collision.
const RAMMING_DAMAGE: u32 = 1;

#[derive(System, Debug)]
#[filter(ships: (Entity, &Position, &Hitbox) if Ship)]
#[filter(enemies: (Entity, &Position, &Hitbox) if Enemy)]
#[filter(our_shots: (Entity, &Position, &Hitbox, &Shot) if !Hostile)]
#[filter(dangers: (Entity, &Position, &Hitbox, Option<&Shot>) if Hostile)]
pub struct Collide;

impl Behavior for Collide {
    fn update(&mut self, cx: &mut Context<Self>) {
        let our_shots = cx.pools.our_shots();
        our_shots.for_each(|(entity, &Position(at), hitbox, shot)| {
            let touched = cx.pools.enemies().iter().find(|(_, enemy, body)| {
                // An enemy is safe until all of it can be seen.
                enemy.0.y > body.radius && enemy.0.distance(at) < body.radius + hitbox.radius
            });
            if let Some((target, ..)) = touched {
                cx.commands.send(Hit {
                    target,
                    damage: shot.damage,
                    at,
                });
                cx.commands.despawn(entity);
            }
        });

        let Some((ship, position, body)) = cx.pools.ships().single() else {
            return;
        };
        let dangers = cx.pools.dangers();
        dangers.for_each(|(entity, &Position(at), hitbox, shot)| {
            if position.0.distance(at) >= body.radius + hitbox.radius {
                return;
            }
            let damage = shot.map_or(RAMMING_DAMAGE, |shot| shot.damage);
            cx.commands.send(Hit {
                target: ship,
                damage,
                at,
            });
            match shot {
                Some(_) => cx.commands.despawn(entity),
                None => cx.commands.send(Hit {
                    target: entity,
                    damage,
                    at,
                }),
            }
        });
    }
}

#[derive(System, Debug)]
#[listen(Hit)]
#[filter(vulnerable: &mut Health if !Shield)]
pub struct Wound;

impl Behavior for Wound {}

impl Listen<Hit> for Wound {
    fn on(&mut self, &Hit { target, damage, .. }: &Hit, cx: &mut Context<Self>) {
        let Some(mut health) = cx.pools.vulnerable().get_mut(target) else {
            return;
        };
        health.lost = health.lost.saturating_add(damage);
        // Filters see a despawned entity until the flush, and a second hit must not kill it again.
        if health.lost >= health.max && cx.commands.is_alive(target) {
            cx.emit(Destroyed(target));
            cx.commands.despawn(target);
        }
    }
}
