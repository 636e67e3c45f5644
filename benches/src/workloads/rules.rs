//! What the loops do to each row.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::components::*;

const DELTA: f32 = 1.0 / 60.0;

#[inline(always)]
pub fn translate(position: &mut Position, velocity: &Velocity) {
    for axis in 0..3 {
        position.0[axis] += velocity.0[axis];
    }
}

#[inline(always)]
pub fn scale(health: &mut Health) {
    health.0[0] *= 1.000_001;
}

#[inline(always)]
pub fn swap<const M: usize, const N: usize>(first: &mut Scalar<M>, second: &mut Scalar<N>) {
    std::mem::swap(&mut first.0, &mut second.0);
}

/// What a lookup or a removal adds to its step's result. Integers keep the sum off the critical
/// path.
#[inline(always)]
pub fn tally(value: Option<&impl Value>) -> u64 {
    value.map_or(0, |value| value.floats()[0].to_bits().into())
}

#[inline(always)]
pub fn steer(position: &Position, velocity: &mut Velocity, brain: &Brain) {
    let pull = brain.0[3] * DELTA;
    for axis in 0..3 {
        velocity.0[axis] += (brain.0[axis] - position.0[axis]) * pull;
    }
}

#[inline(always)]
pub fn accelerate(velocity: &mut Velocity, acceleration: &Acceleration) {
    for axis in 0..3 {
        velocity.0[axis] += acceleration.0[axis] * DELTA;
    }
}

#[inline(always)]
pub fn advance(position: &mut Position, velocity: &Velocity) {
    for axis in 0..3 {
        position.0[axis] += velocity.0[axis] * DELTA;
    }
}

#[inline(always)]
pub fn bound(position: &Position, collider: &mut Collider) {
    let radius = collider.0[3];
    for axis in 0..3 {
        collider.0[axis] = position.0[axis] - radius;
    }
}

#[inline(always)]
pub fn burn(position: &Position, health: &mut Health, team: &Team) {
    health.0[0] -= (position.0[0] * team.0[0]).abs() * DELTA;
}

#[inline(always)]
pub fn heal(health: &mut Health, regen: &Regen) {
    health.0[0] = (health.0[0] + regen.0[0] * DELTA).min(100.0);
}

#[inline(always)]
pub fn bleed(health: &mut Health) {
    health.0[0] -= DELTA;
}

#[inline(always)]
pub fn project(position: &Position, sprite: &mut Sprite) {
    sprite.0[0] = position.0[0] * sprite.0[4] + sprite.0[6];
    sprite.0[1] = position.0[1] * sprite.0[5] + sprite.0[7];
    sprite.0[2] = position.0[2];
}

/// Counts the calls of callbacks, which some libraries never hand back.
#[derive(Clone, Debug, Default)]
pub struct Counter(Arc<AtomicU64>);

impl Counter {
    /// Only one thread counts, so this needs no locked instruction.
    #[inline(always)]
    pub fn count(&self) {
        self.0.store(self.get() + 1, Relaxed);
    }

    #[inline(always)]
    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }
}
