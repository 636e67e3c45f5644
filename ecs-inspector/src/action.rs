//! Everything that the inspector can do to a world.

use ecs_core::{Entity, World};

use crate::edit::{Direction, Edit, Fallible, Outcome, Undo};

/// How many ticks are kept when it is the inspector that starts the history.
const HISTORY_TICKS: u32 = 600;

/// What each part of the panel gets: the world to read, and a place to ask for changes.
pub struct View<'w> {
    pub world: &'w World,
    pub selected: Option<Entity>,
    actions: Vec<Action>,
}

impl<'w> View<'w> {
    pub fn new(world: &'w World, selected: Option<Entity>) -> Self {
        Self {
            world,
            selected,
            actions: Vec::new(),
        }
    }

    pub fn ask(&mut self, action: Action) {
        self.actions.push(action);
    }

    pub fn edit(&mut self, edit: Edit) {
        self.ask(Action::Edit(edit));
    }

    pub fn into_actions(self) -> Vec<Action> {
        self.actions
    }
}

pub enum Action {
    Select(Entity),
    /// Input that did not get as far as the world, and why.
    Refuse(String),
    Edit(Edit),
    Undo(Direction),
    SetTiming(bool),
    SetPaused(bool),
    Step,
    Rewind(u64),
    KeepHistory,
}

impl Action {
    pub fn apply(self, world: &mut World, undo: &mut Undo) -> Fallible<Outcome> {
        match self {
            Self::Select(entity) => return Ok(Outcome::select(entity)),
            Self::Refuse(reason) => return Err(reason.into()),
            Self::Edit(edit) => return undo.make(edit, world),
            Self::Undo(direction) => return undo.go(direction, world),
            Self::SetTiming(enabled) => world.set_timing(enabled),
            Self::SetPaused(paused) => world.clock_mut().set_paused(paused),
            Self::Step => step(world)?,
            Self::Rewind(tick) => {
                world.clock_mut().set_paused(true);
                world.rewind_to(tick)?;
            }
            Self::KeepHistory => world.keep_history(HISTORY_TICKS, 1)?,
        }
        Ok(Outcome::default())
    }
}

/// After a rewind, the tick gets the input that it had the first time.
fn step(world: &mut World) -> ecs_core::Result {
    world.clock_mut().set_paused(true);
    let now = world.time().tick;
    match world.history() {
        Some(kept) if (*kept.start()..*kept.end()).contains(&now) => world.replay_to(now + 1),
        _ => world.tick(),
    }
}
