//! The one list of what decides a world's future.

use crate::entity::Allocator;
use crate::links::Links;
use crate::resource::{BufferNumbers, Inputs, Resources};
use crate::storage::Storage;
use crate::time::Clock;

/// The owners of simulation state. A world and a snapshot both hold one.
///
/// Three owners keep code and derived data beside their state, so a snapshot has copies of another
/// type in their place. Whatever handles all owners takes this apart without `..`.
#[derive(Default)]
pub(crate) struct Simulation<C, R, S> {
    pub clock: Clock,
    pub entities: Allocator,
    pub links: Links,
    pub components: C,
    pub resources: R,
    pub buffers: BufferNumbers,
    /// What waits for the next tick.
    pub input: Inputs,
    pub systems: S,
}

/// As a world holds it. The layers below the systems leave their type open.
pub(crate) type Live<S> = Simulation<Storage, Resources, S>;
