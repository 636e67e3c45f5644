//! Watching a replay in place of playing.

use std::path::PathBuf;
use std::time::Duration;

use ecs_core::{Replay, World};

use super::{Controls, Error, Key, KeyHelp, Notice, Setup};

const BACK: Key = Key::Char(',');
const AHEAD: Key = Key::Char('.');
const PAUSE: Key = Key::Char('p');
const SEEK_SECONDS: f64 = 10.0;

/// Gives a world what a recorded run had.
pub type Prepare = fn(&mut World, &Setup) -> ecs_core::Result;

/// A replay, and the part of it to play.
#[derive(Clone, Debug, Default)]
pub struct Excerpt {
    /// The replay.
    pub file: PathBuf,
    /// The tick to start from, if not its first.
    pub first_tick: Option<u64>,
    /// The tick at which a headless run stops, if not its last.
    pub last_tick: Option<u64>,
}

#[derive(Debug)]
pub struct Playback {
    pub replay: Replay,
    pub last_tick: u64,
    /// The first that was shown.
    pub difference: Option<ecs_core::Error>,
}

impl Playback {
    pub const KEYS: &[KeyHelp] = &[
        KeyHelp::new("Comma/Period", "10 s back/ahead"),
        KeyHelp::new("P", "pause"),
    ];

    /// Puts the world at the start of the excerpt.
    pub fn start(
        excerpt: &Excerpt,
        game: &str,
        prepare: Prepare,
        world: &mut World,
    ) -> Result<Self, Error> {
        let replay = Replay::read(&excerpt.file)?;
        let recorded = Setup::from_bytes(replay.setup())?.game;
        if recorded != game {
            return Err(Error::OtherGame { recorded });
        }
        let (first, last) = replay.ticks().into_inner();
        let mut playback = Self {
            replay: replay.on_setup(move |world, it| prepare(world, &Setup::from_bytes(it)?)),
            last_tick: excerpt.last_tick.unwrap_or(last),
            difference: None,
        };
        (playback.replay).seek(world, excerpt.first_tick.unwrap_or(first))?;
        Ok(playback)
    }

    /// Runs a frame. A difference is no reason to stop watching: it pauses, and gives a notice.
    pub fn frame(
        &mut self,
        world: &mut World,
        elapsed: Duration,
    ) -> ecs_core::Result<Option<Notice>> {
        let sought = self.obey_keys(world);
        let played = self.replay.update(world, elapsed.as_secs_f64());
        match sought.and(played) {
            Err(difference @ ecs_core::Error::ReplayDiffers { .. }) => {
                if self.difference.is_none() {
                    world.clock_mut().set_paused(true);
                }
                let first = self.difference.get_or_insert(difference);
                Ok(Some(Notice::problem(first)))
            }
            other => other.map(|()| None),
        }
    }

    fn obey_keys(&mut self, world: &mut World) -> ecs_core::Result {
        // A game's own pause may be an order, and a replay takes none.
        if (world.resource_mut()).is_some_and(|it: &mut Controls| it.take_press(PAUSE)) {
            let paused = world.clock().is_paused();
            world.clock_mut().set_paused(!paused);
        }
        let pressed = |key| (world.resource()).is_some_and(|it: &Controls| it.pressed(key));
        let (now, (first, last)) = (world.time().tick, self.replay.ticks().into_inner());
        let leap = (SEEK_SECONDS * world.clock().tick_rate()) as u64;
        if pressed(BACK) {
            // It was the end that paused it.
            if now == last {
                world.clock_mut().set_paused(false);
            }
            self.replay
                .seek(world, now.saturating_sub(leap).clamp(first, last))
        } else if pressed(AHEAD) {
            self.replay.play_to(world, (now + leap).clamp(first, last))
        } else {
            Ok(())
        }
    }

    /// Such as "Replay 0:12 of 1:00".
    pub fn status(&self, world: &World) -> String {
        let [now, end] = [world.time().tick, *self.replay.ticks().end()].map(|tick| {
            let seconds = (tick as f64 / world.clock().tick_rate()) as u64;
            format!("{}:{:02}", seconds / 60, seconds % 60)
        });
        let cut = if self.replay.is_finished() {
            ""
        } else {
            ", cut short"
        };
        format!("Replay {now} of {end}{cut}")
    }
}
