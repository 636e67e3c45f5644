//! The layout of a save, which both encodings share. `P` is one encoded value.
//!
//! Every release must read what an earlier one wrote: any change here needs a new `FORMAT`, and a way
//! to read the old one.

use serde::{Deserialize, Deserializer, Serialize};

use crate::entity::{Entity, KindContents};
use crate::error::{Error, Origin, Result, SaveFault};
use crate::links::{Hierarchy, Keys};
use crate::time::ClockContents;

/// Format 2 adds `kinds`. A save without them is written in format 1, which more builds can read.
const FORMAT: u32 = 2;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Document<P> {
    pub format: u32,
    pub entities: Vec<Entity>,
    pub children: Vec<(Entity, Vec<Entity>)>,
    pub keys: Vec<(Entity, String)>,
    pub components: Vec<ComponentSection<P>>,
    /// Absent from the save of a subtree.
    pub world: Option<Whole<P>>,
    /// With ids by kind.
    #[serde(
        default,
        skip_serializing_if = "Option::is_none",
        deserialize_with = "only_in_text"
    )]
    pub kinds: Option<Vec<KindContents>>,
}

/// postcard cannot tell that a field is absent, so the binary parser reads this one by the format.
fn only_in_text<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    from: D,
) -> Result<Option<T>, D::Error> {
    if from.is_human_readable() {
        Option::deserialize(from)
    } else {
        Ok(None)
    }
}

pub(crate) type ComponentSection<P> = Section<Vec<(Entity, P)>>;

/// Everything of one type.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Section<T> {
    pub name: String,
    pub version: u32,
    pub data: T,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Whole<P> {
    #[serde(with = "SavedClock")]
    pub clock: ClockContents,
    /// The ids that the next spawns get, in order. After them come indices that were never used.
    pub next_ids: Vec<Entity>,
    /// Ids whose index has run out of versions.
    pub retired_ids: Vec<Entity>,
    pub keys_generated: u64,
    pub buffers_created: u64,
    pub resources: Vec<Section<P>>,
    pub inputs: Vec<Section<Vec<P>>>,
    pub systems: Vec<SavedSystem<P>>,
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
pub(crate) struct SavedSystem<P> {
    pub name: String,
    pub enabled: bool,
    pub initialized: bool,
    /// If it waits for a resource: for each filter with hooks, who has yet to enter. The field's
    /// name is part of the text format.
    pub owed: Option<Vec<Vec<Entity>>>,
    pub unseen_added: Vec<(String, Vec<Entity>)>,
    pub unseen_changed: Vec<(String, Vec<Entity>)>,
    pub state: Option<Section<P>>,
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

pub(crate) fn require_format(format: u32) -> Result {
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

pub(crate) fn require_at_most(count: usize, limit: usize, what: &str) -> Result {
    if count <= limit {
        return Ok(());
    }
    let problem = format!("it has {count} {what}, and the limit is {limit}");
    Err(bad_save(SaveFault::TooLarge, "its size", problem))
}

impl<P> Default for Whole<P> {
    fn default() -> Self {
        Self {
            clock: ClockContents::default(),
            next_ids: Vec::new(),
            retired_ids: Vec::new(),
            keys_generated: 0,
            buffers_created: 0,
            resources: Vec::new(),
            inputs: Vec::new(),
            systems: Vec::new(),
        }
    }
}

impl<P> Document<P> {
    pub fn of(entities: Vec<Entity>) -> Self {
        Self {
            format: 1,
            kinds: None,
            entities,
            children: Vec::new(),
            keys: Vec::new(),
            components: Vec::new(),
            world: None,
        }
    }

    pub fn set_kinds(&mut self, kinds: Option<Vec<KindContents>>) {
        self.format = if kinds.is_some() { 2 } else { 1 };
        self.kinds = kinds;
    }

    /// What only the save of a whole world has.
    pub fn whole(&mut self) -> &mut Whole<P> {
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
