//! The Render systems. They read the game and fill the draw list, from the back to the front.

mod court;
mod signs;

pub use self::court::{Court, Pieces};
pub use self::signs::Signs;
use super::Side;
use crate::shell::Color;

pub const NIGHT: Color = Color::hex(0x08_0a_1c);
const LINES: Color = Color::hex(0x39_42_78);
const GREY: Color = Color::hex(0x8f_9a_bf);
const YELLOW: Color = Color::hex(0xff_e1_5c);

const fn color_of(side: Side) -> Color {
    match side {
        Side::Left => Color::hex(0x4d_e8_ff),
        Side::Right => Color::hex(0xff_6b_b5),
    }
}
