//! The colours that a terminal can show.

use std::env;

use ratatui::style;

use crate::shell::Color;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Palette {
    /// Any 24-bit colour.
    Full,
    /// The 6 by 6 by 6 colour cube of a 256-colour terminal.
    Cube,
}

impl Palette {
    pub fn detect() -> Self {
        match env::var("COLORTERM").as_deref() {
            Ok("truecolor" | "24bit") => Self::Full,
            _ => Self::Cube,
        }
    }

    pub fn nearest(self, color: Color) -> style::Color {
        match self {
            Self::Full => color.rgb.into(),
            Self::Cube => {
                // The cube's levels are 0, 95, 135, 175, 215 and 255.
                let [red, green, blue] = color.rgb.map(|channel| match channel {
                    0..48 => 0,
                    48..115 => 1,
                    _ => (channel - 35) / 40,
                });
                style::Color::Indexed(16 + 36 * red + 6 * green + blue)
            }
        }
    }
}
