//! The way from the pointer and the keys into the simulation.

use ecs_core::Buffers;
use ecs_core::prelude::*;
use glam::IVec2;

use super::FIELD;
use super::camera::Camera;
use super::patterns::Pattern;
use super::rules::{Colony, Edit, Hold};
use crate::shell::{Controls, Key, KeyHelp};

pub const KEYS: &[KeyHelp] = &[
    KeyHelp::new("Drag", "draw"),
    KeyHelp::new("Arrows/right drag", "pan"),
    KeyHelp::new("Wheel/+/-", "zoom"),
    KeyHelp::new("1-4", "stamp"),
    KeyHelp::new("P", "pause"),
    KeyHelp::new("N", "step"),
    KeyHelp::new("C", "clear"),
    KeyHelp::new("R", "random"),
];

/// Turns this frame's keys and strokes into edits, and stops and starts the clock.
#[derive(System, Debug, Default)]
#[system(step = ProcessIn, transient)]
#[resource(controls: &Controls, camera: &Camera, colony: &Colony, words: &Buffers<u64>)]
pub struct ReadControls {
    /// While the button is down: the cell that was last drawn, and whether to life.
    pen: Option<(IVec2, bool)>,
}

impl Behavior for ReadControls {
    fn update(&mut self, cx: &mut Context<Self>) {
        let controls = &*cx.res.controls;
        let pressed = |letter| controls.pressed(Key::Char(letter));
        let cell = cx
            .res
            .camera
            .cell_at(controls.pointer.unwrap_or(FIELD / 2.0));

        let mut edits = Vec::new();
        edits.extend(pressed('c').then_some(Edit::Clear));
        edits.extend(pressed('r').then_some(Edit::Sow));
        for (digit, pattern) in ('1'..).zip(Pattern::ALL) {
            edits.extend(pressed(digit).then_some(Edit::Stamp(pattern, cell)));
        }
        if controls.held(Key::Click) && controls.pointer.is_some() {
            let boards = cx.res.colony.boards(&cx.res.words);
            // On a paused board, a stroke that starts on a live cell erases.
            let erases = cx.time.paused && boards.is_ok_and(|[now, _]| now.is_alive(cell));
            edits.extend(self.draw_to(cell, !erases));
        } else {
            self.pen = None;
        }

        let steps = pressed('n');
        let toggles = pressed('p') || controls.pressed(Key::Space);
        let paused = steps || cx.time.paused != toggles;
        if paused != cx.time.paused {
            cx.commands.set_paused(paused);
        }
        // Only a tick may change the board, or the history could not replay it.
        if steps {
            cx.commands.request_tick();
        } else if paused && !edits.is_empty() {
            cx.commands.request_tick();
            cx.commands.queue_input(Hold);
        }
        for edit in edits {
            cx.commands.queue_input(edit);
        }
    }
}

impl ReadControls {
    /// Begins a stroke that sets cells to `alive`, or goes on with the one that has begun.
    fn draw_to(&mut self, to: IVec2, alive: bool) -> Option<Edit> {
        let (from, alive) = match self.pen {
            Some((from, _)) if from == to => return None,
            Some(pen) => pen,
            None => (to, alive),
        };
        self.pen = Some((to, alive));
        Some(Edit::Stroke { from, to, alive })
    }
}
