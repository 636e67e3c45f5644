//! Lives, game over, restart and the score.

use ecs_aspects::Library;
use ecs_core::prelude::*;
use glam::{Vec2, vec2};
use serde::{Deserialize, Serialize};

use super::FIELD;
use super::catalog::{Catalog, SHIP};
use super::components::{Bounty, Position, Ship};
use super::events::{Destroyed, NewGame, Scored};
use super::resources::{Phase, Score, Supplies};

pub const LAUNCH_PAD: Vec2 = vec2(FIELD.x / 2.0, FIELD.y - 80.0);
const RESPAWN_SECONDS: f32 = 1.5;
/// How long a chain of kills waits for the next one.
pub const CHAIN_SECONDS: f32 = 2.0;

#[derive(System, Clone, Debug, Default, Serialize, Deserialize)]
#[system(order = 30, save)]
#[listen(NewGame, Destroyed)]
#[filter(ships: Entity if Ship)]
#[filter(everything: Entity if Position)]
#[resource(library: &Library, phase: &mut Phase, supplies: &mut Supplies)]
pub struct Referee {
    /// The seconds until a ship is launched, if none is in play.
    respawn_in: f32,
}

impl Behavior for Referee {
    fn update(&mut self, cx: &mut Context<Self>) {
        if *cx.res.phase == Phase::Playing && cx.pools.ships().is_empty() {
            self.respawn_in -= cx.time.delta;
            if self.respawn_in <= 0.0 {
                cx.res.library.spawn(&mut cx.commands, SHIP, LAUNCH_PAD);
            }
        }
    }
}

impl Listen<NewGame> for Referee {
    fn on(&mut self, _: &NewGame, cx: &mut Context<Self>) {
        let everything = cx.pools.everything();
        everything.for_each(|entity| cx.commands.despawn(entity));
        *cx.res.phase = Phase::Playing;
        *cx.res.supplies = Supplies::default();
        self.respawn_in = 0.0;
    }
}

impl Listen<Destroyed> for Referee {
    fn on(&mut self, &Destroyed(entity): &Destroyed, cx: &mut Context<Self>) {
        if !cx.pools.ships().contains(entity) {
            return;
        }
        let supplies = &mut *cx.res.supplies;
        supplies.lives = supplies.lives.saturating_sub(1);
        if supplies.lives == 0 {
            *cx.res.phase = Phase::GameOver;
        } else {
            supplies.bombs = supplies.bombs.max(Supplies::default().bombs);
            self.respawn_in = RESPAWN_SECONDS;
        }
    }
}

#[derive(System, Debug)]
#[listen(NewGame, Destroyed)]
#[filter(wanted: (&Bounty, &Position))]
#[resource(score: &mut Score)]
pub struct Scorer;

impl Behavior for Scorer {
    fn update(&mut self, cx: &mut Context<Self>) {
        let score = &mut *cx.res.score;
        score.chain_left = (score.chain_left - cx.time.delta).max(0.0);
        if score.chain_left == 0.0 {
            score.chain = 0;
        }
    }
}

impl Listen<NewGame> for Scorer {
    fn on(&mut self, _: &NewGame, cx: &mut Context<Self>) {
        *cx.res.score = Score {
            best: cx.res.score.best,
            ..Score::default()
        };
    }
}

impl Listen<Destroyed> for Scorer {
    fn on(&mut self, &Destroyed(entity): &Destroyed, cx: &mut Context<Self>) {
        let Some((bounty, &Position(at))) = cx.pools.wanted().get(entity) else {
            return;
        };
        let score = &mut *cx.res.score;
        let points = bounty.points.saturating_mul(score.multiplier());
        score.points += u64::from(points);
        score.best = score.best.max(score.points);
        score.chain += 1;
        score.chain_left = CHAIN_SECONDS;
        cx.commands.send(Scored { points, at });
    }
}
