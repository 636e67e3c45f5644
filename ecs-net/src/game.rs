//! What a game's systems see of the network.

use std::any::{Any, type_name};
use std::fmt;

use ecs_core::{Component, Input, Resource, World};
use serde::{Deserialize, Serialize};

/// Names a client. The transport vouches for it: with connect tokens, it is the one in the token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ClientId(pub u64);

impl fmt::Display for ClientId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "client {}", self.0)
    }
}

/// An input that a client has queued, as the server's ticks and that client's predicted ones get it.
#[derive(Input, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[input(save, name = "net.ClientInput<{I::name}>")]
pub struct ClientInput<I: Input> {
    /// Who queued it.
    pub client: ClientId,
    /// What it queued. Ids of entities that it cannot see are `Entity::DANGLING`.
    pub input: I,
}

/// An event from a client, which the server's world emits between ticks.
#[derive(Clone, Debug, PartialEq)]
pub struct ClientEvent<E> {
    /// Who sent it.
    pub client: ClientId,
    /// What it sent. Ids of entities that it cannot see are `Entity::DANGLING`.
    pub event: E,
}

/// The input that tells the server's simulation who is there. For each client the two alternate.
#[derive(Input, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[input(save, name = "net.Presence")]
pub enum Presence {
    /// It has connected, with the right protocol.
    Joined(ClientId),
    /// It has gone, for whatever reason.
    Left(ClientId),
}

/// Gives an entity to a client, which then always sees it, whatever its interest and its budget.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[component(save, track, name = "net.ControlledBy")]
pub struct ControlledBy(pub ClientId);

/// In a client's world, the tag of the entities that are [`ControlledBy`] that client.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[component(save, name = "net.Mine")]
pub struct Mine;

/// The resource through which events go to the other side. They arrive once, and in order.
///
/// A [`Server`](crate::Server) or a [`Client`](crate::Client) adds it to its world. A system that
/// also runs without either, as in a replay, takes an `Option<&mut Outbox>`. The other side's calls do
/// nothing, so a client can predict a system that sends events on the server.
#[derive(Resource, Debug, Default)]
#[resource(transient, name = "net.Outbox")]
pub struct Outbox(Vec<Outgoing>);

#[derive(Debug)]
pub(crate) struct Outgoing {
    pub to: Recipient,
    pub event: Box<dyn Any + Send + Sync>,
    pub type_name: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Recipient {
    Server,
    AllClients,
    Client(ClientId),
}

impl Outbox {
    /// Sends an event from a client to the server.
    pub fn send_to_server<E: Any + Send + Sync>(&mut self, event: E) {
        self.push(Recipient::Server, event);
    }

    /// Sends an event from the server to every client that has joined.
    pub fn send_to_all<E: Any + Send + Sync>(&mut self, event: E) {
        self.push(Recipient::AllClients, event);
    }

    /// Sends an event from the server to one client, if that is still there.
    pub fn send_to<E: Any + Send + Sync>(&mut self, client: ClientId, event: E) {
        self.push(Recipient::Client(client), event);
    }

    fn push<E: Any + Send + Sync>(&mut self, to: Recipient, event: E) {
        let (event, type_name) = (Box::new(event), type_name::<E>());
        self.0.push(Outgoing {
            to,
            event,
            type_name,
        });
    }

    pub(crate) fn drain(world: &mut World) -> Vec<Outgoing> {
        (world.resource_mut::<Self>()).map_or(Vec::new(), |it| std::mem::take(&mut it.0))
    }

    pub(crate) fn provide(world: &mut World) {
        if !world.has_resource::<Self>() {
            world.insert_resource(Self::default());
        }
    }
}
