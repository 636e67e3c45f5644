//! Every kind of thing in the game, and its numbers.

use std::f32::consts::TAU;

use ecs_core::prelude::*;
use glam::{Vec2, vec2};

use super::components::*;
use super::look::*;

/// Something that can be spawned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "the catalog defines each kind")]
pub enum Kind {
    Ship,
    Drone,
    Mite,
    Dart,
    Gunner,
    Pod,
    Bomber,
    Boss,
    Turret,
    Bolt,
    Beam,
    Missile,
    Plasma,
    Blast,
    FanPickup,
    LancePickup,
    SeekerPickup,
    ShieldPickup,
    BombPickup,
    LifePickup,
}

/// A gun for the ship.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "the catalog defines each weapon")]
pub enum Weapon {
    Fan,
    Lance,
    Seeker,
}

const BLASTER: Gun = Gun {
    ammo: Kind::Bolt,
    interval: 0.13,
    barrels: 1,
    spread: 0.0,
    speed: 900.0,
    aim: Aim::Ahead,
};
const CANNON: Gun = Gun {
    ammo: Kind::Plasma,
    interval: 1.7,
    speed: 210.0,
    aim: Aim::AtShip,
    ..BLASTER
};

/// Spawns things by their [`Kind`].
#[derive(Resource, Debug)]
pub struct Catalog;

impl Catalog {
    pub(super) fn new() -> ecs_core::Result<Self> {
        Ok(Self)
    }

    /// Spawns one at `at`.
    pub fn spawn(&self, commands: &mut Commands<'_>, kind: Kind, at: Vec2) -> Entity {
        let entity = commands.spawn((
            Position(at),
            Velocity::default(),
            Heading::default(),
            Age(0.0),
            self.look(kind),
        ));
        let enemy = |radius, max, points, drop_chance| {
            (
                Enemy,
                Hostile,
                Hitbox { radius },
                Health { max, lost: 0 },
                Bounty {
                    points,
                    drop_chance,
                },
                Cooldown(0.6),
            )
        };
        let flight = |path, speed| Flight { path, speed };
        let shot = |radius, damage| (Hitbox { radius }, Shot { damage });
        let pickup = |prize: Prize| (prize, Hitbox { radius: 38.0 }, Velocity(vec2(0.0, 95.0)));
        match kind {
            Kind::Ship => commands.insert(
                entity,
                (
                    Ship,
                    Heading(Vec2::NEG_Y),
                    Hitbox { radius: 7.0 },
                    Health { max: 1, lost: 0 },
                    Shield { seconds: 2.5 },
                    BLASTER,
                    Cooldown(0.0),
                ),
            ),
            Kind::Drone => commands.insert(
                entity,
                (enemy(17.0, 1, 50, 0.04), flight(Path::Weave, 110.0)),
            ),
            Kind::Mite => commands.insert(
                entity,
                (enemy(11.0, 1, 30, 0.0), flight(Path::Chase, 150.0)),
            ),
            Kind::Dart => commands.insert(
                entity,
                (enemy(15.0, 2, 80, 0.06), flight(Path::Dive, 400.0)),
            ),
            Kind::Gunner => commands.insert(
                entity,
                (
                    enemy(21.0, 5, 150, 0.3),
                    flight(Path::Patrol(150.0), 90.0),
                    CANNON,
                ),
            ),
            Kind::Pod => commands.insert(
                entity,
                (
                    enemy(22.0, 5, 120, 0.2),
                    flight(Path::Weave, 55.0),
                    Brood {
                        kind: Kind::Mite,
                        count: 3,
                    },
                ),
            ),
            Kind::Bomber => commands.insert(
                entity,
                (
                    enemy(31.0, 18, 400, 1.0),
                    flight(Path::Patrol(100.0), 50.0),
                    Gun {
                        barrels: 12,
                        spread: TAU / 12.0,
                        speed: 150.0,
                        interval: 2.0,
                        ..CANNON
                    },
                ),
            ),
            Kind::Boss => commands.insert(
                entity,
                (
                    Boss,
                    enemy(58.0, 240, 5000, 1.0),
                    flight(Path::Patrol(135.0), 60.0),
                    Gun {
                        barrels: 4,
                        spread: TAU / 4.0,
                        speed: 140.0,
                        interval: 0.32,
                        aim: Aim::Spin(0.9),
                        ..CANNON
                    },
                ),
            ),
            Kind::Turret => commands.insert(
                entity,
                (
                    enemy(19.0, 24, 300, 0.5),
                    Gun {
                        aim: Aim::Ahead,
                        interval: 2.0,
                        ..CANNON
                    },
                ),
            ),
            Kind::Bolt => commands.insert(entity, shot(5.0, 1)),
            Kind::Beam => commands.insert(entity, shot(10.0, 4)),
            Kind::Missile => commands.insert(
                entity,
                (shot(5.0, 1), Homing { turn_rate: 5.0 }, Lifetime(1.8)),
            ),
            Kind::Plasma => commands.insert(entity, (shot(4.0, 1), Hostile)),
            Kind::Blast => commands.insert(entity, (Blast { speed: 1100.0 }, Lifetime(0.8))),
            Kind::FanPickup => commands.insert(entity, pickup(Prize::Weapon(Weapon::Fan))),
            Kind::LancePickup => commands.insert(entity, pickup(Prize::Weapon(Weapon::Lance))),
            Kind::SeekerPickup => commands.insert(entity, pickup(Prize::Weapon(Weapon::Seeker))),
            Kind::ShieldPickup => commands.insert(entity, pickup(Prize::Shield(8.0))),
            Kind::BombPickup => commands.insert(entity, pickup(Prize::Bomb)),
            Kind::LifePickup => commands.insert(entity, pickup(Prize::Life)),
        }
        entity
    }

    /// Spawns one that is on its way already.
    pub fn launch(&self, commands: &mut Commands<'_>, kind: Kind, at: Vec2, velocity: Vec2) {
        let entity = self.spawn(commands, kind, at);
        commands.insert(
            entity,
            (Velocity(velocity), Heading(velocity.normalize_or(Vec2::Y))),
        );
    }

    pub(super) fn arm(&self, commands: &mut Commands<'_>, ship: Entity, weapon: Weapon) {
        commands.insert(
            ship,
            match weapon {
                Weapon::Fan => Gun {
                    barrels: 5,
                    spread: 0.13,
                    interval: 0.24,
                    ..BLASTER
                },
                Weapon::Lance => Gun {
                    ammo: Kind::Beam,
                    interval: 0.2,
                    speed: 1300.0,
                    ..BLASTER
                },
                Weapon::Seeker => Gun {
                    ammo: Kind::Missile,
                    barrels: 2,
                    spread: 0.7,
                    interval: 0.2,
                    speed: 560.0,
                    ..BLASTER
                },
            },
        );
    }

    pub(super) fn look(&self, kind: Kind) -> Look {
        let (figure, color, size) = match kind {
            Kind::Ship => (Figure::Ship, CYAN, 20.0),
            Kind::Drone => (Figure::Drone, ORANGE, 16.0),
            Kind::Mite => (Figure::Drone, GREEN, 10.0),
            Kind::Dart => (Figure::Dart, YELLOW, 15.0),
            Kind::Gunner => (Figure::Gunner, PINK, 20.0),
            Kind::Pod => (Figure::Pod, GREEN, 21.0),
            Kind::Bomber => (Figure::Bomber, VIOLET, 28.0),
            Kind::Boss => (Figure::Boss, RED, 56.0),
            Kind::Turret => (Figure::Turret, ORANGE, 16.0),
            Kind::Bolt => (Figure::Streak, CYAN, 9.0),
            Kind::Beam => (Figure::Streak, VIOLET, 22.0),
            Kind::Missile => (Figure::Streak, GREEN, 7.0),
            Kind::Plasma => (Figure::Orb, RED, 5.5),
            Kind::Blast => (Figure::Ripple, CYAN, 880.0),
            Kind::FanPickup => (Figure::Badge('F'), CYAN, 17.0),
            Kind::LancePickup => (Figure::Badge('L'), VIOLET, 17.0),
            Kind::SeekerPickup => (Figure::Badge('H'), GREEN, 17.0),
            Kind::ShieldPickup => (Figure::Badge('S'), BLUE, 17.0),
            Kind::BombPickup => (Figure::Badge('B'), YELLOW, 17.0),
            Kind::LifePickup => (Figure::Badge('+'), PINK, 17.0),
        };
        Look {
            figure,
            color,
            size,
        }
    }
}
