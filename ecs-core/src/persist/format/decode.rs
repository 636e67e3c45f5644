//! What loading and merging have in common: checking a document, and making its values.

use std::collections::{HashMap, HashSet};
use std::fmt::{self, Display};
use std::sync::Arc;

use super::binary::{MAGIC, parse_binary};
use super::bytes::Save;
use super::codec::Payloads;
use super::document::{Document, Section, bad_save, require_at_most, require_format};
use super::text::parse_text;
use crate::entity::Entity;
use crate::error::{Error, Printable, Result, SaveFault};
use crate::links::Hierarchy;
use crate::storage::bits::Bits;
use crate::storage::{AnyBox, ComponentId, Persistence, Storage, TypeInfo};

/// Something in a save that was passed over.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Skipped {
    /// `component`, `resource`, `input` or `system`.
    pub kind: &'static str,
    /// Its name in the save.
    pub name: String,
    /// How many values that was.
    pub count: usize,
}

impl Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "skipped the {} `{}` ({})",
            self.kind,
            Printable(&self.name),
            self.count
        )
    }
}

/// Loading, or merging.
pub(crate) trait Purpose {
    type Output;

    fn run<P>(
        self,
        document: &Document<P>,
        decoder: Decoder<'_, impl Payloads<P>>,
    ) -> Result<Self::Output>;
}

impl Save {
    pub(crate) fn decode<U: Purpose>(&self, purpose: U) -> Result<U::Output> {
        self.decode_unnamed(purpose)
            .map_err(|error| match (error, &self.path) {
                (
                    Error::BadSave {
                        fault,
                        place,
                        problem,
                    },
                    Some(path),
                ) => Error::BadSave {
                    fault,
                    place: format!("{}, {place}", path.display()),
                    problem,
                },
                (error, _) => error,
            })
    }

    fn decode_unnamed<U: Purpose>(&self, purpose: U) -> Result<U::Output> {
        require_at_most(self.bytes.len(), Self::MAX_BYTES, "bytes")?;
        let start = &self.bytes[..self.bytes.len().min(5)];
        if !start.is_empty() && MAGIC.starts_with(start) {
            let (document, payloads) = parse_binary(&self.bytes)?;
            purpose.run(&document, Decoder::new(self, &document, payloads)?)
        } else {
            let (document, payloads) = parse_text(&self.bytes)?;
            purpose.run(&document, Decoder::new(self, &document, payloads)?)
        }
    }
}

pub(crate) struct Decoder<'a, D> {
    pub save: &'a Save,
    payloads: D,
    /// Where each entity stands in the document. Ids may be huge, so nothing is sized by them.
    positions: HashMap<Entity, u32>,
    pub skipped: Vec<Skipped>,
}

pub(crate) fn inconsistent(place: impl ToString, problem: impl ToString) -> Error {
    bad_save(SaveFault::Inconsistent, place, problem)
}

impl<'a, D> Decoder<'a, D> {
    fn new<P>(save: &'a Save, document: &Document<P>, payloads: D) -> Result<Self> {
        require_format(document.format)?;
        require_at_most(document.entities.len(), Save::MAX_ENTITIES, "entities")?;
        let mut positions = HashMap::with_capacity(document.entities.len());
        for (position, &entity) in (0..).zip(&document.entities) {
            if positions.insert(entity, position).is_some() {
                return Err(inconsistent(
                    "its entities",
                    format!("the id {entity} comes twice"),
                ));
            }
        }
        let decoder = Self {
            save,
            payloads,
            positions,
            skipped: Vec::new(),
        };
        let (mut holders, mut keys) = (HashSet::new(), HashSet::new());
        for (entity, key) in &document.keys {
            decoder.position(*entity, &"its keys")?;
            if !holders.insert(entity) || !keys.insert(key) {
                return Err(inconsistent(
                    "its keys",
                    format!("the key {key:?} or its entity {entity} comes twice"),
                ));
            }
        }
        Ok(decoder)
    }

    pub fn position(&self, entity: Entity, place: &dyn Display) -> Result<u32> {
        let position = self.positions.get(&entity).copied();
        position.ok_or_else(|| inconsistent(place, format!("{entity} is not among its entities")))
    }

    /// The document's links, between the entities that `rename` gives for each id and position.
    pub fn hierarchy<P>(
        &self,
        document: &Document<P>,
        rename: impl Fn(Entity, u32) -> Entity,
    ) -> Result<Hierarchy> {
        let mut hierarchy = Hierarchy::default();
        for (parent, children) in &document.children {
            let place = format_args!("the children of {parent}");
            let renamed = |entity| {
                self.position(entity, &place)
                    .map(|position| rename(entity, position))
            };
            for &child in children {
                if hierarchy.parent(renamed(child)?).is_some() {
                    return Err(inconsistent(place, format!("{child} already has a parent")));
                }
                let linked = hierarchy.link(renamed(child)?, renamed(*parent)?, None);
                linked.map_err(|_| {
                    inconsistent(
                        place,
                        format!("{child} would be its own ancestor, in a cycle of parents"),
                    )
                })?;
            }
        }
        Ok(hierarchy)
    }

    /// The type to read a section as, or `None` if it is to be passed over.
    pub fn accept<'w, T>(
        &mut self,
        kind: &'static str,
        section: &Section<T>,
        count: usize,
        found: Result<&'w Arc<TypeInfo>>,
    ) -> Result<Option<&'w Arc<TypeInfo>>> {
        let Section { name, version, .. } = section;
        let place = format_args!("the {kind} `{name}`");
        let problem = match found {
            Ok(info) => match info
                .reflection()
                .filter(|_| info.persistence == Persistence::Saved)
            {
                Some(reflection) if reflection.can_read(*version) => return Ok(Some(info)),
                Some(reflection) => {
                    let current = reflection.version;
                    let lack = if *version > current {
                        "which is older"
                    } else {
                        "with no migration from it"
                    };
                    let problem = format!(
                        "it has version {version}, and this build has version {current}, {lack}"
                    );
                    return Err(bad_save(SaveFault::Version, place, problem));
                }
                // The game has said that it no longer wants it.
                None if info.is_transient() => None,
                None => Some("the world's type of that name is not marked `save`".to_owned()),
            },
            Err(Error::UnknownType {
                nearest: Some(nearest),
                ..
            }) => Some(format!("the world does not know it, but knows `{nearest}`")),
            Err(Error::UnknownType { .. } | Error::NoSuchSystem { .. }) => {
                Some("the world does not know it".to_owned())
            }
            Err(other) => return Err(other),
        };
        match problem {
            Some(problem) if !self.save.skip_unknown => {
                Err(bad_save(SaveFault::UnknownType, place, problem))
            }
            _ => {
                self.skipped.push(Skipped {
                    kind,
                    name: name.clone(),
                    count,
                });
                Ok(None)
            }
        }
    }

    /// Makes one value of a type that has been accepted.
    pub fn value<P>(
        &self,
        info: &TypeInfo,
        version: u32,
        payload: &P,
        owner: &dyn Display,
    ) -> Result<AnyBox>
    where
        D: Payloads<P>,
    {
        let reflection = info.require_reflection("type")?;
        let (fault, problem) = match self
            .payloads
            .open(payload, |source| reflection.read(version, source))
        {
            Ok(Ok(value)) => return Ok(value),
            Ok(Err(error)) => (
                SaveFault::InvalidValue,
                error.in_type(&info.name).to_string(),
            ),
            Err(failure) => failure,
        };
        Err(bad_save(
            fault,
            format_args!("{}, {owner}", self.payloads.position(payload)),
            problem,
        ))
    }

    /// Makes every component, type by type, and hands each to `store`.
    pub fn components<P>(
        &mut self,
        document: &Document<P>,
        storage: &Storage,
        mut store: impl FnMut(ComponentId, Entity, AnyBox),
    ) -> Result
    where
        D: Payloads<P>,
    {
        let mut seen = Vec::new();
        for section in &document.components {
            let id = storage.lookup(&section.name);
            let found = id.clone().map(|id| storage.set(id).type_info());
            let Some(info) = self.accept("component", section, section.data.len(), found)? else {
                continue;
            };
            let (id, place) = (id?, format_args!("the component `{}`", section.name));
            if seen.contains(&id) {
                return Err(inconsistent(place, "it comes twice"));
            }
            seen.push(id);
            let mut owners = Bits::<u64>::default();
            for (entity, payload) in &section.data {
                let position = self.position(*entity, &place)?;
                if owners.contains(position) {
                    return Err(inconsistent(place, format!("entity {entity} has it twice")));
                }
                owners.insert(position);
                store(
                    id,
                    *entity,
                    self.value(
                        info,
                        section.version,
                        payload,
                        &format_args!("entity {entity}"),
                    )?,
                );
            }
        }
        Ok(())
    }
}
