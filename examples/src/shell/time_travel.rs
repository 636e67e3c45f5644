//! The keys that rewind, quick-save and quick-load.

use std::path::PathBuf;
use std::time::Duration;

use ecs_core::{Result, Step};

use super::{Game, Key, KeyHelp, Notice, QuickSave};

pub const REWIND: Key = Key::Backspace;
const QUICK_SAVE: Key = Key::Function(5);
const QUICK_LOAD: Key = Key::Function(9);

/// How many seconds of the game one second of rewinding undoes.
const REWIND_SPEED: f64 = 2.0;

#[derive(Debug)]
pub struct TimeTravel {
    pub quick_save: Box<dyn QuickSave>,
    /// The fraction of a tick that short frames have yet to rewind.
    backlog: f64,
}

impl TimeTravel {
    pub const KEYS: [KeyHelp; 2] = [
        KeyHelp::new("Backspace", "rewind"),
        KeyHelp::new("F5/F9", "save/load"),
    ];

    pub fn new(quick_save: PathBuf) -> Self {
        Self {
            quick_save: Box::new(quick_save),
            backlog: 0.0,
        }
    }

    /// Returns whether this frame went backwards, and is drawn already.
    pub fn obey_keys(&mut self, game: &mut Game, elapsed: Duration) -> Result<bool> {
        let controls = game.controls()?;
        let (save, load) = (controls.pressed(QUICK_SAVE), controls.pressed(QUICK_LOAD));
        let rewind = controls.held(REWIND);

        // A save that fails is worth a message, and not the end of the game.
        if save {
            let saved = self.save(game);
            game.show(saved.unwrap_or_else(Notice::problem));
        } else if load {
            let loaded = self.load(game);
            game.show(loaded.unwrap_or_else(Notice::problem));
        }
        if rewind {
            self.rewind(game, elapsed)?;
        }
        Ok(rewind)
    }

    fn save(&self, game: &mut Game) -> Result<Notice> {
        self.quick_save.write(&mut game.world)?;
        Ok(Notice::info(format!(
            "Saved to {}",
            self.quick_save.place()
        )))
    }

    fn load(&self, game: &mut Game) -> Result<Notice> {
        let Some(save) = self.quick_save.read()? else {
            return Ok(Notice::info("Nothing is saved yet. F5 saves."));
        };
        game.go_on_from(&save)?;
        Ok(Notice::info(format!("Loaded {}", self.quick_save.place())))
    }

    fn rewind(&mut self, game: &mut Game, elapsed: Duration) -> Result {
        let (now, tick_rate) = (game.tick(), game.world.clock().tick_rate());
        let oldest = game.world.history().map_or(now, |kept| *kept.start());
        let ticks = self.backlog + elapsed.as_secs_f64() * tick_rate * REWIND_SPEED;
        self.backlog = ticks.fract();

        let target = now.saturating_sub(ticks as u64).max(oldest);
        if target < now {
            game.world.rewind_to(target)?;
        }
        game.show(Notice::status(match target - oldest {
            0 => "<< No further back".into(),
            left => format!("<< Rewinding, {:.1} s left", left as f64 / tick_rate),
        }));

        // Without ProcessIn, so that keys pressed on the way back do not pile up as input.
        game.world.begin_frame(0.0)?;
        [Step::ProcessOut, Step::Transform, Step::Render]
            .into_iter()
            .try_for_each(|step| game.world.run_step(step))
    }
}
