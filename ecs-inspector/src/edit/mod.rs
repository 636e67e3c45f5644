//! The changes that can be undone. Making one gives the edit that takes it back.

mod components;
mod links;
mod patch;
mod undo;

use std::error::Error;

use ecs_core::{Despawned, Entity, SystemId, Value, World};

pub use self::links::LinkEdit;
use self::patch::Patch;
pub use self::undo::{Direction, Undo};
use crate::aspects::AspectEdit;

pub type Fallible<T> = Result<T, Box<dyn Error>>;

#[derive(Debug)]
pub enum Edit {
    Spawn,
    Despawn(Entity),
    Revive(Entity, Despawned),
    /// An empty key clears it.
    SetKey(Entity, String),
    Move(Entity, Position),
    /// With its default.
    AddComponent(Entity, String),
    RemoveComponent(Entity, String),
    /// Adds each component that has a value, and removes the others, whatever their rules would bring or
    /// displace.
    Compose(Entity, Vec<(String, Option<Value>)>),
    /// Of one relation.
    Links(Vec<LinkEdit>),
    Set(Target, Value),
    Patch(Vec<(Target, Patch)>),
    EnableSystem(SystemId, bool),
    Aspect(AspectEdit),
}

/// A place in the hierarchy.
#[derive(Debug)]
pub struct Position {
    parent: Option<Entity>,
    next_sibling: Option<Entity>,
}

#[derive(Debug)]
pub enum Target {
    Component(Entity, String),
    Resource(String),
    /// A relation, a source and a target.
    Link(String, [Entity; 2]),
}

/// What the panel is to show afterwards.
#[derive(Default)]
pub struct Outcome {
    /// If it is to change.
    pub selection: Option<Option<Entity>>,
    pub notice: Option<String>,
}

impl Outcome {
    pub fn select(entity: impl Into<Option<Entity>>) -> Self {
        let (selection, notice) = (Some(entity.into()), None);
        Self { selection, notice }
    }

    pub fn notice(text: String) -> Self {
        let (selection, notice) = (None, Some(text));
        Self { selection, notice }
    }
}

impl Edit {
    pub fn set_parent(child: Entity, parent: Option<Entity>) -> Self {
        let next_sibling = None;
        Self::Move(
            child,
            Position {
                parent,
                next_sibling,
            },
        )
    }

    fn title(&self) -> String {
        match self {
            Self::Spawn | Self::Revive(..) => "spawn an entity".into(),
            Self::Despawn(entity) => format!("despawn {entity}"),
            Self::SetKey(entity, _) => format!("set the key of {entity}"),
            Self::Move(entity, _) => format!("set the parent of {entity}"),
            Self::AddComponent(entity, name) => format!("add {name} to {entity}"),
            Self::RemoveComponent(entity, name) => format!("remove {name} from {entity}"),
            Self::Set(Target::Component(entity, name), _) => format!("edit {name} of {entity}"),
            Self::Set(Target::Resource(name), _) => format!("edit {name}"),
            Self::Set(Target::Link(name, [source, target]), _) => {
                format!("edit {name} from {source} to {target}")
            }
            Self::Links(edits) => format!("change the links of {}", edits[0].relation),
            Self::Compose(entity, _) => format!("change the components of {entity}"),
            Self::Patch(_) => "edit values".into(),
            Self::EnableSystem(system, true) => format!("enable {system}"),
            Self::EnableSystem(system, false) => format!("disable {system}"),
            Self::Aspect(edit) => edit.title(),
        }
    }

    fn is_to_file(&self) -> bool {
        matches!(self, Self::Aspect(edit) if edit.is_to_file())
    }

    fn apply(self, world: &mut World) -> Fallible<(Self, Outcome)> {
        let inverse = match self {
            Self::Spawn => return Ok(Self::spawned(world.spawn(()))),
            Self::Despawn(entity) => {
                let despawned = world.despawn_reversibly(entity)?;
                return Ok((Self::Revive(entity, despawned), Outcome::select(None)));
            }
            Self::Revive(entity, mut despawned) => {
                world.revive(&mut despawned)?;
                return Ok(Self::spawned(entity));
            }
            Self::SetKey(entity, key) => {
                let old = world.keys().of(entity).unwrap_or_default().into();
                match &*key {
                    "" => world.clear_key(entity)?,
                    key => _ = world.set_key(entity, key)?,
                }
                Self::SetKey(entity, old)
            }
            Self::Move(child, position) => {
                let old = position.put(child, world)?;
                return Ok((Self::Move(child, old), Outcome::select(child)));
            }
            Self::AddComponent(entity, name) => {
                components::changing(world, entity, |world| components::add(world, entity, &name))?
            }
            Self::RemoveComponent(entity, name) => {
                // Without its value, the removal could not be undone.
                world.field_tree(entity, &name)?;
                components::changing(world, entity, |world| {
                    Ok(world.remove_by_name(entity, &name)?)
                })?
            }
            Self::Compose(entity, changes) => components::changing(world, entity, |world| {
                components::compose(world, entity, changes)
            })?,
            Self::Links(edits) => Self::Links(LinkEdit::apply_all(edits, world)?),
            Self::Set(target, value) => Self::around([target], world, |[target], world| {
                target.enter(world, value)
            })?,
            Self::Patch(patches) => {
                let inverses = patches.into_iter().map(|it| it.0.patch(world, it.1));
                Self::Patch(inverses.collect::<Fallible<_>>()?)
            }
            Self::EnableSystem(system, is_enabled) => {
                match is_enabled {
                    true => world.enable_system(system.clone())?,
                    false => world.disable_system(system.clone())?,
                }
                Self::EnableSystem(system, !is_enabled)
            }
            Self::Aspect(edit) => return edit.apply(world),
        };
        Ok((inverse, Outcome::default()))
    }

    /// What follows a spawn.
    pub fn spawned(entity: Entity) -> (Self, Outcome) {
        (Self::Despawn(entity), Outcome::select(entity))
    }

    /// Makes a change, and returns what takes back its effect on these targets.
    pub fn around<const N: usize>(
        targets: [Target; N],
        world: &mut World,
        change: impl FnOnce(&[Target; N], &mut World) -> Fallible<()>,
    ) -> Fallible<Self> {
        let before: Fallible<Vec<_>> = targets.iter().map(|it| it.get(world)).collect();
        let before = before?;
        change(&targets, world)?;
        let inverses = targets
            .into_iter()
            .zip(before)
            .map(|(it, old)| it.back_to(world, old));
        inverses.collect::<Fallible<_>>().map(Self::Patch)
    }
}

impl Position {
    /// Returns where the entity was. Without its sibling, it becomes the last child.
    fn put(self, child: Entity, world: &mut World) -> Fallible<Self> {
        let hierarchy = world.hierarchy();
        let old = Self {
            parent: hierarchy.parent(child),
            next_sibling: hierarchy.next_sibling(child),
        };
        let sibling = (self.next_sibling).filter(|&it| hierarchy.parent(it) == self.parent);
        match (self.parent, sibling) {
            (None, _) => world.clear_parent(child)?,
            (Some(parent), None) => world.set_parent(child, parent)?,
            (Some(_), Some(sibling)) => world.move_before(child, sibling)?,
        }
        Ok(old)
    }
}

impl Target {
    fn get(&self, world: &World) -> Fallible<Value> {
        let tree = match self {
            Self::Component(entity, name) => world.field_tree(*entity, name)?,
            Self::Resource(name) => world.resource_by_name(name)?.field_tree()?,
            Self::Link(name, [source, target]) => {
                (world.relations().by_name(name)?).field_tree(*source, *target)?
            }
        };
        Ok(tree.value().clone())
    }

    /// Sets what the form has made of it. Text that was typed may be the tag of an enum, and the new
    /// variant then takes nothing from the old one, unless it cannot do without.
    fn enter(&self, world: &mut World, value: Value) -> Fallible<()> {
        if let [(path, _, typed @ Value::String(_))] = &self.get(world)?.differences(&value)[..]
            && value.get(path).is_some_and(|it| std::ptr::eq(it, *typed))
            && self.set(world, path, Value::clone(typed)).is_ok()
        {
            return Ok(());
        }
        self.set(world, "", value)
    }

    fn set(&self, world: &mut World, path: &str, value: Value) -> Fallible<()> {
        match self {
            Self::Component(entity, name) => world.set_field(*entity, name, path, value)?,
            Self::Resource(name) => world.set_resource_field(name, path, value)?,
            Self::Link(name, [source, target]) => {
                (world.relations_mut()).set_field(*source, name, *target, path, value)?
            }
        }
        Ok(())
    }

    /// Returns the inverse.
    fn patch(self, world: &mut World, patch: Patch) -> Fallible<(Self, Patch)> {
        let old = self.get(world)?;
        let mut new = old.clone();
        (patch.apply(&mut new)).ok_or("the game has taken that part of the value away")?;
        self.set(world, "", new)?;
        self.back_to(world, old)
    }

    fn back_to(self, world: &World, mut old: Value) -> Fallible<(Self, Patch)> {
        let patch = Patch::between(&mut self.get(world)?, &mut old);
        Ok((self, patch))
    }
}
