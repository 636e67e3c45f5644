//! Guns, homing shots and bombs.

use ecs_aspects::Library;
use ecs_core::prelude::*;
use glam::Vec2;

use super::catalog::{BLAST, Catalog};
use super::components::{
    Age, Aim, Blast, Cooldown, Enemy, Gun, Heading, Homing, Hostile, Position, Ship, Shot, Velocity,
};
use super::events::{DropBomb, Hit};
use super::motion::{in_field, nearest};
use super::resources::{Helm, Supplies, Wave};

/// How far from its gun's centre a shot appears.
const MUZZLE: f32 = 18.0;

#[derive(System, Debug)]
#[filter(ours: (&Gun, &mut Cooldown, &Position, &Heading) if Ship)]
#[filter(theirs: (&Gun, &mut Cooldown, &Position, &Heading, &Age) if Enemy)]
#[resource(library: &Library, helm: &Helm, wave: &Wave)]
pub struct Shoot;

impl Behavior for Shoot {
    fn update(&mut self, cx: &mut Context<Self>) {
        let Some((gun, cooldown, &Position(ship), heading)) = cx.pools.ours().single_mut() else {
            // With no ship to shoot at, enemies hold their fire too.
            return;
        };
        if cooldown.is_over(cx.time.delta) && cx.res.helm.firing {
            cooldown.0 = gun.interval;
            gun.fire(ship, heading.0, &cx.res.library, &mut cx.commands);
        }

        let theirs = cx.pools.theirs();
        theirs.for_each(|(gun, cooldown, &Position(at), heading, age)| {
            if in_field(at, 0.0) && cooldown.is_over(cx.time.delta * cx.res.wave.pace()) {
                cooldown.0 = gun.interval;
                let direction = match gun.aim {
                    Aim::Ahead => heading.0,
                    Aim::AtShip => (ship - at).normalize_or(heading.0),
                    Aim::Spin(rate) => Vec2::from_angle(rate * age.0),
                };
                gun.fire(at, direction, &cx.res.library, &mut cx.commands);
            }
        });
    }
}

impl Cooldown {
    fn is_over(&mut self, elapsed: f32) -> bool {
        self.0 = (self.0 - elapsed).max(0.0);
        self.0 == 0.0
    }
}

impl Gun {
    fn fire(&self, from: Vec2, direction: Vec2, library: &Library, commands: &mut Commands<'_>) {
        let middle = (f32::from(self.barrels) - 1.0) / 2.0;
        for barrel in 0..self.barrels {
            let direction =
                Vec2::from_angle((f32::from(barrel) - middle) * self.spread).rotate(direction);
            library.launch(
                commands,
                &self.ammo,
                from + direction * MUZZLE,
                direction * self.speed,
            );
        }
    }
}

#[derive(System, Debug)]
#[system(parallel)]
#[filter(missiles: (&Homing, &Position, &mut Heading, &mut Velocity) if !Enemy & !Ship)]
#[filter(enemies: &Position if Enemy)]
pub struct Home;

impl Behavior for Home {
    fn update(&mut self, cx: &mut Context<Self>) {
        let (missiles, enemies) = cx.pools.split(|f| (f.missiles, f.enemies));
        missiles.for_each(|(homing, &Position(at), heading, velocity)| {
            let in_sight = enemies
                .iter()
                .map(|enemy| enemy.0)
                .filter(|&enemy| in_field(enemy, 0.0));
            if let Some(target) = nearest(in_sight, at) {
                heading.0 = heading
                    .0
                    .rotate_towards(target - at, homing.turn_rate * cx.time.delta);
                velocity.0 = heading.0 * velocity.0.length();
            }
        });
    }
}

/// A blast hurts the enemies inside it once in this many ticks.
const BLAST_PULSE: u64 = 3;

#[derive(System, Debug)]
#[listen(DropBomb)]
#[filter(ships: &Position if Ship)]
#[filter(blasts: (&Blast, &Position, &Age))]
#[filter(shots: (Entity, &Position) if Shot & Hostile)]
#[filter(enemies: (Entity, &Position) if Enemy)]
#[resource(library: &Library, supplies: &mut Supplies)]
pub struct Bombs;

impl Listen<DropBomb> for Bombs {
    fn on(&mut self, _: &DropBomb, cx: &mut Context<Self>) {
        if let Some(ship) = cx.pools.ships().single()
            && cx.res.supplies.bombs > 0
            && cx.pools.blasts().is_empty()
        {
            cx.res.supplies.bombs -= 1;
            cx.res.library.spawn(&mut cx.commands, BLAST, ship.0);
        }
    }
}

impl Behavior for Bombs {
    fn update(&mut self, cx: &mut Context<Self>) {
        cx.pools.blasts().for_each(|(blast, center, age)| {
            let reaches = |point: Vec2| center.0.distance(point) < blast.speed * age.0;
            cx.pools.shots().for_each(|(shot, &Position(at))| {
                if reaches(at) {
                    cx.commands.despawn(shot);
                }
            });
            cx.pools.enemies().for_each(|(target, &Position(at))| {
                if reaches(at) && in_field(at, 0.0) && cx.time.tick.is_multiple_of(BLAST_PULSE) {
                    cx.commands.send(Hit {
                        target,
                        damage: 2,
                        at,
                    });
                }
            });
        });
    }
}
