//! The Render systems. They read the board and fill the draw list.

use ecs_core::Buffers;
use ecs_core::prelude::*;
use glam::{Vec2, ivec2, vec2};

use super::FIELD;
use super::camera::Camera;
use super::rules::Colony;
use crate::shell::{Align, Color, Controls, DrawList};

pub const VOID: Color = Color::hex(0x07_0a_1a);
const GRID: Color = Color::hex(0x55_64_a8);
const TEXT: Color = Color::hex(0xd5_dd_f5);
const ACCENT: Color = Color::hex(0xff_e1_5c);

/// The colour of a cell that is dead, has just died, has lived on, or is newly born.
const FATES: &[Color] = &[
    VOID.faded(0.0),
    Color::hex(0xb0_5c_ff).faded(0.24),
    Color::hex(0x2f_b8_e6),
    Color::hex(0xd8_ff_e8),
];

/// From this zoom on, lines are drawn between the cells.
const GRID_ZOOM: f32 = 9.0;

#[derive(System, Debug)]
#[system(step = Render)]
#[resource(colony: &Colony, words: &Buffers<u64>, camera: &Camera, draw: &mut DrawList)]
pub struct Cells;

impl Behavior for Cells {
    fn update(&mut self, cx: &mut Context<Self>) {
        let [now, before] = match cx.res.colony.boards(&cx.res.words) {
            Ok(boards) => boards,
            Err(error) => return cx.commands.report(error),
        };
        let (camera, draw) = (*cx.res.camera, &mut *cx.res.draw);
        let (first, last) = (camera.cell_at(Vec2::ZERO), camera.cell_at(FIELD));
        let (corner, count) = (camera.corner_of(first), (last - first + 1).as_uvec2());

        draw.cells(corner, camera.zoom, count, FATES, |offset| {
            let cell = first + offset.as_ivec2();
            let (is_alive, was_alive) = (now.is_alive(cell), before.is_alive(cell));
            2 * u8::from(is_alive) + u8::from(is_alive != was_alive)
        });

        if camera.zoom >= GRID_ZOOM {
            // Faint enough for a terminal to leave out.
            let color = GRID.faded(0.24);
            for step in 0..count.max_element() as i32 {
                let Vec2 { x, y } = camera.corner_of(first + ivec2(step, step));
                draw.line(vec2(x, 0.0), vec2(x, FIELD.y), 1.0, color);
                draw.line(vec2(0.0, y), vec2(FIELD.x, y), 1.0, color);
            }
        }
    }
}

#[derive(System, Debug)]
#[system(step = Render)]
#[resource(colony: &Colony, words: &Buffers<u64>, camera: &Camera)]
#[resource(controls: &Controls, draw: &mut DrawList)]
pub struct Hud;

impl Behavior for Hud {
    fn update(&mut self, cx: &mut Context<Self>) {
        let (camera, draw) = (*cx.res.camera, &mut *cx.res.draw);
        if let Some(pointer) = cx.res.controls.pointer {
            let corner = camera.corner_of(camera.cell_at(pointer));
            draw.rect(corner, corner + camera.zoom, ACCENT.faded(0.4));
        }

        let boards = cx.res.colony.boards(&cx.res.words);
        let alive = boards.map_or(0, |[now, _]| now.population());
        let status = format!("GENERATION {}   ALIVE {alive}", cx.res.colony.generation);
        draw.rect(Vec2::ZERO, vec2(FIELD.x, 32.0), VOID.faded(0.85));
        draw.text(vec2(18.0, 16.0), Align::Left, 16.0, TEXT, status);
        if cx.time.paused {
            draw.text(
                vec2(FIELD.x - 18.0, 16.0),
                Align::Right,
                16.0,
                ACCENT,
                "PAUSED",
            );
        }
    }
}
