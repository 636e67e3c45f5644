//! What an instance was given for one component, in the terms of the type as it is now.

use std::borrow::Cow;
use std::collections::BTreeMap;

use ecs_core::{AnyComponent, FieldTree, Value};

use super::baseline::{self, parts};
use super::print::{MADE, is_print_of};
use super::upgrade::Upgrade;
use crate::field::Path;
use crate::files::reflected::Sample;
use crate::link::Targets;
use crate::slot::Slot;

pub(super) struct Given {
    /// By path, with aliases replaced by names.
    prints: BTreeMap<String, String>,
    /// What the type's migrations make of it, if it is from an earlier version.
    upgrades: Vec<Upgrade>,
}

/// A component of a live entity.
pub(super) struct Live<'a> {
    pub sample: &'a Sample,
    pub targets: &'a Targets,
    parts: BTreeMap<String, Cow<'a, Value>>,
}

impl<'a> Live<'a> {
    pub fn new(sample: &'a Sample, targets: &'a Targets) -> Self {
        let parts = parts(sample).into_iter().collect();
        Self {
            sample,
            targets,
            parts,
        }
    }
}

/// What has become of a leaf since it was given.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fate {
    Kept,
    Changed,
    /// The baseline does not say what it was.
    Unknown,
}

/// Those at or within a path.
fn within<'a, T>(
    parts: &'a BTreeMap<String, T>,
    path: &'a str,
) -> impl Iterator<Item = (&'a String, &'a T)> {
    let from = parts
        .range(path.to_owned()..)
        .take_while(move |it| it.0.starts_with(path));
    from.filter(move |it| Path(path).covers(Path(it.0)))
}

impl Given {
    /// `slot` is what the aspect gives now.
    pub fn new(line: &str, slot: &Slot) -> Self {
        let sample = slot.sample().filter(|_| line != &**baseline::line(slot));
        let renamed = |path: Cow<'_, str>| {
            let fields = &sample?.fields;
            // A flattened enum is one part, and a variant's own fields keep their names.
            fields.resolve(&path).ok().filter(|it| {
                !it.contains(FieldTree::FLATTENED)
                    && it.split('.').count() == path.split('.').count()
            })
        };
        let print = |(path, print): (Cow<'_, str>, &str)| {
            (
                renamed(path.clone()).unwrap_or(path.into()),
                print.to_owned(),
            )
        };
        let prints: BTreeMap<_, _> = baseline::prints(line).map(print).collect();
        let has_other_fields = |sample: &&Sample| {
            let is_new = |leaf: &String| within(&prints, leaf).next().is_none();
            sample.fields.leaves().iter().any(is_new)
                || prints.keys().any(|it| sample.fields.leaf_at(it).is_err())
        };
        let upgrades = sample
            .map(|sample| Upgrade::all(line, slot.component_type(), has_other_fields(&sample)));
        Self {
            upgrades: upgrades.unwrap_or_default(),
            prints,
        }
    }

    pub fn is_same_at(&self, other: &Self, leaf: &str) -> bool {
        within(&self.prints, leaf).eq(within(&other.prints, leaf)) && self.upgrades.is_empty()
    }

    pub fn is_made_at(&self, leaf: &str) -> bool {
        self.prints
            .iter()
            .any(|(path, print)| print == MADE && Path(path).overlaps(Path(leaf)))
    }

    /// The leaves that a migration makes from the part which had this path.
    pub fn heirs_of<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a String> {
        self.upgrades.iter().flat_map(move |it| it.heirs_of(path))
    }

    pub fn fate(&self, leaf: &str, live: &Live<'_>, slot: &Slot) -> Fate {
        let (mut given, has) = (within(&self.prints, leaf).peekable(), live.sample.get(leaf));
        let is_print = |given: &str, value: &Value| is_print_of(given, value, live.targets);
        if self
            .upgrades
            .iter()
            .any(|it| has.as_ref().is_some_and(|has| it.gives(leaf, has)))
        {
            return Fate::Kept;
        }
        if given.peek().is_some() {
            let is_kept = given
                .all(|(path, given)| live.parts.get(path).is_some_and(|it| is_print(given, it)))
                && within(&live.parts, leaf).all(|(path, _)| self.prints.contains_key(path));
            return if is_kept { Fate::Kept } else { Fate::Changed };
        }
        // An earlier release kept a struct with flattened fields as one value.
        if let Some((path, given)) = self.prints.iter().find(|it| Path(it.0).covers(Path(leaf))) {
            let is_kept = live
                .sample
                .written
                .get(path)
                .is_some_and(|it| is_print(given, it));
            return if is_kept { Fate::Kept } else { Fate::Unknown };
        }
        // It was empty, so that serde left it out, or else it is new to the type.
        let default = || slot.component_type().make(()).ok();
        let missing = || {
            let mut edit = live.sample.fields.edit();
            edit.unset(leaf).and_then(|()| edit.finish()).ok()
        };
        let gives = |component: Option<AnyComponent>| {
            component.and_then(|it| it.field_tree().ok()?.get(leaf).ok()) == has
        };
        if within(&live.parts, leaf).next().is_none() || gives(missing()) || gives(default()) {
            return Fate::Kept;
        }
        Fate::Unknown
    }
}
