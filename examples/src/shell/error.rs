use std::{fmt, io};

/// Why a game could not start or go on.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The game's world reported a fault.
    World(ecs_core::Error),
    /// The game cannot go on, for a reason of its own.
    Game(Box<dyn std::error::Error + Send + Sync>),
    /// No window could be opened, for this reason.
    NoDisplay(String),
    /// The window failed after it had opened, for this reason.
    Window(String),
    /// The terminal front end was asked for, and there is no terminal.
    NoTerminal,
    /// A headless run was to end before the tick at which it starts.
    PastLastTick {
        /// The tick of the loaded save, or the one sought in a replay.
        tick: u64,
        /// The tick that was asked for.
        last_tick: u64,
    },
    /// A replay was given to the wrong game.
    OtherGame {
        /// The name of the game that recorded it.
        recorded: String,
    },
    /// The terminal or the standard output failed.
    Io(io::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::World(error) => error.fmt(f),
            Self::Game(error) => error.fmt(f),
            Self::NoDisplay(reason) => write!(f, "cannot open a window ({reason})"),
            Self::Window(reason) => write!(f, "the window failed ({reason}); try --terminal"),
            Self::NoTerminal => {
                f.write_str("--terminal needs a terminal on both input and output; try --headless")
            }
            Self::PastLastTick { tick, last_tick } => write!(
                f,
                "the game starts at tick {tick}, and the run ends at tick {last_tick}; raise --ticks"
            ),
            Self::OtherGame { recorded } => {
                let name: String = recorded.escape_debug().take(40).collect();
                write!(
                    f,
                    "this is a replay of {name}; run `{name} --replay` with it"
                )
            }
            Self::Io(error) => write!(f, "input or output failed: {error}"),
        }
    }
}

impl std::error::Error for Error {}

/// A recording that fails, as on a full disk, must not end the game. The shell shows why it did.
pub(crate) fn despite_recording(outcome: ecs_core::Result) -> ecs_core::Result {
    match outcome {
        Err(ecs_core::Error::RecordingStopped { .. }) => Ok(()),
        other => other,
    }
}

impl From<ecs_core::Error> for Error {
    fn from(error: ecs_core::Error) -> Self {
        Self::World(error)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}
