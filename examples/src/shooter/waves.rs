//! Who attacks, and when.

use ecs_core::prelude::*;
use glam::{Vec2, vec2};

use self::Formation::{Column, Row, Wedge};
use super::FIELD;
use super::catalog::Catalog;
use super::catalog::Kind::{self, Bomber, Boss, Dart, Drone, Gunner, Pod};
use super::components::Enemy;
use super::events::NewGame;
use super::resources::{Dice, Phase, Wave};

/// The calm in which a wave is announced.
pub const INTRO_SECONDS: f32 = 2.0;
/// The time between squads, unless the playfield is cleared sooner.
const SQUAD_SECONDS: f32 = 2.4;

#[derive(Clone, Copy)]
enum Formation {
    Row,
    Column,
    Wedge,
}

impl Formation {
    /// The place of one member, from the middle of the squad's front.
    fn place(self, member: u8, size: u8) -> Vec2 {
        let from_middle = f32::from(member) - f32::from(size - 1) / 2.0;
        match self {
            Row => vec2(from_middle * 130.0, 0.0),
            Column => vec2(0.0, f32::from(member) * -44.0),
            Wedge => vec2(from_middle * 56.0, from_middle.abs() * -36.0),
        }
    }
}

struct Squad(u8, Kind, Formation);

/// After the last wave they come round again, at a higher [pace](Wave::pace).
#[rustfmt::skip]
const WAVES: [&[Squad]; 8] = [
    &[Squad(5, Drone, Wedge), Squad(6, Drone, Column), Squad(3, Dart, Row), Squad(7, Drone, Wedge), Squad(2, Gunner, Row)],
    &[Squad(2, Pod, Row), Squad(7, Drone, Column), Squad(3, Gunner, Row), Squad(5, Dart, Wedge), Squad(7, Drone, Wedge)],
    &[Squad(1, Bomber, Row), Squad(9, Drone, Wedge), Squad(5, Dart, Row), Squad(3, Pod, Row), Squad(3, Gunner, Row)],
    &[Squad(1, Boss, Row), Squad(5, Drone, Column), Squad(5, Drone, Wedge)],
    &[Squad(6, Dart, Row), Squad(4, Pod, Row), Squad(7, Dart, Wedge), Squad(4, Gunner, Row), Squad(9, Drone, Column)],
    &[Squad(2, Bomber, Row), Squad(9, Drone, Wedge), Squad(9, Drone, Column), Squad(4, Pod, Row), Squad(6, Dart, Row)],
    &[Squad(5, Gunner, Row), Squad(7, Dart, Wedge), Squad(3, Bomber, Row), Squad(5, Pod, Row), Squad(11, Drone, Wedge)],
    &[Squad(1, Boss, Row), Squad(4, Dart, Row), Squad(2, Pod, Row), Squad(2, Gunner, Row), Squad(6, Dart, Row)],
];

impl Wave {
    fn squads(&self) -> &'static [Squad] {
        WAVES[self.number.saturating_sub(1) as usize % WAVES.len()]
    }

    /// Whether a boss comes in this wave.
    pub fn has_boss(&self) -> bool {
        self.squads().iter().any(|&Squad(_, kind, _)| kind == Boss)
    }
}

/// Launches the squads of each wave, and starts the next wave when the playfield is clear.
#[derive(System, Debug)]
#[listen(NewGame)]
#[filter(enemies: Entity if Enemy)]
#[resource(catalog: &Catalog, phase: &Phase, wave: &mut Wave, dice: &mut Dice)]
pub struct Director;

impl Behavior for Director {
    fn update(&mut self, cx: &mut Context<Self>) {
        if *cx.res.phase != Phase::Playing {
            return;
        }
        let wave = &mut *cx.res.wave;
        wave.waited += cx.time.delta;
        let cleared = cx.pools.enemies().is_empty();

        let Some(&Squad(size, kind, formation)) = wave.squads().get(wave.launched) else {
            if cleared {
                *wave = Wave::new(wave.number + 1);
            }
            return;
        };
        let due = match wave.launched {
            0 => wave.waited >= INTRO_SECONDS,
            _ => cleared || wave.waited * wave.pace() >= SQUAD_SECONDS,
        };
        if due {
            wave.launched += 1;
            wave.waited = 0.0;
            let margin = formation.place(0, size).x.abs() + 140.0;
            let front = vec2(cx.res.dice.between(margin, FIELD.x - margin), -60.0);
            for member in 0..size {
                cx.res.catalog.spawn(
                    &mut cx.commands,
                    kind,
                    front + formation.place(member, size),
                );
            }
        }
    }
}

impl Listen<NewGame> for Director {
    fn on(&mut self, _: &NewGame, cx: &mut Context<Self>) {
        *cx.res.wave = Wave::default();
    }
}
