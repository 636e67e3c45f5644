//! What an aspect gave its instances, by which a reload tells what has changed since.
//!
//! An instance cannot be compared with the library's previous version, because it may be older: from
//! a save, or from an `Aspect` that somebody kept. So it holds on to this, which all the instances
//! of one aspect share. It is text, so that it costs a save or a checksum one string:
//!
//! ```text
//! Health|max=20|lost=0;Cooldown|0=@;Enemy|=()
//! ```
//!
//! Each component has a *line*, with the [print](super::print) of each of its parts.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use ecs_core::{FieldTree, Value};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::bonds;
use super::print::{MADE, escape, print, print_linked, unescape};
use crate::aspect::Aspect;
use crate::children::Child;
use crate::field::Path;
use crate::files::reflected::Sample;
use crate::files::tree;
use crate::link::Link;
use crate::slot::Slot;

/// For each child, the key by which its parent knows it, and the name that it remembers.
pub(super) type ChildList = Vec<(Arc<str>, Arc<str>)>;

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Baseline {
    pub aspect: String,
    given: Lines,
    /// Present in format 2, and for an aspect with links.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) children: Option<ChildList>,
    /// A line for each link of a relation.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) bonds: Vec<String>,
    /// A line for each reflected component that is only required.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    required: Vec<Arc<str>>,
}

/// Aspects share the lines that they inherit, and only those that have instances join them.
#[derive(Debug, Eq)]
struct Lines {
    apart: Vec<Arc<str>>,
    joined: OnceLock<String>,
}

impl Lines {
    fn text(&self) -> &str {
        self.joined.get_or_init(|| self.apart.join(";"))
    }
}

impl PartialEq for Lines {
    fn eq(&self, other: &Self) -> bool {
        self.text() == other.text()
    }
}

impl Serialize for Lines {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.text())
    }
}

impl<'de> Deserialize<'de> for Lines {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (apart, joined) = (Vec::new(), String::deserialize(deserializer)?.into());
        Ok(Self { apart, joined })
    }
}

impl Baseline {
    pub fn new(name: &str, aspect: &Aspect) -> Arc<Self> {
        Arc::new(Self {
            aspect: name.into(),
            given: Lines {
                apart: aspect.slots().iter().map(line).cloned().collect(),
                joined: OnceLock::new(),
            },
            children: (aspect.0.is_format_2 || aspect.0.is_wired).then(|| child_list(aspect)),
            bonds: aspect.bonds().map(bonds::line).collect(),
            required: (aspect.0.required.iter().filter(|it| it.sample().is_some()))
                .map(line)
                .cloned()
                .collect(),
        })
    }

    pub fn components(&self) -> impl Iterator<Item = Cow<'_, str>> {
        self.lines().map(|(name, _)| name)
    }

    /// Each with the name of its component.
    pub(super) fn lines(&self) -> impl Iterator<Item = (Cow<'_, str>, &str)> {
        let lines = self.given.text().split(';').filter(|line| !line.is_empty());
        lines.map(named)
    }

    /// Like `lines`, for the components that are only required.
    pub(super) fn required_lines(&self) -> impl Iterator<Item = (Cow<'_, str>, &str)> {
        self.required.iter().map(|line| named(line))
    }

    pub fn key_of_child(&self, position: usize) -> Option<&Arc<str>> {
        Some(&self.children.as_ref()?.get(position)?.0)
    }

    /// About how many bytes its own parts take.
    pub fn weight(&self) -> usize {
        let children = self.children.iter().flatten();
        self.aspect.len()
            + self.bonds.iter().map(|line| 24 + line.len()).sum::<usize>()
            + children
                .map(|(key, name)| 160 + key.len() + name.len())
                .sum::<usize>()
    }
}

fn named(line: &str) -> (Cow<'_, str>, &str) {
    (unescape(line.split('|').next().unwrap_or_default()), line)
}

/// A child's key is its name, or else `#` and its aspect's. Those that repeat are numbered.
pub(super) fn child_list(aspect: &Aspect) -> ChildList {
    let mut counts: HashMap<Arc<str>, usize> = HashMap::new();
    let entry = |child: &Child| {
        let key =
            (child.birth.name.clone()).unwrap_or_else(|| format!("#{}", child.birth.aspect).into());
        let count = counts.entry(key.clone()).or_default();
        *count += 1;
        let key = if *count == 1 {
            key
        } else {
            format!("{key}#{count}").into()
        };
        (key, remembered_name(&child.aspect).into())
    };
    aspect.0.children.iter().map(entry).collect()
}

/// The name by which its instances know it.
pub(super) fn remembered_name(aspect: &Aspect) -> &str {
    (aspect.0.baseline.as_ref()).map_or(aspect.name(), |it| &it.aspect)
}

pub(super) fn line(slot: &Slot) -> &Arc<str> {
    slot.reflected.line.get_or_init(|| {
        let mut line = escape(&slot.kind().name());
        let Some(sample) = slot.sample() else {
            return format!("{line}|={MADE}").into();
        };
        let stand_ins = BTreeSet::from_iter(slot.links().map(Link::stand_in));
        let has_links = |value| {
            !stand_ins.is_empty()
                && tree::entities(value)
                    .iter()
                    .any(|it| stand_ins.contains(it))
        };
        for (path, value) in &parts(sample) {
            let print = match () {
                () if slot.is_made_at(path) => MADE.into(),
                () if has_links(value) => print_linked(value),
                () => print(value),
            };
            line.extend(["|", &escape(path), "=", &print]);
        }
        line.into()
    })
}

/// The path and the print of each part in a line.
pub(super) fn prints(line: &str) -> impl Iterator<Item = (Cow<'_, str>, &str)> {
    let parts = line.split('|').filter_map(|part| part.split_once('='));
    parts.map(|(path, print)| (unescape(path), print))
}

/// The parts that have prints. They are the leaves, except that saves and checksums have always had
/// whatever looks like a struct in pieces, as a tagged enum does.
pub(super) fn parts(sample: &Sample) -> Vec<(String, Cow<'_, Value>)> {
    let (mut found, mut open) = (Vec::new(), vec![(String::new(), &sample.written)]);
    while let Some((path, value)) = open.pop() {
        match value {
            Value::Struct(fields) => {
                open.extend(
                    fields
                        .iter()
                        .rev()
                        .map(|(name, it)| (tree::join(&path, name), it)),
                );
            }
            Value::Map(entries) if sample.fields.has_parts(&path) => {
                let rest = tree::join(&path, FieldTree::FLATTENED);
                let flattened = sample.get(&rest);
                let is_rest = |inner: &str| {
                    sample
                        .fields
                        .resolve(inner)
                        .is_ok_and(|it| Path(&rest).covers(Path(&it)))
                };
                let fields = entries.iter().rev().filter_map(|(key, value)| match key {
                    Value::String(name) => Some((tree::join(&path, name), value)),
                    _ => None,
                });
                open.extend(fields.filter(|it| flattened.is_none() || !is_rest(&it.0)));
                found.extend(flattened.map(|it| (rest, Cow::Owned(it))));
            }
            leaf => found.push((path, Cow::Borrowed(leaf))),
        }
    }
    found
}
