//! Turns egui's events into [`Controls`].

use eframe::egui::{self, Event, MouseWheelUnit, PointerButton};
use glam::Vec2;

use crate::shell::draw::Viewport;
use crate::shell::{Controls, Key};

/// A touchpad scrolls by points.
const POINTS_PER_NOTCH: f32 = 40.0;

/// The input that goes to the inspector, and not to the game.
#[derive(Clone, Copy)]
pub struct Taken {
    pub keys: bool,
    pub clicks: bool,
}

/// Applies this frame's events. `ui` is the area that holds the playfield.
pub fn read(ui: &egui::Ui, viewport: Viewport, taken: Taken, controls: &mut Controls) {
    let over_playfield = ui.rect_contains_pointer(ui.max_rect());
    ui.input(|input| {
        for event in &input.events {
            let (key, pressed) = match *event {
                Event::Key { key, pressed, .. } => (translate(key), pressed && !taken.keys),
                Event::PointerButton {
                    button: PointerButton::Primary,
                    pressed,
                    ..
                } => (Some(Key::Click), pressed && over_playfield && !taken.clicks),
                Event::PointerButton {
                    button: PointerButton::Secondary,
                    pressed,
                    ..
                } => (Some(Key::RightClick), pressed && over_playfield),
                Event::MouseWheel { unit, delta, .. } if over_playfield => {
                    controls.wheel += match unit {
                        MouseWheelUnit::Point => delta.y / POINTS_PER_NOTCH,
                        MouseWheelUnit::Line | MouseWheelUnit::Page => delta.y,
                    };
                    continue;
                }
                Event::WindowFocused(false) => {
                    controls.release_all();
                    continue;
                }
                _ => continue,
            };
            match key {
                Some(key) if pressed => controls.press(key),
                Some(key) => controls.release(key),
                None => {}
            }
        }
        let pointer = input.pointer.latest_pos();
        let pointer = pointer.filter(|_| over_playfield || !taken.clicks);
        controls.pointer = pointer.map(|at| viewport.to_playfield(Vec2::new(at.x, at.y)));
    });
}

pub fn wants_to_quit(ui: &egui::Ui) -> bool {
    ui.input(|input| input.key_pressed(egui::Key::Q) || input.key_pressed(egui::Key::Escape))
}

fn translate(key: egui::Key) -> Option<Key> {
    Some(match key {
        egui::Key::ArrowUp => Key::Up,
        egui::Key::ArrowDown => Key::Down,
        egui::Key::ArrowLeft => Key::Left,
        egui::Key::ArrowRight => Key::Right,
        egui::Key::Space => Key::Space,
        egui::Key::Enter => Key::Enter,
        egui::Key::Backspace => Key::Backspace,
        // egui's symbol for this key is the typographic minus sign.
        egui::Key::Minus => Key::Char('-'),
        _ => match key.symbol_or_name().parse::<char>() {
            Ok(letter) => Key::Char(letter.to_ascii_lowercase()),
            Err(_) => Key::Function(key.name().strip_prefix('F')?.parse().ok()?),
        },
    })
}
