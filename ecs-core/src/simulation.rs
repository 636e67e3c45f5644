//! The one list of what decides a world's future.

use crate::entity::Allocator;
use crate::links::Links;
use crate::resource::{BufferNumbers, Inputs, Resources};
use crate::storage::Storage;
use crate::time::Clock;

/// The owners of simulation state. A world and a snapshot both hold one.
///
/// Most owners keep code or derived data beside their state, so a snapshot has copies of another
/// type in their place. Whatever handles all owners takes this apart without `..`.
#[derive(Default)]
pub(crate) struct Simulation<E, L, C, R, S> {
    pub clock: Clock,
    pub entities: E,
    pub links: L,
    pub components: C,
    pub resources: R,
    pub buffers: BufferNumbers,
    /// What waits for the next tick.
    pub input: Inputs,
    pub systems: S,
}

/// As a world holds it. The layers below the systems leave their type open.
pub(crate) type Live<S> = Simulation<Allocator, Links, Storage, Resources, S>;

impl<S> Live<S> {
    /// Frees the pages that are kept for the next snapshot, unless a snapshot shares them.
    pub fn release_pages(&mut self) {
        let Self {
            clock: _,
            entities,
            links,
            components,
            resources,
            buffers: _,
            input: _,
            systems: _,
        } = self;
        entities.release_pages();
        links.release_pages();
        components.release_pages();
        resources.release_pages();
    }
}
