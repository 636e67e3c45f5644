//! The server. Whoever runs it in a window or a terminal plays too.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use ecs_core::Event;
use ecs_core::prelude::*;
use ecs_net::{ClientEvent, ClientId, Outbox, Server, ServerTransport};

use super::report::{Report, ReportAt};
use super::sight::{self, Cameras};
use super::{Stopwatch, protocol};
use crate::colony::{Simulation, assemble};
use crate::shell::{Driver, Error, Game, despite_recording};

const SEND_INTERVAL: Duration = Duration::from_millis(50);

/// Sets up a game that clients can [join](super::join). Its first tick waits for `players` of them.
pub fn serve(
    simulation: Simulation,
    transport: impl ServerTransport + 'static,
    players: usize,
    timeout: Duration,
) -> Result<Game, Error> {
    let mut server = Server::new(&protocol(), transport)?;
    server.set_timeout(timeout);
    server.set_interest(sight::choose);

    let mut game = assemble(simulation)?;
    game.world.insert_resource(Cameras::default());
    game.world.insert_resource(Requests::default());
    game.world
        .add_system(sight::hear_client.in_step(Step::ProcessIn))?;
    game.world
        .add_system(hear_request.in_step(Step::ProcessIn))?;
    Ok(game.with_driver(Host {
        server,
        awaited: players,
        last_tick: None,
        present: BTreeSet::new(),
        reported: BTreeSet::new(),
        stopwatch: Stopwatch::default(),
        since_send: Duration::ZERO,
        farewell: timeout,
        has_stopped: false,
    }))
}

/// The tick at which each headless client wants its report.
#[derive(Resource, Debug, Default)]
#[resource(transient)]
struct Requests(BTreeMap<ClientId, u64>);

fn hear_request(request: Event<ClientEvent<ReportAt>>, requests: &mut Requests) {
    requests.0.insert(request.client, request.event.0);
}

#[derive(Debug)]
struct Host {
    server: Server,
    /// How many clients the first tick waits for; none, once they have come.
    awaited: usize,
    /// That of a headless run.
    last_tick: Option<u64>,
    present: BTreeSet<ClientId>,
    /// Those who have had their report.
    reported: BTreeSet<ClientId>,
    stopwatch: Stopwatch,
    since_send: Duration,
    /// How much longer clients may take to leave, after the last tick.
    farewell: Duration,
    has_stopped: bool,
}

impl Driver for Host {
    fn frame(&mut self, world: &mut World, _: Duration) -> Result<(), Error> {
        let elapsed = self.stopwatch.lap(self.last_tick.is_some());
        self.server.receive(world, elapsed)?;
        self.take_attendance(world);
        self.report(world)?;

        let is_held = self.awaited > 0 || self.is_over(world);
        world.clock_mut().set_paused(is_held);
        let due = world.begin_frame(elapsed.as_secs_f64())?;
        world.run_step(Step::ProcessIn)?;
        for _ in 0..due {
            if is_held || self.is_over(world) {
                break;
            }
            match self.server.tick(world) {
                Err(ecs_net::Error::World(error)) => despite_recording(Err(error))?,
                outcome => outcome?,
            }
            self.report(world)?;
        }
        for step in [Step::ProcessOut, Step::Transform, Step::Render] {
            world.run_step(step)?;
        }

        self.since_send += elapsed;
        if self.since_send >= SEND_INTERVAL {
            self.since_send = (self.since_send - SEND_INTERVAL).min(SEND_INTERVAL / 2);
            self.server.send(world)?;
        }
        if self.awaited == 0 && self.is_over(world) {
            self.farewell = self.farewell.saturating_sub(elapsed);
            self.has_stopped = self.present.is_empty() || self.farewell.is_zero();
        }
        Ok(())
    }

    fn stop_at(&mut self, last_tick: u64) {
        self.last_tick = Some(last_tick);
    }

    fn has_stopped(&self) -> bool {
        self.has_stopped
    }

    fn status(&self) -> Option<String> {
        let (present, awaited) = (self.present.len(), self.awaited);
        (awaited > 0).then(|| format!("Waiting for players: {present} of {awaited}"))
    }
}

impl Host {
    fn is_over(&self, world: &World) -> bool {
        self.last_tick.is_some_and(|last| last <= world.time().tick)
    }

    fn take_attendance(&mut self, world: &mut World) {
        // Where there is a picture, a line would spoil the terminal's.
        let is_headless = self.last_tick.is_some();
        for departure in self.server.departures() {
            self.present.remove(&departure.client);
            self.reported.remove(&departure.client);
            if is_headless {
                eprintln!("{departure}");
            }
        }
        for client in self.server.clients() {
            if self.present.insert(client) && is_headless {
                eprintln!("{client} has joined");
            }
        }
        if self.present.len() >= self.awaited {
            self.awaited = 0;
        }
        if let Some(Cameras(cameras)) = world.resource_mut() {
            cameras.retain(|client, _| self.present.contains(client));
        }
        if let Some(Requests(requests)) = world.resource_mut() {
            requests.retain(|client, _| self.present.contains(client));
        }
    }

    /// Sends the reports that are due, at once, so that they come with the state of their tick.
    fn report(&mut self, world: &mut World) -> Result<(), Error> {
        let (tick, is_over) = (world.time().tick, self.is_over(world));
        let wanted = |client: &ClientId| world.resource::<Requests>()?.0.get(client);
        let is_due = |client: &_| is_over || wanted(client).is_some_and(|&it| it <= tick);
        let due: Vec<_> = self
            .present
            .difference(&self.reported)
            .filter(|it| is_due(it))
            .copied()
            .collect();
        if due.is_empty() || self.awaited > 0 {
            return Ok(());
        }
        let report = Report::of(world)?;
        if let Some(outbox) = world.resource_mut::<Outbox>() {
            due.iter()
                .for_each(|&client| outbox.send_to(client, report.clone()));
        }
        self.reported.extend(due);
        Ok(self.server.send(world)?)
    }
}
