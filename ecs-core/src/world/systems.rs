//! Adding, removing, finding and switching systems.

use super::World;
use crate::error::Result;
use crate::system::{IntoSystem, Peers, Schedule, SetConfig, System, SystemId, SystemInfo};

impl World {
    /// Adds a system: flushes, runs its `init`, then its enter hooks for all that already matches.
    /// What those queue stays queued.
    ///
    /// # Errors
    /// If the world already has this system, if its filters or resources alias each other, or if its
    /// rules of order cannot hold.
    pub fn add_system<Kind>(&mut self, system: impl IntoSystem<Kind>) -> Result<SystemId> {
        let config = system.into_config();
        self.settle();
        self.parts().add_system(config)
    }

    /// Adds to the rules of a [set](crate::SystemSet). They hold for the members that it has and will get.
    ///
    /// # Errors
    /// If the rules of order cannot all hold. Nothing has changed then.
    pub fn configure_set(&mut self, set: SetConfig) -> Result {
        self.parts().configure_set(set)
    }

    /// Runs a system's exit hooks for all its members, and drops it. Nothing is flushed.
    ///
    /// # Errors
    /// If the world does not have this system.
    pub fn remove_system(&mut self, system: impl Into<SystemId>) -> Result {
        self.parts().remove_system(&system.into())
    }

    /// Enables a system, and runs its `on_enabled` if it was disabled.
    ///
    /// # Errors
    /// If the world does not have this system.
    pub fn enable_system(&mut self, system: impl Into<SystemId>) -> Result {
        self.parts().switch_system(&system.into(), true)
    }

    /// Disables a system, and runs its `on_disabled` if it was enabled. It gets no updates and no
    /// events until it is enabled again, but its hooks still run.
    ///
    /// # Errors
    /// If the world does not have this system.
    pub fn disable_system(&mut self, system: impl Into<SystemId>) -> Result {
        self.parts().switch_system(&system.into(), false)
    }

    /// Whether the world has this system.
    pub fn has_system(&self, system: impl Into<SystemId>) -> bool {
        self.sim.systems.position(&system.into()).is_some()
    }

    /// Whether the world has this system, and it is enabled.
    pub fn is_system_enabled(&self, system: impl Into<SystemId>) -> bool {
        self.sim.systems.is_enabled(&system.into()) == Some(true)
    }

    /// The system of type `S`, if the world has one that was added without a name.
    pub fn system<S: System>(&self) -> Option<&S> {
        self.system_by_id(S::id())
    }

    /// Like [`system`](Self::system), for writing.
    pub fn system_mut<S: System>(&mut self) -> Option<&mut S> {
        self.system_by_id_mut(S::id())
    }

    /// The system with this id or name, if it is an `S`.
    pub fn system_by_id<S: System>(&self, system: impl Into<SystemId>) -> Option<&S> {
        self.sim.systems.get(&system.into())?.downcast_ref()
    }

    /// Like [`system_by_id`](Self::system_by_id), for writing.
    pub fn system_by_id_mut<S: System>(&mut self, system: impl Into<SystemId>) -> Option<&mut S> {
        self.sim.systems.get_mut(&system.into())?.downcast_mut()
    }

    /// The systems, in running order.
    pub fn systems(&self) -> impl ExactSizeIterator<Item = SystemInfo<'_>> {
        self.sim.systems.infos(&self.sim.components)
    }

    /// Facts about one system, if the world has it.
    pub fn system_info(&self, system: impl Into<SystemId>) -> Option<SystemInfo<'_>> {
        self.systems()
            .nth(self.sim.systems.position(&system.into())?)
    }

    /// The systems in running order, with the reasons why each is where it is.
    pub fn schedule(&self) -> Schedule<'_> {
        self.sim.systems.schedule()
    }

    /// Why two systems never run at the same time, or `None` if they may.
    ///
    /// # Errors
    /// If the world lacks one of them.
    pub fn why_not_together(
        &self,
        first: impl Into<SystemId>,
        second: impl Into<SystemId>,
    ) -> Result<Option<String>> {
        let (first, second) = (first.into(), second.into());
        self.sim.systems.why_not_together(&first, &second)
    }

    /// Switches on or off the [timing](crate::SystemInfo::timing) of systems, and clears what has
    /// been measured. It is off by default. On `wasm32-unknown-unknown` it needs the feature
    /// `web`, without which it stays off and logs a warning.
    pub fn set_timing(&mut self, enabled: bool) {
        self.sim.systems.set_timing(enabled);
    }

    /// Whether systems are being timed.
    pub fn is_timing(&self) -> bool {
        self.sim.systems.is_timing()
    }
}
