//! Who attacks, and when.

use ecs_aspects::Library;
use ecs_core::prelude::*;
use glam::{Vec2, vec2};

use self::Formation::{Column, Row, Wedge};
use super::FIELD;
use super::catalog::Catalog;
use super::components::Enemy;
use super::events::NewGame;
use super::resources::{Phase, Wave};
use crate::dice::Dice;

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

/// How many, of which aspect, and how they line up.
struct Squad(u8, &'static str, Formation);

/// After the last wave they come round again, at a higher [pace](Wave::pace).
#[rustfmt::skip]
const WAVES: [&[Squad]; 8] = [
    &[Squad(5, "drone", Wedge), Squad(6, "drone", Column), Squad(3, "dart", Row), Squad(7, "drone", Wedge), Squad(2, "gunner", Row)],
    &[Squad(2, "pod", Row), Squad(7, "drone", Column), Squad(3, "gunner", Row), Squad(5, "dart", Wedge), Squad(7, "drone", Wedge)],
    &[Squad(1, "bomber", Row), Squad(9, "drone", Wedge), Squad(5, "dart", Row), Squad(3, "pod", Row), Squad(3, "gunner", Row)],
    &[Squad(1, "boss", Row), Squad(5, "drone", Column), Squad(5, "drone", Wedge)],
    &[Squad(6, "dart", Row), Squad(4, "pod", Row), Squad(7, "dart", Wedge), Squad(4, "gunner", Row), Squad(9, "drone", Column)],
    &[Squad(2, "bomber", Row), Squad(9, "drone", Wedge), Squad(9, "drone", Column), Squad(4, "pod", Row), Squad(6, "dart", Row)],
    &[Squad(5, "gunner", Row), Squad(7, "dart", Wedge), Squad(3, "bomber", Row), Squad(5, "pod", Row), Squad(11, "drone", Wedge)],
    &[Squad(1, "boss", Row), Squad(4, "dart", Row), Squad(2, "pod", Row), Squad(2, "gunner", Row), Squad(6, "dart", Row)],
];

/// The aspects that the waves are made of.
pub fn enemies() -> impl Iterator<Item = &'static str> {
    WAVES
        .into_iter()
        .flatten()
        .map(|&Squad(_, aspect, _)| aspect)
}

impl Wave {
    fn squads(&self) -> &'static [Squad] {
        WAVES[self.number.saturating_sub(1) as usize % WAVES.len()]
    }

    /// Whether a boss comes in this wave.
    pub fn has_boss(&self) -> bool {
        self.squads()
            .iter()
            .any(|&Squad(_, aspect, _)| aspect == "boss")
    }
}

/// Launches the squads of each wave, and starts the next wave when the playfield is clear.
#[derive(System, Debug)]
#[listen(NewGame)]
#[filter(enemies: Entity if Enemy)]
#[resource(library: &Library, phase: &Phase, wave: &mut Wave, dice: &mut Dice)]
pub struct Director;

impl Behavior for Director {
    fn update(&mut self, cx: &mut Context<Self>) {
        if *cx.res.phase != Phase::Playing {
            return;
        }
        let wave = &mut *cx.res.wave;
        wave.waited += cx.time.delta;
        let cleared = cx.pools.enemies().is_empty();

        let Some(&Squad(size, aspect, formation)) = wave.squads().get(wave.launched) else {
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
                cx.res.library.spawn(
                    &mut cx.commands,
                    aspect,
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
