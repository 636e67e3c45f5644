//! What a callback can reach, apart from other systems.

use super::cascade::Limits;
use super::queue::Queue;
use crate::entity::Allocator;
use crate::links::Links;
use crate::resource::{BufferNumbers, Inputs, Resources};
use crate::storage::Storage;
use crate::time::Time;
use crate::workers::Workers;

/// The parts of a world whose shape stays fixed while callbacks run.
#[derive(Clone, Copy)]
pub(crate) struct Shared<'w> {
    pub storage: &'w Storage,
    pub links: &'w Links,
    pub resources: &'w Resources,
    pub tick_input: &'w Inputs,
    pub time: &'w Time,
    pub limits: &'w Limits,
    pub workers: &'w Workers,
}

/// The parts that commands change at once.
pub(crate) struct Exclusive<'w> {
    pub queue: &'w mut Queue,
    pub entities: &'w mut Allocator,
    pub input: &'w mut Inputs,
    pub buffers: &'w mut BufferNumbers,
}

impl Exclusive<'_> {
    #[inline(always)]
    pub fn reborrow(&mut self) -> Exclusive<'_> {
        Exclusive {
            queue: self.queue,
            entities: self.entities,
            input: self.input,
            buffers: self.buffers,
        }
    }
}

/// A world taken apart for running callbacks. It is made only from `&mut World` or `&mut Context`,
/// so its holder has every component and resource to itself.
pub(crate) struct Scope<'w> {
    pub shared: Shared<'w>,
    pub exclusive: Exclusive<'w>,
}

/// A scope, with the systems whose callbacks run in it.
pub(crate) struct Env<'w, S> {
    pub scope: Scope<'w>,
    pub systems: &'w mut S,
}

impl<S> Env<'_, S> {
    #[inline(always)]
    pub fn queue(&mut self) -> &mut Queue {
        self.scope.exclusive.queue
    }
}
