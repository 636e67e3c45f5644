//! Plays a game as a process of its own, in the best front end that works.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use super::{Error, Excerpt, Game, Run, terminal, window};

/// A front end that can be asked for in place of the window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrontEnd {
    /// Braille graphics in the terminal.
    Terminal,
    /// No picture: the autopilot plays, and the outcome is printed.
    Headless,
}

/// How to play a game, whichever it is.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Without one, the best that works: a window, the terminal, or a headless run.
    pub front_end: Option<FrontEnd>,
    /// The length and the frame rate, if the run is headless.
    pub run: Run,
    /// Whether the autopilot plays. In a headless run it always does.
    pub autopilot: bool,
    /// Whether a window starts with the inspector open.
    pub inspect: bool,
    /// The number of threads, if not the game's own choice.
    pub threads: Option<usize>,
    /// A save to start from.
    pub load: Option<PathBuf>,
    /// Where to save at the end.
    pub save: Option<PathBuf>,
    /// Where to write a replay of the run.
    pub record: Option<PathBuf>,
    /// A replay to watch, in place of playing.
    pub replay: Option<Excerpt>,
    /// Whether every tick is rolled back, run again and compared.
    pub sync_test: bool,
}

/// Plays `game` to its end.
pub fn play(game: &mut Game, options: &Options) -> Result<(), Error> {
    if let Some(threads) = options.threads {
        game.world.set_threads(threads)?;
    }
    if options.autopilot || options.front_end == Some(FrontEnd::Headless) {
        game.set_autopilot(true)?;
    }
    if let Some(path) = &options.load {
        game.load(path)?;
    }
    if let Some(excerpt) = &options.replay {
        game.watch(excerpt)?;
    }
    game.world.set_sync_test(options.sync_test)?;
    if let Some(path) = &options.record {
        game.record(path)?;
    }

    let played = present(game, options);
    // A run that has failed is the one most worth replaying.
    let recorded = game.finish_recording();
    played?;

    if let Some(path) = &options.save {
        game.save(path)?;
    }
    let difference = game.playback.as_mut().and_then(|it| it.difference.take());
    Ok(difference.map_or(recorded, Err)?)
}

fn present(game: &mut Game, options: &Options) -> Result<(), Error> {
    let run = options.run;
    let has_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
    match options.front_end {
        Some(FrontEnd::Headless) => play_headless(game, run),
        Some(FrontEnd::Terminal) if has_terminal => terminal::play(game),
        Some(FrontEnd::Terminal) => Err(Error::NoTerminal),
        None => match window::native::play(game, options.inspect) {
            Err(no_display @ Error::NoDisplay(_)) if has_terminal => {
                eprintln!("{no_display}; playing in the terminal");
                terminal::play(game)
            }
            Err(no_display @ Error::NoDisplay(_)) => {
                let player = if options.replay.is_some() {
                    "replay"
                } else {
                    "autopilot"
                };
                eprintln!("{no_display}, and there is no terminal; the {player} plays");
                play_headless(game, run)
            }
            outcome => outcome,
        },
    }
}

fn play_headless(game: &mut Game, run: Run) -> Result<(), Error> {
    Ok(writeln!(io::stdout(), "{}", run.play(game)?)?)
}
