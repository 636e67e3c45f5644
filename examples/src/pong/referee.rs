//! Serves, points and matches.

use ecs_core::prelude::*;

use super::FIELD;
use super::components::{Ball, Position, Trail, Velocity};
use super::events::{NewMatch, Returned, Scored};
use super::physics::heading;
use super::resources::{Dice, Phase, Score};

const SERVE_SPEED: f32 = 430.0;

#[derive(System, Debug)]
#[listen(NewMatch, Returned, Scored)]
#[filter(balls: Entity if Ball)]
#[resource(phase: &mut Phase, score: &mut Score, dice: &mut Dice)]
pub struct Referee;

impl Behavior for Referee {
    fn update(&mut self, cx: &mut Context<Self>) {
        match &mut *cx.res.phase {
            Phase::Serve { wait, .. } | Phase::Won { wait, .. } if *wait > 0.0 => {
                *wait -= cx.time.delta;
            }
            &mut Phase::Serve { to, .. } => {
                let dice = &mut *cx.res.dice;
                cx.commands.spawn((
                    Position::at(FIELD / 2.0),
                    Velocity(heading(to, dice.between(-0.5, 0.5)) * SERVE_SPEED),
                    Ball {
                        spin: 0.0,
                        deception: dice.between(-1.0, 1.0),
                    },
                    Trail::default(),
                ));
                cx.res.score.rally = 0;
                *cx.res.phase = Phase::Rally;
            }
            Phase::Won { .. } => cx.commands.send(NewMatch),
            Phase::Title | Phase::Rally => {}
        }
    }
}

impl Listen<NewMatch> for Referee {
    fn on(&mut self, _: &NewMatch, cx: &mut Context<Self>) {
        cx.pools.balls().for_each(|ball| cx.commands.despawn(ball));
        *cx.res.score = Score::default();
        *cx.res.phase = Phase::OPENING;
    }
}

impl Listen<Returned> for Referee {
    fn on(&mut self, _: &Returned, cx: &mut Context<Self>) {
        let score = &mut *cx.res.score;
        score.rally += 1;
        score.longest_rally = score.longest_rally.max(score.rally);
    }
}

impl Listen<Scored> for Referee {
    fn on(&mut self, &Scored { by, .. }: &Scored, cx: &mut Context<Self>) {
        let points = &mut cx.res.score.points[by.index()];
        *points += 1;
        *cx.res.phase = if *points >= Score::TO_WIN {
            Phase::Won { by, wait: 5.0 }
        } else {
            Phase::Serve {
                to: by.other(),
                wait: 1.1,
            }
        };
    }
}
