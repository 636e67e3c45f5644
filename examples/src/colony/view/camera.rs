//! Pan and zoom. They are no part of the simulation, so rewinding and loading leave them alone.

use ecs_core::prelude::*;
use ecs_core::{Setup, Time};
use glam::Vec2;

use super::FIELD;
use crate::colony::land::{Land, PLOT};
use crate::colony::states::Screen;
use crate::shell::{Controls, Key};

/// In playfield units per second.
const PAN_SPEED: f32 = 600.0;
/// The factor of one notch of the wheel, or one press of a key.
const ZOOM_STEP: f32 = 1.25;
const MIN_ZOOM: f32 = 3.0;
const MAX_ZOOM: f32 = 50.0;

const DIRECTIONS: [(Key, char, Vec2); 4] = [
    (Key::Up, 'w', Vec2::NEG_Y),
    (Key::Left, 'a', Vec2::NEG_X),
    (Key::Down, 's', Vec2::Y),
    (Key::Right, 'd', Vec2::X),
];

/// The part of the land that is shown.
#[derive(Resource, Clone, Copy, Debug, PartialEq)]
#[resource(transient)]
pub struct Camera {
    /// The point of the land in the middle of the playfield.
    pub center: Vec2,
    /// The side of a tile, in playfield units.
    pub zoom: f32,
}

impl Default for Camera {
    /// It shows the first village.
    fn default() -> Self {
        let (center, zoom) = (PLOT / 2.0, 20.0);
        Self { center, zoom }
    }
}

impl Camera {
    /// Where a point of the land is on the playfield.
    pub fn to_field(self, point: Vec2) -> Vec2 {
        (point - self.center) * self.zoom + FIELD / 2.0
    }

    /// The point of the land under a point of the playfield.
    pub fn to_land(self, point: Vec2) -> Vec2 {
        self.center + (point - FIELD / 2.0) / self.zoom
    }

    /// The top left and the bottom right corner of what it shows, with room for what reaches into it.
    pub fn bounds(self) -> (Vec2, Vec2) {
        const MARGIN: f32 = 4.0;
        (
            self.to_land(Vec2::ZERO) - MARGIN,
            self.to_land(FIELD) + MARGIN,
        )
    }

    pub(super) fn shows(self, point: Vec2) -> bool {
        let (min, max) = self.bounds();
        point.cmpge(min).all() && point.cmple(max).all()
    }

    pub(super) fn shows_closely(self, point: Vec2) -> bool {
        self.shows(point) && !self.is_far()
    }

    /// Whether it is so far out that figures are drawn as dots.
    pub(super) fn is_far(self) -> bool {
        self.zoom < 9.0
    }

    /// Zooms, and keeps what is under `pivot` in its place.
    fn zoom_by(&mut self, notches: f32, pivot: Vec2) {
        let fixed = self.to_land(pivot);
        self.zoom = (self.zoom * ZOOM_STEP.powf(notches)).clamp(MIN_ZOOM, MAX_ZOOM);
        self.center += fixed - self.to_land(pivot);
    }
}

pub fn plugin(setup: &mut Setup) {
    setup
        .insert_resource(Camera::default())
        .add_system(steer.in_step(Step::ProcessIn).run_if(Screen::Game))
        .add_system(reset.in_step(Step::Transform).on_enter(Screen::Menu));
}

fn steer(controls: &Controls, land: &Land, camera: &mut Camera, time: Time) {
    let held = (DIRECTIONS.iter())
        .filter(|&&(arrow, letter, _)| controls.held(arrow) || controls.held(Key::Char(letter)));
    let direction: Vec2 = held.map(|(.., direction)| direction).sum();
    camera.center += direction * PAN_SPEED * time.real_delta / camera.zoom;

    let pressed = |sign| controls.pressed(Key::Char(sign));
    let presses = f32::from(pressed('+') || pressed('=')) - f32::from(pressed('-'));
    camera.zoom_by(presses, FIELD / 2.0);
    camera.zoom_by(controls.wheel, controls.pointer.unwrap_or(FIELD / 2.0));
    camera.center = camera.center.clamp(Vec2::ONE, land.size() - 1.0);
}

fn reset(camera: &mut Camera) {
    *camera = Camera::default();
}
