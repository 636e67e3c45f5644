//! Everything that the inspector can do to a world.

use std::error::Error;

use ecs_core::{Entity, SystemId, Value, World};

use crate::aspects::AspectAction;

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

    pub fn into_actions(self) -> Vec<Action> {
        self.actions
    }
}

pub enum Action {
    Select(Entity),
    /// Input that did not get as far as the world, and why.
    Refuse(String),
    Spawn,
    Despawn(Entity),
    /// An empty key clears it.
    SetKey(Entity, String),
    SetParent(Entity, Option<Entity>),
    AddComponent(Entity, String),
    RemoveComponent(Entity, String),
    SetComponent(Entity, String, Value),
    SetResource(String, Value),
    Aspect(AspectAction),
    EnableSystem(SystemId, bool),
    SetTiming(bool),
    SetPaused(bool),
    Step,
    Rewind(u64),
    KeepHistory,
}

pub enum Outcome {
    Done,
    Select(Option<Entity>),
    Notice(String),
}

pub type Applied = Result<Outcome, Box<dyn Error>>;

impl Action {
    pub fn apply(self, world: &mut World) -> Applied {
        match self {
            Self::Select(entity) => return Ok(Outcome::Select(Some(entity))),
            Self::Refuse(reason) => return Err(reason.into()),
            Self::Spawn => return Ok(Outcome::Select(Some(world.spawn(())))),
            Self::Despawn(entity) => {
                world.despawn(entity)?;
                return Ok(Outcome::Select(None));
            }
            Self::SetKey(entity, key) if key.is_empty() => world.clear_key(entity)?,
            Self::SetKey(entity, key) => _ = world.set_key(entity, key)?,
            Self::SetParent(child, parent) => {
                match parent {
                    Some(parent) => world.set_parent(child, parent)?,
                    None => world.clear_parent(child)?,
                }
                return Ok(Outcome::Select(Some(child)));
            }
            Self::AddComponent(entity, name) => add_component(world, entity, &name)?,
            Self::RemoveComponent(entity, name) => world.remove_by_name(entity, &name)?,
            Self::SetComponent(entity, name, value) => world.set_field(entity, &name, "", value)?,
            Self::SetResource(name, value) => world.set_resource_field(&name, "", value)?,
            Self::Aspect(action) => return action.apply(world),
            Self::EnableSystem(system, true) => world.enable_system(system)?,
            Self::EnableSystem(system, false) => world.disable_system(system)?,
            Self::SetTiming(enabled) => world.set_timing(enabled),
            Self::SetPaused(paused) => world.clock_mut().set_paused(paused),
            Self::Step => step(world)?,
            Self::Rewind(tick) => {
                world.clock_mut().set_paused(true);
                world.rewind_to(tick)?;
            }
            Self::KeepHistory => world.keep_history(HISTORY_TICKS, 1)?,
        }
        Ok(Outcome::Done)
    }
}

fn add_component(world: &mut World, entity: Entity, name: &str) -> Result<(), Box<dyn Error>> {
    let ty = world.component_type(name)?;
    let value = ty.default_value().or_else(|| ty.shape().blank());
    let value =
        value.ok_or_else(|| format!("`{name}` has no value to start from; give it a `Default`"))?;
    Ok(world.insert(entity, ty.make_whole(&value)?)?)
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
