//! The way from the pointer into the simulation, and the autopilot that stands in for it.

use ecs_core::prelude::*;
use glam::{Vec2, vec2};

use super::resources::{Lure, Sky};
use crate::shell::{Controls, Key, KeyHelp};

pub const KEYS: &[KeyHelp] = &[
    KeyHelp::new("Left button/A", "attract"),
    KeyHelp::new("Right button/S", "scare"),
    KeyHelp::new("P", "pause"),
];

pub fn toggle_pause(world: &mut World) {
    let controls = world.resource::<Controls>();
    if controls.is_some_and(|controls| controls.pressed(Key::Char('p'))) {
        let paused = world.clock().is_paused();
        world.clock_mut().set_paused(!paused);
    }
}

/// Queues the lure that the player wants, whenever that is not the one in force.
#[derive(System, Debug)]
#[system(step = ProcessIn)]
#[resource(controls: &Controls, sky: &Sky, lure: &Lure)]
pub struct ReadControls;

impl Behavior for ReadControls {
    fn update(&mut self, cx: &mut Context<Self>) {
        let (controls, sky) = (&cx.res.controls, *cx.res.sky);
        let place = controls
            .pointer
            .map_or(sky.size() / 2.0, |pointer| pointer * sky.scale);
        let lure = if controls.held(Key::RightClick) || controls.held(Key::Char('s')) {
            Lure::Scare(place)
        } else if controls.held(Key::Click) || controls.held(Key::Char('a')) {
            Lure::Attract(place)
        } else {
            Lure::Off
        };
        if lure != *cx.res.lure && !cx.time.paused && !cx.is_system_enabled(Autopilot::id()) {
            cx.commands.queue_input(lure);
        }
    }
}

/// Puts this tick's latest lure in force.
#[derive(System, Debug)]
#[resource(lure: &mut Lure)]
pub struct Obey;

impl Behavior for Obey {
    fn update(&mut self, cx: &mut Context<Self>) {
        if let Some(&lure) = cx.inputs.get::<Lure>().last() {
            *cx.res.lure = lure;
        }
    }
}

/// Leads the flocks along a figure of eight, scatters them, and lets them be.
#[derive(System, Debug)]
#[resource(sky: &Sky, lure: &mut Lure)]
pub struct Autopilot;

impl Behavior for Autopilot {
    fn update(&mut self, cx: &mut Context<Self>) {
        let seconds = cx.time.process_time as f32;
        let Vec2 { x: cos, y: sin } = Vec2::from_angle(seconds * 0.2);
        let place = cx.res.sky.size() * (0.5 + vec2(0.3 * cos, 0.5 * sin * cos));
        *cx.res.lure = match seconds % 12.0 {
            ..5.0 => Lure::Off,
            5.0..10.5 => Lure::Attract(place),
            _ => Lure::Scare(place),
        };
    }
}
