//! What all the games share: a window, a canvas, a terminal and a headless run.
//!
//! A game never sees the screen. The shell writes the [`Controls`] resource, updates the world and
//! paints the [`DrawList`] resource.

mod cells;
mod controls;
#[cfg(not(target_family = "wasm"))]
mod desktop;
mod draw;
mod driver;
mod error;
mod game;
mod headless;
pub(crate) mod hex;
mod mistake;
mod notice;
mod outcome;
mod playback;
mod quick_save;
mod reload;
mod setup;
#[cfg(not(target_family = "wasm"))]
mod terminal;
mod theme;
mod time_travel;
mod window;

pub use self::controls::{Controls, Key, KeyHelp};
#[cfg(not(target_family = "wasm"))]
pub use self::desktop::{FrontEnd, Options, play};
pub use self::draw::{Align, Color, DrawList};
pub use self::driver::Driver;
pub use self::error::Error;
pub(crate) use self::error::despite_recording;
pub use self::game::Game;
pub use self::headless::Run;
pub use self::mistake::Mistake;
pub use self::notice::Notice;
pub use self::outcome::Outcome;
pub use self::playback::Excerpt;
pub use self::quick_save::QuickSave;
pub use self::setup::Setup;
pub use self::window::Window;
