//! One connection to a server: the greeting, the timeout, and the messages that have arrived.

use std::collections::VecDeque;
use std::time::Duration;

use renet2::Bytes;
use serde::Serialize;

use crate::connection::{Connection, down, up};
use crate::encoding::Reader;
use crate::error::{Error, Result, printable};
use crate::game::ClientId;
use crate::message::{Acks, Item, MAX_CLIENT_VALUE, ToClient, ToServer, UpdateHeader, to_bytes};
use crate::schema::Schema;
use crate::transport::ClientTransport;

/// At any frame rate, this keeps a client within the server's limit on packets.
const FLUSH_INTERVAL: Duration = Duration::from_millis(10);

pub(super) struct Update {
    pub header: UpdateHeader,
    pub delta: Bytes,
}

pub(super) struct Session {
    transport: Box<dyn ClientTransport>,
    connection: Connection,
    /// The client's id, and the server's tick rate.
    pub welcome: Option<(ClientId, f64)>,
    /// Why it has ended. What arrived before that is still applied.
    pub end: Option<Error>,
    /// Each with the update that it waits for.
    events: VecDeque<(u32, Item)>,
    applied: Acks,
    is_ack_due: bool,
    silence: Duration,
    since_flush: Duration,
}

impl Session {
    pub fn new(transport: Box<dyn ClientTransport>, schema: &Schema) -> Self {
        let mut session = Self {
            transport,
            connection: Connection::to_server(),
            welcome: None,
            end: None,
            events: VecDeque::new(),
            applied: Acks::default(),
            is_ack_due: false,
            silence: Duration::ZERO,
            since_flush: FLUSH_INTERVAL,
        };
        session.send(
            up::MESSAGES,
            &ToServer::Hello {
                digest: schema.digest,
            },
        );
        session
    }

    pub fn receive(&mut self, elapsed: Duration, timeout: Duration, schema: &Schema) {
        let elapsed = elapsed.min(Duration::from_secs(3600));
        self.connection.channels.update(elapsed);
        self.silence += elapsed;
        self.since_flush += elapsed;
        let mut fault = None;
        let received = self.transport.receive(&mut |packet| {
            self.silence = Duration::ZERO;
            fault = fault
                .take()
                .or(self.connection.receive(packet, |_| Ok(())).err());
        });

        let failure = if let Err(error) = received {
            Some(self.disconnected(&error.to_string()))
        } else if fault.is_some() {
            fault
        } else if self.connection.channels.is_disconnected() {
            Some(self.disconnected("this client has more events waiting than it can hold"))
        } else if self.silence > timeout {
            let server = self.transport.server();
            Some(Error::NoAnswer {
                server,
                waited: timeout,
            })
        } else {
            None
        };
        // The server's own words say more than the transport's.
        self.end = self.read_messages(schema).err().or(failure);
    }

    fn read_messages(&mut self, schema: &Schema) -> Result {
        while let Some(message) = self.connection.channels.receive_message(down::MESSAGES) {
            match Reader::whole(&message)? {
                ToClient::Welcome { client, tick_rate } => self.welcome = Some((client, tick_rate)),
                ToClient::Event { after, item } => self.events.push_back((after, item)),
                ToClient::Goodbye(reason) => return Err(self.disconnected(&reason)),
                ToClient::Mismatch(listing) => {
                    let error = schema.mismatch(Some(&listing), ["the client", "the server"]);
                    if let Error::Mismatch { differences } = &error {
                        let mut text = differences.join("; ");
                        text.truncate(text.floor_char_boundary(MAX_CLIENT_VALUE));
                        self.send(up::MESSAGES, &ToServer::Goodbye(text));
                        self.flush_now();
                    }
                    return Err(error);
                }
            }
        }
        Ok(())
    }

    pub fn disconnected(&self, reason: &str) -> Error {
        Error::Disconnected {
            server: self.transport.server(),
            reason: printable(reason),
        }
    }

    /// The updates to apply now, in order. The others are old, or ahead of one that they build on;
    /// the server will repeat what they had.
    pub fn take_updates(&mut self) -> Result<Vec<Update>> {
        let mut updates = Vec::new();
        for channel in [down::LARGE_UPDATES, down::UPDATES] {
            while let Some(message) = self.connection.channels.receive_message(channel) {
                let mut reader = Reader(&message);
                updates.push(Update {
                    header: reader.read()?,
                    delta: message.slice_ref(reader.0),
                });
            }
        }
        updates.sort_by_key(|it| it.header.sequence);
        updates.retain(|Update { header, .. }| {
            let is_next =
                header.after <= self.applied.newest && self.applied.newest < header.sequence;
            if is_next {
                self.applied.merge(Acks::of(header.sequence));
            }
            is_next
        });
        self.is_ack_due |= !updates.is_empty();
        Ok(updates)
    }

    /// The next event, if it belongs to this update or an earlier one.
    pub fn take_event(&mut self, sequence: u32) -> Option<Item> {
        self.events
            .pop_front_if(|(after, _)| *after <= sequence)
            .map(|(_, item)| item)
    }

    pub fn send(&mut self, channel: u8, message: &impl Serialize) {
        self.connection
            .channels
            .send_message(channel, to_bytes(message));
    }

    pub fn flush(&mut self) {
        if self.since_flush >= FLUSH_INTERVAL {
            self.flush_now();
        }
    }

    fn flush_now(&mut self) {
        self.since_flush = Duration::ZERO;
        if std::mem::take(&mut self.is_ack_due) {
            self.connection
                .channels
                .send_message(up::ACKS, to_bytes(&self.applied));
        }
        self.connection.flush(|packet| self.transport.send(packet));
    }

    pub fn round_trip(&self) -> Duration {
        Duration::try_from_secs_f64(self.connection.channels.rtt()).unwrap_or_default()
    }
}
