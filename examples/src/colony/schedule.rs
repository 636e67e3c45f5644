//! The order of a tick. Each part puts its systems into these sets, and knows nothing of the others'.

use ecs_core::{Setup, SystemSet};

use super::states::Play;

/// The players and the autopilot have their say, also in the menu and in a pause.
pub const ORDERS: SystemSet = SystemSet::new("orders");

/// All that takes time in the game. A pause stops it, and so does the end.
const LIFE: SystemSet = SystemSet::new("life");
/// Idle settlers are offered jobs. Whoever takes one is no longer idle for the next system.
const CHOOSING: SystemSet = SystemSet::new("choosing");
pub const DUTY: SystemSet = SystemSet::new("duty");
pub const HAULING: SystemSet = SystemSet::new("hauling");
pub const MEALS: SystemSet = SystemSet::new("meals");
pub const REST: SystemSet = SystemSet::new("rest");
pub const BUILDING: SystemSet = SystemSet::new("building");
pub const GATHERING: SystemSet = SystemSet::new("gathering");
pub const LEISURE: SystemSet = SystemSet::new("leisure");
/// Everybody works or fights, and decides where to go.
pub const ACTING: SystemSet = SystemSet::new("acting");
pub const MOVING: SystemSet = SystemSet::new("moving");
/// What happens by itself: plants grow, hunger too, and night falls.
pub const NATURE: SystemSet = SystemSet::new("nature");
/// The dead are taken away, and the game may end.
pub const RECKONING: SystemSet = SystemSet::new("reckoning");

pub fn sets(setup: &mut Setup) {
    let life = LIFE.in_turn([CHOOSING, ACTING, MOVING, NATURE, RECKONING]);
    let choosing = CHOOSING.in_turn([DUTY, HAULING, MEALS, REST, BUILDING, GATHERING, LEISURE]);
    setup
        .configure_set(life.after(ORDERS).run_if(Play::Running))
        .configure_set(choosing);
}
