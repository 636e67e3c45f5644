//! What an instance remembers.

use std::borrow::Cow;
use std::sync::Arc;

use ecs_core::{Commands, Component, Entity, MapEntities, World};
use serde::{Deserialize, Serialize};

use super::baseline::Baseline;
use crate::aspect::Aspect;
use crate::link::Targets;

/// Where an entity came from: its aspects, the values that they gave it, and its own overrides.
///
/// Each instance of a [`Library`](crate::Library)'s aspect has this component, which goes into
/// snapshots and saves. Remove it, and reloads leave the entity alone.
// A baseline joins its lines lazily, which changes no value. So snapshots may share it.
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(save, no_interior_mutability, name = "ecs_aspects.Provenance")]
pub struct Provenance {
    /// Apart from the others, so that an instance of one aspect allocates nothing.
    first: Arc<Baseline>,
    /// If two have the same component, it came from the later one.
    others: Box<[Arc<Baseline>]>,
    pub(crate) marks: Vec<Mark>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    ties: Option<Box<Ties>>,
}

/// The entity that a child was spawned below, and the key by which that one knows it.
pub(crate) type Role = (Entity, Arc<str>);

/// What ties an entity to the others of its instance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Ties {
    role: Option<Role>,
    targets: Targets,
}

/// A component and a path in it that belong to the instance, and not to its aspects.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Mark(pub Cow<'static, str>, pub Cow<'static, str>, pub Reason);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Reason {
    /// The spawn gave a value.
    Override,
    /// The spawn gave a factory.
    Factory,
    /// The spawn added the component.
    Loose,
    /// The game added the component, before an aspect gained it.
    Added,
    /// The game changed the field, and a reload then brought the aspect to the same value.
    Changed,
}

/// A clone of an instance is tied to the clones of its other entities.
impl MapEntities for Provenance {
    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        if let Some(Ties { role, targets }) = self.ties.as_deref_mut() {
            let parent = role.iter_mut().map(|(parent, _)| parent);
            (parent.chain(targets.0.values_mut())).for_each(|id| *id = map(*id));
        }
    }
}

impl Provenance {
    /// The names of its aspects, in the order in which it got them. A child with a layer of its own
    /// has a name such as `boss/left`.
    pub fn aspects(&self) -> impl Iterator<Item = &str> {
        self.baselines().map(|baseline| &*baseline.aspect)
    }

    #[inline]
    pub(crate) fn of(baselines: impl IntoIterator<Item = Arc<Baseline>>) -> Option<Self> {
        let mut baselines = baselines.into_iter();
        Some(Self {
            first: baselines.next()?,
            others: baselines.collect(),
            marks: Vec::new(),
            ties: None,
        })
    }

    pub(crate) fn tied(mut self, role: Option<Role>, targets: Targets) -> Self {
        let has_any = role.is_some() || !targets.0.is_empty();
        self.ties = has_any.then(|| Box::new(Ties { role, targets }));
        self
    }

    pub(crate) fn role(&self) -> Option<&Role> {
        self.ties.as_ref()?.role.as_ref()
    }

    /// Where its links have led.
    pub(super) fn targets(&self) -> Targets {
        let targets = self.ties.as_ref().map(|it| it.targets.clone());
        targets.unwrap_or_default()
    }

    pub(super) fn baselines(&self) -> impl DoubleEndedIterator<Item = &Arc<Baseline>> {
        std::iter::once(&self.first).chain(&self.others)
    }

    /// Joins it to what the entity remembers already, which commands cannot read.
    pub(crate) fn add_to(self, commands: &mut Commands<'_>, entity: Entity) {
        commands.defer(move |world: &mut World| {
            let names = self.baselines().flat_map(|it| it.components());
            let names: Vec<_> = names
                .chain(self.marks.iter().map(|it| it.0.clone()))
                .collect();
            Self::update(world, entity, &names, Change::Add(&self));
        });
    }

    pub(crate) fn remove_from(aspect: &Aspect, commands: &mut Commands<'_>, entity: Entity) {
        if let Some(baseline) = aspect.0.baseline.clone() {
            let names: Vec<_> = aspect.components().collect();
            commands.defer(move |world: &mut World| {
                Self::update(world, entity, &names, Change::Remove(&baseline.aspect))
            });
        }
    }

    /// Forgets the marks of these components and the aspects that give nothing else, then takes on
    /// what is added.
    fn update(world: &mut World, entity: Entity, components: &[Cow<'_, str>], change: Change<'_>) {
        let old = world.get::<Self>(entity);
        let (added, removed) = match change {
            Change::Add(added) => (Some(added), None),
            Change::Remove(removed) => (None, Some(removed)),
        };
        let gives_children = |it: &Baseline| it.children.is_some() && removed != Some(&it.aspect);
        let baselines = (old.into_iter().flat_map(Self::baselines))
            .filter(|it| {
                gives_children(it) || it.components().any(|name| !components.contains(&name))
            })
            .filter(|it| added.is_none_or(|added| added.aspects().all(|name| name != it.aspect)))
            .chain(added.into_iter().flat_map(Self::baselines));
        let marks = (old.into_iter().flat_map(|it| &it.marks))
            .filter(|mark| !components.contains(&mark.0))
            .chain(added.into_iter().flat_map(|it| &it.marks));
        let role = old.and_then(Self::role).cloned();
        let targets = Targets(
            old.into_iter()
                .chain(added)
                .flat_map(|it| it.targets().0)
                .collect(),
        );
        match Self::of(baselines.cloned()).map(|new| Self {
            marks: marks.cloned().collect(),
            ..new.tied(role, targets)
        }) {
            // This fails only if the entity has been despawned, and then there is nothing to remember.
            Some(new) => _ = world.insert(entity, new),
            None => _ = world.remove::<Self>(entity),
        }
    }
}

enum Change<'a> {
    Add(&'a Provenance),
    /// With the name of the aspect.
    Remove(&'a str),
}
