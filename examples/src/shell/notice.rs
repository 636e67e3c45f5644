use std::fmt::Display;
use std::time::Duration;

use super::{Color, theme};

/// A message to the player, which a front end shows over the playfield for a while.
#[derive(Clone, Debug)]
pub struct Notice {
    text: String,
    pub(super) color: Color,
    time_left: Duration,
}

impl Notice {
    /// What is going on in this frame.
    pub fn status(text: impl Display) -> Self {
        Self::new(text, theme::HELP_KEY, Duration::ZERO)
    }

    /// What has just happened.
    pub fn info(text: impl Display) -> Self {
        Self::new(text, theme::HELP_KEY, Duration::from_secs(2))
    }

    /// What has gone wrong. It stays long enough to be read.
    pub fn problem(text: impl Display) -> Self {
        Self::new(text, theme::PROBLEM, Duration::from_secs(10))
    }

    /// Keeps it on show until another takes its place.
    #[must_use]
    pub fn lasting(self) -> Self {
        let time_left = Duration::MAX;
        Self { time_left, ..self }
    }

    fn new(text: impl Display, color: Color, time_left: Duration) -> Self {
        // A file's name or contents must not reach a terminal as commands.
        let is_command = |letter: char| letter.is_control() && letter != '\n';
        Self {
            text: text.to_string().replace(is_command, "\u{fffd}"),
            color,
            time_left,
        }
    }

    /// The message, which may have several lines.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The notice after `elapsed`, unless its time is up.
    pub(super) fn aged(self, elapsed: Duration) -> Option<Self> {
        let time_left = self.time_left.checked_sub(elapsed)?;
        Some(Self { time_left, ..self })
    }
}
