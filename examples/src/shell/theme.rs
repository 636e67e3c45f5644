//! The colours of what surrounds the playfield.

use super::Color;

pub const MARGIN: Color = Color::hex(0x1a_1d_30);
pub const HELP_KEY: Color = Color::hex(0xd5_dd_f5);
pub const HELP_ACTION: Color = Color::hex(0x8f_9a_bf);
pub const PROBLEM: Color = Color::hex(0xff_9a_8a);

// The inspector.
pub const PANEL: Color = Color::hex(0x15_18_27);
pub const FIELD: Color = Color::hex(0x0b_0d_18);
pub const BUTTON: Color = Color::hex(0x30_36_52);
pub const SELECTION: Color = Color::hex(0xff_e0_66);
