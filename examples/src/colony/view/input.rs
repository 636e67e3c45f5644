//! Turns the keys and the pointer into [`Order`]s.

use ecs_core::prelude::*;
use ecs_core::{Current, Query, Setup, When};
use glam::Vec2;

use super::{Camera, FIELD};
use crate::colony::building::Blueprint;
use crate::colony::land::{self, Position};
use crate::colony::orders::{Order, tile_at};
use crate::colony::squads::Arms;
use crate::colony::states::{Play, Screen};
use crate::shell::{Controls, Key, KeyHelp};

/// The keys that the view understands.
pub const KEYS: &[KeyHelp] = &[
    KeyHelp::new("Click", "select/place"),
    KeyHelp::new("R", "rally"),
    KeyHelp::new("X", "cancel"),
    KeyHelp::new("Arrows/+/-", "look"),
    KeyHelp::new("P", "pause"),
];

pub const BUILD_KEYS: [(char, Blueprint); 3] = [
    ('1', Blueprint::Hut),
    ('2', Blueprint::Farm),
    ('3', Blueprint::Tower),
];
pub const ENLIST_KEYS: [(char, Arms); 2] = [('4', Arms::Spear), ('5', Arms::Bow)];
pub const DISMISS_KEY: char = '6';

/// What this player has picked. No other player and no save knows of it.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
#[resource(transient)]
pub enum Selection {
    /// A click selects.
    #[default]
    Nothing,
    /// Something to be told about.
    Entity(Entity),
    /// What the next click places.
    Blueprint(Blueprint),
}

pub fn plugin(setup: &mut Setup) {
    let playing = || When::state(Play::Running) | When::state(Play::Paused);
    setup
        .insert_resource(Selection::default())
        .add_system(switch_screens.in_step(Step::ProcessIn))
        .add_system(command.in_step(Step::ProcessIn).run_if(playing()))
        .add_system(point.in_step(Step::ProcessIn).run_if(playing()))
        .add_system(deselect.in_step(Step::Transform).on_exit(Screen::Game));
}

/// The point of the land that the player points at. With no pointer, it is the middle of the screen.
pub fn aim(controls: &Controls, camera: &Camera) -> Vec2 {
    camera.to_land(controls.pointer.unwrap_or(FIELD / 2.0))
}

fn switch_screens(controls: &Controls, play: &Current<Play>, mut commands: Commands) {
    let keys: &[(Key, Order)] = match play.get() {
        None => &[(Key::Enter, Order::Start), (Key::Click, Order::Start)],
        Some(Play::Running) => &[(Key::Char('p'), Order::Pause)],
        Some(Play::Paused) => &[
            (Key::Char('p'), Order::Resume),
            (Key::Char('m'), Order::Leave),
        ],
        Some(Play::Won | Play::Lost) => &[(Key::Enter, Order::Leave)],
    };
    if let Some(&(_, order)) = keys.iter().find(|&&(key, _)| controls.pressed(key)) {
        commands.queue_input(order);
    }
}

/// Gives orders to the village in the middle of the screen.
fn command(controls: &Controls, camera: &Camera, mut commands: Commands) {
    let village = tile_at(camera.center);
    for (key, arms) in ENLIST_KEYS {
        if controls.pressed(Key::Char(key)) {
            commands.queue_input(Order::Enlist(arms, village));
        }
    }
    if controls.pressed(Key::Char(DISMISS_KEY)) {
        commands.queue_input(Order::Dismiss(village));
    }
}

/// Selects, or gives orders about the place under the pointer.
fn point(
    controls: &Controls,
    camera: &Camera,
    selection: &mut Selection,
    places: Query<&Position>,
    mut commands: Commands,
) {
    let at = aim(controls, camera);
    let pressed = |keys: &[Key]| keys.iter().any(|&key| controls.pressed(key));
    for (key, blueprint) in BUILD_KEYS {
        if pressed(&[Key::Char(key)]) {
            *selection = Selection::Blueprint(blueprint);
        }
    }
    if pressed(&[Key::Click, Key::Space]) {
        *selection = if let Selection::Blueprint(blueprint) = *selection {
            commands.queue_input(Order::Build(blueprint, tile_at(at)));
            Selection::Nothing
        } else {
            // A figure stands above its position.
            let feet = at + Vec2::Y * 0.5;
            land::nearest(&places.index(), feet, 1.5, |it| Some(places.get(it)?.0))
                .map_or(Selection::Nothing, |(entity, _)| Selection::Entity(entity))
        };
    }
    if pressed(&[Key::RightClick, Key::Char('r')]) {
        commands.queue_input(Order::Rally(tile_at(at)));
    }
    if pressed(&[Key::Char('x')]) {
        if !matches!(selection, Selection::Blueprint(_)) {
            commands.queue_input(Order::Cancel(tile_at(at)));
        }
        *selection = Selection::Nothing;
    }
}

fn deselect(selection: &mut Selection) {
    *selection = Selection::Nothing;
}
