//! Pan and zoom. They are no part of the simulation, so rewinding and loading leave them alone.

use ecs_core::prelude::*;
use glam::{IVec2, Vec2};

use super::FIELD;
use super::board::SIDE;
use crate::shell::{Controls, Key};

/// In playfield units per second.
const PAN_SPEED: f32 = 600.0;
/// The factor of one notch of the wheel, or one press of a key.
const ZOOM_STEP: f32 = 1.25;

const DIRECTIONS: [(Key, Vec2); 4] = [
    (Key::Up, Vec2::NEG_Y),
    (Key::Left, Vec2::NEG_X),
    (Key::Down, Vec2::Y),
    (Key::Right, Vec2::X),
];

/// The part of the board that is shown.
#[derive(Resource, Clone, Copy, Debug, PartialEq)]
#[resource(transient)]
pub struct Camera {
    /// The point of the board in the middle of the playfield, in cells.
    pub center: Vec2,
    /// The side of a cell, in playfield units.
    pub zoom: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            center: Vec2::splat(SIDE as f32 / 2.0),
            zoom: 4.0,
        }
    }
}

impl Camera {
    /// The whole width of the board fits.
    const MIN_ZOOM: f32 = FIELD.x / SIDE as f32;
    const MAX_ZOOM: f32 = 40.0;

    /// The cell under a point of the playfield.
    pub fn cell_at(self, point: Vec2) -> IVec2 {
        self.to_board(point).floor().as_ivec2()
    }

    /// The top left corner of a cell, on the playfield.
    pub fn corner_of(self, cell: IVec2) -> Vec2 {
        (cell.as_vec2() - self.center) * self.zoom + FIELD / 2.0
    }

    fn to_board(self, point: Vec2) -> Vec2 {
        self.center + (point - FIELD / 2.0) / self.zoom
    }

    /// Zooms, and keeps what is under `pivot` in its place.
    fn zoom_by(&mut self, factor: f32, pivot: Vec2) {
        let fixed = self.to_board(pivot);
        self.zoom = (self.zoom * factor).clamp(Self::MIN_ZOOM, Self::MAX_ZOOM);
        self.center += fixed - self.to_board(pivot);
    }
}

/// Moves the camera by the keys, the wheel and the right button.
#[derive(System, Debug, Default)]
#[system(step = ProcessIn, transient)]
#[resource(controls: &Controls, camera: &mut Camera)]
pub struct MoveCamera {
    /// Where the pointer was in the previous frame, if it was dragging the board.
    grip: Option<Vec2>,
}

impl Behavior for MoveCamera {
    fn update(&mut self, cx: &mut Context<Self>) {
        let (controls, camera) = (&*cx.res.controls, &mut *cx.res.camera);

        let held = DIRECTIONS.iter().filter(|&&(key, _)| controls.held(key));
        let direction: Vec2 = held.map(|(_, direction)| direction).sum();
        camera.center += direction * PAN_SPEED * cx.time.real_delta / camera.zoom;

        let grip = controls.pointer.filter(|_| controls.held(Key::RightClick));
        if let (Some(from), Some(to)) = (self.grip, grip) {
            camera.center += (from - to) / camera.zoom;
        }
        self.grip = grip;

        let pressed = |sign| controls.pressed(Key::Char(sign));
        let presses = f32::from(pressed('+') || pressed('=')) - f32::from(pressed('-'));
        camera.zoom_by(ZOOM_STEP.powf(presses), FIELD / 2.0);
        let pivot = controls.pointer.unwrap_or(FIELD / 2.0);
        camera.zoom_by(ZOOM_STEP.powf(controls.wheel), pivot);
    }
}
