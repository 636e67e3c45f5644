//! Asking where a live entity's values came from.

use ecs_core::{Entity, Value, World};

use super::baseline::{MADE, Prints, print};
use super::provenance::{Mark, Provenance, Reason};
use crate::aspect::Aspect;
use crate::error::{Error, Result};
use crate::field::Path;
use crate::files::library::Library;
use crate::files::tree;
use crate::origin::{Layer, Origin};

/// Where a field of a live entity got its value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FieldInfo<'a> {
    /// The outermost layer that set any part of it.
    pub origin: Origin<'a>,
    /// Whether a part that an aspect set has been changed since. The values of factories and of the
    /// spawn's own overrides are not remembered, so those never count.
    pub is_changed: bool,
    /// What the aspect gives it, unless a factory makes any part of that.
    pub reset: Option<Value>,
}

impl Library {
    /// The aspects that a live entity came from, if this library still has them.
    pub fn aspects_of(&self, world: &World, entity: Entity) -> Vec<&Aspect> {
        let names = world
            .get::<Provenance>(entity)
            .into_iter()
            .flat_map(Provenance::aspects);
        names.filter_map(|name| self.remembered(name)).collect()
    }

    /// Facts about the part of a component at a [path](Value::get); with `""`, about the whole.
    ///
    /// It is `None` if neither an aspect of this library nor its spawn gave the entity that field.
    pub fn field_info(
        &self,
        world: &World,
        entity: Entity,
        component: &str,
        field: &str,
    ) -> Option<FieldInfo<'_>> {
        let (provenance, component) = (
            world.get::<Provenance>(entity)?,
            self.stable_name(component),
        );
        let live = world.get_by_name(entity, component).ok()?;
        live.get(field)?;
        let path = tree::canonical(&live, field);
        let marks = self.marks_on(provenance, component, &live);

        let given = provenance.baselines().rev().find_map(|baseline| {
            let (_, prints) = baseline
                .prints()
                .find(|(name, _)| self.stable_name(name) == component)?;
            let mut slots = self.remembered(&baseline.aspect)?.slots().iter();
            Some((prints, slots.find(|slot| slot.kind().name() == component)?))
        });
        let own = reasons_at(&marks, &path).find_map(|reason| match reason {
            Reason::Added | Reason::Changed => None,
            _ => Some(Origin {
                layer: Layer::Spawn,
                is_factory: reason == Reason::Factory,
            }),
        });
        let Some((prints, slot)) = given else {
            return own.map(|origin| FieldInfo {
                origin,
                is_changed: false,
                reset: None,
            });
        };
        let is_changed = tree::leaves(&live).iter().any(|(leaf, value)| {
            Path(&path).covers(Path(leaf))
                && reasons_at(&marks, leaf).all(|it| matches!(it, Reason::Added | Reason::Changed))
                && !is_made(&prints, leaf)
                && prints.get(&**leaf) != Some(&&*print(value))
        });
        let sample = slot.sample().filter(|_| !slot.is_made_at(&path));
        Some(FieldInfo {
            origin: own.or_else(|| Some(slot.writes_at(&path).first()?.origin()))?,
            is_changed,
            reset: sample.and_then(|it| it.get(field)).cloned(),
        })
    }

    /// Gives a field the value that the aspect has for it, and lets reloads change it again.
    ///
    /// # Errors
    /// If [`FieldInfo::reset`] has no value, or it does not fit the component's other fields.
    pub fn reset_field(
        &self,
        world: &mut World,
        entity: Entity,
        component: &str,
        field: &str,
    ) -> Result {
        self.try_reset(world, entity, self.stable_name(component), field)
            .ok_or_else(|| Error::NoReset {
                component: component.into(),
                field: field.into(),
            })
    }

    fn try_reset(
        &self,
        world: &mut World,
        entity: Entity,
        component: &str,
        field: &str,
    ) -> Option<()> {
        let reset = self.field_info(world, entity, component, field)?.reset?;
        let mut live = world.get_by_name(entity, component).ok()?;
        tree::set(&mut live, field, reset).ok()?;
        let value = world
            .component_type(component)
            .ok()?
            .make_whole(&live)
            .ok()?;

        // A mark on more than the field goes on protecting the rest.
        let (path, mut provenance) = (
            tree::canonical(&live, field),
            world.get::<Provenance>(entity)?.clone(),
        );
        for mark in std::mem::take(&mut provenance.marks) {
            let marked = tree::canonical(&live, &mark.1);
            if self.stable_name(&mark.0) != component || !Path(&marked).overlaps(Path(&path)) {
                provenance.marks.push(mark);
                continue;
            }
            let leaves = tree::leaves(&live).into_iter().map(|(leaf, _)| leaf);
            let rest =
                leaves.filter(|it| Path(&marked).covers(Path(it)) && !Path(&path).covers(Path(it)));
            provenance
                .marks
                .extend(rest.map(|leaf| Mark(mark.0.clone(), leaf.into(), mark.2)));
        }
        world.insert(entity, (value, provenance)).ok()
    }

    /// The present name of a component that a save may know by an alias.
    pub(super) fn stable_name<'a>(&'a self, name: &'a str) -> &'a str {
        self.0
            .types
            .find(name)
            .map_or(name, |maker| maker.component_type().name())
    }

    /// The marks on a component, with canonical paths.
    pub(super) fn marks_on(
        &self,
        provenance: &Provenance,
        component: &str,
        live: &Value,
    ) -> Vec<(String, Reason)> {
        let marks = provenance
            .marks
            .iter()
            .filter(|mark| self.stable_name(&mark.0) == component);
        marks
            .map(|mark| (tree::canonical(live, &mark.1), mark.2))
            .collect()
    }
}

/// The reasons of the marks that reach any part of a path, outermost first.
pub(super) fn reasons_at(marks: &[(String, Reason)], path: &str) -> impl Iterator<Item = Reason> {
    let reaching = marks
        .iter()
        .filter(move |(marked, _)| Path(marked).overlaps(Path(path)));
    reaching.map(|&(_, reason)| reason)
}

pub(super) fn is_made(prints: &Prints<'_>, path: &str) -> bool {
    [path, ""]
        .iter()
        .any(|&path| prints.get(path) == Some(&MADE))
}
