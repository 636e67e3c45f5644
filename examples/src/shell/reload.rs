//! Brings a designer's edits into the running game.

use ecs_aspects::{Applied, Library, Watcher};
use ecs_core::{Result, World};

use super::{Controls, Key, KeyHelp, Notice};

const TOGGLE: Key = Key::Function(6);
/// How much of the past is played again after an edit.
const SECONDS_AGAIN: f64 = 5.0;

#[derive(Debug)]
pub struct Reload {
    watcher: Watcher,
    /// The game's own demands on a library.
    check: fn(&Library) -> Result,
    plays_again: bool,
    /// Whether the notice of a mistake is on show.
    has_failed: bool,
}

impl Reload {
    pub const KEY: KeyHelp = KeyHelp::new("F6", "replay edits");

    pub fn new(watcher: Watcher, check: fn(&Library) -> Result) -> Self {
        Self {
            watcher,
            check,
            plays_again: false,
            has_failed: false,
        }
    }

    /// Applies the files if they have been saved, and says how that went. Call it between frames.
    pub fn poll(&mut self, world: &mut World) -> Option<Notice> {
        if world
            .resource()
            .is_some_and(|it: &Controls| it.pressed(TOGGLE))
        {
            self.plays_again = !self.plays_again;
            return Some(Notice::info(match self.plays_again {
                true => format!("After each edit, the last {SECONDS_AGAIN} s are played again"),
                false => "Edits apply from the present on".into(),
            }));
        }
        let outcome = self.apply(world).transpose()?;
        self.has_failed = outcome.is_err();
        let notice = match outcome {
            Ok(Applied {
                updated, skipped, ..
            }) => match skipped.first() {
                None => Notice::info(format!(
                    "Aspects reloaded; entities updated: {}",
                    updated.len()
                )),
                Some((entity, error)) => Notice::problem(format!(
                    "Aspects reloaded, but entity {entity} keeps old values: {error}"
                )),
            },
            // The designer is looking at the editor, and must still find this on coming back.
            Err(error) => Notice::problem(format!("Aspects not reloaded:\n{error}")).lasting(),
        };
        Some(notice)
    }

    fn apply(&mut self, world: &mut World) -> Result<Option<Applied>> {
        let Some(library) = self.watcher.poll()? else {
            return Ok(None);
        };
        (self.check)(&library)?;
        // The inspector applies what it writes.
        if world
            .resource()
            .is_some_and(|it: &Library| it.sources().eq(library.sources()))
        {
            return Ok(self.has_failed.then(Applied::default));
        }
        let Some(kept) = world.history().filter(|_| self.plays_again) else {
            return Ok(Some(library.apply(world)?));
        };
        let (first, last) = kept.into_inner();
        let ticks = (SECONDS_AGAIN * world.clock().tick_rate()) as u64;
        let start = last.saturating_sub(ticks).min(world.time().tick).max(first);
        world.play_again(start, |world| Ok(Some(library.apply(world)?)))
    }
}

/// Why the player's keys do nothing, if that is so.
pub fn status(world: &World) -> Option<String> {
    let kept = world.history().filter(|_| world.is_playing_again())?;
    let left = (kept.end() - world.time().tick) as f64 / world.clock().tick_rate();
    Some(format!(">> Playing again with the edit, {left:.1} s left"))
}
