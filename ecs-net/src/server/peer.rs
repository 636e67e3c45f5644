//! The server's end of one connection. Nothing that a client sends gets past this file unchecked.

use std::collections::VecDeque;
use std::time::Duration;

use ecs_core::{Entity, World};

use super::allowance::Allowance;
use super::departure::Reason;
use super::ledger::{Ledger, Workspace};
use crate::connection::{Connection, LARGE_UPDATES_MEMORY, MAX_SMALL_UPDATE, Outline, down, up};
use crate::delta::Table;
use crate::encoding::Reader;
use crate::error::{Malformed, printable};
use crate::game::ClientId;
use crate::message::{
    Acks, Delivery, Item, MAX_CLIENT_MESSAGE, MAX_INPUTS_PER_TICK, MAX_TICKS_AHEAD, ToClient,
    ToServer, UpdateHeader, to_bytes,
};
use crate::schema::Schema;

const PACKETS: Allowance = Allowance::new(1000.0, 2000.0);
const EVENTS: Allowance = Allowance::new(100.0, 500.0);
/// How far a message may be ahead of its turn: more than the limits on input and events allow for.
const MESSAGE_WINDOW: u64 = 1024;

/// How long the server tries to get its last message across.
const LINGER: Duration = Duration::from_secs(1);
/// A client that has this much of large updates outstanding gets no new ones.
const MAX_BACKLOG: usize = 128 << 10;
/// What the headers of IP, UDP, netcode and renet2 add to each 1,200 bytes, for the budget.
const PACKET_OVERHEAD: usize = 60;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    Greeting,
    Joined,
    /// It has been sent our protocol, and is to say how its own differs.
    Mismatched,
    /// It has been told why it must go.
    Closing,
}

pub(super) struct Peer {
    client: ClientId,
    connection: Connection,
    pub phase: Phase,
    /// The time since it was last heard if it has joined, and otherwise since the phase began.
    waited: Duration,
    packets: Allowance,
    events: Allowance,
    /// The number of messages from each channel.
    received: [u64; 3],
    /// The input of each tick to come.
    inputs: VecDeque<Vec<Delivery>>,
    inputs_used: u64,
    ledger: Ledger,
    latest_large_update: u32,
    /// The bytes that its budget has left, or owes.
    credit: f64,
}

impl Peer {
    pub fn new(client: ClientId) -> Self {
        Self {
            client,
            connection: Connection::to_client(),
            phase: Phase::Greeting,
            waited: Duration::ZERO,
            packets: PACKETS,
            events: EVENTS,
            received: [0; 3],
            inputs: VecDeque::new(),
            inputs_used: 0,
            ledger: Ledger::default(),
            latest_large_update: 0,
            credit: 0.0,
        }
    }

    pub fn advance(&mut self, elapsed: Duration, budget: Option<f64>) {
        self.connection.channels.update(elapsed);
        self.waited += elapsed;
        self.packets.refill(elapsed);
        self.events.refill(elapsed);
        self.credit = budget.map_or(0.0, |it| (self.credit + it * elapsed.as_secs_f64()).min(it));
    }

    pub fn is_overdue(&self, timeout: Duration) -> bool {
        self.waited
            > if matches!(self.phase, Phase::Greeting | Phase::Joined) {
                timeout
            } else {
                LINGER
            }
    }

    /// Takes in a packet, and adds the events in it to `events`. An error must end the connection.
    pub fn receive(
        &mut self,
        packet: &[u8],
        schema: &Schema,
        tick_rate: f64,
        events: &mut Vec<Delivery>,
    ) -> Result<(), Reason> {
        if !self.packets.take() {
            return Err(Reason::TooFrequent);
        }
        self.connection
            .receive(packet, |it| screen(it, &self.received))?;
        for channel in [up::MESSAGES, up::INPUT, up::ACKS] {
            while let Some(message) = self.connection.channels.receive_message(channel) {
                self.received[usize::from(channel)] += 1;
                match (channel, self.phase) {
                    _ if message.len() > MAX_CLIENT_MESSAGE => return Err(Reason::Oversized),
                    (up::MESSAGES, _) => {
                        events.extend(self.read(Reader::whole(&message)?, schema, tick_rate)?)
                    }
                    (up::INPUT, Phase::Joined) => self.read_input(&message, schema)?,
                    (up::ACKS, Phase::Joined) => {
                        self.ledger.acknowledge(Reader::whole(&message)?)?
                    }
                    _ => return Err(out_of_turn()),
                }
            }
        }
        if self.phase == Phase::Joined {
            self.waited = Duration::ZERO;
        }
        Ok(())
    }

    fn read(
        &mut self,
        message: ToServer,
        schema: &Schema,
        tick_rate: f64,
    ) -> Result<Option<Delivery>, Reason> {
        match (self.phase, message) {
            (Phase::Greeting, ToServer::Hello { digest }) if digest == schema.digest => {
                self.enter(
                    Phase::Joined,
                    &ToClient::Welcome {
                        client: self.client,
                        tick_rate,
                    },
                );
            }
            (Phase::Greeting, ToServer::Hello { .. }) => {
                self.enter(
                    Phase::Mismatched,
                    &ToClient::Mismatch(schema.listing.clone()),
                );
            }
            (Phase::Mismatched, ToServer::Goodbye(text)) => {
                return Err(Reason::Mismatch(printable(&text)));
            }
            // It was sent before the client could know.
            (Phase::Mismatched, ToServer::Event(_)) => {}
            (Phase::Joined, ToServer::Event(_)) if !self.events.take() => {
                return Err(Reason::TooFrequent);
            }
            (Phase::Joined, ToServer::Event(item)) => {
                let handler = item.type_in(&schema.client_events)?;
                return Ok(Some(handler.decode(
                    Some(self.client),
                    &item.value,
                    &mut |id| self.if_shown(id),
                )?));
            }
            _ => return Err(out_of_turn()),
        }
        Ok(None)
    }

    fn read_input(&mut self, message: &[u8], schema: &Schema) -> Result<(), Reason> {
        let items: Vec<Item> = Reader::whole(message)?;
        if items.len() > MAX_INPUTS_PER_TICK || self.inputs.len() >= MAX_TICKS_AHEAD {
            return Err(Reason::TooFrequent);
        }
        let decode = |item: &Item| {
            (item.type_in(&schema.inputs)?)
                .decode(self.client, &item.value, &mut |id| self.if_shown(id))
        };
        let tick = items.iter().map(decode).collect::<Result<_, _>>()?;
        self.inputs.push_back(tick);
        Ok(())
    }

    /// A client cannot name an entity that it may not see.
    fn if_shown(&self, entity: Entity) -> Entity {
        if self.ledger.shows(entity) {
            entity
        } else {
            Entity::DANGLING
        }
    }

    /// One tick of the client's for each of the server's, so that a fast clock gains it nothing.
    pub fn next_input(&mut self) -> Vec<Delivery> {
        self.inputs
            .pop_front()
            .inspect(|_| self.inputs_used += 1)
            .unwrap_or_default()
    }

    pub fn close(&mut self, reason: &Reason) {
        self.inputs.clear();
        self.enter(Phase::Closing, &ToClient::Goodbye(reason.to_string()));
    }

    fn enter(&mut self, phase: Phase, message: &ToClient) {
        (self.phase, self.waited) = (phase, Duration::ZERO);
        self.connection
            .channels
            .send_message(down::MESSAGES, to_bytes(message));
    }

    /// The event goes with the next update.
    pub fn send_event(&mut self, item: Item) {
        let after = self.ledger.sequence() + 1;
        self.connection
            .channels
            .send_message(down::MESSAGES, to_bytes(&ToClient::Event { after, item }));
    }

    pub fn is_ready_for_update(&self) -> bool {
        let backlog = LARGE_UPDATES_MEMORY
            - self
                .connection
                .channels
                .channel_available_memory(down::LARGE_UPDATES);
        self.phase == Phase::Joined && self.credit >= 0.0 && backlog < MAX_BACKLOG
    }

    /// The workspace must have what the client may see.
    pub fn send_update(
        &mut self,
        world: &World,
        table: &Table,
        has_budget: bool,
        workspace: &mut Workspace,
    ) {
        let most = LARGE_UPDATES_MEMORY / 2;
        self.ledger.write_update(
            table,
            if has_budget {
                most.min(self.credit as usize)
            } else {
                most
            },
            workspace,
        );
        let sequence = self.ledger.sequence();
        let mut update = to_bytes(&UpdateHeader {
            sequence,
            after: self.latest_large_update,
            tick: world.time().tick,
            is_paused: world.clock().is_paused(),
            inputs_used: self.inputs_used,
            inputs_waiting: self.inputs.len() as u8,
        });
        workspace.writer.finish(&mut update);
        if has_budget {
            let cost = update.len() + update.len().div_ceil(1200) * PACKET_OVERHEAD;
            // What a quiet moment leaves over is not saved up for a burst.
            self.credit = (self.credit - cost as f64).min(0.0);
        }

        if update.len() <= MAX_SMALL_UPDATE {
            return self.connection.channels.send_message(down::UPDATES, update);
        }
        // It is sure to arrive, and later updates wait for it, so it counts as acknowledged.
        self.connection
            .channels
            .send_message(down::LARGE_UPDATES, update);
        self.latest_large_update = sequence;
        _ = self.ledger.acknowledge(Acks::of(sequence));
    }

    /// An error means that a channel has overflowed.
    pub fn flush(&mut self, send: impl FnMut(&[u8])) -> Result<(), Reason> {
        // netcode repeats the last step of its handshake only while nothing else is sent.
        if self.phase != Phase::Greeting {
            self.connection.flush(send);
        }
        self.connection
            .channels
            .disconnect_reason()
            .map_or(Ok(()), |_| Err(Reason::TooSlow))
    }
}

/// renet2 panics on a slice whose index or count is false, and keeps any number of empty messages that
/// are ahead of their turn. Our clients send no slices, and are never far ahead.
fn screen(packet: &Outline, received: &[u64]) -> Result<(), Reason> {
    let is_far_ahead = |(channel, id): (u8, u64)| {
        (received.get(usize::from(channel))).is_some_and(|next| id >= next + MESSAGE_WINDOW)
    };
    if packet.has_slice {
        Err(Reason::Oversized)
    } else if packet.reliable.is_some_and(is_far_ahead) {
        Err(Reason::TooFrequent)
    } else {
        Ok(())
    }
}

fn out_of_turn() -> Reason {
    Malformed::new("it is out of turn").into()
}
