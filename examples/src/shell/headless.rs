//! A bounded run with no picture, as fast as the machine goes.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use super::{Error, Game};

/// The length and the frame rate of a headless run.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    /// The run stops after exactly this tick, even in the middle of a frame.
    pub last_tick: u64,
    /// The time that each frame pretends to take.
    pub frame: Duration,
}

impl Default for Run {
    /// A minute, at sixty frames a second.
    fn default() -> Self {
        Self {
            last_tick: 3600,
            frame: Duration::from_secs_f64(1.0 / 60.0),
        }
    }
}

pub fn play(game: &mut Game, run: Run) -> Result<(), Error> {
    let (tick, last_tick) = (game.tick(), run.last_tick);
    if tick > last_tick {
        return Err(Error::PastLastTick { tick, last_tick });
    }
    game.set_autopilot(true)?;
    // The result must not depend on when a file is saved.
    game.reload = None;
    // Nobody is there to rewind, or to resume a game that was saved at a standstill.
    game.world.stop_history();
    let clock = game.world.clock_mut();
    clock.set_time_scale(1.0)?;
    clock.set_paused(false);
    game.stop_at(last_tick);

    let mut progress = Progress::new(run.last_tick);
    while game.tick() < last_tick || !game.has_stopped() {
        game.frame(run.frame)?;
        progress.show(game.tick());
    }
    drop(progress);
    // The pause only marked the end, and does not belong in a save.
    game.world.clock_mut().set_paused(false);

    let (tick, entities, checksum) = (game.tick(), game.world.len(), game.world.checksum()?);
    let mut stdout = io::stdout();
    if let Some(summary) = game.summary {
        writeln!(stdout, "{}", summary(&game.world))?;
    }
    writeln!(
        stdout,
        "tick={tick} entities={entities} checksum={checksum:016x}"
    )?;
    Ok(())
}

/// A line on a terminal that appears once a run takes a while, and is wiped when dropped.
struct Progress {
    last_tick: u64,
    /// When to write next, or `None` if nobody is watching.
    due: Option<Instant>,
    width: usize,
}

impl Progress {
    const INTERVAL: Duration = Duration::from_millis(250);

    fn new(last_tick: u64) -> Self {
        let due = io::stderr()
            .is_terminal()
            .then(|| Instant::now() + Self::INTERVAL);
        Self {
            last_tick,
            due,
            width: 0,
        }
    }

    fn show(&mut self, tick: u64) {
        if self.due.is_some_and(|due| due <= Instant::now()) {
            let percent = 100.0 * tick as f64 / self.last_tick as f64;
            let line = format!("tick {tick} of {} ({percent:.0}%)", self.last_tick);
            eprint!("\r{line}");
            self.width = line.len();
            self.due = Some(Instant::now() + Self::INTERVAL);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.width > 0 {
            eprint!("\r{:1$}\r", "", self.width);
        }
    }
}
