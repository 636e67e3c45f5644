//! What everything in the game is made of. Each kind extends a base aspect, and says only what is
//! different about it.

use std::f32::consts::TAU;

use ecs_aspects::{Aspect, Result, field};
use glam::{Vec2, vec2};

use super::catalog::Kind;
use super::components::*;
use super::look::*;
use super::resources::Dice;

type Kinds = Vec<(Kind, Aspect)>;

pub fn all() -> Result<Kinds> {
    let body = Aspect::builder("body")
        .with_default::<Position>()
        .with_default::<Velocity>()
        .with_default::<Heading>()
        .with_default::<Age>()
        .with_default::<Look>()
        .build()?;
    let weapon = Aspect::builder("weapon")
        .with(Gun {
            ammo: Kind::Bolt,
            interval: 0.13,
            barrels: 1,
            spread: 0.0,
            speed: 900.0,
            aim: Aim::Ahead,
        })
        .with_default::<Cooldown>()
        .build()?;
    Ok([
        player(&body, &weapon)?,
        enemies(&body, &weapon)?,
        shots(&body)?,
        pickups(&body)?,
    ]
    .concat())
}

fn player(body: &Aspect, weapon: &Aspect) -> Result<Kinds> {
    let ship = body
        .extend("ship")
        .include(weapon)
        .with(Ship)
        // Far smaller than it looks, so that a near miss is a miss.
        .with(Hitbox { radius: 7.0 })
        .with(Health { max: 1, lost: 0 })
        .with(Shield { seconds: 2.5 })
        .replace(Heading(Vec2::NEG_Y))
        .replace(Look::new(Figure::Ship, CYAN, 20.0));
    let fan = weapon
        .extend("fan")
        .set(field!(Gun.barrels), 5)
        .set(field!(Gun.spread), 0.13)
        .set(field!(Gun.interval), 0.24);
    let lance = weapon
        .extend("lance")
        .set(field!(Gun.ammo), Kind::Beam)
        .set(field!(Gun.interval), 0.2)
        .set(field!(Gun.speed), 1300.0);
    let seeker = weapon
        .extend("seeker")
        .set(field!(Gun.ammo), Kind::Missile)
        .set(field!(Gun.barrels), 2)
        .set(field!(Gun.spread), 0.7)
        .set(field!(Gun.interval), 0.22)
        .set(field!(Gun.speed), 560.0);

    Ok(vec![
        (Kind::Ship, ship.build()?),
        (Kind::Fan, fan.build()?),
        (Kind::Lance, lance.build()?),
        (Kind::Seeker, seeker.build()?),
    ])
}

fn enemies(body: &Aspect, weapon: &Aspect) -> Result<Kinds> {
    let enemy = body
        .extend("enemy")
        .with(Enemy)
        .with(Hostile)
        .with(Hitbox { radius: 17.0 })
        .with(Health { max: 1, lost: 0 })
        .with(Bounty {
            points: 50,
            drop_chance: 0.04,
        })
        .build()?;
    let cannon = weapon
        .extend("cannon")
        .set(field!(Gun.ammo), Kind::Plasma)
        .set(field!(Gun.aim), Aim::AtShip)
        .set(field!(Gun.interval), 1.8)
        .set(field!(Gun.speed), 210.0)
        // Drawn for each enemy, so that a squad does not fire as one.
        .set_with(field!(Cooldown.0), |dice: &mut Dice| dice.between(0.4, 1.4))
        .build()?;
    let armed = enemy.extend("armed enemy").include(&cannon).build()?;

    let drone = enemy
        .extend("drone")
        .with(Flight {
            path: Path::Weave,
            speed: 110.0,
        })
        .replace(Look::new(Figure::Drone, ORANGE, 16.0))
        .build()?;
    let mite = drone
        .extend("mite")
        .replace(Flight {
            path: Path::Chase,
            speed: 150.0,
        })
        .replace(Bounty {
            points: 30,
            drop_chance: 0.0,
        })
        .set(field!(Hitbox.radius), 11.0)
        .set(field!(Look.color), GREEN)
        .set(field!(Look.size), 10.0);
    let dart = enemy
        .extend("dart")
        .with(Flight {
            path: Path::Dive,
            speed: 400.0,
        })
        .set(field!(Health.max), 2)
        .set(field!(Bounty.points), 80)
        .replace(Look::new(Figure::Dart, YELLOW, 15.0));
    let pod = enemy
        .extend("pod")
        .with(Flight {
            path: Path::Weave,
            speed: 55.0,
        })
        .with(Brood {
            kind: Kind::Mite,
            count: 3,
        })
        .set(field!(Health.max), 5)
        .set(field!(Hitbox.radius), 22.0)
        .replace(Bounty {
            points: 120,
            drop_chance: 0.2,
        })
        .replace(Look::new(Figure::Pod, GREEN, 21.0));
    let gunner = armed
        .extend("gunner")
        .with(Flight {
            path: Path::Patrol(160.0),
            speed: 90.0,
        })
        .set_with(field!(Flight.speed), |dice: &mut Dice| {
            dice.between(70.0, 115.0)
        })
        .set(field!(Health.max), 5)
        .set(field!(Hitbox.radius), 21.0)
        .replace(Bounty {
            points: 150,
            drop_chance: 0.3,
        })
        .replace(Look::new(Figure::Gunner, PINK, 20.0));
    let bomber = armed
        .extend("bomber")
        .with(Flight {
            path: Path::Patrol(100.0),
            speed: 50.0,
        })
        .set(field!(Gun.barrels), 12)
        .set(field!(Gun.spread), TAU / 12.0)
        .set(field!(Gun.speed), 150.0)
        .set(field!(Health.max), 20)
        .set(field!(Hitbox.radius), 31.0)
        .replace(Bounty {
            points: 400,
            drop_chance: 1.0,
        })
        .replace(Look::new(Figure::Bomber, VIOLET, 28.0));
    let turret = armed
        .extend("turret")
        .with_default::<Mount>()
        .set(field!(Gun.aim), Aim::Ahead)
        .set(field!(Health.max), 22)
        .replace(Bounty {
            points: 300,
            drop_chance: 0.5,
        })
        .replace(Look::new(Figure::Turret, ORANGE, 16.0))
        .build()?;
    let boss = armed
        .extend("boss")
        .with(Boss)
        .child_with(&turret, |it| {
            it.set(field!(Mount.offset), vec2(-112.0, 4.0))
        })
        .child_with(&turret, |it| {
            it.set(field!(Mount.offset), vec2(-62.0, 34.0))
        })
        .child_with(&turret, |it| it.set(field!(Mount.offset), vec2(62.0, 34.0)))
        .child_with(&turret, |it| it.set(field!(Mount.offset), vec2(112.0, 4.0)))
        .with(Flight {
            path: Path::Patrol(135.0),
            speed: 60.0,
        })
        .set(field!(Gun.aim), Aim::Spin(0.9))
        .set(field!(Gun.barrels), 4)
        .set(field!(Gun.spread), TAU / 4.0)
        .set(field!(Gun.interval), 0.36)
        .set(field!(Gun.speed), 140.0)
        .set(field!(Health.max), 220)
        .set(field!(Hitbox.radius), 58.0)
        .replace(Bounty {
            points: 5000,
            drop_chance: 1.0,
        })
        .replace(Look::new(Figure::Boss, RED, 56.0));

    Ok(vec![
        (Kind::Drone, drone),
        (Kind::Mite, mite.build()?),
        (Kind::Dart, dart.build()?),
        (Kind::Pod, pod.build()?),
        (Kind::Gunner, gunner.build()?),
        (Kind::Bomber, bomber.build()?),
        (Kind::Boss, boss.build()?),
    ])
}

fn shots(body: &Aspect) -> Result<Kinds> {
    let shot = body
        .extend("shot")
        .with(Shot { damage: 1 })
        .with(Hitbox { radius: 5.0 })
        .build()?;

    let bolt = shot
        .extend("bolt")
        .replace(Look::new(Figure::Streak, CYAN, 9.0));
    let beam = shot
        .extend("beam")
        .set(field!(Shot.damage), 4)
        .set(field!(Hitbox.radius), 10.0)
        .replace(Look::new(Figure::Streak, VIOLET, 22.0));
    let missile = shot
        .extend("missile")
        .with(Homing { turn_rate: 5.0 })
        .with(Lifetime(1.8))
        .replace(Look::new(Figure::Streak, GREEN, 7.0));
    let plasma = shot
        .extend("plasma")
        .with(Hostile)
        .replace(Look::new(Figure::Orb, RED, 5.5));
    let blast = body
        .extend("blast")
        .with(Blast { speed: 1100.0 })
        .with(Lifetime(0.8))
        .replace(Look::new(Figure::Ripple, CYAN, 1100.0 * 0.8));

    Ok(vec![
        (Kind::Bolt, bolt.build()?),
        (Kind::Beam, beam.build()?),
        (Kind::Missile, missile.build()?),
        (Kind::Plasma, plasma.build()?),
        (Kind::Blast, blast.build()?),
    ])
}

fn pickups(body: &Aspect) -> Result<Kinds> {
    let pickup = body
        .extend("pickup")
        .with(Hitbox { radius: 38.0 })
        .replace(Velocity(vec2(0.0, 95.0)))
        .set(field!(Look.size), 17.0)
        .build()?;
    let giving = |name, prize: Prize, letter, color| {
        pickup
            .extend(name)
            .with(prize)
            .set(field!(Look.figure), Figure::Badge(letter))
            .set(field!(Look.color), color)
            .build()
    };

    Ok(vec![
        (
            Kind::FanPickup,
            giving("fan pickup", Prize::Weapon(Kind::Fan), 'F', CYAN)?,
        ),
        (
            Kind::LancePickup,
            giving("lance pickup", Prize::Weapon(Kind::Lance), 'L', VIOLET)?,
        ),
        (
            Kind::SeekerPickup,
            giving("seeker pickup", Prize::Weapon(Kind::Seeker), 'H', GREEN)?,
        ),
        (
            Kind::ShieldPickup,
            giving("shield pickup", Prize::Shield(8.0), 'S', BLUE)?,
        ),
        (
            Kind::BombPickup,
            giving("bomb pickup", Prize::Bomb, 'B', YELLOW)?,
        ),
        (
            Kind::LifePickup,
            giving("life pickup", Prize::Life, '+', PINK)?,
        ),
    ])
}
