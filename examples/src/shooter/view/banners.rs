//! The title screen, and the messages in the middle of the playfield.

use ecs_core::prelude::*;
use glam::{Vec2, vec2};

use crate::shell::{Align, Color, DrawList};
use crate::shooter::FIELD;
use crate::shooter::look::{CYAN, GREY, RED, SPACE, YELLOW};
use crate::shooter::resources::{Phase, Score, Wave};
use crate::shooter::waves::INTRO_SECONDS;

#[derive(System, Debug)]
#[system(step = Render, order = 40)]
#[resource(phase: &Phase, score: &Score, wave: &Wave, draw: &mut DrawList)]
pub struct Banners;

impl Behavior for Banners {
    fn update(&mut self, cx: &mut Context<Self>) {
        let (score, wave) = (*cx.res.score, *cx.res.wave);
        let draw = &mut *cx.res.draw;
        match *cx.res.phase {
            _ if cx.time.paused => {
                veil(draw);
                headline(draw, 260.0, CYAN, "PAUSED");
                caption(draw, 330.0, YELLOW, "Press P to go on");
            }
            Phase::Title => title(draw, cx.time.frame_time as f32),
            Phase::GameOver => {
                veil(draw);
                headline(draw, 240.0, RED, "GAME OVER");
                let record = if score.points == score.best && score.points > 0 {
                    ", a new best"
                } else {
                    ""
                };
                caption(
                    draw,
                    310.0,
                    Color::WHITE,
                    format!("{} points{record}", score.points),
                );
                caption(draw, 365.0, YELLOW, "Press Enter to play again");
            }
            Phase::Playing if wave.launched == 0 => {
                let opacity = 3.0 * wave.waited.min(INTRO_SECONDS - wave.waited);
                headline(
                    draw,
                    240.0,
                    CYAN.faded(opacity),
                    format!("WAVE {}", wave.number),
                );
                if wave.has_boss() {
                    caption(draw, 305.0, RED.faded(opacity), "Something big is coming");
                }
            }
            Phase::Playing => {}
        }
    }
}

fn title(draw: &mut DrawList, seconds: f32) {
    headline(draw, 110.0, CYAN, "S H O O T E R");
    caption(draw, 170.0, GREY, "Quick kills multiply the score");
    caption(
        draw,
        525.0,
        YELLOW.faded(0.8 + 0.25 * (seconds * 4.0).sin()),
        "Press Space to start",
    );
}

fn veil(draw: &mut DrawList) {
    draw.rect(Vec2::ZERO, FIELD, SPACE.faded(0.55));
}

fn headline(draw: &mut DrawList, y: f32, color: Color, text: impl Into<String>) {
    for offset in [-140.0, -70.0, 0.0, 70.0, 140.0] {
        draw.glow(vec2(FIELD.x / 2.0 + offset, y), 170.0, color.faded(0.13));
    }
    draw.text(vec2(FIELD.x / 2.0, y), Align::Center, 58.0, color, text);
}

fn caption(draw: &mut DrawList, y: f32, color: Color, text: impl Into<String>) {
    draw.text(vec2(FIELD.x / 2.0, y), Align::Center, 20.0, color, text);
}
