use super::cascade::Limits;
use super::hooks::Hooks;
use super::queue::Queue;
use super::scope::{Env, Exclusive, Scope, Shared};
use crate::resource::Inputs;
use crate::simulation::Live;
use crate::workers::Workers;

/// A world, borrowed piece by piece, for the layers that lie below it.
pub(crate) struct Parts<'w, S> {
    pub sim: &'w mut Live<S>,
    pub queue: &'w mut Queue,
    pub hooks: &'w mut Hooks,
    pub tick_input: &'w Inputs,
    pub limits: &'w Limits,
    pub workers: &'w Workers,
}

impl<S> Parts<'_, S> {
    /// What callbacks borrow, and the hooks that call them.
    #[inline(always)]
    pub fn env(&mut self) -> (Env<'_, S>, &mut Hooks) {
        let sim = &mut *self.sim;
        let shared = Shared {
            storage: &sim.components,
            links: &sim.links,
            resources: &sim.resources,
            tick_input: self.tick_input,
            time: sim.clock.time(),
            limits: self.limits,
            workers: self.workers,
        };
        let exclusive = Exclusive {
            queue: self.queue,
            entities: &mut sim.entities,
            input: &mut sim.input,
            buffers: &mut sim.buffers,
        };
        let (scope, systems) = (Scope { shared, exclusive }, &mut sim.systems);
        (Env { scope, systems }, self.hooks)
    }
}
