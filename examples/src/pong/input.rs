//! The way from the keyboard into the simulation, which sees only [`Order`]s.

use ecs_core::prelude::*;
use serde::{Deserialize, Serialize};

use super::components::{Computer, Paddle, Side, Steer};
use super::events::NewMatch;
use super::resources::Phase;
use crate::shell::{Controls, Key, KeyHelp};

pub const KEYS: &[KeyHelp] = &[
    KeyHelp::new("W/S, Up/Down, drag", "move"),
    KeyHelp::new("1/2", "players"),
    KeyHelp::new("P", "pause"),
];

#[derive(Input, Clone, Copy, Debug, Serialize, Deserialize)]
#[input(save)]
pub enum Order {
    Steer(Side, Steer),
    NewMatch { against_computer: bool },
}

/// One player's keys.
struct Layout {
    up: Key,
    down: Key,
    stop: [Key; 2],
}

/// By player number.
const LAYOUTS: [Layout; 2] = [
    Layout {
        up: Key::Char('w'),
        down: Key::Char('s'),
        stop: [Key::Char('a'), Key::Char('d')],
    },
    Layout {
        up: Key::Up,
        down: Key::Down,
        stop: [Key::Left, Key::Right],
    },
];

impl Layout {
    fn held(&self, controls: &Controls) -> Option<Steer> {
        match (controls.held(self.up), controls.held(self.down)) {
            (true, false) => Some(Steer::Up),
            (false, true) => Some(Steer::Down),
            _ => None,
        }
    }

    /// What one of two players on a keyboard wants, or `None` to go on as before.
    fn shared(&self, controls: &Controls) -> Option<Steer> {
        // Without releases, a held key falls silent as soon as the other player presses one. So a
        // paddle keeps going until it is told otherwise.
        if !controls.one_key_at_a_time {
            Some(self.held(controls).unwrap_or_default())
        } else if self.stop.iter().any(|&key| controls.held(key)) {
            Some(Steer::Stay)
        } else {
            self.held(controls)
        }
    }
}

/// What a player wants who has the keyboard and the pointer alone.
pub fn solo(controls: &Controls) -> Steer {
    let dragged = controls.pointer.filter(|_| controls.held(Key::Click));
    (LAYOUTS.iter().find_map(|layout| layout.held(controls)))
        .or(dragged.map(|pointer| Steer::To(pointer.y as i16)))
        .unwrap_or_default()
}

/// Turns this frame's keys into orders, in a game on one machine.
#[derive(System, Debug)]
#[system(step = ProcessIn)]
#[filter(humans: &Paddle if !Computer)]
#[resource(controls: &Controls, phase: &Phase)]
pub struct ReadControls;

impl Behavior for ReadControls {
    fn update(&mut self, cx: &mut Context<Self>) {
        let controls = &cx.res.controls;
        let at_title = *cx.res.phase == Phase::Title;

        let starts = [Key::Space, Key::Enter, Key::Click].map(|key| controls.pressed(key));
        let one = controls.pressed(Key::Char('1')) || at_title && starts.contains(&true);
        if one || controls.pressed(Key::Char('2')) {
            cx.commands.set_paused(false);
            cx.commands.queue_input(Order::NewMatch {
                against_computer: one,
            });
        } else if controls.pressed(Key::Char('p')) && !at_title {
            cx.commands.set_paused(!cx.time.paused);
        }
        if cx.time.paused {
            return;
        }

        let humans = cx.pools.humans();
        humans.for_each(|paddle| {
            let wish = match humans.len() {
                1 => Some(solo(controls)),
                _ => LAYOUTS[paddle.side.index()].shared(controls),
            };
            if let Some(steer) = wish.filter(|&steer| steer != paddle.steer) {
                cx.commands.queue_input(Order::Steer(paddle.side, steer));
            }
        });
    }
}

/// Carries out this tick's orders.
#[derive(System, Debug)]
#[system(order = 10)]
#[filter(paddles: (Entity, &mut Paddle))]
pub struct Obey;

impl Behavior for Obey {
    fn update(&mut self, cx: &mut Context<Self>) {
        for &order in cx.inputs.get::<Order>() {
            match order {
                Order::Steer(side, steer) => {
                    cx.pools.paddles().for_each(|(_, paddle)| {
                        if paddle.side == side {
                            paddle.steer = steer;
                        }
                    });
                }
                Order::NewMatch { against_computer } => {
                    cx.pools.paddles().for_each(|(entity, paddle)| {
                        paddle.steer = Steer::Stay;
                        if against_computer && paddle.side == Side::Right {
                            cx.commands.insert(entity, Computer);
                        } else {
                            cx.commands.remove::<Computer>(entity);
                        }
                    });
                    cx.commands.send(NewMatch);
                }
            }
        }
    }
}
