//! What all the games share: a window, a terminal and a headless run.
//!
//! A game never sees the screen. The shell writes the [`Controls`] resource, updates the world and
//! paints the [`DrawList`] resource.

mod controls;
mod draw;
mod error;
mod game;
mod headless;
mod terminal;
mod theme;
mod window;

use std::io::{self, IsTerminal};

pub use self::controls::{Controls, Key, KeyHelp};
pub use self::draw::{Align, Color, DrawList};
pub use self::error::Error;
pub use self::game::Game;
pub use self::headless::Run;

/// A front end that can be asked for in place of the window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrontEnd {
    /// Braille graphics in the terminal.
    Terminal,
    /// No picture: the autopilot plays, and the outcome is printed.
    Headless,
}

/// Plays `game` to its end on the `chosen` front end, or else on the best one that works: a
/// window, the terminal, or a headless `run`.
pub fn play(game: &mut Game, chosen: Option<FrontEnd>, run: Run) -> Result<(), Error> {
    let has_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
    match chosen {
        Some(FrontEnd::Headless) => headless::play(game, run),
        Some(FrontEnd::Terminal) if has_terminal => terminal::play(game),
        Some(FrontEnd::Terminal) => Err(Error::NoTerminal),
        None => match window::play(game) {
            Err(no_display @ Error::NoDisplay(_)) if has_terminal => {
                eprintln!("{no_display}; playing in the terminal");
                terminal::play(game)
            }
            Err(no_display @ Error::NoDisplay(_)) => {
                eprintln!("{no_display}, and there is no terminal; the autopilot plays");
                headless::play(game, run)
            }
            outcome => outcome,
        },
    }
}
