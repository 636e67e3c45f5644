//! The keyboard and the pointer, the same in every front end.

use std::collections::BTreeSet;

use ecs_core::Resource;
use glam::Vec2;

/// A key or a button.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    /// The up arrow.
    Up,
    /// The down arrow.
    Down,
    /// The left arrow.
    Left,
    /// The right arrow.
    Right,
    /// The space bar.
    Space,
    /// The enter key.
    Enter,
    /// The backspace key.
    Backspace,
    /// A function key: 1 is F1.
    Function(u8),
    /// A letter in lower case, a digit or a sign.
    Char(char),
    /// The pointer's primary button.
    Click,
    /// The pointer's secondary button.
    RightClick,
}

/// What the player is doing in this frame: a resource that a front end fills and a ProcessIn
/// system turns into the game's own input.
#[derive(Resource, Clone, Debug, Default)]
#[resource(transient)]
pub struct Controls {
    held: BTreeSet<Key>,
    pressed: BTreeSet<Key>,
    /// Where the pointer is, in playfield units, if that is known.
    pub pointer: Option<Vec2>,
    /// How many notches the wheel has turned in this frame. Away from the player is positive.
    pub wheel: f32,
    /// Whether the front end can follow only one held key, as in most terminals.
    pub one_key_at_a_time: bool,
}

impl Controls {
    /// Whether `key` is down. A tap that began and ended within this frame counts.
    pub fn held(&self, key: Key) -> bool {
        self.held.contains(&key) || self.pressed(key)
    }

    /// Whether `key` went down in this frame.
    pub fn pressed(&self, key: Key) -> bool {
        self.pressed.contains(&key)
    }

    /// Records that `key` is down. Auto-repeat does not press it anew.
    pub fn press(&mut self, key: Key) {
        if self.held.insert(key) {
            self.pressed.insert(key);
        }
    }

    /// Records that `key` is up.
    pub fn release(&mut self, key: Key) {
        self.held.remove(&key);
    }

    /// Whether `key` went down in this frame. If so, nobody else finds that it did.
    pub(super) fn take_press(&mut self, key: Key) -> bool {
        self.pressed.remove(&key)
    }

    /// Lets go of everything. Releases are not reported once the focus is elsewhere.
    pub(super) fn release_all(&mut self) {
        self.held.clear();
    }

    pub(super) fn end_frame(&mut self) {
        self.pressed.clear();
        self.wheel = 0.0;
    }
}

/// One entry of the help line under the playfield.
#[derive(Clone, Copy, Debug)]
pub struct KeyHelp {
    /// The keys, as the player would name them.
    pub keys: &'static str,
    /// What they do.
    pub action: &'static str,
}

impl KeyHelp {
    /// The shell handles this key itself, in every game.
    pub(super) const QUIT: Self = Self::new("Q", "quit");

    /// Says that `keys` do `action`.
    pub const fn new(keys: &'static str, action: &'static str) -> Self {
        Self { keys, action }
    }
}
