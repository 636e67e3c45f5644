//! Everything that is written on the court.

use ecs_core::prelude::*;
use glam::{Vec2, vec2};

use super::{GREY, NIGHT, YELLOW, color_of};
use crate::pong::net::Status;
use crate::pong::{Computer, FIELD, Paddle, Phase, Score, Side};
use crate::shell::{Align, Color, Controls, DrawList};

#[derive(System, Debug)]
#[system(step = Render)]
#[filter(computers: &Paddle if Computer)]
#[resource(phase: &Phase, score: &Score, controls: &Controls, status: Option<&Status>)]
#[resource(draw: &mut DrawList)]
pub struct Signs;

impl Behavior for Signs {
    fn update(&mut self, cx: &mut Context<Self>) {
        let (draw, score, status) = (&mut *cx.res.draw, *cx.res.score, cx.res.status.as_deref());
        let against_computer = !cx.pools.computers().is_empty();
        let name = |side| match (status, side) {
            (Some(status), _) if status.side == side => "YOU",
            (Some(_), _) => "PEER",
            (None, Side::Left) if against_computer => "YOU",
            (None, Side::Right) if against_computer => "COMPUTER",
            (None, Side::Left) => "LEFT",
            (None, Side::Right) => "RIGHT",
        };

        match *cx.res.phase {
            Phase::Title => return title(draw),
            Phase::Won { by, wait } => {
                let verb = if name(by) == "YOU" { "WIN" } else { "WINS" };
                headline(draw, color_of(by), format!("{} {verb}", name(by)));
                let rally = format!("Longest rally: {}", score.longest_rally);
                caption(draw, 330.0, Color::WHITE, rally);
                let next = format!("Next match in {}", wait.ceil().max(1.0));
                caption(draw, 375.0, GREY, next);
            }
            Phase::Serve { .. } if score.points.contains(&(Score::TO_WIN - 1)) => {
                caption(draw, 420.0, YELLOW, "Match point");
            }
            Phase::Serve { .. } | Phase::Rally => {}
        }

        for side in Side::BOTH {
            let at = vec2(side.x(100.0), 148.0);
            draw.text(at, Align::Center, 15.0, color_of(side), name(side));
        }
        if score.rally >= 3 {
            footnote(draw, Side::Left, format!("rally {}", score.rally));
        }
        if let Some(status) = status {
            connection(draw, status);
        } else if cx.time.paused {
            notice(draw, "PAUSED", "Press P to go on".into());
        } else if cx.res.controls.one_key_at_a_time && !against_computer {
            footnote(draw, Side::Right, "D and Left stop".into());
        }
    }
}

fn title(draw: &mut DrawList) {
    headline(draw, Color::WHITE, "P  O  N  G".into());
    let [left, right] = Side::BOTH.map(color_of);
    caption(draw, 330.0, left, "Press 1 to play the computer");
    caption(draw, 375.0, right, "Press 2 for two players");
    let rules = format!(
        "First to {}. A moving paddle curves the ball.",
        Score::TO_WIN
    );
    caption(draw, 480.0, GREY, rules);
}

fn connection(draw: &mut DrawList, status: &Status) {
    if let Some(left) = status.giving_up_in {
        let detail = format!("for {}, {} s more", status.peer, left.as_secs() + 1);
        notice(draw, "WAITING", detail);
    } else if let Some(ping) = status.ping {
        let text = format!("{} ms, {} rollbacks", ping.as_millis(), status.rollbacks);
        footnote(draw, Side::Right, text);
    }
}

fn notice(draw: &mut DrawList, text: &str, detail: String) {
    draw.rect(Vec2::ZERO, FIELD, NIGHT.faded(0.7));
    headline(draw, Color::WHITE, text.into());
    caption(draw, 345.0, YELLOW, detail);
}

fn headline(draw: &mut DrawList, color: Color, text: String) {
    let at = vec2(FIELD.x / 2.0, 240.0);
    for offset in [-140.0, -70.0, 0.0, 70.0, 140.0] {
        draw.glow(at + Vec2::X * offset, 170.0, color.faded(0.1));
    }
    draw.text(at, Align::Center, 60.0, color, text);
}

fn caption(draw: &mut DrawList, y: f32, color: Color, text: impl Into<String>) {
    draw.text(vec2(FIELD.x / 2.0, y), Align::Center, 20.0, color, text);
}

fn footnote(draw: &mut DrawList, side: Side, text: String) {
    let align = match side {
        Side::Left => Align::Right,
        Side::Right => Align::Left,
    };
    draw.text(vec2(side.x(30.0), FIELD.y - 40.0), align, 15.0, GREY, text);
}
