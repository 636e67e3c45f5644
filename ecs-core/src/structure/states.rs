//! Adding states, and switching them at the start of a tick.
//!
//! All that must be rolled back is ordinary data: the resource `Current`, the input `SetState` and the
//! component `During`. This file holds only code, and which state is whose parent.

use std::any::TypeId;

use crate::change::{Commands, ParallelCommands};
use crate::entity::Entity;
use crate::error::{Error, Origin, Result};
use crate::filter::MaybeDisabled;
use crate::system::{AnyState, Current, During, Edge, SetState, State, Variant};
use crate::world::World;

/// One type of state. Its functions know variants by their positions.
#[derive(Clone)]
pub(super) struct Machine {
    initial: AnyState,
    /// For a sub-state: the states of its parent in which it exists.
    within: Option<Vec<AnyState>>,
    variant: fn(usize) -> AnyState,
    register: fn(&mut World),
    take_request: fn(&mut World) -> Option<usize>,
    despawn_all_but: fn(&mut World, Option<usize>),
    write: fn(&mut World, Option<usize>),
}

/// The states of a world. A parent comes before its sub-states.
#[derive(Clone, Default)]
pub(super) struct Machines(Vec<Machine>);

impl Machine {
    pub fn new<S: State>(initial: S) -> Self {
        Self {
            initial: AnyState::of(initial),
            within: None,
            variant: |position| AnyState::of(S::VARIANTS[position]),
            register: |world| {
                current::<S>(world);
                world.register::<During<S>>();
                world.register_input::<SetState<S>>();
            },
            take_request: |world| {
                let from_inside = current::<S>(world).next.take();
                let from_outside = world.inputs().get::<SetState<S>>().last().map(|it| it.0);
                from_outside.or(from_inside).map(|it| it.0.position())
            },
            despawn_all_but: |world, position| {
                let survives =
                    |it: &During<S>| position.is_some_and(|at| it.includes(S::VARIANTS[at]));
                let scoped = world
                    .query::<(Entity, &During<S>)>()
                    .when::<MaybeDisabled>()
                    .into_iter();
                let ended: Vec<_> = scoped.filter(|it| !survives(it.1)).map(|it| it.0).collect();
                world.apply(|commands| ended.into_iter().for_each(|it| commands.despawn(it)));
            },
            write: |world, position| {
                current::<S>(world).now = position.map(|at| Variant(S::VARIANTS[at]));
            },
        }
    }

    pub fn within<P: State>(self, parents: impl IntoIterator<Item = P>) -> Self {
        let within = Some(parents.into_iter().map(AnyState::of).collect());
        Self { within, ..self }
    }
}

/// A save from before the state was added has no such resource, and the state then begins anew.
fn current<S: State>(world: &mut World) -> &mut Current<S> {
    let resources = &mut world.parts().sim.resources;
    resources.provide::<Current<S>>(false);
    resources.get_mut().expect("it has just been provided")
}

fn invalid_state(state: &str, problem: impl Into<String>) -> Error {
    let (state, problem, origin) = (state.into(), problem.into(), Origin::NONE);
    Error::InvalidState {
        state,
        problem,
        origin,
    }
}

impl Machines {
    pub fn of(world: &World) -> Option<&Self> {
        world.tick_hooks().data()
    }

    fn has(&self, kind: TypeId) -> bool {
        self.0.iter().any(|it| it.initial.kind == kind)
    }

    pub fn add(&mut self, machine: Machine) -> Result {
        let AnyState {
            kind, kind_name, ..
        } = machine.initial;
        let problem = match machine.within.as_deref() {
            _ if self.has(kind) => "the world has it already; switch it with `set_state`".into(),
            _ if self.0.iter().any(|it| it.initial.kind_name == kind_name) => {
                "another state has this name; give it one of its own with `#[state(name = \"...\")]`".into()
            }
            Some([]) => "it would never exist; give at least one state of its parent".into(),
            Some([parent, ..]) if !self.has(parent.kind) => {
                format!("the world lacks its parent `{}`; add that first", parent.kind_name)
            }
            _ => {
                self.0.push(machine);
                return Ok(());
            }
        };
        Err(invalid_state(kind_name, problem))
    }
}

/// One state's part in a switch.
struct Switch {
    machine: Machine,
    from: Option<usize>,
    to: Option<usize>,
}

impl World {
    /// Adds a [`State`]. The world enters `initial` at the start of its next tick, so that states and the
    /// systems that run on entering them can be added in any order.
    ///
    /// # Errors
    /// If the world has this state already, or another of the same name.
    pub fn add_state<S: State>(&mut self, initial: S) -> Result {
        self.add_machine(Machine::new(initial))
    }

    /// Adds a [`State`] that exists only while its parent is in one of the states `within`. Each time it
    /// comes to exist, it starts as `initial`, unless it has been set for the same switch.
    ///
    /// # Errors
    /// As for [`add_state`](Self::add_state), and if the world lacks the parent or `within` is empty.
    pub fn add_sub_state<S: State, P: State>(
        &mut self,
        initial: S,
        within: impl IntoIterator<Item = P>,
    ) -> Result {
        self.add_machine(Machine::new(initial).within(within))
    }

    pub(super) fn add_machine(&mut self, machine: Machine) -> Result {
        let (kind, register) = (machine.initial.kind, machine.register);
        self.tick_hooks_mut().data_mut::<Machines>().add(machine)?;
        self.tick_hooks_mut().switch_states = Some(Self::switch_states);
        self.parts().sim.systems.note_state(kind);
        register(self);
        Ok(())
    }

    /// The state `S`. It is `None` before the first tick, and for a sub-state while its parent is elsewhere.
    pub fn state<S: State>(&self) -> Option<S> {
        self.resource::<Current<S>>()?.get()
    }

    /// Has the world switch to this state at the start of its next tick. The last call before that decides,
    /// and a switch to the state that the world is in does nothing.
    ///
    /// From outside a tick it counts as [input](Self::queue_input), so the history replays it.
    ///
    /// # Errors
    /// If the world does not have the state `S`.
    pub fn set_state<S: State>(&mut self, state: S) -> Result {
        if !Machines::of(self).is_some_and(|it| it.has(TypeId::of::<S>())) {
            return Err(invalid_state(
                S::NAME,
                "the world does not have it; add it with `add_state`",
            ));
        }
        match self.require_between_ticks() {
            Ok(()) => self.queue_input(SetState(Variant(state))),
            Err(_) => current::<S>(self).next = Some(Variant(state)),
        }
        Ok(())
    }

    fn switch_states(&mut self) {
        let switches = self.due_switches();
        for Switch { machine, from, .. } in switches.iter().rev() {
            from.inspect(|&from| self.run_triggered(Edge::Exit, (machine.variant)(from)));
        }
        for Switch { machine, to, .. } in switches.iter().rev() {
            (machine.despawn_all_but)(self, *to);
        }
        for Switch { machine, to, .. } in &switches {
            (machine.write)(self, *to);
        }
        for Switch { machine, to, .. } in &switches {
            to.inspect(|&to| self.run_triggered(Edge::Enter, (machine.variant)(to)));
        }
    }

    /// Uses up the requests, and lists the states that change, parents first.
    fn due_switches(&mut self) -> Vec<Switch> {
        let mut switches: Vec<Switch> = Vec::new();
        for number in 0..self.machines().len() {
            let request = (self.machines()[number].take_request)(self);
            let (machine, resources) = (&self.machines()[number], &self.sim().resources);
            let will_hold = |state: &AnyState| {
                let switch = switches
                    .iter()
                    .find(|it| it.machine.initial.kind == state.kind);
                switch.map_or_else(|| state.current(resources), |it| it.to) == Some(state.position)
            };
            let exists = machine
                .within
                .as_ref()
                .is_none_or(|it| it.iter().any(will_hold));
            let from = machine.initial.current(resources);
            let to = exists.then(|| request.or(from).unwrap_or(machine.initial.position));
            if let Some(lost) = request.filter(|_| !exists).map(machine.variant) {
                log::warn!(
                    "the switch to `{lost}` was skipped, because its parent is in another state"
                );
            }
            if from != to {
                switches.push(Switch {
                    machine: machine.clone(),
                    from,
                    to,
                });
            }
        }
        switches
    }

    fn machines(&self) -> &[Machine] {
        Machines::of(self).map_or(&[], |it| &it.0)
    }
}

impl Commands<'_> {
    /// Queues [`World::set_state`].
    pub fn set_state(&mut self, state: impl State) {
        self.defer(move |world| world.set_state(state));
    }
}

impl ParallelCommands<'_> {
    /// As [`Commands::set_state`].
    pub fn set_state(&mut self, state: impl State) {
        self.defer(move |world| world.set_state(state));
    }
}
