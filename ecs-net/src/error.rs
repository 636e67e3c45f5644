//! The crate's error, and keeping a peer's text harmless.

use std::fmt;
use std::ops::RangeInclusive;
use std::time::Duration;

/// The result of most calls.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// What went wrong. Text that came from a peer has its control characters escaped.
#[derive(Clone)]
#[non_exhaustive]
pub enum Error {
    /// The world reported this. The frame has run, and the connection stands.
    World(ecs_core::Error),
    /// Two types of a [`Protocol`](crate::Protocol) share this name.
    DuplicateName(String),
    /// An event of this type was sent, which the protocol does not list for that direction.
    UnlistedEvent(String),
    /// A setting or a size is past its limit.
    #[non_exhaustive]
    OutOfRange {
        /// What it is.
        what: String,
        /// What it came to.
        value: f64,
        /// What is allowed.
        range: RangeInclusive<f64>,
    },
    /// The other side was built with another protocol.
    #[non_exhaustive]
    Mismatch {
        /// Each difference, in words.
        differences: Vec<String>,
    },
    /// A delta, a token or a message from the server does not follow the format.
    Malformed(String),
    /// A delta builds on changes that the replica has not got.
    MissingDelta,
    /// The server has been silent for the whole timeout.
    #[non_exhaustive]
    NoAnswer {
        /// Its address.
        server: String,
        /// The timeout.
        waited: Duration,
    },
    /// The server has ended or refused the connection.
    #[non_exhaustive]
    Disconnected {
        /// Its address.
        server: String,
        /// Why, in its own words or the transport's.
        reason: String,
    },
    /// A socket cannot be opened or read.
    Socket(String),
}

impl Error {
    /// Whether a [`Client`](crate::Client) that returned it has lost its connection.
    pub fn ends_connection(&self) -> bool {
        matches!(
            self,
            Self::Mismatch { .. }
                | Self::Malformed(_)
                | Self::NoAnswer { .. }
                | Self::Disconnected { .. }
        )
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::World(error) => error.fmt(f),
            Self::DuplicateName(name) => {
                write!(
                    f,
                    "the protocol has more than one {name}; give each type its own name"
                )
            }
            Self::UnlistedEvent(name) => write!(
                f,
                "the event `{name}` cannot be sent this way; list it in the protocol, with \
                 `server_event` if the server sends it and `client_event` if a client does"
            ),
            Self::OutOfRange { what, value, range } => {
                let (least, most) = (range.start(), range.end());
                write!(f, "{what} is {value}; keep it from {least} to {most}")
            }
            Self::Mismatch { differences } => write!(
                f,
                "the two sides have different protocols: {}; use the same build on both",
                differences.join("; ")
            ),
            Self::Malformed(problem) => write!(f, "what arrived is malformed: {problem}"),
            Self::MissingDelta => f.write_str(
                "the delta builds on changes that this replica has not got; \
                 ask the journal for those since `Replica::tick`",
            ),
            Self::NoAnswer { server, waited } => write!(
                f,
                "no answer from the server at {server} for {} s; \
                 check that it is running and can be reached",
                waited.as_secs_f64()
            ),
            Self::Disconnected { server, reason } => {
                write!(
                    f,
                    "the connection to the server at {server} has ended: {reason}"
                )
            }
            Self::Socket(problem) => write!(f, "the socket has failed: {problem}"),
        }
    }
}

/// The message, so that `unwrap` and `main` print it.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

impl From<ecs_core::Error> for Error {
    fn from(error: ecs_core::Error) -> Self {
        Self::World(error)
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Socket(error.to_string())
    }
}

impl From<Malformed> for Error {
    fn from(Malformed(problem): Malformed) -> Self {
        Self::Malformed(problem)
    }
}

/// Why bytes could not be read, as printable text.
#[derive(Debug)]
pub(crate) struct Malformed(pub String);

impl Malformed {
    #[cold]
    pub fn new(problem: impl fmt::Display) -> Self {
        Self(printable(&problem.to_string()))
    }
}

/// The first error of work that goes on regardless, as a frame does. Later ones are logged.
#[derive(Default)]
pub(crate) struct FirstError(Option<Error>);

impl FirstError {
    pub fn note(&mut self, result: Result<(), impl Into<Error>>) {
        match (result.map_err(Into::into), &self.0) {
            (Ok(()), _) => {}
            (Err(error), None) => self.0 = Some(error),
            (Err(error), Some(_)) => log::error!("{error}"),
        }
    }

    pub fn finish(self) -> Result {
        self.0.map_or(Ok(()), Err)
    }
}

pub(crate) fn in_range(what: &str, value: f64, range: RangeInclusive<f64>) -> Result<f64> {
    if range.contains(&value) {
        return Ok(value);
    }
    let what = what.into();
    Err(Error::OutOfRange { what, value, range })
}

/// At most 1,000 characters of a peer's text, with all that a terminal might obey escaped.
pub(crate) fn printable(text: &str) -> String {
    let mut safe = String::new();
    for character in text.chars().take(1000) {
        match character {
            '"' | '\'' | '\\' => safe.push(character),
            _ => safe.extend(character.escape_debug()),
        }
    }
    safe
}
