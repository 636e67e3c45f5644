//! The envelope around ggrs's messages.
//!
//! ggrs neither compares settings nor says goodbye. So every datagram names its sender's seed and
//! side, and there are a few more kinds of message.

use std::cell::RefCell;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{NetError, Wire};
use crate::pong::Side;

/// Goes into each datagram's CRC, so that other programs' datagrams fail it as garbage does.
const PROTOCOL: &[u8] = b"ecs-examples pong 1";
/// Nobody confirms a goodbye, so it is repeated.
const GOODBYES: usize = 5;

/// The confirmed end of a bounded run.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub tick: u64,
    pub checksum: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Body {
    Ggrs(ggrs::Message),
    /// The sender needs no more input, and stays only in case the receiver does.
    Finished(Outcome),
    Goodbye(Option<Outcome>),
    /// A goodbye, because these checksums differ.
    Desync {
        tick: u64,
        sender: u128,
        receiver: u128,
    },
}

#[derive(Debug, Serialize, Deserialize)]
struct Packet {
    /// The sender's run, and the receiver's once that is known. Input that was meant for an earlier
    /// run on the same port would make ggrs panic.
    from: u64,
    to: Option<u64>,
    seed: u64,
    side: Side,
    body: Body,
}

impl Packet {
    fn encode(&self) -> io::Result<Vec<u8>> {
        let mut bytes = postcard::to_stdvec(self).map_err(io::Error::other)?;
        bytes.extend(crc(&bytes));
        Ok(bytes)
    }

    fn decode(datagram: &[u8]) -> Option<Self> {
        let (bytes, sum) = datagram.split_last_chunk()?;
        (*sum == crc(bytes)).then(|| postcard::from_bytes(bytes).ok())?
    }
}

fn crc(bytes: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(PROTOCOL);
    hasher.update(bytes);
    hasher.finalize().to_le_bytes()
}

/// One end of the conversation. It says goodbye when dropped.
#[derive(Debug)]
pub struct Link {
    wire: Box<dyn Wire>,
    seed: u64,
    side: Side,
    run: u64,
    peer_run: Option<u64>,
    last_words: Body,
    pub peer_outcome: Option<Outcome>,
    /// Why the match cannot go on, if the peer has given a reason.
    pub fault: Option<NetError>,
    pub send_error: Option<io::Error>,
}

impl Link {
    pub fn new(wire: Box<dyn Wire>, seed: u64, side: Side) -> Self {
        Self {
            wire,
            seed,
            side,
            run: RandomState::new().hash_one(()),
            peer_run: None,
            last_words: Body::Goodbye(None),
            peer_outcome: None,
            fault: None,
            send_error: None,
        }
    }

    pub fn announce(&mut self, outcome: Outcome) {
        self.last_words = Body::Goodbye(Some(outcome));
        self.send(Body::Finished(outcome));
    }

    /// Makes the error, and sees to it that the peer reports the same.
    pub fn desync(&mut self, tick: u64, ours: u128, theirs: u128) -> NetError {
        self.last_words = Body::Desync {
            tick,
            sender: ours,
            receiver: theirs,
        };
        NetError::Desync { tick, ours, theirs }
    }

    fn send(&mut self, body: Body) {
        let packet = Packet {
            from: self.run,
            to: self.peer_run,
            seed: self.seed,
            side: self.side,
            body,
        };
        let sent = packet.encode().and_then(|bytes| self.wire.send(&bytes));
        self.send_error = sent.err();
    }

    /// Returns what is meant for ggrs, and notes the rest.
    fn open(&mut self, datagram: &[u8]) -> Option<ggrs::Message> {
        let packet = Packet::decode(datagram)?;
        if packet.to.is_some_and(|run| run != self.run) {
            return None;
        }
        let fault = match packet.body {
            _ if *self.peer_run.get_or_insert(packet.from) != packet.from => NetError::Left,
            _ if packet.seed != self.seed => NetError::OtherSeed {
                ours: self.seed,
                theirs: packet.seed,
            },
            _ if packet.side == self.side => NetError::SamePlayer(self.side),
            Body::Ggrs(message) => return Some(message),
            Body::Finished(outcome) => {
                self.peer_outcome = Some(outcome);
                return None;
            }
            Body::Goodbye(outcome) => {
                self.peer_outcome = outcome;
                NetError::Left
            }
            Body::Desync {
                tick,
                sender,
                receiver,
            } => NetError::Desync {
                tick,
                ours: receiver,
                theirs: sender,
            },
        };
        self.fault.get_or_insert(fault);
        None
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        for _ in 0..GOODBYES {
            self.send(self.last_words.clone());
        }
    }
}

/// ggrs's handle on the link. With only one peer, an address has nothing to say.
#[derive(Debug)]
pub struct Socket(pub Rc<RefCell<Link>>);

impl ggrs::NonBlockingSocket<()> for Socket {
    fn send_to(&mut self, message: &ggrs::Message, (): &()) {
        self.0.borrow_mut().send(Body::Ggrs(message.clone()));
    }

    fn receive_all_messages(&mut self) -> Vec<((), ggrs::Message)> {
        let mut link = self.0.borrow_mut();
        let datagrams = link.wire.receive();
        let messages = datagrams.iter().filter_map(|datagram| link.open(datagram));
        messages.map(|message| ((), message)).collect()
    }
}
