//! The colours of what surrounds the playfield.

use super::Color;

pub const MARGIN: Color = Color::hex(0x1a_1d_30);
pub const HELP_KEY: Color = Color::hex(0xd5_dd_f5);
pub const HELP_ACTION: Color = Color::hex(0x8f_9a_bf);
pub const PROBLEM: Color = Color::hex(0xff_9a_8a);
