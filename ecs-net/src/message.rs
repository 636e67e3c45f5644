//! What a server and a client say to each other, and the game's input and events within that.

use std::any::Any;
use std::sync::Arc;

use ecs_core::{Input, Value, World};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::encoding::{Codec, IdMap, put};
use crate::error::{Error, Malformed, Result, in_range};
use crate::game::{ClientEvent, ClientId, ClientInput, Outgoing};

/// A client's message fits one packet, so the server never puts slices together.
pub(crate) const MAX_CLIENT_MESSAGE: usize = 1100;
/// What that leaves for an event, or for one tick's input.
pub(crate) const MAX_CLIENT_VALUE: usize = 1000;
pub(crate) const MAX_SERVER_EVENT: usize = 1 << 20;
pub(crate) const MAX_INPUTS_PER_TICK: usize = 32;
/// How many ticks of input a client may have sent that the server has not yet used.
pub(crate) const MAX_TICKS_AHEAD: usize = 128;

/// `Hello` and `Goodbye` must keep their bytes, so that any two builds can name their difference.
#[derive(Serialize, Deserialize)]
pub(crate) enum ToServer {
    Hello { digest: u32 },
    Goodbye(String),
    Event(Item),
}

/// `Mismatch` and `Goodbye` must keep their bytes too.
#[derive(Serialize, Deserialize)]
pub(crate) enum ToClient {
    Mismatch(std::collections::BTreeMap<String, String>),
    Goodbye(String),
    Welcome {
        client: ClientId,
        tick_rate: f64,
    },
    /// It waits for the update with this sequence number.
    Event {
        after: u32,
        item: Item,
    },
}

/// An encoded input or event, with the number of its type. A tick's input is a list of these.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Item {
    pub kind: usize,
    pub value: Vec<u8>,
}

/// Comes before the delta in an update.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct UpdateHeader {
    /// Counts this connection's updates, from 1.
    pub sequence: u32,
    /// The latest update that was sent reliably, on which this one builds.
    pub after: u32,
    pub tick: u64,
    pub is_paused: bool,
    /// How many of the client's ticks of input the state includes.
    pub inputs_used: u64,
    /// How many more the server holds.
    pub inputs_waiting: u8,
}

/// Which updates a client has applied.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Acks {
    pub newest: u32,
    /// Bit `n` is for the update `newest - n`.
    pub bits: u32,
}

impl Acks {
    pub fn of(sequence: u32) -> Self {
        Self {
            newest: sequence,
            bits: 1,
        }
    }

    pub fn merge(&mut self, other: Self) {
        let newest = self.newest.max(other.newest);
        *self = Self {
            newest,
            bits: self.bits_from(newest) | other.bits_from(newest),
        };
    }

    /// The bits, counted back from a sequence number that is not before `newest`.
    pub fn bits_from(self, sequence: u32) -> u32 {
        self.bits.unbounded_shl(sequence - self.newest)
    }
}

pub(crate) fn to_bytes(message: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    put(&mut bytes, message);
    bytes
}

/// A decoded input or event, ready to go into a world.
pub(crate) type Delivery = Box<dyn FnOnce(&mut World) -> ecs_core::Result + Send>;

pub(crate) trait InputType: Send + Sync {
    fn register(&self, world: &mut World);

    /// Takes the values that wait in the world, and encodes each.
    fn take(&self, world: &mut World, ids: IdMap<'_>) -> Vec<Result<Vec<u8>>>;

    fn decode(&self, client: ClientId, value: &[u8], ids: IdMap<'_>)
    -> Result<Delivery, Malformed>;
}

impl<I: Input + Serialize + DeserializeOwned> InputType for Codec<I> {
    fn register(&self, world: &mut World) {
        world.register_input::<ClientInput<I>>();
    }

    fn take(&self, world: &mut World, ids: IdMap<'_>) -> Vec<Result<Vec<u8>>> {
        let inputs = world.take_input::<I>();
        inputs
            .iter()
            .map(|it| encode(*self, it, ids, &I::name(), MAX_CLIENT_VALUE))
            .collect()
    }

    fn decode(
        &self,
        client: ClientId,
        value: &[u8],
        ids: IdMap<'_>,
    ) -> Result<Delivery, Malformed> {
        let input = ClientInput {
            client,
            input: Codec::decode(*self, value, ids)?,
        };
        // A recording stops at an input that it could not play back, and no client may cause that.
        let tree = Value::of(&input).map_err(Malformed::new)?;
        let again = tree.to().and_then(|it: ClientInput<I>| Value::of(&it));
        if again.ok() != Some(tree) {
            return Err(Malformed::new("an input does not read back as itself"));
        }
        Ok(Box::new(move |world| {
            world.queue_input(input);
            Ok(())
        }))
    }
}

pub(crate) trait EventType: Send + Sync {
    /// `None` if the event is of another type.
    fn encode(&self, event: &Outgoing, ids: IdMap<'_>, limit: usize) -> Option<Result<Vec<u8>>>;

    fn decode(
        &self,
        from: Option<ClientId>,
        value: &[u8],
        ids: IdMap<'_>,
    ) -> Result<Delivery, Malformed>;
}

impl<E: Any + Send + Sync + Serialize + DeserializeOwned> EventType for Codec<E> {
    fn encode(&self, event: &Outgoing, ids: IdMap<'_>, limit: usize) -> Option<Result<Vec<u8>>> {
        Some(encode(
            *self,
            event.event.downcast_ref()?,
            ids,
            event.type_name,
            limit,
        ))
    }

    fn decode(
        &self,
        from: Option<ClientId>,
        value: &[u8],
        ids: IdMap<'_>,
    ) -> Result<Delivery, Malformed> {
        let event = Codec::decode(*self, value, ids)?;
        Ok(Box::new(move |world| match from {
            Some(client) => world.emit(ClientEvent { client, event }),
            None => world.emit(event),
        }))
    }
}

impl Item {
    pub fn of_event(
        event: &Outgoing,
        types: &[Arc<dyn EventType>],
        ids: IdMap<'_>,
        limit: usize,
    ) -> Result<Self> {
        for (kind, handler) in types.iter().enumerate() {
            if let Some(value) = handler.encode(event, ids, limit) {
                return Ok(Self {
                    kind,
                    value: value?,
                });
            }
        }
        Err(Error::UnlistedEvent(event.type_name.into()))
    }

    pub fn type_in<'a, T: ?Sized>(&self, types: &'a [Arc<T>]) -> Result<&'a T, Malformed> {
        let handler = types.get(self.kind).map(Arc::as_ref);
        handler.ok_or_else(|| Malformed::new("it names an unknown type"))
    }
}

fn encode<T: Serialize + DeserializeOwned>(
    codec: Codec<T>,
    value: &T,
    ids: IdMap<'_>,
    name: &str,
    limit: usize,
) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    codec.encode(
        codec.mapped(value, ids)?.as_ref().unwrap_or(value),
        &[],
        &mut bytes,
    )?;
    if bytes.len() > limit {
        in_range(
            &format!("the size in bytes of a `{name}`"),
            bytes.len() as f64,
            0.0..=limit as f64,
        )?;
    }
    Ok(bytes)
}
