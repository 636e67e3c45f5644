use std::net::SocketAddr;
use std::time::Duration;
use std::{fmt, io};

use crate::pong::Side;
use crate::shell;

/// Why a match over the network could not start or go on.
#[derive(Debug)]
#[non_exhaustive]
pub enum NetError {
    /// The socket could not be opened.
    CannotListen {
        /// The address that was asked for.
        address: SocketAddr,
        /// What the system said.
        cause: io::Error,
    },
    /// The match never began.
    NoAnswer {
        /// Who was expected.
        peer: String,
        /// For how long.
        waited: Duration,
        /// Why the latest datagram could not be sent, if it could not.
        cause: Option<io::Error>,
    },
    /// The peer's input stopped coming for this long.
    Silent(Duration),
    /// The peer quit, or was started anew.
    Left,
    /// The peers would play different games.
    OtherSeed {
        /// This machine's seed.
        ours: u64,
        /// The peer's.
        theirs: u64,
    },
    /// Both peers claim this side.
    SamePlayer(Side),
    /// The same input led to different worlds.
    Desync {
        /// The tick after which they differ.
        tick: u64,
        /// This machine's fingerprint, or after the last tick its checksum.
        ours: u128,
        /// The peer's.
        theirs: u128,
    },
    /// ggrs refused a call.
    Session(ggrs::GgrsError),
}

impl fmt::Display for NetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CannotListen { address, cause } => write!(
                f,
                "cannot listen on {address}: {cause}; give --listen an address of this machine \
                 with a free port"
            ),
            Self::NoAnswer {
                peer,
                waited,
                cause,
            } => {
                write!(f, "no answer from {peer} in {} s", waited.as_secs_f64())?;
                if let Some(cause) = cause {
                    write!(f, " (sending failed: {cause})")?;
                }
                f.write_str(
                    "; check that each side's --peer is the other's --listen, or raise --timeout",
                )
            }
            Self::Silent(waited) => write!(
                f,
                "lost the peer: no input from it for {} s; check the connection, or raise --timeout",
                waited.as_secs_f64()
            ),
            Self::Left => f.write_str("the peer left the game"),
            Self::OtherSeed { ours, theirs } => write!(
                f,
                "the peer runs seed {theirs} and this side seed {ours}; give both the same --seed"
            ),
            Self::SamePlayer(side) => write!(
                f,
                "the peer is also player {}; start one side with --player {}",
                side.index(),
                side.other().index()
            ),
            Self::Desync { tick, ours, theirs } => write!(
                f,
                "the games differ at tick {tick} (checksum {ours:016x} here, {theirs:016x} at the \
                 peer); run the same version on both sides"
            ),
            Self::Session(error) => write!(f, "the rollback session failed: {error}"),
        }
    }
}

impl std::error::Error for NetError {}

impl From<ggrs::GgrsError> for NetError {
    fn from(error: ggrs::GgrsError) -> Self {
        Self::Session(error)
    }
}

impl From<NetError> for shell::Error {
    fn from(error: NetError) -> Self {
        Self::Game(Box::new(error))
    }
}
