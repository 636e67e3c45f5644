//! The way from the keyboard into the simulation.
//!
//! A frame may have no tick or several, so the simulation never looks at the keys. It gets
//! [`Order`]s, each of which reaches exactly one tick.

use ecs_core::prelude::*;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::autopilot::Autopilot;
use super::events::{DropBomb, NewGame};
use super::resources::{Course, Helm, Phase};
use crate::shell::{Controls, Key, KeyHelp};

pub const KEYS: &[KeyHelp] = &[
    KeyHelp::new("Arrows/WASD/drag", "move"),
    KeyHelp::new("Space", "fire"),
    KeyHelp::new("B", "bomb"),
    KeyHelp::new("P", "pause"),
    KeyHelp::new("R", "restart"),
];

const DIRECTIONS: [(Key, char, Vec2); 4] = [
    (Key::Up, 'w', Vec2::NEG_Y),
    (Key::Left, 'a', Vec2::NEG_X),
    (Key::Down, 's', Vec2::Y),
    (Key::Right, 'd', Vec2::X),
];

#[derive(Input, Clone, Copy, Debug, Serialize, Deserialize)]
#[input(save)]
pub enum Order {
    Helm(Helm),
    DropBomb,
    NewGame,
}

pub fn toggle_pause(world: &mut World) {
    let Some(controls) = world.resource::<Controls>() else {
        return;
    };
    let (toggle, restart) = (
        controls.pressed(Key::Char('p')),
        controls.pressed(Key::Char('r')),
    );
    let paused = world.time().paused != toggle && !restart;
    world.clock_mut().set_paused(paused);
}

/// Turns this frame's keys into orders.
#[derive(System, Debug)]
#[system(step = ProcessIn)]
#[resource(controls: &Controls, phase: &Phase, helm: &Helm)]
pub struct ReadControls;

impl Behavior for ReadControls {
    fn update(&mut self, cx: &mut Context<Self>) {
        if cx.time.paused {
            return;
        }
        let controls = &cx.res.controls;

        let starts: &[Key] = match *cx.res.phase {
            Phase::Title => &[Key::Char('r'), Key::Enter, Key::Space, Key::Click],
            Phase::Playing => &[Key::Char('r')],
            // Not the fire keys, which the player may still be hammering.
            Phase::GameOver => &[Key::Char('r'), Key::Enter],
        };
        if starts.iter().any(|&key| controls.pressed(key)) {
            cx.commands.queue_input(Order::NewGame);
        }
        if controls.pressed(Key::Char('b')) {
            cx.commands.queue_input(Order::DropBomb);
        }

        let helm = Helm {
            course: course(controls),
            // Where only one key can be held, steering needs it, and the gun fires by itself.
            firing: controls.held(Key::Space)
                || controls.held(Key::Click)
                || controls.one_key_at_a_time,
        };
        if helm != *cx.res.helm && !cx.is_system_enabled(Autopilot::id()) {
            cx.commands.queue_input(Order::Helm(helm));
        }
    }
}

fn course(controls: &Controls) -> Course {
    if let Some(pointer) = controls.pointer
        && controls.held(Key::Click)
    {
        return Course::To(pointer);
    }
    let held = DIRECTIONS
        .iter()
        .filter(|&&(arrow, letter, _)| controls.held(arrow) || controls.held(Key::Char(letter)));
    let direction: Vec2 = held.map(|(_, _, direction)| direction).sum();
    direction
        .try_normalize()
        .map_or(Course::Hold, Course::Along)
}

/// Carries out this tick's orders.
#[derive(System, Debug)]
#[system(order = 10)]
#[resource(helm: &mut Helm)]
pub struct Obey;

impl Behavior for Obey {
    fn update(&mut self, cx: &mut Context<Self>) {
        for order in cx.inputs.get::<Order>() {
            match *order {
                Order::Helm(helm) => *cx.res.helm = helm,
                Order::DropBomb => cx.commands.send(DropBomb),
                Order::NewGame => cx.commands.send(NewGame),
            }
        }
    }
}
