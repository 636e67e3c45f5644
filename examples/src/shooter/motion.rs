//! Moving, ageing and leaving.

use ecs_core::prelude::*;
use glam::Vec2;

use super::FIELD;
use super::components::{Age, Drag, Enemy, Lifetime, Position, Velocity};
use super::look::Previous;

/// Notes where everything is before a tick moves it.
#[derive(System, Debug)]
#[system(order = 20)]
#[filter(placed: (Entity, &Position, &Age, Option<&mut Previous>))]
pub struct Remember;

impl Behavior for Remember {
    fn update(&mut self, cx: &mut Context<Self>) {
        let tick = cx.time.tick;
        let placed = cx.pools.placed();
        placed.for_each(|(entity, &Position(position), &Age(age), previous)| {
            let now = Previous {
                tick,
                position,
                age,
            };
            match previous {
                Some(previous) => *previous = now,
                // An enter hook would miss the entities that a rewind or a load brings back.
                None => cx.commands.insert(entity, now),
            }
        });
    }
}

/// Lets one tick's time pass.
#[derive(System, Debug)]
#[filter(movers: (&mut Position, &Velocity))]
#[filter(slowing: (&mut Velocity, &Drag))]
#[filter(ageing: &mut Age)]
pub struct Advance;

impl Behavior for Advance {
    fn update(&mut self, cx: &mut Context<Self>) {
        let delta = cx.time.delta;
        let movers = cx.pools.movers();
        movers.for_each(|(position, velocity)| position.0 += velocity.0 * delta);
        let slowing = cx.pools.slowing();
        slowing.for_each(|(velocity, drag)| velocity.0 *= (1.0 - drag.0 * delta).max(0.0));
        cx.pools.ageing().for_each(|age| age.0 += delta);
    }
}

/// Despawns what has run out of time or has left the playfield.
#[derive(System, Debug)]
#[system(order = 90)]
#[filter(mortal: (Entity, &Age, &Lifetime))]
#[filter(enemies: (Entity, &Position) if Enemy)]
#[filter(others: (Entity, &Position) if !Enemy)]
pub struct Expire;

impl Behavior for Expire {
    fn update(&mut self, cx: &mut Context<Self>) {
        cx.pools.mortal().for_each(|(entity, age, lifetime)| {
            if age.0 >= lifetime.0 {
                cx.commands.despawn(entity);
            }
        });
        cx.pools.enemies().for_each(|(entity, position)| {
            // Enemies queue up well above the playfield.
            if !in_field(position.0, 500.0) || position.0.y > FIELD.y + 40.0 {
                cx.commands.despawn(entity);
            }
        });
        cx.pools.others().for_each(|(entity, position)| {
            if !in_field(position.0, 20.0) {
                cx.commands.despawn(entity);
            }
        });
    }
}

/// Whether `point` is on the playfield or within `margin` of it.
pub fn in_field(point: Vec2, margin: f32) -> bool {
    point.cmpge(Vec2::splat(-margin)).all() && point.cmple(FIELD + margin).all()
}

/// The one of `points` that is closest to `to`.
pub fn nearest(points: impl IntoIterator<Item = Vec2>, to: Vec2) -> Option<Vec2> {
    points
        .into_iter()
        .min_by(|a, b| a.distance_squared(to).total_cmp(&b.distance_squared(to)))
}
