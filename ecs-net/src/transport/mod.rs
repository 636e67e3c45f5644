//! Moving packets, and knowing whose they are.

mod memory;
mod token;
mod udp;

use std::io;

pub use self::memory::{Conditions, MemoryClient, MemoryNetwork, MemoryServer};
pub use self::token::ServerKey;
pub use self::udp::{UdpClient, UdpServer};
use crate::game::ClientId;

/// What a [`ServerTransport`] has received.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Incoming<'a> {
    /// A client has connected. It takes the place of any other with that id.
    Connected(ClientId),
    /// A connected client has sent this.
    Packet(ClientId, &'a [u8]),
    /// A client has closed its connection.
    Disconnected(ClientId),
}

/// Carries a server's packets, of up to 1,300 bytes. It may lose, repeat and reorder them, but must not
/// change them, and vouches for their senders. No call may block.
pub trait ServerTransport: Send {
    /// Hands over what has arrived.
    ///
    /// # Errors
    /// If the transport as a whole has failed.
    fn receive(&mut self, handle: &mut dyn FnMut(Incoming<'_>)) -> io::Result<()>;

    /// Sends a packet, or loses it.
    fn send(&mut self, client: ClientId, packet: &[u8]);

    /// Ends a connection.
    fn disconnect(&mut self, client: ClientId);
}

/// Carries a client's packets, as a [`ServerTransport`] does. Dropping it should end the connection.
pub trait ClientTransport: Send {
    /// The server's address, for messages.
    fn server(&self) -> String;

    /// Hands over the packets that have arrived.
    ///
    /// # Errors
    /// If the connection has ended after those, or has been refused.
    fn receive(&mut self, handle: &mut dyn FnMut(&[u8])) -> io::Result<()>;

    /// Sends a packet, or loses it, as it will while it is still connecting.
    fn send(&mut self, packet: &[u8]);
}
