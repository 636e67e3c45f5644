//! The boss's health bar, which reacts when that health changes.

use ecs_core::prelude::*;
use glam::{Vec2, vec2};

use super::hud::bar;
use crate::shell::{Align, Color, DrawList};
use crate::shooter::FIELD;
use crate::shooter::components::{Boss, Health};
use crate::shooter::look::RED;

const CORNER: Vec2 = vec2(FIELD.x / 2.0 - 180.0, 42.0);
const SIZE: Vec2 = vec2(400.0, 8.0);

#[derive(System, Debug, Default)]
#[system(step = Render, order = 30, transient)]
#[filter(bosses: &Health if Boss, enter = appear)]
#[on_change(Health => flinch)]
#[resource(draw: &mut DrawList)]
pub struct BossBar {
    /// How full the bar is.
    left: f32,
    /// Where the white stretch of recent damage ends.
    trail: f32,
}

impl BossBar {
    fn appear(&mut self, boss: Entity, cx: &mut Context<Self>) {
        self.flinch(boss, cx);
        self.trail = self.left;
    }

    fn flinch(&mut self, entity: Entity, cx: &mut Context<Self>) {
        if let Some(health) = cx.pools.bosses().get(entity) {
            self.left = health.fraction();
        }
    }
}

impl Behavior for BossBar {
    fn update(&mut self, cx: &mut Context<Self>) {
        if cx.pools.bosses().is_empty() {
            return;
        }
        self.trail += (self.left - self.trail) * (2.0 * cx.time.delta).min(1.0);

        let draw = &mut *cx.res.draw;
        draw.text(
            CORNER + vec2(-10.0, SIZE.y / 2.0),
            Align::Right,
            14.0,
            RED,
            "BOSS",
        );
        bar(
            draw,
            CORNER,
            SIZE,
            &[(self.trail, Color::WHITE), (self.left, RED)],
        );
    }
}
