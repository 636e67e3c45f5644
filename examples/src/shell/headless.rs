//! A bounded run with no picture, as fast as the machine goes.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use ecs_core::{Replay, World};

use super::{Error, Game, Outcome};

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

impl Run {
    /// Has the autopilot, or the replay that is being watched, play to the end.
    pub fn play(self, game: &mut Game) -> Result<Outcome, Error> {
        let last_tick = (game.playback.as_ref()).map_or(self.last_tick, |it| it.last_tick);
        let tick = game.tick();
        if tick > last_tick {
            return Err(Error::PastLastTick { tick, last_tick });
        }
        match &mut game.playback {
            Some(playback) => play_back(&mut playback.replay, &mut game.world, last_tick)?,
            None => play_by_autopilot(game, self)?,
        }
        Ok(game.outcome()?)
    }
}

fn play_by_autopilot(game: &mut Game, run: Run) -> Result<(), Error> {
    let last_tick = run.last_tick;
    game.set_autopilot(true)?;
    // The result must not depend on when a file is saved.
    game.reload = None;
    // Nobody is there to rewind, or to resume a game that was saved at a standstill.
    game.world.stop_history();
    let clock = game.world.clock_mut();
    clock.set_time_scale(1.0)?;
    clock.set_paused(false);
    game.stop_at(last_tick);

    let mut progress = Progress::new(last_tick);
    while game.tick() < last_tick || !game.has_stopped() {
        game.frame(run.frame)?;
        if let Some(failure) = game.recording_failure() {
            return Err(failure.clone().into());
        }
        progress.show(game.tick());
    }
    // The pause only marked the end, and does not belong in a save.
    game.world.clock_mut().set_paused(false);
    Ok(())
}

fn play_back(replay: &mut Replay, world: &mut World, last_tick: u64) -> Result<(), Error> {
    let (end, checked) = (*replay.ticks().end(), replay.last_checked_tick());
    if !replay.is_finished() {
        eprintln!(
            "the recording was cut short at tick {end}; its last checksum is of tick {checked}"
        );
    }
    let mut progress = Progress::new(last_tick);
    // A tick that the replay lacks is refused at once.
    while world.time().tick < last_tick && last_tick <= end {
        replay.play_to(world, world.time().tick + 1)?;
        progress.show(world.time().tick);
    }
    Ok(replay.play_to(world, last_tick)?)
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
