//! The Render systems. They read the game and fill the draw list, from the back to the front.

mod art;
mod backdrop;
mod banners;
mod boss_bar;
mod hud;
mod sprites;

pub use self::backdrop::Backdrop;
pub use self::banners::Banners;
pub use self::boss_bar::BossBar;
pub use self::hud::Hud;
pub use self::sprites::Sprites;
