//! Brings a designer's edits into the running game.

use ecs_aspects::{Applied, Library, Watcher};
use ecs_core::{Error, Result, World};

use super::{Controls, Key, KeyHelp, Notice};

const TOGGLE: Key = Key::Function(6);
/// How much of the past is played again after an edit.
const SECONDS_AGAIN: f64 = 5.0;

/// A game's own demands on a library.
pub type Check = fn(&Library) -> Result;

#[derive(Debug)]
pub struct Reload {
    /// There is none if the aspects are in no files.
    watcher: Option<Watcher>,
    plays_again: bool,
    /// Whether the notice of a mistake is on show.
    has_failed: bool,
}

impl Reload {
    pub const KEY: KeyHelp = KeyHelp::new("F6", "replay edits");

    pub fn new(watcher: Option<Watcher>) -> Self {
        Self {
            watcher,
            plays_again: false,
            has_failed: false,
        }
    }

    /// Applies the files if they have been saved, and says how that went. Call it between frames.
    pub fn poll(&mut self, world: &mut World, check: Check) -> Option<Notice> {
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
        let library = self.watcher.as_mut()?.poll().transpose()?;
        let outcome = library.map_err(Error::from);
        let outcome = (outcome.and_then(|it| self.apply(world, &it, check))).transpose()?;
        self.has_failed = outcome.is_err();
        Some(match outcome {
            Ok(applied) => notice_of(&applied),
            // The designer is looking at the editor, and must still find this on coming back.
            Err(error) => Notice::problem(format!("Aspects not reloaded:\n{error}")).lasting(),
        })
    }

    /// Applies texts in place of the files, and says how that went if they are new.
    pub fn edit(
        &mut self,
        world: &mut World,
        files: &[(String, String)],
        check: Check,
    ) -> Result<Option<Notice>> {
        let applied = self.apply(world, &with_texts(world, files)?, check)?;
        Ok(applied.as_ref().map(notice_of))
    }

    fn apply(&self, world: &mut World, library: &Library, check: Check) -> Result<Option<Applied>> {
        check(library)?;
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

/// The world's library, with these names and texts in place of its files.
pub fn with_texts(world: &World, files: &[(String, String)]) -> Result<Library> {
    let library = world.resource::<Library>();
    let builder = library.map_or_else(Library::builder, |it| it.to_builder().without_files());
    let files = files.iter();
    Ok((files.fold(builder, |it, (name, text)| it.text(name, &**text))).build()?)
}

fn notice_of(applied: &Applied) -> Notice {
    match applied.skipped.first() {
        None => Notice::info(format!(
            "Aspects reloaded; entities updated: {}",
            applied.updated.len()
        )),
        Some((entity, error)) => Notice::problem(format!(
            "Aspects reloaded, but entity {entity} keeps old values: {error}"
        )),
    }
}

/// Why the player's keys do nothing, if that is so.
pub fn status(world: &World) -> Option<String> {
    let kept = world.history().filter(|_| world.is_playing_again())?;
    let left = (kept.end() - world.time().tick) as f64 / world.clock().tick_rate();
    Some(format!(">> Playing again with the edit, {left:.1} s left"))
}
