//! UDP sockets under netcode, which connects, authenticates and encrypts.

use std::collections::HashMap;
use std::fmt;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};

use renetcode2::{
    ClientAuthentication, ConnectToken, DisconnectReason, NETCODE_MAX_PACKET_BYTES, NetcodeClient,
    NetcodeServer, ServerAuthentication, ServerConfig, ServerResult, ServerSocketConfig,
};

use super::token::{self, PROTOCOL_ID, ServerKey, TOKEN_LIFETIME};
use super::{ClientTransport, Incoming, ServerTransport};
use crate::error::{Malformed, Result, in_range};
use crate::game::ClientId;

/// A flood must not keep a frame from ending.
const MAX_DATAGRAMS_PER_CALL: usize = 16_384;

/// In seconds. Without an issuer, this is how far a client's clock may be behind the server's.
const OPEN_TOKEN_LIFETIME: u16 = 300;

/// A server's transport over UDP.
pub struct UdpServer {
    socket: UdpSocket,
    netcode: Box<NetcodeServer>,
    slots: HashMap<ClientId, usize>,
}

impl UdpServer {
    /// Lets in only the bearers of [tokens](ServerKey::issue_token) that were issued with `key`, for the
    /// address `public`, after this call.
    ///
    /// # Errors
    /// Unless `max_clients` is from 1 to 1,024, or if the socket fails.
    pub fn with_key(
        socket: UdpSocket,
        max_clients: usize,
        key: &ServerKey,
        public: SocketAddr,
    ) -> Result<Self> {
        let authentication = ServerAuthentication::Secure {
            private_key: key.to_bytes(),
        };
        Self::new(socket, max_clients, authentication, public, TOKEN_LIFETIME)
    }

    /// Lets in anybody, under any id that is not in use. Whoever sees a connection begin can read and
    /// forge its packets, so this is for a network that you trust.
    ///
    /// # Errors
    /// As for [`with_key`](Self::with_key).
    pub fn open(socket: UdpSocket, max_clients: usize) -> Result<Self> {
        let address = socket.local_addr()?;
        Self::new(
            socket,
            max_clients,
            ServerAuthentication::Unsecure,
            address,
            0,
        )
    }

    fn new(
        socket: UdpSocket,
        max_clients: usize,
        authentication: ServerAuthentication,
        public: SocketAddr,
        max_token_lifetime: u16,
    ) -> Result<Self> {
        in_range("the number of clients", max_clients as f64, 1.0..=1024.0)?;
        socket.set_nonblocking(true)?;
        let netcode = Box::new(NetcodeServer::new(ServerConfig {
            current_time: token::now(),
            max_token_lifetime,
            max_clients,
            protocol_id: PROTOCOL_ID,
            sockets: vec![ServerSocketConfig::new(vec![public])],
            authentication,
        }));
        Ok(Self {
            socket,
            netcode,
            slots: HashMap::new(),
        })
    }
}

/// Sends netcode's answer, if it has one, and returns its news.
fn answer<'a>(socket: &UdpSocket, result: ServerResult<'a, '_>) -> Option<Incoming<'a>> {
    let (address, datagram, news) = match result {
        ServerResult::None | ServerResult::Error { .. } => return None,
        ServerResult::Payload { client_id, payload } => {
            return Some(Incoming::Packet(ClientId(client_id), payload));
        }
        ServerResult::ConnectionDenied { addr, payload, .. } => (addr, payload, None),
        ServerResult::ConnectionAccepted { addr, payload, .. }
        | ServerResult::PacketToSend { addr, payload, .. } => (addr, Some(payload), None),
        ServerResult::ClientConnected {
            client_id,
            addr,
            payload,
            ..
        } => (
            addr,
            Some(payload),
            Some(Incoming::Connected(ClientId(client_id))),
        ),
        ServerResult::ClientDisconnected {
            client_id,
            addr,
            payload,
            ..
        } => (
            addr,
            payload,
            Some(Incoming::Disconnected(ClientId(client_id))),
        ),
    };
    if let Some(datagram) = datagram {
        send(socket, datagram, address);
    }
    news
}

impl ServerTransport for UdpServer {
    fn receive(&mut self, handle: &mut dyn FnMut(Incoming<'_>)) -> io::Result<()> {
        let Self {
            socket,
            netcode,
            slots,
        } = self;
        netcode.update(token::now().saturating_sub(netcode.current_time()));
        let received = receive(socket, |from, datagram| {
            answer(socket, netcode.process_packet(0, from, datagram))
                .into_iter()
                .for_each(&mut *handle);
        });
        slots.clear();
        slots.extend(
            netcode
                .clients_id_iter_with_slots()
                .map(|(slot, id)| (ClientId(id), slot)),
        );
        for (client, &slot) in &*slots {
            answer(socket, netcode.generate_client_ping(slot, client.0));
        }
        received
    }

    fn send(&mut self, client: ClientId, packet: &[u8]) {
        if let Some(&slot) = self.slots.get(&client)
            && let Ok((_, address, datagram)) =
                self.netcode.generate_payload_packet(slot, client.0, packet)
        {
            send(&self.socket, datagram, address);
        }
    }

    fn disconnect(&mut self, client: ClientId) {
        answer(&self.socket, self.netcode.disconnect(client.0));
    }
}

impl Drop for UdpServer {
    fn drop(&mut self) {
        self.netcode
            .clients_id()
            .into_iter()
            .for_each(|id| self.disconnect(ClientId(id)));
    }
}

impl fmt::Debug for UdpServer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("UdpServer").field(&self.socket).finish()
    }
}

/// A client's transport over UDP.
pub struct UdpClient {
    socket: UdpSocket,
    netcode: Box<NetcodeClient>,
    /// It has made its own token, and can make another.
    is_open: bool,
}

impl UdpClient {
    /// Connects to the server that a [token](ServerKey::issue_token) names.
    ///
    /// # Errors
    /// If the bytes are no token, or there is no socket to be had.
    pub fn with_token(token: &[u8]) -> Result<Self> {
        Self::new(token::read(token)?, false)
    }

    /// Connects to an [open](UdpServer::open) server, under a random id.
    ///
    /// # Errors
    /// If there is no socket to be had.
    pub fn open(server: SocketAddr) -> Result<Self> {
        Self::open_as(
            server,
            ClientId(u32::from_le_bytes(renetcode2::generate_random_bytes()).into()),
        )
    }

    /// Connects to an open server under this id, to come back as the same player.
    ///
    /// # Errors
    /// If there is no socket to be had.
    pub fn open_as(server: SocketAddr, client: ClientId) -> Result<Self> {
        Self::new(
            ServerKey::OPEN.token(client, server, OPEN_TOKEN_LIFETIME),
            true,
        )
    }

    fn new(connect_token: ConnectToken, is_open: bool) -> Result<Self> {
        let netcode =
            NetcodeClient::new(token::now(), ClientAuthentication::Secure { connect_token });
        let netcode = Box::new(netcode.map_err(Malformed::new)?);
        let local = match netcode.server_addr().ip() {
            IpAddr::V4(ip) if ip.is_loopback() => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(ip) if ip.is_loopback() => Ipv6Addr::LOCALHOST.into(),
            IpAddr::V4(_) => IpAddr::from(Ipv4Addr::UNSPECIFIED),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let socket = UdpSocket::bind((local, 0))?;
        socket.set_nonblocking(true)?;
        Ok(Self {
            socket,
            netcode,
            is_open,
        })
    }
}

impl ClientTransport for UdpClient {
    fn server(&self) -> String {
        self.netcode.server_addr().to_string()
    }

    fn receive(&mut self, handle: &mut dyn FnMut(&[u8])) -> io::Result<()> {
        let Self {
            socket,
            netcode,
            is_open,
        } = self;
        receive(socket, |from, datagram| {
            if from == netcode.server_addr() {
                netcode
                    .process_packet(datagram)
                    .into_iter()
                    .for_each(&mut *handle);
            }
        })?;
        if !netcode.is_disconnected() {
            netcode.update(token::now().saturating_sub(netcode.current_time()));
        }
        if let Some((datagram, server)) = netcode.generate_ping() {
            send(socket, datagram, server);
        }
        let reason = match netcode.disconnect_reason() {
            None => return Ok(()),
            Some(DisconnectReason::ConnectTokenExpired) if *is_open => {
                let again = Self::open_as(netcode.server_addr(), ClientId(netcode.client_id()));
                return again.map(|again| *self = again).map_err(io::Error::other);
            }
            Some(DisconnectReason::ConnectTokenExpired) => {
                "the token expired before the server accepted it"
            }
            Some(DisconnectReason::ConnectionDenied) => "the server is full",
            Some(_) => "the server closed it",
        };
        Err(io::Error::other(reason))
    }

    fn send(&mut self, packet: &[u8]) {
        if let Ok((server, datagram)) = self.netcode.generate_payload_packet(packet) {
            send(&self.socket, datagram, server);
        }
    }
}

impl Drop for UdpClient {
    fn drop(&mut self) {
        if !self.netcode.is_disconnected()
            && let Ok((server, datagram)) = self.netcode.disconnect()
        {
            send(&self.socket, datagram, server);
        }
    }
}

impl fmt::Debug for UdpClient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("UdpClient").field(&self.socket).finish()
    }
}

/// A datagram that cannot be sent is one more that is lost.
fn send(socket: &UdpSocket, datagram: &[u8], to: SocketAddr) {
    if let Err(error) = socket.send_to(datagram, to) {
        log::debug!("cannot send to {to}: {error}");
    }
}

fn receive(socket: &UdpSocket, mut handle: impl FnMut(SocketAddr, &mut [u8])) -> io::Result<()> {
    // Windows fails on a datagram that does not fit, so any must.
    let mut buffer = [0; 1 << 16];
    for _ in 0..MAX_DATAGRAMS_PER_CALL {
        match socket.recv_from(&mut buffer) {
            Ok((len, from)) if is_well_framed(&buffer[..len]) => handle(from, &mut buffer[..len]),
            Ok(_) => {}
            Err(error) => match error.kind() {
                ErrorKind::WouldBlock => break,
                // Some systems report here that an earlier datagram found nobody.
                ErrorKind::ConnectionReset
                | ErrorKind::ConnectionRefused
                | ErrorKind::Interrupted => {}
                _ => return Err(error),
            },
        }
    }
    Ok(())
}

/// netcode reads a datagram's sequence number before it has authenticated it, and panics if that is over
/// 8 bytes long, leaves no room for the tag of 16, or is about to overflow.
fn is_well_framed(datagram: &[u8]) -> bool {
    let Some((prefix, rest)) = datagram.split_first() else {
        return false;
    };
    let len = usize::from(prefix >> 4);
    let fits = len <= 8 && (len + 16..NETCODE_MAX_PACKET_BYTES).contains(&rest.len());
    fits && (len < 8 || rest[7] != 0xff)
}
