//! Bringing live entities up to date with a library.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use ecs_core::{AnyComponent, Bundle, Commands, ComponentType, Entity, Inserter, Value, World};

use super::baseline::{self, Baseline, MADE, Prints, print};
use super::fields::{is_made, reasons_at};
use super::provenance::{Mark, Provenance, Reason};
use crate::error::{Error, Result};
use crate::files::library::Library;
use crate::files::tree;
use crate::kind::Kind;
use crate::slot::Slot;

/// What [`Library::apply`] did.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Applied {
    /// The entities whose components changed, in ascending index.
    pub updated: Vec<Entity>,
    /// The components that stayed as they were, because the new values do not fit with those that
    /// the entity keeps.
    pub skipped: Vec<(Entity, ecs_core::Error)>,
}

impl Library {
    /// Makes this the world's library: registers its types and its factories' resources, stores
    /// it as a resource, and brings the instances of its aspects up to date. Call it at the start,
    /// and between frames for a reload.
    ///
    /// An instance keeps its own overrides, what factories made, and the fields that have changed
    /// since its spawn. Components are added and removed through the normal hooks, all in one
    /// change. The history is cleared, since a replay would not repeat the reload. If a factory
    /// of an added component lacks its resource, that is left out and the next flush says so.
    ///
    /// # Errors
    /// If the sync test is on and this is not the world's first library, or if the world knows
    /// another type by the name of one of its types. Nothing has changed then.
    pub fn apply(&self, world: &mut World) -> Result<Applied> {
        let has_instances = world.query::<&Provenance>().into_iter().next().is_some();
        if world.is_sync_test() && (has_instances || world.has_resource::<Self>()) {
            return Err(Error::SyncTest);
        }
        self.register_types(world)?;
        let previous = world.insert_resource(self.clone());
        // What is queued may be instances too.
        world.apply(|_| {});

        let mut applied = Applied::default();
        let mut updates = Vec::new();
        for (entity, provenance) in world.query::<(Entity, &Provenance)>() {
            let Some(mut update) = Update::start(self, world, entity, provenance) else {
                continue;
            };
            update.compare(provenance);
            applied
                .skipped
                .extend(update.errors.drain(..).map(|error| (entity, error)));
            updates.push((entity, update.provenance, update.changes));
        }
        let kinds = known_kinds([Some(self), previous.as_ref()].into_iter().flatten());
        world.apply(|commands| {
            for (entity, provenance, changes) in updates {
                applied
                    .updated
                    .extend((!changes.is_empty()).then_some(entity));
                commands.insert(entity, provenance);
                changes
                    .into_iter()
                    .for_each(|change| change.queue(commands, entity, &kinds));
            }
        });
        world.clear_history();
        Ok(applied)
    }

    fn register_types(&self, world: &mut World) -> Result {
        let conflict = |ty: &ComponentType| Error::TypeConflict {
            component: ty.name().into(),
        };
        for known in world.components() {
            let ours = self
                .0
                .types
                .find(known.name())
                .map(|it| it.component_type());
            if let Some(ty) =
                ours.filter(|ty| ty.name() == known.name() && **ty != known.component_type())
            {
                return Err(conflict(ty));
            }
        }
        let provenance = ComponentType::of::<Provenance>();
        (self.component_types().chain([&provenance]))
            .try_for_each(|ty| world.register_type(ty).map_err(|_| conflict(ty)))?;

        // No system need declare what factories draw on, and a save that holds it must load.
        let named = self.0.builder.factories.iter().map(|it| it.resource);
        let aspects = self.aspects().chain(self.0.layers.values());
        let writes = aspects.flat_map(|it| it.slots()).flat_map(|it| &*it.writes);
        for resource in named.chain(writes.map(|it| it.resource)).flatten() {
            (resource.register)(world);
        }
        Ok(())
    }
}

/// The Rust types in these libraries' aspects. One that is not reflected can be removed only so.
fn known_kinds<'a>(
    libraries: impl Iterator<Item = &'a Library>,
) -> BTreeMap<Cow<'static, str>, Kind<'a>> {
    let aspects = libraries.flat_map(|it| it.aspects().chain(it.0.layers.values()));
    let kinds = aspects.flat_map(|aspect| aspect.slots()).map(Slot::kind);
    kinds
        .filter(|kind| matches!(kind, Kind::Rust(_)))
        .map(|kind| (kind.name(), kind))
        .collect()
}

enum Change<'l> {
    Add(&'l Slot),
    Replace(AnyComponent),
    Remove(String),
}

impl Change<'_> {
    fn queue(
        self,
        commands: &mut Commands<'_>,
        entity: Entity,
        kinds: &BTreeMap<Cow<'_, str>, Kind<'_>>,
    ) {
        match self {
            Self::Add(slot) => commands.insert(entity, Stamped(slot)),
            Self::Replace(component) => commands.insert(entity, component),
            Self::Remove(name) => match kinds.get(&*name) {
                Some(kind) => kind.remove(commands, entity),
                None => commands
                    .remove_by_name(entity, &name)
                    .unwrap_or_else(|error| commands.report(error)),
            },
        }
    }
}

struct Stamped<'a>(&'a Slot);

impl Bundle for Stamped<'_> {
    fn insert_into(self, entity: &mut Inserter<'_>) {
        self.0.stamp(entity);
    }
}

/// The plan for one entity.
struct Update<'l, 'w> {
    library: &'l Library,
    world: &'w World,
    entity: Entity,
    /// What it will remember afterwards.
    provenance: Provenance,
    changes: Vec<Change<'l>>,
    errors: Vec<ecs_core::Error>,
}

impl<'l, 'w> Update<'l, 'w> {
    /// `None` if the entity is up to date. It keeps what it has from an aspect that is gone.
    fn start(
        library: &'l Library,
        world: &'w World,
        entity: Entity,
        old: &Provenance,
    ) -> Option<Self> {
        let newest = |old: &Arc<Baseline>| {
            let new = library
                .remembered(&old.aspect)
                .and_then(|it| it.0.baseline.as_ref());
            new.unwrap_or(old).clone()
        };
        if old
            .baselines()
            .all(|baseline| newest(baseline) == *baseline)
        {
            return None;
        }
        let mut provenance = Provenance::of(old.baselines().map(newest))?;
        provenance.marks.clone_from(&old.marks);
        Some(Self {
            library,
            world,
            entity,
            provenance,
            changes: Vec::new(),
            errors: Vec::new(),
        })
    }

    fn compare(&mut self, old: &Provenance) {
        let library = self.library;
        let stable = |name: &str| library.stable_name(name).to_owned();
        let prints = old.baselines().flat_map(|baseline| baseline.prints());
        let mut before: BTreeMap<_, _> = prints
            .map(|(name, prints)| (stable(&name), prints))
            .collect();

        // In the order of the aspects' components, which is the order in which factories run.
        let mut now: Vec<(String, Option<&Slot>)> = Vec::new();
        for baseline in self.provenance.baselines() {
            let aspect = library
                .remembered(&baseline.aspect)
                .filter(|it| it.0.baseline.is_some());
            for (position, name) in baseline.components().enumerate() {
                let name = stable(&name);
                now.retain(|(earlier, _)| *earlier != name);
                now.push((name, aspect.and_then(|it| it.slots().get(position))));
            }
        }
        for (name, slot) in now {
            let is_present = self.world.has_by_name(self.entity, &name);
            match (before.remove(&name), slot) {
                (Some(prints), Some(slot)) if is_present => {
                    if let Err(error) = self.update_fields(&name, &prints, slot) {
                        self.errors.push(error);
                    }
                }
                (None, Some(_)) if is_present => self.mark(&name, "", Reason::Added),
                (None, Some(slot)) => {
                    self.forget(&name);
                    self.changes.push(Change::Add(slot));
                }
                // The game has removed it, or its aspect is gone.
                _ => {}
            }
        }
        for name in before.into_keys() {
            let is_own =
                |it: &Mark| stable(&it.0) == name && matches!(it.2, Reason::Loose | Reason::Added);
            if !old.marks.iter().any(is_own) && self.world.has_by_name(self.entity, &name) {
                self.forget(&name);
                self.changes.push(Change::Remove(name));
            }
        }
    }

    fn update_fields(&mut self, name: &str, before: &Prints<'_>, slot: &Slot) -> ecs_core::Result {
        let now = baseline::prints(baseline::line(slot));
        let Some(sample) = slot.sample().filter(|_| now != *before) else {
            return Ok(());
        };
        let (ty, live) = (
            slot.component_type(),
            self.world.get_by_name(self.entity, name)?,
        );
        let (marks, default) = (
            self.library.marks_on(&self.provenance, name, &live),
            ty.default_value(),
        );
        let mut updated = live.clone();
        // A leaf on one side only is new to the type, or is one that serde skips when it is empty.
        for path in now
            .keys()
            .chain(before.keys().filter(|it| !now.contains_key(*it)))
        {
            if before.get(path) == now.get(path) || reasons_at(&marks, path).next().is_some() {
                continue;
            }
            let (has, wanted) = (live.get(path), sample.get(path));
            let is_untouched = match before.get(path) {
                _ if is_made(before, path) => false,
                Some(&given) => has.is_some_and(|it| is_print_of(given, it)),
                None => has.is_none() || has == default.as_ref().and_then(|it| it.get(path)),
            };
            match wanted {
                _ if now.get(path) == Some(&MADE) => {}
                Some(wanted) if is_untouched => tree::set(&mut updated, path, wanted.clone())?,
                None if is_untouched => tree::remove(&mut updated, path),
                _ if has == wanted && has.is_some() => self.mark(name, path, Reason::Changed),
                _ => {}
            }
        }
        if updated != live {
            self.changes.push(Change::Replace(ty.make_whole(&updated)?));
        }
        Ok(())
    }

    fn mark(&mut self, component: &str, path: &str, reason: Reason) {
        let mark = Mark(component.to_owned().into(), path.to_owned().into(), reason);
        if !self.provenance.marks.contains(&mark) {
            self.provenance.marks.push(mark);
        }
    }

    fn forget(&mut self, component: &str) {
        (self.provenance.marks).retain(|mark| self.library.stable_name(&mark.0) != component);
    }
}

/// A field that was an integer may have become a float of the same value.
fn is_print_of(given: &str, value: &Value) -> bool {
    let print = print(value);
    given == print || print.strip_suffix(".0") == Some(given)
}
