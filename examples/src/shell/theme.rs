//! The colours of what surrounds the playfield.

use super::Color;

pub const MARGIN: Color = Color::hex(0x00_00_00);
pub const HELP_KEY: Color = Color::hex(0xd5_dd_f5);
pub const HELP_ACTION: Color = Color::hex(0x7f_89_ab);
