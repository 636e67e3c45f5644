//! Asking where a live entity's values came from.

use ecs_core::{Entity, FieldTree, Value, World};

use super::given::{Fate, Given, Live};
use super::provenance::{Mark, Provenance, Reason};
use crate::aspect::Aspect;
use crate::error::{Error, Result};
use crate::field::Path;
use crate::files::library::Library;
use crate::files::reflected::Sample;
use crate::origin::{Layer, Origin};
use crate::spot::Spot;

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
        let has = Sample::live(world, entity, component).ok()?;
        let path = has
            .fields
            .resolve(field)
            .ok()
            .filter(|it| has.get(it).is_some())?;
        let (leaf, marks) = (
            has.fields.leaf_at(&path).ok()?,
            self.marks_on(provenance, component, &has),
        );

        let listed = provenance
            .baselines()
            .rev()
            .flat_map(|it| it.lines().map(move |line| (it, line)));
        let required = provenance
            .baselines()
            .flat_map(|it| it.required_lines().map(move |line| (it, line)));
        let mut lines = listed
            .chain(required)
            .filter(|(_, it)| self.stable_name(&it.0) == component);
        let given = lines.find_map(|(baseline, (_, line))| {
            let mut slots = self.remembered(&baseline.aspect)?.all_slots();
            Some((line, slots.find(|slot| slot.kind().name() == component)?))
        });
        let own = marks.at(&leaf).find_map(|reason| match reason {
            Reason::Added | Reason::Changed => None,
            _ => Some(Origin {
                layer: Layer::Spawn,
                is_factory: reason == Reason::Factory,
            }),
        });
        let Some((line, slot)) = given else {
            return own.map(|origin| FieldInfo {
                origin,
                is_changed: false,
                reset: None,
            });
        };
        let targets = provenance.targets();
        let (given, live) = (Given::new(line, slot), Live::new(&has, &targets));
        let leaves = slot
            .sample()
            .map_or_else(|| has.fields.leaves(), |it| it.leaves_with(&has));
        let is_changed = leaves.iter().any(|it| {
            Path(&leaf).covers(Path(it))
                && marks
                    .at(it)
                    .all(|it| matches!(it, Reason::Added | Reason::Changed))
                && !given.is_made_at(it)
                && match given.fate(it, &live, slot) {
                    Fate::Unknown => slot.sample().and_then(|sample| sample.get(it)) != has.get(it),
                    fate => fate == Fate::Changed,
                }
        });
        let sample = slot.sample().filter(|_| !slot.is_made_at(&leaf));
        Some(FieldInfo {
            origin: own.or_else(|| Some(slot.writes_at(&leaf).first()?.origin()))?,
            is_changed,
            reset: sample
                .and_then(|it| it.get(&path))
                .map(|it| targets.bind(it)),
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
        let has = Sample::live(world, entity, component).ok()?;
        let path = has.fields.leaf_at(field).ok()?;
        // A part of a tagged enum alone could mix two variants.
        let is_tagged = path.ends_with(FieldTree::FLATTENED)
            || matches!(has.get(&path), Some(Value::Struct(_)));
        let field = if is_tagged { &path } else { field };
        let reset = self.field_info(world, entity, component, field)?.reset?;
        let mut edit = has.fields.edit();
        let value = edit.set(field, reset).and_then(|()| edit.finish()).ok()?;

        // A mark on more than the field goes on protecting the rest.
        let mut provenance = world.get::<Provenance>(entity)?.clone();
        for mark in std::mem::take(&mut provenance.marks) {
            let marked = Spot {
                paths: has.paths_of(&mark.1),
                bytes: None,
            };
            if self.stable_name(&mark.0) != component || !marked.overlaps_path(&path) {
                provenance.marks.push(mark);
                continue;
            }
            let leaves = has.fields.leaves().into_iter();
            let rest = leaves.filter(|it| marked.covers_path(it) && !Path(&path).covers(Path(it)));
            provenance
                .marks
                .extend(rest.map(|leaf| Mark(mark.0.clone(), leaf.into(), mark.2)));
        }
        world.insert(entity, (value, provenance)).ok()
    }

    /// The present name of a component that a save may know by an alias.
    pub(in crate::files) fn stable_name<'a>(&'a self, name: &'a str) -> &'a str {
        self.0
            .types
            .find(name)
            .map_or(name, |maker| maker.component_type().name())
    }

    pub(super) fn marks_on(
        &self,
        provenance: &Provenance,
        component: &str,
        live: &Sample,
    ) -> Marks {
        let marks = (provenance.marks.iter()).filter(|mark| self.stable_name(&mark.0) == component);
        let paths = |Mark(_, name, reason): &Mark| {
            let reason = *reason;
            live.paths_of(name)
                .into_iter()
                .map(move |path| (path, reason))
        };
        Marks(marks.flat_map(paths).collect())
    }
}

/// The marks on one component, with the paths that its type has now.
pub(super) struct Marks(Vec<(String, Reason)>);

impl Marks {
    /// The reasons of those that reach any part of a path, outermost first.
    pub fn at(&self, path: &str) -> impl Iterator<Item = Reason> {
        let reaching = self
            .0
            .iter()
            .filter(move |it| Path(&it.0).overlaps(Path(path)));
        reaching.map(|&(_, reason)| reason)
    }
}
