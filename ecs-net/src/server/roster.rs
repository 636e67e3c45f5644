//! Who is connected, and who has come and gone.

use std::collections::BTreeMap;

use super::departure::{Departure, Reason};
use super::peer::{Peer, Phase};
use crate::game::{ClientId, Presence};

#[derive(Default)]
pub(super) struct Roster {
    /// In order, since that of their input is part of the simulation.
    pub peers: BTreeMap<ClientId, Peer>,
    /// What the next tick is told.
    pub presence: Vec<Presence>,
    pub departures: Vec<Departure>,
}

impl Roster {
    /// Takes a client out of the game. Its peer stays, to tell it why.
    pub fn close(&mut self, client: ClientId, reason: Reason) {
        let Some(peer) = self
            .peers
            .get_mut(&client)
            .filter(|it| it.phase != Phase::Closing)
        else {
            return;
        };
        let reason = match (peer.phase, reason) {
            (Phase::Mismatched, Reason::Left | Reason::TimedOut) => {
                Reason::Mismatch("it did not say how".into())
            }
            (_, reason) => reason,
        };
        if peer.phase == Phase::Joined {
            // A client that no tick has heard of leaves no trace, so a paused server piles nothing up.
            match self
                .presence
                .iter()
                .rposition(|&it| it == Presence::Joined(client))
            {
                Some(position) => _ = self.presence.remove(position),
                None => self.presence.push(Presence::Left(client)),
            }
        }
        peer.close(&reason);
        self.departures.push(Departure { client, reason });
    }

    pub fn remove(&mut self, client: ClientId, reason: Reason) {
        self.close(client, reason);
        self.peers.remove(&client);
    }

    pub fn joined(&mut self) -> impl Iterator<Item = (ClientId, &mut Peer)> {
        let peers = self.peers.iter_mut().map(|(&client, peer)| (client, peer));
        peers.filter(|(_, peer)| peer.phase == Phase::Joined)
    }
}
