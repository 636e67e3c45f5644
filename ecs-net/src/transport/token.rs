//! netcode's connect tokens.

use std::fmt;
use std::net::SocketAddr;
use std::time::{Duration, SystemTime};

use renetcode2::ConnectToken;

use crate::error::{Malformed, Result};
use crate::game::ClientId;

/// It is the same for every game, so that two builds get far enough to name their difference.
pub(super) const PROTOCOL_ID: u64 = u64::from_be_bytes(*b"ecs-net\0");

/// In seconds.
pub(super) const TOKEN_LIFETIME: u16 = 60;

/// The server and the client keep their own timeouts, and do not leave them to a token.
const NO_TIMEOUT: i32 = -1;

/// The secret that a server shares with whatever lets players in, such as a login service. Clients
/// never get it.
#[derive(Clone)]
pub struct ServerKey([u8; 32]);

impl ServerKey {
    /// The one that everybody knows, for a server that asks for no tokens.
    pub(super) const OPEN: Self = Self([0; 32]);

    /// A new key, from the operating system's randomness.
    pub fn generate() -> Self {
        Self(renetcode2::generate_random_bytes())
    }

    /// The key that [`to_bytes`](Self::to_bytes) made these from.
    pub fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }

    /// The key, to be kept where only the server and the issuer of tokens can read it.
    pub fn to_bytes(&self) -> [u8; 32] {
        self.0
    }

    /// A token with which its bearer can connect to `server` as `client`, once and within a minute.
    /// It has the keys of that connection, so hand it over by a secure channel.
    pub fn issue_token(&self, client: ClientId, server: SocketAddr) -> Vec<u8> {
        let mut bytes = Vec::new();
        let written = self.token(client, server, TOKEN_LIFETIME).write(&mut bytes);
        written.expect("a vector takes any bytes");
        bytes
    }

    pub(super) fn token(&self, client: ClientId, server: SocketAddr, seconds: u16) -> ConnectToken {
        let (lifetime, servers) = (seconds.into(), vec![server]);
        ConnectToken::generate(
            now(),
            PROTOCOL_ID,
            lifetime,
            client.0,
            NO_TIMEOUT,
            0,
            servers,
            None,
            &self.0,
        )
        .expect("one address fits a token")
    }
}

impl fmt::Debug for ServerKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("ServerKey(..)")
    }
}

pub(super) fn read(mut bytes: &[u8]) -> Result<ConnectToken> {
    // netcode takes these two for granted.
    let is_sound = |it: &ConnectToken| {
        it.server_addresses[0].is_some() && it.create_timestamp <= it.expire_timestamp
    };
    let token = ConnectToken::read(&mut bytes).ok().filter(is_sound);
    Ok(token.ok_or_else(|| Malformed::new("it is not a token from `ServerKey::issue_token`"))?)
}

/// Tokens run by the calendar.
pub(super) fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
