//! The client: it applies updates, sends input, and predicts.

mod input;
mod playhead;
mod session;

use std::fmt;
use std::time::Duration;

use ecs_core::{Entity, Snapshot, Step, World};

use self::input::InputQueue;
use self::playhead::Playhead;
use self::session::{Session, Update};
use crate::connection::{DEFAULT_TIMEOUT, up};
use crate::delta::Replica;
use crate::encoding::Reader;
use crate::error::{FirstError, Malformed, Result};
use crate::game::{ClientId, Outbox, Recipient};
use crate::interpolation::Interpolator;
use crate::message::{Item, MAX_CLIENT_VALUE, ToServer, UpdateHeader};
use crate::protocol::Protocol;
use crate::transport::ClientTransport;

/// Keeps a world in step with a [`Server`](crate::Server)'s. Dropping it ends the connection.
pub struct Client {
    protocol: Protocol,
    session: Session,
    replica: Replica,
    input: InputQueue,
    /// That of the latest update of this session.
    latest: Option<UpdateHeader>,
    is_predicting: bool,
    /// The world as of the latest update, if ticks are predicted from it.
    confirmed: Option<Snapshot>,
    playhead: Playhead,
    timeout: Duration,
}

impl Client {
    /// Starts to connect.
    ///
    /// # Errors
    /// If two of the protocol's types share a name.
    pub fn new(protocol: &Protocol, transport: impl ClientTransport + 'static) -> Result<Self> {
        let replica = Replica::new(protocol)?;
        Ok(Self {
            protocol: protocol.clone(),
            session: Session::new(Box::new(transport), &replica.schema),
            replica,
            input: InputQueue::default(),
            latest: None,
            is_predicting: false,
            confirmed: None,
            playhead: Playhead::new(0.1),
            timeout: DEFAULT_TIMEOUT,
        })
    }

    /// Connects again, for the same world. The first update despawns what has gone meanwhile, and
    /// the other entities keep their ids. Input that the server had not used is lost.
    pub fn reconnect(&mut self, transport: impl ClientTransport + 'static) {
        self.session = Session::new(Box::new(transport), &self.replica.schema);
        (self.input, self.latest) = (InputQueue::default(), None);
    }

    /// Whether the world's `Process` systems run, ahead of the server and with this client's input
    /// alone. Every update rolls back what they did, and repeats the ticks that it does not include.
    /// The world must be one that can take [snapshots](World::snapshot). The default is `false`.
    pub fn set_prediction(&mut self, is_predicting: bool) {
        self.is_predicting = is_predicting;
    }

    /// How far in the past [`Interpolated`](crate::Interpolated) values lie. The default of 0.1 s
    /// bridges one lost update at 20 a second.
    pub fn set_interpolation_delay(&mut self, delay: Duration) {
        self.playhead.delay = delay.as_secs_f64();
    }

    /// How long the server may be silent, before or after it has first answered. The default is 10 s.
    pub fn set_timeout(&mut self, timeout: Duration) {
        self.timeout = timeout;
    }

    /// Who this client is to the server, once that has accepted it.
    pub fn id(&self) -> Option<ClientId> {
        self.session.welcome.map(|(client, _)| client)
    }

    /// The server's tick as of the latest update, once this connection has brought one.
    pub fn server_tick(&self) -> Option<u64> {
        self.latest.map(|it| it.tick)
    }

    /// The smoothed time that a packet takes to the server and back.
    pub fn round_trip(&self) -> Duration {
        self.session.round_trip()
    }

    /// The map between the server's ids and this world's.
    pub fn replica(&self) -> &Replica {
        &self.replica
    }

    /// Runs one frame that really lasted `elapsed`, in place of [`World::update`]. The client sets the
    /// world's tick, tick rate, pause and time scale, to follow the server.
    ///
    /// # Errors
    /// If the connection [has ended](crate::Error::ends_connection); the world then has all that arrived, and
    /// the frame does not run. Otherwise the whole frame runs, and this is its first error.
    pub fn update(&mut self, world: &mut World, elapsed: Duration) -> Result {
        let mut errors = FirstError::default();
        if self.session.end.is_none() {
            Outbox::provide(world);
            // A rollback would lose what the host has queued.
            errors.note(self.input.collect(world, &self.replica));
            self.session
                .receive(elapsed, self.timeout, &self.replica.schema);
            match self.apply_updates(world, &mut errors) {
                Err(error) if error.ends_connection() => self.session.end = Some(error),
                outcome => errors.note(outcome),
            }
        }
        if let Some(end) = &self.session.end {
            return Err(end.clone());
        }

        let due = world.begin_frame(elapsed.as_secs_f64())?;
        errors.note(world.run_step(Step::ProcessIn));
        errors.note(self.input.collect(world, &self.replica));
        match self.latest {
            Some(_) => (0..due).for_each(|_| errors.note(self.tick(world))),
            // Input from before the game is not kept for it.
            None => self.input = InputQueue::default(),
        }
        let shown = self
            .playhead
            .advance(elapsed.as_secs_f64(), world.clock().tick_rate());
        errors.note(
            self.interpolators()
                .try_for_each(|it| it.blend(world, shown)),
        );
        for step in [Step::ProcessOut, Step::Transform, Step::Render] {
            errors.note(world.run_step(step));
        }
        self.send_events(world, &mut errors);
        self.session.flush();
        errors.finish()
    }

    fn apply_updates(&mut self, world: &mut World, errors: &mut FirstError) -> Result {
        let Some((client, tick_rate)) = self.session.welcome else {
            return Ok(());
        };
        let updates = self.session.take_updates()?;
        if updates.is_empty() {
            return Ok(());
        }
        if let Some(confirmed) = self.confirmed.take() {
            // These updates will not come again, and cannot go on top of a prediction.
            let give_up = |error| {
                self.session
                    .disconnected(&format!("cannot roll back: {error}"))
            };
            world.roll_back(&confirmed).map_err(give_up)?;
        }
        if self.latest.is_none() {
            self.protocol.register(world);
            self.replica.set_client(client);
            world
                .clock_mut()
                .set_tick_rate(tick_rate)
                .map_err(Malformed::new)?;
        }
        for update in updates {
            self.apply(world, update, errors)?;
        }
        if self.is_predicting {
            self.send_events(world, errors);
            self.confirmed = Some(world.snapshot()?);
            for items in self.input.in_flight() {
                errors.note(input::deliver(items, client, world, &self.replica));
                errors.note(self.interpolators().try_for_each(|it| it.remember(world)));
                errors.note(world.repeat_tick());
            }
            // These ticks sent their events when they first ran.
            Outbox::drain(world);
        }
        Ok(())
    }

    /// The world must have the state of the update before.
    fn apply(
        &mut self,
        world: &mut World,
        Update { header, delta }: Update,
        errors: &mut FirstError,
    ) -> Result {
        self.input.confirm(header.inputs_used)?;
        world.set_tick(header.tick).map_err(Malformed::new)?;
        self.replica
            .queue(world, Reader(&delta), header.tick, self.latest.is_none())?;
        self.latest = Some(header);
        errors.note(world.flush());

        world.clock_mut().set_paused(header.is_paused);
        errors.note(
            world
                .clock_mut()
                .set_time_scale(input::pace(header.inputs_waiting)),
        );
        self.playhead.hear_of(header.tick);
        errors.note(
            self.interpolators()
                .try_for_each(|it| it.sample(world, self.is_predicting)),
        );

        while let Some(item) = self.session.take_event(header.sequence) {
            let mut ids = |original| self.replica.local(original).unwrap_or(Entity::DANGLING);
            let handler = item.type_in(&self.replica.schema.server_events)?;
            errors.note(handler.decode(None, &item.value, &mut ids)?(world));
        }
        Ok(())
    }

    /// Sends one tick's input, and predicts that tick.
    fn tick(&mut self, world: &mut World) -> Result {
        let (Some(client), Some(items)) = (self.id(), self.input.next_tick()) else {
            return Ok(());
        };
        self.session.send(up::INPUT, &items);
        if self.is_predicting && self.confirmed.is_some() {
            input::deliver(items, client, world, &self.replica)?;
            self.interpolators().try_for_each(|it| it.remember(world))?;
            world.tick()?;
        }
        Ok(())
    }

    fn send_events(&mut self, world: &mut World, errors: &mut FirstError) {
        let mut ids = |local| self.replica.original(local).unwrap_or(Entity::DANGLING);
        for event in Outbox::drain(world)
            .iter()
            .filter(|it| it.to == Recipient::Server)
        {
            let item = Item::of_event(
                event,
                &self.replica.schema.client_events,
                &mut ids,
                MAX_CLIENT_VALUE,
            );
            errors.note(item.map(|item| self.session.send(up::MESSAGES, &ToServer::Event(item))));
        }
    }

    fn interpolators(&self) -> impl Iterator<Item = &dyn Interpolator> {
        self.protocol.interpolators.iter().map(|it| &*it.1)
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client")
            .field("id", &self.id())
            .field("server_tick", &self.server_tick())
            .finish_non_exhaustive()
    }
}
