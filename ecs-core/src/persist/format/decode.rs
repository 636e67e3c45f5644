//! What loading and merging have in common: checking a document, and making its values.

use std::collections::HashSet;
use std::fmt::{self, Display};
use std::mem;
use std::sync::Arc;

use ron::value::RawValue;

use super::bytes::Save;
use super::document::{
    Document, Section, bad_save, damaged, inconsistent, require_at_most, require_format,
};
use super::payload::{Column, Payload};
use super::positions::Positions;
use super::{binary, text};
use crate::entity::Entity;
use crate::error::{Error, Printable, Result, SaveFault};
use crate::links::Hierarchy;
use crate::persist::reflect::{Fresh, Source};
use crate::persist::value::{ValueError, Values};
use crate::storage::{AnyBox, Assembly, SetCopy, SparseSet, Storage, TypeInfo};

/// Something in a save that was passed over.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Skipped {
    /// `component`, `relation`, `resource`, `input` or `system`.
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

impl Save {
    /// Parses the save, and has `read` load or merge it.
    pub(crate) fn decode<R>(&self, read: impl FnOnce(Decoder<'_>) -> Result<R>) -> Result<R> {
        let document = self.parse();
        let mut result = document.and_then(|document| read(Decoder::new(self, &document)?));
        if let (Err(Error::BadSave { place, .. }), Some(path)) = (&mut result, &self.path) {
            *place = format!("{}, {place}", path.display());
        }
        result
    }

    fn parse(&self) -> Result<Document<'_>> {
        require_at_most(self.bytes.len(), Self::MAX_BYTES, "bytes")?;
        let start = &self.bytes[..self.bytes.len().min(5)];
        if !start.is_empty() && binary::MAGIC.starts_with(start) {
            binary::parse(&self.bytes)
        } else {
            text::parse(&self.bytes)
        }
    }
}

pub(crate) struct Decoder<'a> {
    pub save: &'a Save,
    pub document: &'a Document<'a>,
    positions: Positions<'a>,
    pub skipped: Vec<Skipped>,
}

impl<'a> Decoder<'a> {
    fn new(save: &'a Save, document: &'a Document<'a>) -> Result<Self> {
        require_format(document.format)?;
        if document.format == 1 && document.kinds.is_some() {
            return Err(inconsistent("its header", "format 1 has no `kinds`"));
        }
        if document.format == 1 && !document.relations.is_empty() {
            return Err(inconsistent("its header", "format 1 has no `relations`"));
        }
        require_at_most(document.entities.len(), Save::MAX_ENTITIES, "entities")?;
        require_at_most(document.id_count(), Save::MAX_ENTITIES, "ids")?;
        let positions = Positions::new(&document.entities, document.id_count())
            .map_err(|it| inconsistent("its entities", format!("the id {it} comes twice")))?;
        let decoder = Self {
            save,
            document,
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

    #[inline]
    pub fn position(&self, entity: Entity, place: &dyn Display) -> Result<u32> {
        let position = self.positions.get(entity);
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
        payload: &Payload<'_>,
        owner: &dyn Display,
    ) -> Result<AnyBox> {
        let reflection = info.require_reflection("type")?;
        let read = match payload {
            Payload::Text(value) => reflection.read(version, Source::Ron(value.get_ron())),
            Payload::Binary(block) => Values::open(block).and_then(|values| {
                let value = reflection.read(version, Source::Binary(&values))?;
                values.finish().map(|()| value)
            }),
        };
        read.map_err(|error| match payload {
            Payload::Text(value) => bad_value(error, info, self.on_line(value, owner)),
            Payload::Binary(_) => bad_value(error, info, owner),
        })
    }

    fn on_line(&self, value: &RawValue, owner: &dyn Display) -> String {
        format!("line {}, {owner}", text::line_of(value, &self.save.bytes))
    }

    /// Gives `store` the components of each type, with the world's set of that type.
    pub fn components(
        &mut self,
        storage: &Storage,
        mut store: impl FnMut(&SparseSet, Components<'_>) -> Result,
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
            let decoder = &*self;
            store(
                storage.set(id),
                Components {
                    decoder,
                    info,
                    section,
                },
            )?;
        }
        Ok(())
    }
}

/// The components of one type in a save.
pub(crate) struct Components<'a> {
    decoder: &'a Decoder<'a>,
    info: &'a Arc<TypeInfo>,
    section: &'a Section<Column<'a>>,
}

impl Components<'_> {
    /// The quick way to a snapshot's copy, for a section as this build would write it. It gives `None` for
    /// any other, sound or not, which is left to `read`.
    pub fn read_pages(&self) -> Option<SetCopy> {
        let reflection = self.info.reflection()?;
        let batches =
            (reflection.batches).filter(|_| self.section.version == reflection.version)?;
        let Column::Binary(holders, block) = &self.section.data else {
            return None;
        };
        let (mut assembly, mut values) = (Assembly::new(self.info)?, Values::open(block).ok()?);
        let mut add_page = |assembly: &mut Assembly, indices: &[u32]| {
            let read = (batches.read)(&mut values, indices.len(), assembly.page(indices));
            (read == indices.len()).then_some(())
        };
        let (mut indices, mut least, mut page_end) = (Vec::new(), 0, 0);
        for holder in holders.iter() {
            let holder = holder.filter(|&it| self.decoder.positions.get(it).is_some())?;
            let index = u64::from(holder.index());
            least = (index >= least).then_some(index + 1)?;
            if index >= page_end {
                add_page(&mut assembly, &indices)?;
                indices.clear();
                page_end = assembly.page_end(holder.index());
            }
            indices.push(holder.index());
        }
        add_page(&mut assembly, &indices)?;
        values.finish().ok().map(|()| assembly.finish())
    }

    /// Makes each value, and hands it to `store` with its entity.
    pub fn read(self, store: impl FnMut(Entity, &mut dyn Fresh)) -> Result {
        let Self {
            decoder,
            info,
            section,
        } = self;
        let place = format_args!("the component `{}`", section.name);
        let mut has_one = vec![false; decoder.document.entities.len()];
        let check = |entity| {
            let position = decoder.position(entity, &place)?;
            match mem::replace(&mut has_one[position as usize], true) {
                true => Err(inconsistent(place, format!("entity {entity} has it twice"))),
                false => Ok(()),
            }
        };
        decoder.column((info, section.version), &section.data, &place, check, store)
    }
}

impl Decoder<'_> {
    /// Has `check` see each entity of a column, and then makes its value and hands both to `store`.
    pub(super) fn column(
        &self,
        (info, version): (&TypeInfo, u32),
        column: &Column<'_>,
        place: &dyn Display,
        mut check: impl FnMut(Entity) -> Result,
        mut store: impl FnMut(Entity, &mut dyn Fresh),
    ) -> Result {
        let reflection = info.require_reflection("type")?;
        let mut read = |entity, source: Source<'_>| {
            reflection.read_with(version, &source, |value, _| store(entity, value))
        };
        match column {
            Column::Text(values) => values.iter().try_for_each(|(entity, value)| {
                check(*entity)?;
                read(*entity, Source::Ron(value.get_ron())).map_err(|error| {
                    bad_value(
                        error,
                        info,
                        self.on_line(value, &format_args!("entity {entity}")),
                    )
                })
            }),
            Column::Binary(holders, block) => {
                let bad_block = |error| bad_value(error, info, place);
                let mut values = Values::open(block).map_err(bad_block)?;
                for entity in holders.iter() {
                    let entity = entity.ok_or_else(|| damaged(place, "an id is malformed"))?;
                    check(entity)?;
                    read(entity, Source::Binary(&values))
                        .map_err(|error| bad_value(error, info, format_args!("entity {entity}")))?;
                    values.advance();
                }
                values.finish().map_err(bad_block)
            }
        }
    }
}

fn bad_value(error: ValueError, info: &TypeInfo, place: impl Display) -> Error {
    bad_save(error.fault(), place, error.in_type(&info.name))
}

fn wrong_version(place: impl Display, saved: u32, current: u32) -> Error {
    let lack = match saved > current {
        true => "which is older",
        false => "with no migration from it",
    };
    let problem = format!("it has version {saved}, and this build has version {current}, {lack}");
    bad_save(SaveFault::Version, place, problem)
}
