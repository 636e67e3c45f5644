//! The colours that a terminal can show.

use std::env;

use ratatui::style;

use crate::shell::Color;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Palette {
    /// Any 24-bit colour.
    Full,
    /// The colour cube and the greys of a 256-colour terminal.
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
        let brightest = color.rgb.into_iter().fold(0, u8::max);
        match self {
            Self::Full => color.rgb.into(),
            // The cube has nothing between black and 95, but the greys run from 8 in steps of 10.
            Self::Cube if (48..115).contains(&brightest) => {
                style::Color::Indexed(232 + (brightest - 28) / 10)
            }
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
