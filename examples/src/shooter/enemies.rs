//! How enemies fly, what a boss carries, and what they leave behind.

use std::f32::consts::TAU;

use ecs_aspects::Library;
use ecs_core::prelude::*;
use glam::{Vec2, vec2};

use super::FIELD;
use super::catalog::Catalog;
use super::components::{
    Boss, Brood, Enemy, Flight, Heading, Hitbox, Loot, Mount, Path, Position, Ship, Velocity,
};
use super::events::Destroyed;
use super::resources::Wave;
use crate::dice::Dice;

/// The y at which a diver stops aiming and rushes.
const DIVE_LINE: f32 = 90.0;

#[derive(System, Debug)]
#[system(parallel)]
#[filter(fliers: (&Flight, &Position, &Hitbox, &mut Velocity, &mut Heading) if Enemy & !Ship)]
#[filter(ships: &Position if Ship)]
#[resource(wave: &Wave)]
pub struct Fly;

impl Behavior for Fly {
    fn update(&mut self, cx: &mut Context<Self>) {
        let delta = cx.time.delta;
        let ship = cx.pools.ships().single().copied();

        let fliers = cx.pools.fliers();
        fliers.for_each(|(flight, &Position(at), hitbox, velocity, heading)| {
            let speed = flight.speed * cx.res.wave.pace();
            let to_ship = ship.map_or(Vec2::Y, |ship| (ship.0 - at).normalize_or(Vec2::Y));
            let wanted = match flight.path {
                Path::Weave => {
                    // The swing depends on the height, so a column follows its leader like a snake.
                    let course = vec2(0.9 * Vec2::from_angle(at.y / 55.0).x, 1.0);
                    heading.0 = course.normalize();
                    course * speed
                }
                Path::Dive if at.y < DIVE_LINE => {
                    heading.0 = heading
                        .0
                        .rotate_towards(to_ship.with_y(to_ship.y.max(0.4)), 4.0 * delta);
                    Vec2::Y * speed * 0.2
                }
                Path::Dive => heading.0 * speed,
                Path::Chase => {
                    heading.0 = heading.0.rotate_towards(to_ship, 1.7 * delta);
                    heading.0 * speed
                }
                Path::Patrol(altitude) => {
                    let room = FIELD.x / 2.0 - 3.0 * hitbox.radius;
                    let off_center = at.x - FIELD.x / 2.0;
                    let turn_back = off_center.abs() > room || velocity.0.x == 0.0;
                    let side = if turn_back { -off_center } else { velocity.0.x }.signum();
                    vec2(side * speed, ((altitude - at.y) * 1.5).min(160.0))
                }
            };
            velocity.0 = velocity.0.lerp(wanted, (6.0 * delta).min(1.0));
        });
    }
}

/// Carries turrets along with their boss, and aims them. They are its children, so they are spawned
/// and despawned with it.
#[derive(System, Debug)]
#[filter(parts: (&mut Position, Option<&Mount>) if Boss | Mount)]
#[filter(turrets: (&Position, &mut Heading) if Mount)]
#[filter(ships: &Position if Ship)]
pub struct Turrets;

impl Behavior for Turrets {
    fn update(&mut self, cx: &mut Context<Self>) {
        cx.pools
            .parts()
            .each_parents_first(|(position, mount), parent| {
                if let (Some(mount), Some((origin, _))) = (mount, parent) {
                    position.0 = origin.0 + mount.offset;
                }
            });

        let Some(&Position(ship)) = cx.pools.ships().single() else {
            return;
        };
        cx.pools.turrets().for_each(|(position, heading)| {
            heading.0 = heading
                .0
                .rotate_towards(ship - position.0, 2.0 * cx.time.delta);
        });
    }
}

/// Spawns the pickup and the brood of a destroyed enemy.
#[derive(System, Debug)]
#[listen(Destroyed)]
#[filter(enemies: (&Position, Option<&Loot>, Option<&Brood>))]
#[resource(library: &Library, dice: &mut Dice)]
pub struct Remains;

impl Behavior for Remains {}

impl Listen<Destroyed> for Remains {
    fn on(&mut self, &Destroyed(enemy): &Destroyed, cx: &mut Context<Self>) {
        let Some((&Position(at), loot, brood)) = cx.pools.enemies().get(enemy) else {
            return;
        };
        let library = &cx.res.library;
        if let Some(loot) = loot
            && cx.res.dice.chance(loot.chance)
            && let Some(pickup) = cx.res.dice.pick(&loot.pickups)
        {
            let within_reach = at.clamp(Vec2::splat(30.0), FIELD - 30.0);
            library.spawn(&mut cx.commands, pickup, within_reach);
        }
        if let Some(&Brood { ref aspect, count }) = brood {
            for index in 0..count {
                let outwards =
                    Vec2::from_angle(TAU * f32::from(index) / f32::from(count)).rotate(Vec2::NEG_Y);
                library.launch(
                    &mut cx.commands,
                    aspect,
                    at + outwards * 12.0,
                    outwards * 240.0,
                );
            }
        }
    }
}
