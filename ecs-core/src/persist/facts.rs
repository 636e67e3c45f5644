//! The simulation's state as a list of facts, in an order that depends on nothing else.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use super::value::Value;
use crate::entity::Entity;
use crate::error::{Error, Printable, Result};
use crate::state::{Snapshot, SystemState, system_labels};
use crate::storage::{SparseSet, TypeInfo};

/// What a [`Difference`](crate::Difference) is in.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Subject {
    /// The tick number, the process time and the tick rate.
    Clock,
    /// An entity's existence, key and children.
    Entity(Entity),
    /// An entity's component, by its stable name.
    Component(Entity, Arc<str>),
    /// A resource, by its stable name.
    Resource(Arc<str>),
    /// A Process system: whether it is enabled, its state, and the changes that it has yet to see.
    System(Arc<str>),
    /// The ids, keys and buffer handles that will be handed out next.
    NextIds,
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Clock => f.write_str("the clock"),
            Self::Entity(entity) => write!(f, "entity {entity}"),
            Self::Component(entity, name) => write!(f, "`{}` of entity {entity}", Printable(name)),
            Self::Resource(name) => write!(f, "the resource `{}`", Printable(name)),
            Self::System(name) => write!(f, "the system `{}`", Printable(name)),
            Self::NextIds => f.write_str("the ids to come"),
        }
    }
}

/// Sorts by stable name, and refuses what cannot be saved or be told apart.
pub(crate) fn saved_by_name<'a, T>(
    kind: &'static str,
    items: impl Iterator<Item = (&'a Arc<TypeInfo>, T)>,
) -> Result<Vec<(&'a Arc<TypeInfo>, T)>> {
    let mut items: Vec<_> = items.collect();
    Error::all(
        items
            .iter()
            .filter_map(|(info, _)| info.require_saved(kind).err()),
    )?;
    items.sort_by_key(|&(info, _)| &info.name);
    match items
        .windows(2)
        .find(|pair| pair[0].0.name == pair[1].0.name)
    {
        Some(pair) => Err(Error::DuplicateName {
            kind,
            name: pair[0].0.name.to_string(),
        }),
        None => Ok(items),
    }
}

impl Snapshot {
    pub(crate) fn saved_sets(&self) -> Result<Vec<(&Arc<TypeInfo>, &SparseSet)>> {
        let used = self.sets.iter().filter(|set| set.index().len() > 0);
        saved_by_name("component", used.map(|set| (set.type_info(), set)))
    }

    pub(crate) fn saved_resources(&self) -> Result<Vec<(&Arc<TypeInfo>, &dyn Any)>> {
        saved_by_name(
            "resource",
            self.resources
                .iter()
                .filter_map(|stored| Some((&stored.info, stored.get()?))),
        )
    }

    pub(crate) fn labelled_systems(&self) -> impl Iterator<Item = (String, &SystemState)> {
        system_labels(
            self.systems
                .iter()
                .map(|system| (&system.id, system.is_simulation)),
        )
        .into_iter()
        .zip(&self.systems)
    }

    /// Finds the entity at an index.
    pub(crate) fn entities_by_index(&self) -> impl Fn(u32) -> Entity + use<> {
        let mut entities = Vec::new();
        for entity in self.entities.iter() {
            entities.resize(entity.index() as usize + 1, entity);
        }
        move |index| {
            entities
                .get(index as usize)
                .copied()
                .unwrap_or(Entity::DANGLING)
        }
    }

    pub(crate) fn visit_facts(&self, mut visit: impl FnMut(Subject, Value)) -> Result {
        self.require_whole()?;
        let (time, entity_at) = (self.clock.time, self.entities_by_index());
        let clock = [
            ("tick", Value::from(time.tick)),
            ("process_time", time.process_time.into()),
            ("tick_rate", self.clock.tick_rate().into()),
        ];
        visit(Subject::Clock, Value::fields(clock));

        for entity in self.entities.iter() {
            let children: Vec<_> = self.hierarchy.children(entity).collect();
            visit(
                Subject::Entity(entity),
                Value::fields([
                    ("key", Value::from(self.keys.of(entity))),
                    ("children", children.into()),
                ]),
            );
        }
        for (info, set) in self.saved_sets()? {
            let name: Arc<str> = info.name.as_ref().into();
            for (index, value) in set.any_values() {
                visit(
                    Subject::Component(entity_at(index), name.clone()),
                    info.value_of("component", value)?,
                );
            }
        }
        for (info, value) in self.saved_resources()? {
            visit(
                Subject::Resource(info.name.as_ref().into()),
                info.value_of("resource", value)?,
            );
        }
        for (label, system) in self
            .labelled_systems()
            .filter(|(_, system)| system.is_simulation)
        {
            if let Some(facts) = system_facts(system, &entity_at)? {
                visit(Subject::System(label.into()), facts);
            }
        }
        let ids = [
            ("entities", Value::from(self.entities.next_ids())),
            ("keys", self.keys.generated.into()),
            ("buffers", self.buffers_created.into()),
        ];
        visit(Subject::NextIds, Value::fields(ids));
        Ok(())
    }
}

/// `None` for a system with nothing to tell, so that adding one does not change the checksum.
fn system_facts(system: &SystemState, entity_at: &impl Fn(u32) -> Entity) -> Result<Option<Value>> {
    let state = system
        .state
        .as_ref()
        .and_then(|state| Some((&state.info, state.get()?)));
    let state = state
        .map(|(info, value)| {
            info.require_saved("system")
                .and_then(|_| info.value_of("system", value))
        })
        .transpose()?;
    let unseen = system.changes.iter().map(|changes| {
        let entities: Vec<_> = changes.entities.indices().map(entity_at).collect();
        (
            format!("{:?}<{}>", changes.kind, changes.component.name),
            entities,
        )
    });
    let is_plain = system.enabled && state.is_none() && system.changes.is_empty();
    Ok((!is_plain).then(|| {
        Value::fields([
            ("enabled", Value::from(system.enabled)),
            ("state", state.into()),
            ("unseen", Value::fields(unseen)),
        ])
    }))
}
