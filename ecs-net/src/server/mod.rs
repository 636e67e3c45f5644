//! The server: it takes in input, runs the ticks, and sends updates.

mod allowance;
mod departure;
mod interest;
mod ledger;
mod peer;
mod roster;

use std::fmt;
use std::time::Duration;

use ecs_core::{Entity, MaybeDisabled, Step, World};

pub use self::departure::{Departure, Reason};
pub use self::interest::Interest;
use self::ledger::Workspace;
use self::peer::{Peer, Phase};
use self::roster::Roster;
use crate::connection::DEFAULT_TIMEOUT;
use crate::delta::{Table, Watchers};
use crate::error::{FirstError, Result, in_range};
use crate::game::{ClientId, ControlledBy, Outbox, Presence, Recipient};
use crate::message::{Item, MAX_SERVER_EVENT};
use crate::protocol::Protocol;
use crate::schema::Schema;
use crate::transport::{Incoming, ServerTransport};

type Choose = Box<dyn FnMut(&World, ClientId, &mut Interest<'_>) + Send>;

/// Serves one world to its [`Client`](crate::Client)s. Dropping it ends their connections.
pub struct Server {
    schema: Schema,
    transport: Box<dyn ServerTransport>,
    roster: Roster,
    table: Table,
    watchers: Watchers,
    workspace: Workspace,
    interest: Choose,
    send_rate: f64,
    /// The fraction of the time between two sends that has passed.
    send_progress: f64,
    budget: Option<f64>,
    timeout: Duration,
}

impl Server {
    /// A server that shows every client every entity, 20 times a second and with no budget.
    ///
    /// # Errors
    /// If two of the protocol's types share a name.
    pub fn new(protocol: &Protocol, transport: impl ServerTransport + 'static) -> Result<Self> {
        let schema = Schema::new(protocol)?;
        Ok(Self {
            table: Table::new(),
            watchers: Watchers::new(&schema.columns),
            schema,
            transport: Box::new(transport),
            roster: Roster::default(),
            workspace: Workspace::default(),
            interest: Box::new(|_, _, interest| interest.show_all()),
            send_rate: 20.0,
            send_progress: 0.0,
            budget: None,
            timeout: DEFAULT_TIMEOUT,
        })
    }

    /// Has `choose` list what a client may see, for each client in each send. No other entity is sent to
    /// it, except those that it [controls](ControlledBy). One that is no longer listed is despawned there.
    pub fn set_interest(
        &mut self,
        choose: impl FnMut(&World, ClientId, &mut Interest<'_>) + Send + 'static,
    ) {
        self.interest = Box::new(choose);
    }

    /// Sets how many times a second [`update`](Self::update) sends.
    ///
    /// # Errors
    /// Unless it is from 1 to 240.
    pub fn set_send_rate(&mut self, hertz: f64) -> Result {
        self.send_rate = in_range("the send rate", hertz, 1.0..=240.0)?;
        Ok(())
    }

    /// Limits each client's updates to so many bytes a second on average, with their packets' headers.
    /// Entities then wait by their [priority](Interest::show_with_priority).
    ///
    /// # Errors
    /// If it is under 1,000.
    pub fn set_budget(&mut self, bytes_per_second: Option<u32>) -> Result {
        let check = |bytes: u32| in_range("the budget", bytes.into(), 1000.0..=u32::MAX.into());
        self.budget = bytes_per_second.map(check).transpose()?;
        Ok(())
    }

    /// How long a client may be silent. The default is 10 s.
    pub fn set_timeout(&mut self, timeout: Duration) {
        self.timeout = timeout;
    }

    /// The clients that have joined, in ascending order.
    pub fn clients(&self) -> impl Iterator<Item = ClientId> {
        let joined = self
            .roster
            .peers
            .iter()
            .filter(|(_, peer)| peer.phase == Phase::Joined);
        joined.map(|(&client, _)| client)
    }

    /// The connections that have ended since the latest [`update`](Self::update) or
    /// [`receive`](Self::receive) began.
    pub fn departures(&self) -> &[Departure] {
        &self.roster.departures
    }

    /// Ends a client's connection, and tells it why. It does nothing if there is no such client.
    pub fn disconnect(&mut self, client: ClientId, reason: impl Into<String>) {
        self.roster.close(client, Reason::Dismissed(reason.into()));
    }

    /// Runs one frame that really lasted `elapsed`, in place of [`World::update`]: it receives, runs the
    /// steps, and sends if that is due. A paused world is served too.
    ///
    /// # Errors
    /// The first of the frame, all of which runs. What a client does wrong is no error here, and is
    /// among the [departures](Self::departures).
    pub fn update(&mut self, world: &mut World, elapsed: Duration) -> Result {
        let due = world.begin_frame(elapsed.as_secs_f64())?;
        // A tick that is due in a pause has been asked for.
        let mut is_stepping = world.clock().is_paused();
        let mut errors = FirstError::default();
        errors.note(self.receive(world, elapsed));
        errors.note(world.run_step(Step::ProcessIn));
        for _ in 0..due {
            if !std::mem::take(&mut is_stepping) && world.clock().is_paused() {
                break;
            }
            errors.note(self.tick(world));
        }
        for step in [Step::ProcessOut, Step::Transform, Step::Render] {
            errors.note(world.run_step(step));
        }
        self.send_progress += elapsed.as_secs_f64() * self.send_rate;
        // Three frames of a sixtieth may come to a hair less than a twentieth.
        if self.send_progress > 0.999 {
            self.send_progress = (self.send_progress - 1.0).min(0.5);
            errors.note(self.send(world));
        }
        errors.finish()
    }

    /// For a host with a loop of its own: takes in what has arrived, and emits the clients' events.
    /// `elapsed` is the real time since the last call, on which timeouts, limits and the budget run.
    ///
    /// # Errors
    /// If the transport fails, or a listener reports one.
    pub fn receive(&mut self, world: &mut World, elapsed: Duration) -> Result {
        let Self {
            schema,
            transport,
            roster,
            ..
        } = self;
        Outbox::provide(world);
        roster.departures.clear();
        let elapsed = elapsed.min(Duration::from_secs(3600));
        roster
            .peers
            .values_mut()
            .for_each(|peer| peer.advance(elapsed, self.budget));

        let (mut errors, mut events) = (FirstError::default(), Vec::new());
        errors.note(transport.receive(&mut |incoming| match incoming {
            Incoming::Connected(client) => {
                roster.remove(client, Reason::Left);
                roster.peers.insert(client, Peer::new(client));
            }
            Incoming::Disconnected(client) => roster.remove(client, Reason::Left),
            Incoming::Packet(client, packet) => {
                let Some(peer) = roster
                    .peers
                    .get_mut(&client)
                    .filter(|it| it.phase != Phase::Closing)
                else {
                    return;
                };
                let was_joined = peer.phase == Phase::Joined;
                let outcome = peer.receive(packet, schema, world.clock().tick_rate(), &mut events);
                if !was_joined && peer.phase == Phase::Joined {
                    roster.presence.push(Presence::Joined(client));
                }
                outcome.unwrap_or_else(|reason| roster.close(client, reason));
            }
        }));

        let overdue = roster
            .peers
            .iter()
            .filter(|(_, peer)| peer.is_overdue(self.timeout));
        for client in overdue.map(|(&client, _)| client).collect::<Vec<_>>() {
            roster.remove(client, Reason::TimedOut);
            transport.disconnect(client);
        }
        events.into_iter().for_each(|emit| errors.note(emit(world)));
        errors.finish()
    }

    /// For a host with a loop of its own: queues who has come and gone and one tick of each client's
    /// input, and runs [`World::tick`].
    ///
    /// # Errors
    /// What the tick reports.
    pub fn tick(&mut self, world: &mut World) -> Result {
        self.roster
            .presence
            .drain(..)
            .for_each(|presence| world.queue_input(presence));
        for (_, peer) in self.roster.joined() {
            peer.next_input()
                .into_iter()
                .try_for_each(|queue| queue(world))?;
        }
        Ok(world.tick()?)
    }

    /// For a host with a loop of its own: sends each client its events and an update. Call it
    /// between ticks, and at least once a second.
    ///
    /// # Errors
    /// If a value cannot be serialised, or an event is unlisted or too large. The rest is sent.
    pub fn send(&mut self, world: &mut World) -> Result {
        let mut errors = FirstError::default();
        if self.clients().next().is_some() {
            errors.note(self.table.capture(world, &mut self.watchers));
        }
        self.send_events(world, &mut errors);
        self.send_updates(world);

        let mut overflowed = Vec::new();
        for (&client, peer) in &mut self.roster.peers {
            let flushed = peer.flush(|packet| self.transport.send(client, packet));
            overflowed.extend(flushed.err().map(|reason| (client, reason)));
        }
        for (client, reason) in overflowed {
            self.roster.remove(client, reason);
            self.transport.disconnect(client);
        }
        errors.finish()
    }

    fn send_events(&mut self, world: &mut World, errors: &mut FirstError) {
        for event in Outbox::drain(world)
            .iter()
            .filter(|it| it.to != Recipient::Server)
        {
            let item = Item::of_event(
                event,
                &self.schema.server_events,
                &mut |id| id,
                MAX_SERVER_EVENT,
            );
            errors.note(item.map(|item| {
                let is_for =
                    |client| [Recipient::AllClients, Recipient::Client(client)].contains(&event.to);
                let recipients = self.roster.joined().filter(|&(client, _)| is_for(client));
                recipients.for_each(|(_, peer)| peer.send_event(item.clone()));
            }));
        }
    }

    fn send_updates(&mut self, world: &World) {
        let Self {
            roster,
            table,
            workspace,
            interest,
            ..
        } = self;
        let controlled = world
            .query::<(&ControlledBy, Entity)>()
            .when::<MaybeDisabled>();
        let mut controlled: Vec<_> = controlled
            .iter()
            .map(|(owner, entity)| (owner.0, entity))
            .collect();
        controlled.sort_unstable();

        for (client, peer) in roster
            .joined()
            .filter(|(_, peer)| peer.is_ready_for_update())
        {
            let own = &controlled[controlled.partition_point(|it| it.0 < client)..];
            let own = own
                .iter()
                .map_while(|&(owner, entity)| (owner == client).then_some(entity));
            (workspace.sight).fill(table.heads(), own, |it| interest(world, client, it));
            peer.send_update(world, table, self.budget.is_some(), workspace);
        }
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server")
            .field("clients", &self.clients().count())
            .finish_non_exhaustive()
    }
}
