//! What a reload does to the components of one entity.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use ecs_core::{AnyComponent, Entity, World};

use super::baseline::{self, Baseline};
use super::bonds;
use super::given::{Fate, Given, Live};
use super::offspring::Regrowth;
use super::provenance::{Mark, Provenance, Reason};
use crate::aspect::Aspect;
use crate::bond::Bond;
use crate::error::Error;
use crate::files::library::Library;
use crate::files::reflected::Sample;
use crate::link::Targets;
use crate::slot::Slot;

pub(super) enum Change {
    Add(Slot),
    Replace(AnyComponent),
    Remove(String),
    Link(Bond, Targets),
    /// With the name of the relation, the source and the target.
    Unlink(String, [Entity; 2]),
}

/// What all the entities of one reload have in common.
pub(super) struct Reload<'l, 'w> {
    pub library: &'l Library,
    pub world: &'w World,
    pub regrowth: &'w Regrowth<'l>,
    /// The lines that have been read, each with the line of the slot that it was read for.
    pub given: HashMap<(&'w str, &'l str), Rc<[Given; 2]>>,
    pub skipped: Vec<(Entity, ecs_core::Error)>,
}

/// The plan for one entity.
pub(super) struct Update {
    pub entity: Entity,
    /// What it will remember afterwards.
    pub provenance: Provenance,
    pub changes: Vec<Change>,
    /// Where its links led, and where they lead from now on.
    targets: [Arc<Targets>; 2],
}

impl<'l, 'w> Reload<'l, 'w> {
    /// `None` if the entity is up to date. It keeps what it has from an aspect that is gone.
    pub fn plan(&mut self, entity: Entity, old: &'w Provenance) -> Option<Update> {
        let (library, regrowth) = (self.library, self.regrowth);
        let aspects = || {
            old.baselines()
                .map(|it| (it, regrowth.aspect_of(library, entity, it)))
        };
        let newest = |(old, aspect): (&Arc<Baseline>, Option<&Aspect>)| {
            aspect
                .and_then(|it| it.0.baseline.as_ref())
                .unwrap_or(old)
                .clone()
        };
        let role = regrowth.roles.get(&entity);
        if role.is_none() && aspects().all(|it| newest(it) == *it.0) {
            return None;
        }
        let (before, mut targets) = (old.targets(), Targets::default());
        for (_, aspect) in aspects() {
            targets.0.extend(
                aspect
                    .map_or_else(|| before.clone(), |it| self.targets(entity, it, &before))
                    .0,
            );
        }
        let mut provenance = Provenance::of(aspects().map(newest))?
            .tied(role.or(old.role()).cloned(), targets.clone());
        provenance.marks.clone_from(&old.marks);

        // In the order of the aspects' components, which is the order in which factories run.
        let mut now: Vec<(String, Option<&Slot>)> = Vec::new();
        for (baseline, (_, aspect)) in provenance.baselines().zip(aspects()) {
            for (position, name) in baseline.components().enumerate() {
                let name = library.stable_name(&name);
                now.retain(|(earlier, _)| earlier != name);
                now.push((name.into(), aspect.and_then(|it| it.slots().get(position))));
            }
        }
        let listed = now.len();
        for (baseline, (_, aspect)) in provenance.baselines().zip(aspects()) {
            for (name, _) in baseline.required_lines() {
                if now.iter().all(|(earlier, _)| *earlier != name) {
                    let slot = aspect
                        .and_then(|it| it.0.required.iter().find(|it| it.kind().name() == name));
                    now.push((name.into(), slot));
                }
            }
        }
        let mut update = Update {
            entity,
            provenance,
            changes: Vec::new(),
            targets: [before, targets].map(Arc::new),
        };
        self.compare(&mut update, old, now, listed);
        let followed = || aspects().filter_map(|(old, aspect)| Some((old, aspect?)));
        let new = Vec::from_iter(followed().flat_map(|it| it.1.bonds()));
        let (old, [before, after]) = (followed().flat_map(|it| &it.0.bonds), &update.targets);
        (update.changes).extend(bonds::changes(
            (self.world, entity),
            old,
            &new,
            [before, after],
        ));
        Some(update)
    }

    /// Where an aspect's links lead from an entity. Those that it `has` already stay as they are.
    pub fn targets(&mut self, entity: Entity, aspect: &Aspect, has: &Targets) -> Targets {
        Targets::of(aspect.own_links(), |link| {
            let known = has.0.get(&link.stand_in().to_bits()).copied();
            let target = known.or_else(|| self.regrowth.follow(self.world, entity, link));
            if target.is_none() {
                let (name, link) = (aspect.name().to_owned(), link.clone());
                let error = Error::BrokenLink {
                    aspect: name.clone(),
                    holder: name,
                    link,
                };
                self.skipped.push((entity, error.into()));
            }
            target
        })
    }

    /// The first of `now` are `listed` by the aspects, and the rest are only required.
    fn compare(
        &mut self,
        update: &mut Update,
        old: &'w Provenance,
        now: Vec<(String, Option<&'l Slot>)>,
        listed: usize,
    ) {
        let (library, world, entity) = (self.library, self.world, update.entity);
        // A later line wins: a listed component over a requirement, and the first requirement over the next.
        let required = old.baselines().rev().flat_map(|it| it.required_lines());
        let lines = required.chain(old.baselines().flat_map(|it| it.lines()));
        let mut before: BTreeMap<_, _> = lines
            .map(|(name, line)| (library.stable_name(&name).to_owned(), line))
            .collect();
        for (position, (name, slot)) in now.into_iter().enumerate() {
            let is_present = world.has_by_name(entity, &name);
            match (before.remove(&name), slot) {
                (Some(line), Some(slot)) if is_present => {
                    if let Err(error) = self.update_fields(update, &name, line, slot) {
                        self.skipped.push((entity, error));
                    }
                }
                (None, Some(_)) if is_present => update.mark(&name, "", Reason::Added),
                // The world brings it, unless the entity has a rival.
                (None, Some(_)) if position >= listed => update.forget(library, &name),
                (None, Some(slot)) => {
                    update.forget(library, &name);
                    let bound = slot.bind(&update.targets[1]);
                    update
                        .changes
                        .push(Change::Add(bound.unwrap_or_else(|| slot.clone())));
                }
                // The game has removed it, or its aspect is gone.
                _ => {}
            }
        }
        for name in before.into_keys() {
            let is_own = |it: &Mark| {
                library.stable_name(&it.0) == name && matches!(it.2, Reason::Loose | Reason::Added)
            };
            if !old.marks.iter().any(is_own) && world.has_by_name(entity, &name) {
                update.forget(library, &name);
                update.changes.push(Change::Remove(name));
            }
        }
    }

    fn update_fields(
        &mut self,
        update: &mut Update,
        name: &str,
        line: &'w str,
        slot: &'l Slot,
    ) -> ecs_core::Result {
        let new_line = &**baseline::line(slot);
        let Some(sample) = slot.sample().filter(|_| line != new_line) else {
            return Ok(());
        };
        let read = || Rc::new([line, new_line].map(|it| Given::new(it, slot)));
        let [before, now] = &*self
            .given
            .entry((line, new_line))
            .or_insert_with(read)
            .clone();
        // What the spawn set under an earlier name stays its own under the new one.
        for Mark(component, path, reason) in update.provenance.marks.clone() {
            if self.library.stable_name(&component) == name && !path.is_empty() {
                before
                    .heirs_of(&path)
                    .for_each(|heir| update.mark(name, heir, reason));
            }
        }
        let (has, [old_targets, targets]) = (
            Sample::live(self.world, update.entity, name)?,
            update.targets.clone(),
        );
        let (live, marks) = (
            Live::new(&has, &old_targets),
            self.library.marks_on(&update.provenance, name, &has),
        );
        let (mut edit, mut is_edited) = (has.fields.edit(), false);
        for leaf in sample.leaves_with(&has) {
            if before.is_same_at(now, &leaf)
                || marks.at(&leaf).next().is_some()
                || now.is_made_at(&leaf)
            {
                continue;
            }
            let wanted = sample.get(&leaf).map(|it| targets.bind(it));
            let is_right = has.get(&leaf) == wanted;
            let fate = match before.is_made_at(&leaf) {
                true => Fate::Changed,
                false => before.fate(&leaf, &live, slot),
            };
            match (fate, wanted) {
                (Fate::Changed, Some(_)) if is_right => update.mark(name, &leaf, Reason::Changed),
                (Fate::Kept, wanted) if !is_right => {
                    match wanted {
                        Some(wanted) => edit.set(&leaf, wanted)?,
                        None => edit.unset(&leaf)?,
                    }
                    is_edited = true;
                }
                _ => {}
            }
        }
        if is_edited {
            update.changes.push(Change::Replace(edit.finish()?));
        }
        Ok(())
    }
}

impl Update {
    fn mark(&mut self, component: &str, path: &str, reason: Reason) {
        let mark = Mark(component.to_owned().into(), path.to_owned().into(), reason);
        if !self.provenance.marks.contains(&mark) {
            self.provenance.marks.push(mark);
        }
    }

    fn forget(&mut self, library: &Library, component: &str) {
        (self.provenance.marks).retain(|mark| library.stable_name(&mark.0) != component);
    }
}
