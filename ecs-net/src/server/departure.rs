use std::fmt;

use crate::error::Malformed;
use crate::game::ClientId;

/// A connection that has ended. See [`Server::departures`](crate::Server::departures).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Departure {
    /// Whose it was. It need not have joined.
    pub client: ClientId,
    /// Why it ended.
    pub reason: Reason,
}

/// Why a connection ended. Text that came from a client has its control characters escaped.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// The client closed it.
    Left,
    /// The client was silent for the whole timeout, or did not greet the server within it.
    TimedOut,
    /// The game called [`Server::disconnect`](crate::Server::disconnect), with this text.
    Dismissed(String),
    /// The client has another protocol. The text is its own account of the difference.
    Mismatch(String),
    /// The client sent what does not follow the format.
    Malformed(String),
    /// It sent a message over the limit in size.
    Oversized,
    /// It sent packets, input or events over the limit in rate.
    TooFrequent,
    /// It did not take what the server had for it, until that was over the limit.
    TooSlow,
}

impl From<Malformed> for Reason {
    fn from(Malformed(problem): Malformed) -> Self {
        Self::Malformed(problem)
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Left => f.write_str("the client left"),
            Self::TimedOut => f.write_str("the client fell silent"),
            Self::Dismissed(text) => f.write_str(text),
            Self::Mismatch(text) => write!(f, "the client has another protocol: {text}"),
            Self::Malformed(text) => write!(f, "the client sent a malformed message: {text}"),
            Self::Oversized => f.write_str("the client sent an oversized message"),
            Self::TooFrequent => f.write_str("the client sent too many messages"),
            Self::TooSlow => f.write_str("the client fell too far behind in receiving"),
        }
    }
}

impl fmt::Display for Departure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} has gone: {}", self.client, self.reason)
    }
}
