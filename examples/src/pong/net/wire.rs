//! Datagrams to and from the one peer.

use std::fmt::Debug;
use std::io;
use std::net::{SocketAddr, UdpSocket};

use super::NetError;

/// A way to the peer that may lose, delay, repeat and reorder datagrams, and never blocks.
pub trait Wire: Debug {
    /// Who is at the other end, for messages.
    fn peer(&self) -> String;

    /// Sends one datagram.
    fn send(&mut self, datagram: &[u8]) -> io::Result<()>;

    /// Takes the peer's datagrams that have arrived.
    fn receive(&mut self) -> Vec<Vec<u8>>;
}

/// A [`Wire`] over UDP. ggrs has a socket of its own, but that one listens on every interface.
#[derive(Debug)]
pub struct Udp {
    socket: UdpSocket,
    address: SocketAddr,
    peer: SocketAddr,
}

impl Udp {
    /// Listens on exactly this address, and hears only `peer`.
    pub fn bind(address: SocketAddr, peer: SocketAddr) -> Result<Self, NetError> {
        let open = || {
            let socket = UdpSocket::bind(address)?;
            socket.set_nonblocking(true)?;
            Ok(Self {
                address: socket.local_addr()?,
                socket,
                peer,
            })
        };
        open().map_err(|cause| NetError::CannotListen { address, cause })
    }

    /// Where it listens, with the port that the system chose for port 0.
    pub fn address(&self) -> SocketAddr {
        self.address
    }
}

impl Wire for Udp {
    fn peer(&self) -> String {
        self.peer.to_string()
    }

    fn send(&mut self, datagram: &[u8]) -> io::Result<()> {
        self.socket.send_to(datagram, self.peer).map(drop)
    }

    fn receive(&mut self) -> Vec<Vec<u8>> {
        let mut buffer = [0; 2048];
        let mut datagrams = Vec::new();
        // The limit keeps a flood from holding up the frame.
        for _ in 0..1024 {
            match self.socket.recv_from(&mut buffer) {
                Ok((length, from))
                    if (from.ip(), from.port()) == (self.peer.ip(), self.peer.port()) =>
                {
                    datagrams.push(buffer[..length].to_vec());
                }
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                // A stranger, or the report of an earlier datagram that nobody took.
                _ => {}
            }
        }
        datagrams
    }
}
