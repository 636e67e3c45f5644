//! The menu, the pause and the end, and day and night.

use ecs_aspects::Library;
use ecs_core::{During, Result, Setup, State};

/// What is on the screen. Everything in a colony lasts only as long as its game.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Screen {
    /// Before a game.
    Menu,
    /// A game, running or not.
    Game,
}

/// How a game stands. There is none in the menu.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Play {
    /// Time passes.
    Running,
    /// Time stands still, and orders can still be given.
    Paused,
    /// The last night is over.
    Won,
    /// No hearth or no settler is left.
    Lost,
}

/// The time of day in a game.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hour {
    /// Settlers work.
    Day,
    /// Raiders come.
    Night,
}

pub fn types(setup: &mut Setup) -> Result {
    setup
        .add_state(Screen::Menu)
        .add_sub_state(Play::Running, [Screen::Game])
        .add_sub_state(Hour::Day, [Screen::Game]);
    Ok(Library::extend(setup, |it| {
        it.register::<During<Screen>>()
    })?)
}
