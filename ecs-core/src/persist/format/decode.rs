//! What loading and merging have in common: checking a document, and making its values.

use std::collections::{HashMap, HashSet};
use std::fmt::{self, Display};
use std::sync::Arc;

use super::binary::{MAGIC, parse_binary};
use super::bytes::Save;
use super::codec::Payloads;
use super::document::{Document, Section, bad_save, inconsistent, require_at_most, require_format};
use super::text::parse_text;
use crate::entity::Entity;
use crate::error::{Error, Printable, Result, SaveFault};
use crate::links::Hierarchy;
use crate::persist::reflect::Source;
use crate::storage::bits::Bits;
use crate::storage::{AnyBox, ComponentId, Storage, TypeInfo};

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
        let Self { kind, name, count } = self;
        write!(f, "skipped the {kind} `{}` ({count})", Printable(name))
    }
}

/// Loading, or merging.
pub(crate) trait Purpose {
    type Output;

    fn run<P>(self, decoder: Decoder<'_, P, impl Payloads<P>>) -> Result<Self::Output>;
}

impl Save {
    pub(crate) fn decode<U: Purpose>(&self, purpose: U) -> Result<U::Output> {
        let mut result = self.decode_unnamed(purpose);
        if let (Err(Error::BadSave { place, .. }), Some(path)) = (&mut result, &self.path) {
            *place = format!("{}, {place}", path.display());
        }
        result
    }

    fn decode_unnamed<U: Purpose>(&self, purpose: U) -> Result<U::Output> {
        require_at_most(self.bytes.len(), Self::MAX_BYTES, "bytes")?;
        let start = &self.bytes[..self.bytes.len().min(5)];
        if !start.is_empty() && MAGIC.starts_with(start) {
            let (document, payloads) = parse_binary(&self.bytes)?;
            purpose.run(Decoder::new(self, &document, payloads)?)
        } else {
            let (document, payloads) = parse_text(&self.bytes)?;
            purpose.run(Decoder::new(self, &document, payloads)?)
        }
    }
}

pub(crate) struct Decoder<'a, P, D> {
    pub save: &'a Save,
    pub document: &'a Document<P>,
    payloads: D,
    /// Where each entity stands in the document. Ids may be huge, so nothing is sized by them.
    positions: HashMap<Entity, u32>,
    pub skipped: Vec<Skipped>,
}

impl<'a, P, D: Payloads<P>> Decoder<'a, P, D> {
    fn new(save: &'a Save, document: &'a Document<P>, payloads: D) -> Result<Self> {
        require_format(document.format)?;
        if (document.format == 2) != document.kinds.is_some() {
            return Err(inconsistent(
                "its header",
                "format 2 has `kinds`, and format 1 has none",
            ));
        }
        require_at_most(document.entities.len(), Save::MAX_ENTITIES, "entities")?;
        let mut positions = HashMap::with_capacity(document.entities.len());
        for (position, &entity) in (0..).zip(&document.entities) {
            if positions.insert(entity, position).is_some() {
                let problem = format!("the id {entity} comes twice");
                return Err(inconsistent("its entities", problem));
            }
        }
        let decoder = Self {
            save,
            document,
            payloads,
            positions,
            skipped: Vec::new(),
        };
        let (mut holders, mut keys) = (HashSet::new(), HashSet::new());
        for (entity, key) in &document.keys {
            decoder.position(*entity, &"its keys")?;
            if !holders.insert(entity) || !keys.insert(key) {
                let problem = format!("the key {key:?} or its entity {entity} comes twice");
                return Err(inconsistent("its keys", problem));
            }
        }
        Ok(decoder)
    }

    pub fn position(&self, entity: Entity, place: &dyn Display) -> Result<u32> {
        let position = self.positions.get(&entity).copied();
        position.ok_or_else(|| inconsistent(place, format!("{entity} is not among its entities")))
    }

    /// The document's links, between the entities that `rename` gives for each id and position.
    pub fn hierarchy(&self, rename: impl Fn(Entity, u32) -> Entity) -> Result<Hierarchy> {
        let mut hierarchy = Hierarchy::default();
        for (parent, children) in &self.document.children {
            let place = format_args!("the children of {parent}");
            let renamed = |entity| self.position(entity, &place).map(|at| rename(entity, at));
            for &child in children {
                if hierarchy.parent(renamed(child)?).is_some() {
                    return Err(inconsistent(place, format!("{child} already has a parent")));
                }
                let linked = hierarchy.link(renamed(child)?, renamed(*parent)?, None);
                let cycle =
                    format_args!("{child} would be its own ancestor, in a cycle of parents");
                linked.map_err(|_| inconsistent(place, cycle))?;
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
            // A type that has become transient is skipped without an error.
            Ok(info) if info.is_transient() => None,
            Ok(info) => match info.require_saved(kind) {
                Ok(reflection) if reflection.can_read(*version) => return Ok(Some(info)),
                Ok(reflection) => return Err(wrong_version(place, *version, reflection.version)),
                Err(_) => Some("the world's type of that name is not marked `save`".to_owned()),
            },
            Err(Error::UnknownType { nearest, .. }) => Some(match nearest {
                Some(nearest) => format!("the world does not know it, but knows `{nearest}`"),
                None => "the world does not know it".to_owned(),
            }),
            Err(Error::NoSuchSystem { .. }) => Some("the world does not know it".to_owned()),
            Err(other) => return Err(other),
        };
        if let Some(problem) = problem.filter(|_| !self.save.skip_unknown) {
            return Err(bad_save(SaveFault::UnknownType, place, problem));
        }
        let name = name.clone();
        self.skipped.push(Skipped { kind, name, count });
        Ok(None)
    }

    /// Makes one value. `accept` must have returned its type.
    pub fn value(
        &self,
        info: &TypeInfo,
        version: u32,
        payload: &P,
        owner: &dyn Display,
    ) -> Result<AnyBox> {
        let reflection = info.require_reflection("type")?;
        let read = |source: Source<'_>| reflection.read(version, source);
        let (fault, problem) = match self.payloads.open(payload, read) {
            Ok(Ok(value)) => return Ok(value),
            Ok(Err(why)) => (SaveFault::InvalidValue, why.in_type(&info.name).to_string()),
            Err(failure) => failure,
        };
        let place = format!("{}, {owner}", self.payloads.position(payload));
        Err(bad_save(fault, place, problem))
    }

    /// Makes every component, type by type, and hands each to `store`.
    pub fn components(
        &mut self,
        storage: &Storage,
        mut store: impl FnMut(ComponentId, Entity, AnyBox),
    ) -> Result {
        let mut seen = Vec::new();
        for section in &self.document.components {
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
                let owner = format_args!("entity {entity}");
                let value = self.value(info, section.version, payload, &owner)?;
                store(id, *entity, value);
            }
        }
        Ok(())
    }
}

fn wrong_version(place: impl Display, saved: u32, current: u32) -> Error {
    let lack = match saved > current {
        true => "which is older",
        false => "with no migration from it",
    };
    let problem = format!("it has version {saved}, and this build has version {current}, {lack}");
    bad_save(SaveFault::Version, place, problem)
}
