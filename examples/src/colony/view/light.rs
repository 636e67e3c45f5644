//! How dark it is.

use ecs_core::prelude::*;
use ecs_core::{Current, Setup, Time};
use glam::Vec2;

use crate::colony::calendar::Calendar;
use crate::colony::land::Land;
use crate::colony::states::Hour;
use crate::shell::Color;

const NIGHT: Color = Color::hex(0x0a_10_34);
/// How far a hearth's fire shines.
pub const FIRELIGHT: f32 = 11.0;

#[derive(Resource, Clone, Copy, Debug, Default)]
#[resource(transient)]
pub struct Light {
    /// From 0 at noon to 1 at midnight.
    pub darkness: f32,
}

impl Light {
    /// What lies over the ground.
    pub fn veil(self) -> Color {
        NIGHT.faded(self.darkness * 0.66)
    }

    /// What lies over a figure. Near a fire, nothing does.
    pub fn shade_at(self, point: Vec2) -> Color {
        let from_fire = point.distance(Land::middle_of(Land::plot_at(point)));
        NIGHT.faded(self.darkness * 0.42 * (from_fire / FIRELIGHT).min(1.0))
    }
}

pub fn plugin(setup: &mut Setup) {
    setup
        .insert_resource(Light::default())
        .add_system(follow_the_sun.in_step(Step::Transform));
}

fn follow_the_sun(light: &mut Light, hour: &Current<Hour>, calendar: &Calendar, time: Time) {
    /// The last part of a day or a night, in which the light changes.
    const TWILIGHT: f32 = 0.14;
    let change = (1.0 - (1.0 - calendar.hour.fraction(time)) / TWILIGHT).max(0.0);
    light.darkness = match hour.get() {
        Some(Hour::Day) => change,
        Some(Hour::Night) => 1.0 - change,
        None => 0.0,
    };
}
