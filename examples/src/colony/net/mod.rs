//! One colony for many players: a server runs the rules, and its clients have only the view.
//!
//! Everybody gives orders to the same villages. A client has nothing of its own to predict, and
//! draws the others between the server's updates.

mod guest;
mod host;
mod report;
mod sight;

use std::time::{Duration, Instant};

use ecs_core::Current;
use ecs_net::Protocol;

pub use self::guest::join;
pub use self::host::serve;
use self::report::{Report, ReportAt};
use self::sight::Looking;
use super::building::{Building, Prices, Site};
use super::calendar::Calendar;
use super::combat::{Attacks, Health, Hurt, Weapon};
use super::gathering::{Load, Source};
use super::hunger::Hunger;
use super::jobs::{self, Errand, WorksOn};
use super::land::{Footprint, Land, Position};
use super::look::{Label, Look};
use super::orders::Order;
use super::raids::{Camp, Raider};
use super::referee::Tally;
use super::squads::MemberOf;
use super::states::{Hour, Play, Screen};
use super::village::{BelongsTo, News, Owns, Settler, Store, Village};
use super::walking::Legs;
use crate::shell::Error;

/// All that the view reads, and all that it says.
pub fn protocol() -> Protocol {
    Protocol::new("colony")
        .interpolated::<Position>(|from, to, alpha| Position(from.0.lerp(to.0, alpha)))
        .component::<Footprint>()
        .component::<Look>()
        .component::<Label>()
        .component::<Legs>()
        .component::<Village>()
        .component::<Store>()
        .component::<News>()
        .component::<Settler>()
        .component::<Hunger>()
        .component::<Source>()
        .component::<Load>()
        .component::<Site>()
        .component::<Building>()
        .component::<Health>()
        .component::<Hurt>()
        .component::<Weapon>()
        .component::<Raider>()
        .component::<Camp>()
        .component::<Errand>()
        .component::<jobs::Gathering>()
        .component::<jobs::Hauling>()
        .component::<jobs::Eating>()
        .component::<jobs::Sleeping>()
        .component::<jobs::Fetching>()
        .component::<jobs::Hammering>()
        .component::<jobs::Fighting>()
        .component::<jobs::Fleeing>()
        .relation::<BelongsTo>()
        .relation::<Owns>()
        .relation::<WorksOn>()
        .relation::<MemberOf>()
        .relation::<Attacks>()
        .resource::<Current<Screen>>()
        .resource::<Current<Play>>()
        .resource::<Current<Hour>>()
        .resource::<Land>()
        .resource::<Calendar>()
        .resource::<Prices>()
        .resource::<Tally>()
        .input::<Order>()
        .client_event::<Looking>()
        .client_event::<ReportAt>()
        .server_event::<Report>()
}

/// Real time, which the two sides share even where a headless run pretends another.
#[derive(Debug, Default)]
struct Stopwatch(Option<Instant>);

impl Stopwatch {
    /// How long a headless frame rests, since no display holds it up.
    const REST: Duration = Duration::from_millis(8);

    /// The time since the last call. The first starts the watch.
    fn lap(&mut self, is_headless: bool) -> Duration {
        if is_headless {
            std::thread::sleep(Self::REST);
        }
        let now = Instant::now();
        self.0
            .replace(now)
            .map_or(Duration::ZERO, |before| now - before)
    }
}

impl From<ecs_net::Error> for Error {
    fn from(error: ecs_net::Error) -> Self {
        match error {
            ecs_net::Error::World(error) => Self::World(error),
            other => Self::Game(other.into()),
        }
    }
}
