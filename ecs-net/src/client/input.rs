//! A client's input, from the world's queue until the server has used it.

use std::collections::VecDeque;

use ecs_core::{Entity, World};

use crate::delta::Replica;
use crate::error::{FirstError, Malformed, Result};
use crate::game::ClientId;
use crate::message::{Item, MAX_CLIENT_VALUE, MAX_INPUTS_PER_TICK, MAX_TICKS_AHEAD};

/// The ticks of input that the server should have in hand, against jitter.
const CUSHION: f64 = 2.0;
/// How much slower the client runs for each tick too many. More would swing on a slow link.
const BRAKING: f64 = 0.02;

/// Values are kept with the server's ids, so they mean the same when a tick is repeated.
#[derive(Default)]
pub(super) struct InputQueue {
    unsent: VecDeque<Item>,
    /// The ticks that have been sent, and are not yet in the server's state.
    in_flight: VecDeque<Vec<Item>>,
    used: u64,
}

impl InputQueue {
    /// Takes the protocol's input out of the world.
    pub fn collect(&mut self, world: &mut World, replica: &Replica) -> Result {
        let mut errors = FirstError::default();
        let mut ids = |local| replica.original(local).unwrap_or(Entity::DANGLING);
        for (kind, handler) in replica.schema.inputs.iter().enumerate() {
            for value in handler.take(world, &mut ids) {
                errors.note(value.map(|value| self.unsent.push_back(Item { kind, value })));
            }
        }
        errors.finish()
    }

    /// The input of a new tick, unless the client is as far ahead as it may be. What does not fit
    /// waits for the next.
    pub fn next_tick(&mut self) -> Option<&[Item]> {
        if self.in_flight.len() >= MAX_TICKS_AHEAD {
            return None;
        }
        let mut bytes = 0;
        let fits = |item: &&Item| {
            let is_first = bytes == 0;
            bytes += item.value.len() + 4;
            is_first || bytes <= MAX_CLIENT_VALUE
        };
        let count = self
            .unsent
            .iter()
            .take(MAX_INPUTS_PER_TICK)
            .take_while(fits)
            .count();
        self.in_flight
            .push_back(self.unsent.drain(..count).collect());
        self.in_flight.back().map(Vec::as_slice)
    }

    pub fn in_flight(&self) -> impl Iterator<Item = &[Item]> {
        self.in_flight.iter().map(Vec::as_slice)
    }

    /// The server's state includes this many ticks of input.
    pub fn confirm(&mut self, used: u64) -> Result<(), Malformed> {
        let count = used
            .checked_sub(self.used)
            .filter(|&it| it <= self.in_flight.len() as u64);
        let count = count.ok_or_else(|| Malformed::new("it confirms input that was never sent"))?;
        self.in_flight.drain(..count as usize);
        self.used = used;
        Ok(())
    }
}

/// Queues a tick's input in the client's own world, as the server will.
pub(super) fn deliver(
    items: &[Item],
    client: ClientId,
    world: &mut World,
    replica: &Replica,
) -> Result {
    let mut ids = |original| replica.local(original).unwrap_or(Entity::DANGLING);
    for item in items {
        item.type_in(&replica.schema.inputs)?
            .decode(client, &item.value, &mut ids)?(world)?;
    }
    Ok(())
}

/// The time scale that brings the server's stock of a client's input back to the cushion.
pub(super) fn pace(inputs_waiting: u8) -> f64 {
    (1.0 + BRAKING * (CUSHION - f64::from(inputs_waiting))).max(0.1)
}
