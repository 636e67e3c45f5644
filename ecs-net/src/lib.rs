//! Serves one [`World`](ecs_core::World) to many players.
//!
//! - A [`Protocol`] lists the types that travel. Both sides build the same one.
//! - A [`Server`] runs the simulation, and sends each client what its [`Interest`] shows.
//! - A [`Client`] keeps a copy of that, sends input, predicts its own entities and
//!   [interpolates](Interpolated) the others.
//! - Packets go over [UDP](UdpServer), a [network in memory](MemoryNetwork), or a
//!   [transport](ServerTransport) of your own.
//! - A [`Journal`] and a [`Replica`] make and apply the same deltas with no network.
//!
//! ```
//! use std::time::Duration;
//!
//! use ecs_core::prelude::*;
//! use ecs_net::{Client, ClientId, MemoryNetwork, Protocol, Server};
//! use serde::{Deserialize, Serialize};
//!
//! #[derive(Component, Serialize, Deserialize)]
//! struct Health(u32);
//!
//! let (protocol, network) = (Protocol::new("arena").component::<Health>(), MemoryNetwork::new(0));
//! let mut server = Server::new(&protocol, network.server())?;
//! let mut client = Client::new(&protocol, network.client(ClientId(1)))?;
//!
//! let (mut original, mut copy) = (World::new(), World::new());
//! original.spawn(Health(10));
//! for _frame in 0..3 {
//!     server.update(&mut original, Duration::from_millis(50))?;
//!     client.update(&mut copy, Duration::from_millis(50))?;
//! }
//! assert_eq!(copy.query::<&Health>().single().unwrap().0, 10);
//! # Ok::<(), ecs_net::Error>(())
//! ```

#![forbid(unsafe_code)]

mod client;
mod connection;
mod delta;
mod encoding;
mod error;
mod game;
mod interpolation;
mod message;
mod protocol;
mod schema;
mod server;
mod transport;

pub use client::Client;
pub use delta::{Journal, Replica};
pub use error::{Error, Result};
pub use game::{ClientEvent, ClientId, ClientInput, ControlledBy, Mine, Outbox, Presence};
pub use interpolation::Interpolated;
pub use protocol::Protocol;
pub use server::{Departure, Interest, Reason, Server};
pub use transport::{
    ClientTransport, Conditions, Incoming, MemoryClient, MemoryNetwork, MemoryServer, ServerKey,
    ServerTransport, UdpClient, UdpServer,
};
