//! Plays the game with the same helm as a person.
//!
//! It runs in every tick, as part of the simulation, so the frame rate cannot change what it does.

use ecs_core::prelude::*;
use glam::{Vec2, vec2};

use super::FIELD;
use super::components::{Enemy, Hitbox, Hostile, Position, Prize, Shield, Ship, Velocity};
use super::events::{DropBomb, NewGame};
use super::motion::{in_field, nearest};
use super::referee::LAUNCH_PAD;
use super::resources::{Course, Helm, Phase};
use super::ship::{MARGIN, TOP_SPEED};

/// How many seconds ahead it foresees collisions.
const FORESIGHT: f32 = 0.3;
/// The gap that it likes to keep from anything hostile.
const COMFORT: f32 = 34.0;
/// It bombs when even the best course is this dangerous.
const PANIC: f32 = 0.8;
/// At game over, it starts again at the next tick that is a multiple of this.
const RESTART_TICKS: u64 = 240;

#[derive(System, Debug)]
#[system(order = 11)]
#[filter(ships: (&Position, Option<&Shield>) if Ship)]
#[filter(dangers: (&Position, Option<&Velocity>, &Hitbox) if Hostile)]
#[filter(enemies: (&Position, Option<&Velocity>) if Enemy)]
#[filter(pickups: &Position if Prize)]
#[resource(phase: &Phase, helm: &mut Helm)]
pub struct Autopilot;

impl Behavior for Autopilot {
    fn update(&mut self, cx: &mut Context<Self>) {
        match *cx.res.phase {
            Phase::Title => cx.commands.send(NewGame),
            Phase::GameOver if cx.time.tick.is_multiple_of(RESTART_TICKS) => {
                cx.commands.send(NewGame)
            }
            Phase::GameOver | Phase::Playing => {}
        }
        let Some((&Position(ship), shield)) = cx.pools.ships().single() else {
            return;
        };

        let goal = goal(ship, cx);
        let towards_goal = ((goal - ship) / FORESIGHT / TOP_SPEED).clamp_length_max(1.0);
        let dodges =
            (0..8).map(|eighth| Vec2::from_angle(eighth as f32 * std::f32::consts::FRAC_PI_4));
        let courses = dodges.chain([Vec2::ZERO, towards_goal]).map(|course| {
            let end =
                (ship + course * TOP_SPEED * FORESIGHT).clamp(Vec2::splat(MARGIN), FIELD - MARGIN);
            let danger = danger(ship, (end - ship) / FORESIGHT, cx);
            (course, danger, danger + end.distance(goal) / 1500.0)
        });
        let Some((course, danger, _)) = courses.min_by(|a, b| a.2.total_cmp(&b.2)) else {
            return;
        };

        if danger > PANIC && shield.is_none() {
            cx.commands.send(DropBomb);
        }
        *cx.res.helm = Helm {
            course: Course::Along(course),
            firing: true,
        };
    }
}

/// Where it would like to be: on a pickup, or below where an enemy is going.
fn goal(ship: Vec2, cx: &Context<Autopilot>) -> Vec2 {
    let pickups = cx
        .pools
        .pickups()
        .iter()
        .map(|pickup| pickup.0)
        .filter(|at| at.y > FIELD.y / 2.0);
    let targets = cx
        .pools
        .enemies()
        .iter()
        .filter(|(enemy, _)| in_field(enemy.0, 0.0) && enemy.0.y < ship.y);
    let firing_spots = targets.map(|(enemy, velocity)| {
        let lead = velocity.map_or(0.0, |velocity| velocity.0.x)
            * (FORESIGHT + (ship.y - enemy.0.y) / 900.0);
        vec2(enemy.0.x + lead, LAUNCH_PAD.y)
    });
    nearest(pickups, ship)
        .or_else(|| nearest(firing_spots, ship))
        .unwrap_or(LAUNCH_PAD)
}

/// How risky it is to fly from `ship` at `velocity`. Each near miss adds up to 1.
fn danger(ship: Vec2, velocity: Vec2, cx: &Context<Autopilot>) -> f32 {
    let risks = cx.pools.dangers().iter().map(|(position, motion, hitbox)| {
        let offset = position.0 - ship;
        let closing = motion.map_or(Vec2::ZERO, |motion| motion.0) - velocity;
        let closest_at =
            (-offset.dot(closing) / closing.length_squared().max(1.0)).clamp(0.05, FORESIGHT);
        let gap = (offset + closing * closest_at).length() - hitbox.radius;
        let intrusion = (1.0 - gap / COMFORT).clamp(0.0, 1.0);
        intrusion * intrusion
    });
    risks.sum()
}
