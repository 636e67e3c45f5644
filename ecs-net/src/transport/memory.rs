//! A network within one process, as bad as you like, and the same in every run.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::{ClientTransport, Incoming, ServerTransport};
use crate::game::ClientId;

/// What a [`MemoryNetwork`] does to each packet. The default is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Conditions {
    /// The least time that it takes, one way.
    pub latency: Duration,
    /// It takes up to so much longer, which reorders packets.
    pub jitter: Duration,
    /// The chance that it is lost, from 0 to 1.
    pub loss: f64,
    /// The chance that it comes twice.
    pub duplication: f64,
}

/// Connects one server and its clients within a process, for tests and for a game that hosts itself.
/// Clones are the same network.
#[derive(Clone, Debug)]
pub struct MemoryNetwork(Arc<Mutex<Network>>);

#[derive(Debug, Default)]
struct Network {
    conditions: Conditions,
    dice: u64,
    now: Duration,
    /// Numbers parcels and connections.
    serial: u64,
    to_server: Mailbox,
    /// By connection, for as long as the client's end exists.
    to_clients: HashMap<u64, Mailbox>,
}

/// By the time of arrival, and then the order of sending.
type Mailbox = BTreeMap<(Duration, u64), (Connection, Parcel)>;

#[derive(Clone, Copy, Debug)]
struct Connection {
    number: u64,
    client: ClientId,
}

#[derive(Debug)]
enum Parcel {
    Open,
    Packet(Vec<u8>),
    Close,
}

#[derive(Clone, Copy)]
enum End {
    Server,
    Client,
}

impl MemoryNetwork {
    /// A perfect network. Once it has [conditions](Self::set_conditions), `seed` decides what they do.
    pub fn new(seed: u64) -> Self {
        Self(Arc::new(Mutex::new(Network {
            dice: seed,
            ..Network::default()
        })))
    }

    /// Sets what happens to the packets that are sent from now on.
    pub fn set_conditions(&self, conditions: Conditions) {
        self.lock().conditions = conditions;
    }

    /// Lets time pass, without which a delayed packet never arrives.
    pub fn advance(&self, elapsed: Duration) {
        let mut network = self.lock();
        network.now = network.now.saturating_add(elapsed);
    }

    /// The server's end. A network has one server at a time.
    pub fn server(&self) -> MemoryServer {
        MemoryServer {
            network: self.clone(),
            connections: HashMap::new(),
        }
    }

    /// A new connection to the server.
    pub fn client(&self, client: ClientId) -> MemoryClient {
        let mut network = self.lock();
        network.serial += 1;
        let connection = Connection {
            number: network.serial,
            client,
        };
        network.to_clients.insert(connection.number, Mailbox::new());
        network.post(End::Server, connection, Duration::ZERO, Parcel::Open);
        MemoryClient {
            network: self.clone(),
            connection,
        }
    }

    fn lock(&self) -> MutexGuard<'_, Network> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Network {
    /// From 0 up to 1, by SplitMix64.
    fn roll(&mut self) -> f64 {
        self.dice = self.dice.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.dice ^ self.dice >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) >> 11) as f64 / (1u64 << 53) as f64
    }

    fn send(&mut self, to: End, connection: Connection, packet: &[u8]) {
        let Conditions {
            latency,
            jitter,
            loss,
            duplication,
        } = self.conditions;
        if self.roll() < loss {
            return;
        }
        for _ in 0..=u8::from(self.roll() < duplication) {
            let delay = latency.saturating_add(jitter.mul_f64(self.roll()));
            self.post(to, connection, delay, Parcel::Packet(packet.into()));
        }
    }

    /// The news is never lost, and comes after the packets.
    fn close(&mut self, to: End, connection: Connection) {
        let delay = self
            .conditions
            .latency
            .saturating_add(self.conditions.jitter);
        self.post(to, connection, delay, Parcel::Close);
    }

    fn post(&mut self, to: End, connection: Connection, delay: Duration, parcel: Parcel) {
        self.serial += 1;
        let key = (self.now.saturating_add(delay), self.serial);
        let mailbox = match to {
            End::Server => Some(&mut self.to_server),
            End::Client => self.to_clients.get_mut(&connection.number),
        };
        if let Some(mailbox) = mailbox {
            mailbox.insert(key, (connection, parcel));
        }
    }
}

fn take_arrived(
    mailbox: &mut Mailbox,
    now: Duration,
) -> impl Iterator<Item = (Connection, Parcel)> + use<> {
    let later = mailbox.split_off(&(now, u64::MAX));
    std::mem::replace(mailbox, later).into_values()
}

/// The server's end of a [`MemoryNetwork`].
#[derive(Debug)]
pub struct MemoryServer {
    network: MemoryNetwork,
    connections: HashMap<ClientId, Connection>,
}

impl ServerTransport for MemoryServer {
    fn receive(&mut self, handle: &mut dyn FnMut(Incoming<'_>)) -> io::Result<()> {
        let arrived = {
            let Network { to_server, now, .. } = &mut *self.network.lock();
            take_arrived(to_server, *now)
        };
        for (connection @ Connection { number, client }, parcel) in arrived {
            let is_open = self
                .connections
                .get(&client)
                .is_some_and(|it| it.number == number);
            match parcel {
                Parcel::Open => {
                    self.disconnect(client);
                    self.connections.insert(client, connection);
                    handle(Incoming::Connected(client));
                }
                Parcel::Packet(packet) if is_open => handle(Incoming::Packet(client, &packet)),
                Parcel::Close if is_open => {
                    self.connections.remove(&client);
                    handle(Incoming::Disconnected(client));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn send(&mut self, client: ClientId, packet: &[u8]) {
        if let Some(&connection) = self.connections.get(&client) {
            self.network.lock().send(End::Client, connection, packet);
        }
    }

    fn disconnect(&mut self, client: ClientId) {
        if let Some(connection) = self.connections.remove(&client) {
            self.network.lock().close(End::Client, connection);
        }
    }
}

impl Drop for MemoryServer {
    fn drop(&mut self) {
        self.connections
            .values()
            .for_each(|&it| self.network.lock().close(End::Client, it));
    }
}

/// A client's end of a [`MemoryNetwork`].
#[derive(Debug)]
pub struct MemoryClient {
    network: MemoryNetwork,
    connection: Connection,
}

impl ClientTransport for MemoryClient {
    fn server(&self) -> String {
        "the network in memory".into()
    }

    fn receive(&mut self, handle: &mut dyn FnMut(&[u8])) -> io::Result<()> {
        let arrived = {
            let Network {
                to_clients, now, ..
            } = &mut *self.network.lock();
            take_arrived(to_clients.entry(self.connection.number).or_default(), *now)
        };
        for (_, parcel) in arrived {
            match parcel {
                Parcel::Packet(packet) => handle(&packet),
                _ => return Err(io::Error::other("the server closed it")),
            }
        }
        Ok(())
    }

    fn send(&mut self, packet: &[u8]) {
        self.network
            .lock()
            .send(End::Server, self.connection, packet);
    }
}

impl Drop for MemoryClient {
    fn drop(&mut self) {
        let mut network = self.network.lock();
        network.to_clients.remove(&self.connection.number);
        network.close(End::Server, self.connection);
    }
}
