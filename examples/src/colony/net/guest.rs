//! A client: the view, on a copy of the server's colony.

use std::cmp::Ordering;
use std::time::Duration;

use ecs_core::prelude::*;
use ecs_core::{Event, Ids};
use ecs_net::{Client, ClientTransport, Outbox};

use super::report::{Report, ReportAt};
use super::sight::{self, Told};
use super::{Stopwatch, protocol};
use crate::colony::view::{KEYS, view};
use crate::shell::{Driver, Error, Game, Outcome};

const TELL_SERVER: &str = "tell the server where the camera is";

/// Sets up a game that shows a [server](super::serve)'s colony, and sends it the player's orders.
pub fn join(transport: impl ClientTransport + 'static, timeout: Duration) -> Result<Game, Error> {
    let server = transport.server();
    let mut client = Client::new(&protocol(), transport)?;
    client.set_timeout(timeout);

    let mut world = World::new();
    world.set_ids(Ids::ByKind);
    world.add_plugin(view)?;
    world.insert_resource(Told::default());
    world.add_system(
        sight::tell_server
            .in_step(Step::ProcessOut)
            .named(TELL_SERVER),
    )?;
    world.add_system(hear_report.in_step(Step::ProcessIn))?;
    let (stopwatch, last_tick, outcome) = Default::default();
    Ok(Game::new("Colony", KEYS, world).with_driver(Guest {
        client,
        server,
        stopwatch,
        last_tick,
        outcome,
    }))
}

#[derive(Resource, Debug)]
#[resource(transient)]
struct Heard(Report);

fn hear_report(report: Event<Report>, mut commands: Commands) {
    commands.insert_resource(Heard(report.clone()));
}

#[derive(Debug)]
struct Guest {
    client: Client,
    server: String,
    stopwatch: Stopwatch,
    /// That of a headless run.
    last_tick: Option<u64>,
    outcome: Option<Outcome>,
}

impl Driver for Guest {
    fn frame(&mut self, world: &mut World, _: Duration) -> Result<(), Error> {
        if let Some(tick) = self.last_tick
            && world.is_system_enabled(TELL_SERVER)
        {
            // It has no camera, and so gets the whole colony.
            world.disable_system(TELL_SERVER)?;
            let mut outbox = Outbox::default();
            outbox.send_to_server(ReportAt(tick));
            world.insert_resource(outbox);
        }
        let elapsed = self.stopwatch.lap(self.last_tick.is_some());
        let updated = self.client.update(world, elapsed);
        match world.remove_resource() {
            Some(Heard(report)) => self.finish(world, report),
            None => Ok(updated?),
        }
    }

    fn stop_at(&mut self, last_tick: u64) {
        self.last_tick = Some(last_tick);
    }

    fn has_stopped(&self) -> bool {
        self.outcome.is_some()
    }

    fn status(&self) -> Option<String> {
        match self.client.server_tick() {
            None => Some(format!("Connecting to {}", self.server)),
            Some(0) => Some("Waiting for the other players".into()),
            Some(_) => None,
        }
    }

    fn outcome(&self) -> Option<Outcome> {
        self.outcome.clone()
    }
}

impl Guest {
    fn finish(&mut self, world: &mut World, report: Report) -> Result<(), Error> {
        let (server, tick) = (&self.server, report.outcome.tick);
        let last_tick = self.last_tick.unwrap_or(u64::MAX);
        let problem = match tick.cmp(&last_tick) {
            Ordering::Greater => return Err(Error::PastLastTick { tick, last_tick }),
            Ordering::Less => format!("the server at {server} has ended the game at tick {tick}"),
            // A server that plays on may have sent a later tick already.
            Ordering::Equal if world.time().tick == tick && !report.fits(world)? => {
                format!("at tick {tick}, this colony differs from that of the server at {server}")
            }
            Ordering::Equal => {
                self.outcome = Some(report.outcome);
                return Ok(());
            }
        };
        Err(Error::Game(problem.into()))
    }
}
