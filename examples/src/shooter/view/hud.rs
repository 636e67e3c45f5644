//! The score and the supplies, around the playfield's edges.

use ecs_core::prelude::*;
use glam::{Vec2, vec2};

use crate::shell::{Align, Color, DrawList};
use crate::shooter::FIELD;
use crate::shooter::look::{CYAN, GREY, YELLOW};
use crate::shooter::referee::CHAIN_SECONDS;
use crate::shooter::resources::{Phase, Score, Supplies, Wave};

const INSET: f32 = 18.0;
const TEXT: f32 = 18.0;

#[derive(System, Debug)]
#[system(step = Render, order = 30)]
#[resource(phase: &Phase, score: &Score, supplies: &Supplies, wave: &Wave, draw: &mut DrawList)]
pub struct Hud;

impl Behavior for Hud {
    fn update(&mut self, cx: &mut Context<Self>) {
        if *cx.res.phase == Phase::Title {
            return;
        }
        let (score, supplies) = (*cx.res.score, *cx.res.supplies);
        let draw = &mut *cx.res.draw;
        let (left, middle, right) = (INSET, FIELD.x / 2.0, FIELD.x - INSET);
        let (top, bottom) = (INSET, FIELD.y - INSET);

        draw.text(
            vec2(left, top),
            Align::Left,
            TEXT,
            Color::WHITE,
            format!("SCORE {:06}", score.points),
        );
        draw.text(
            vec2(middle, top),
            Align::Center,
            TEXT,
            GREY,
            format!("WAVE {}", cx.res.wave.number),
        );
        draw.text(
            vec2(right, top),
            Align::Right,
            TEXT,
            GREY,
            format!("BEST {:06}", score.best),
        );
        let (lives, bombs) = (
            "▲".repeat(supplies.lives as usize),
            "●".repeat(supplies.bombs as usize),
        );
        draw.text(
            vec2(left, bottom),
            Align::Left,
            TEXT,
            CYAN,
            format!("LIVES {lives}"),
        );
        draw.text(
            vec2(right, bottom),
            Align::Right,
            TEXT,
            YELLOW,
            format!("{bombs} BOMBS"),
        );

        if score.multiplier() > 1 {
            draw.text(
                vec2(left, 46.0),
                Align::Left,
                TEXT,
                YELLOW,
                format!("x{}", score.multiplier()),
            );
            bar(
                draw,
                vec2(left + 36.0, 43.0),
                vec2(94.0, 6.0),
                &[(score.chain_left / CHAIN_SECONDS, YELLOW)],
            );
        }
    }
}

/// Draws a trough, and in it each of `fills`: a share of its length, and a colour.
pub fn bar(draw: &mut DrawList, corner: Vec2, size: Vec2, fills: &[(f32, Color)]) {
    draw.rect(corner, corner + size, Color::hex(0x32_36_52));
    for &(share, color) in fills {
        draw.rect(corner, corner + size * vec2(share, 1.0), color);
    }
}
