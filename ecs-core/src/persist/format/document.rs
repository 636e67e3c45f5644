//! The layout of a save, which both encodings share.
//!
//! Every release must read what an earlier one wrote: any change here needs a new `FORMAT`, and a way
//! to read the old one.

use serde::{Deserialize, Deserializer, Serialize};

use super::payload::{Column, Payload};
use crate::entity::{Entity, KindContents};
use crate::error::{Error, Origin, Result, SaveFault};
use crate::links::{Hierarchy, Keys};
use crate::time::ClockContents;

/// Format 2 adds `kinds`, `relations` and the paths of systems, and in binary has its values in blocks.
pub(super) const FORMAT: u32 = 2;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Document<'a> {
    pub format: u32,
    pub entities: Vec<Entity>,
    pub children: Vec<(Entity, Vec<Entity>)>,
    pub keys: Vec<(Entity, String)>,
    #[serde(borrow)]
    pub components: Vec<Section<Column<'a>>>,
    /// Absent from the save of a subtree.
    pub world: Option<Whole<'a>>,
    /// With ids by kind.
    #[serde(default)]
    pub kinds: Option<Vec<KindContents>>,
    /// Left out if there are no links.
    #[serde(
        borrow,
        default,
        skip_serializing_if = "Vec::is_empty",
        deserialize_with = "only_in_text"
    )]
    pub relations: Vec<Section<SavedLinks<'a>>>,
}

/// postcard cannot tell that a field is absent, so the binary parser reads it from what is left over.
fn only_in_text<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    from: D,
) -> Result<Vec<T>, D::Error> {
    match from.is_human_readable() {
        true => Vec::deserialize(from),
        false => Ok(Vec::new()),
    }
}

/// The links of one relation. Making them in this order gives each list its own.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedLinks<'a> {
    pub sources: Vec<Entity>,
    /// For each source, the target and the value.
    #[serde(borrow)]
    pub targets: Column<'a>,
}

/// Everything of one type.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Section<T> {
    pub name: String,
    pub version: u32,
    pub data: T,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Whole<'a> {
    #[serde(with = "SavedClock")]
    pub clock: ClockContents,
    /// The ids that the next spawns get, in order. After them come indices that were never used.
    pub next_ids: Vec<Entity>,
    /// Ids whose index has run out of versions.
    pub retired_ids: Vec<Entity>,
    pub keys_generated: u64,
    pub buffers_created: u64,
    #[serde(borrow)]
    pub resources: Vec<Section<Payload<'a>>>,
    pub inputs: Vec<Section<Vec<Payload<'a>>>>,
    pub systems: Vec<SavedSystem<'a>>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "ClockContents", deny_unknown_fields)]
struct SavedClock {
    pub tick: u64,
    pub process_time: f64,
    pub frame_time: f64,
    /// The fraction of a tick that has passed and not been simulated.
    pub backlog: f64,
    pub tick_rate: f64,
    pub time_scale: f64,
    pub max_catch_up: f64,
    pub paused: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedSystem<'a> {
    pub name: String,
    pub enabled: bool,
    pub initialized: bool,
    /// If it waits for a resource: for each filter with hooks, who has yet to enter. The field's
    /// name is part of the text format.
    pub owed: Option<Vec<Vec<Entity>>>,
    pub unseen_added: Vec<(String, Vec<Entity>)>,
    pub unseen_changed: Vec<(String, Vec<Entity>)>,
    #[serde(borrow)]
    pub state: Option<Section<Payload<'a>>>,
}

pub(crate) fn bad_save(fault: SaveFault, place: impl ToString, problem: impl ToString) -> Error {
    Error::BadSave {
        fault,
        place: place.to_string(),
        problem: problem.to_string(),
        origin: Origin::NONE,
    }
}

pub(super) fn damaged(place: impl ToString, problem: impl ToString) -> Error {
    bad_save(SaveFault::Damaged, place, problem)
}

pub(crate) fn inconsistent(place: impl ToString, problem: impl ToString) -> Error {
    bad_save(SaveFault::Inconsistent, place, problem)
}

pub(super) fn require_format(format: u32) -> Result {
    if (1..=FORMAT).contains(&format) {
        return Ok(());
    }
    let age = if format > FORMAT { "newer" } else { "unknown" };
    Err(bad_save(
        SaveFault::Version,
        "its header",
        format!("it has the {age} format {format}, and this build reads formats 1 to {FORMAT}"),
    ))
}

pub(super) fn require_at_most(count: usize, limit: usize, what: &str) -> Result {
    if count <= limit {
        return Ok(());
    }
    let problem = format!("it has {count} {what}, and the limit is {limit}");
    Err(bad_save(SaveFault::TooLarge, "its size", problem))
}

impl<'a> Whole<'a> {
    pub(super) fn payloads_mut(&mut self) -> impl Iterator<Item = &mut Payload<'a>> {
        let states = self.systems.iter_mut().filter_map(|it| it.state.as_mut());
        let singles = self
            .resources
            .iter_mut()
            .chain(states)
            .map(|it| &mut it.data);
        singles.chain(self.inputs.iter_mut().flat_map(|it| &mut it.data))
    }
}

impl<'a> Document<'a> {
    pub fn of(entities: Vec<Entity>) -> Self {
        Self {
            format: FORMAT,
            kinds: None,
            relations: Vec::new(),
            entities,
            children: Vec::new(),
            keys: Vec::new(),
            components: Vec::new(),
            world: None,
        }
    }

    /// The number of ids, with those that are not in use.
    pub(super) fn id_count(&self) -> usize {
        let whole = self.world.as_ref();
        self.entities.len() + whole.map_or(0, |it| it.next_ids.len() + it.retired_ids.len())
    }

    /// What only the save of a whole world has.
    pub fn whole(&mut self) -> &mut Whole<'a> {
        self.world.get_or_insert_default()
    }

    /// Adds the links and keys of the document's entities.
    pub fn add_links(&mut self, hierarchy: &Hierarchy, keys: &Keys) {
        for &entity in &self.entities {
            if hierarchy.child_count(entity) > 0 {
                self.children
                    .push((entity, hierarchy.children(entity).collect()));
            }
            self.keys
                .extend(keys.of(entity).map(|key| (entity, key.to_owned())));
        }
    }
}
