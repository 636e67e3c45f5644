//! From values to a document's payloads, and from a document to a save.

use std::any::Any;
use std::borrow::Cow;
use std::iter;
use std::sync::Arc;

use ron::value::RawValue;

use super::bytes::{Encoding, Save};
use super::document::{Document, Section};
use super::holders::HolderWriter;
use super::payload::{Block, Column, Payload, Ron};
use super::{binary, text};
use crate::entity::Entity;
use crate::error::{Error, Result, in_range};
use crate::persist::reflect::{Reflection, Source};
use crate::persist::value::{Run, ValueError, Values, Writer, forget_guesses, has_guessed};
use crate::storage::{SetCopy, TypeInfo};
use crate::util::sort_by_name;

/// What errors call a type: `component`, `resource`, `input` or `system`.
pub(crate) type Kind = &'static str;

/// Finding the field that would change takes two trees, so it is not done for more bytes than these.
const MOST_COMPARED: usize = 1 << 20;

impl Encoding {
    pub(crate) fn value(
        self,
        kind: Kind,
        info: &TypeInfo,
        value: &dyn Any,
    ) -> Result<Payload<'static>> {
        let encoder = Encoder::new(kind, info)?;
        Ok(match self {
            Self::Binary => Payload::Binary(encoder.block(value)?),
            Self::Text => Payload::Text(encoder.ron(value)?),
        })
    }

    /// The section of a type that has one value.
    pub(crate) fn single(
        self,
        kind: Kind,
        (info, value): (&Arc<TypeInfo>, &dyn Any),
    ) -> Result<Section<Payload<'static>>> {
        section(kind, info, self.value(kind, info, value)?)
    }

    /// `values` gives the same each time.
    pub(crate) fn components<'a, I: Iterator<Item = (Entity, &'a dyn Any)>>(
        self,
        info: &TypeInfo,
        values: impl Fn() -> I,
    ) -> Result<Section<Column<'static>>> {
        let encoder = Encoder::new("component", info)?;
        let column = match self {
            Self::Binary => {
                let mut draft = Draft::default();
                let holders = values()
                    .map(|(holder, value)| encoder.write(value, &mut draft).map(|()| holder));
                let holders = holders
                    .collect::<Result<_, _>>()
                    .map_err(|it| encoder.named(it))?;
                Column::Binary(
                    holders,
                    encoder.finish(draft, values().map(|(_, value)| value))?,
                )
            }
            Self::Text => {
                let values = values().map(|(holder, value)| Ok((holder, encoder.ron(value)?)));
                Column::Text(values.collect::<Result<_>>()?)
            }
        };
        section("component", info, column)
    }

    /// Like `components`, for all of one type. `holder` gives the entity at an index.
    pub(crate) fn set(
        self,
        set: &SetCopy,
        holder: impl Fn(u32) -> Entity,
    ) -> Result<Section<Column<'static>>> {
        let encoder = Encoder::new("component", &set.info)?;
        let values = || set.any_values().map(|(index, it)| (holder(index), it));
        let (Self::Binary, Some(batches)) = (self, encoder.reflection.batches) else {
            return self.components(&set.info, values);
        };
        let (mut draft, mut holders) = (Draft::default(), HolderWriter::default());
        let pages = Vec::from_iter(set.pages.iter().map(|(_, page)| page));
        let count: usize = pages.iter().map(|page| page.len()).sum();
        for page in pages {
            (batches.write)(page, &mut draft.writer, &mut draft.run)
                .map_err(|error| encoder.named(error))?;
            if draft.count == 0 {
                draft.writer.reserve_times(count / page.len() - 1);
            }
            draft.count += page.len();
            page.indices().for_each(|index| holders.push(holder(index)));
        }
        let block = encoder.finish(draft, values().map(|(_, value)| value))?;
        section(
            "component",
            &set.info,
            Column::Binary(holders.finish(), block),
        )
    }

    /// Refuses to write a save that is over the limits of a load.
    pub(crate) fn finish(self, document: &Document<'_>) -> Result<Save> {
        let at_most =
            |what, count: usize, limit: usize| in_range(what, count as f64, 0.0, limit as f64);
        at_most(
            "number of entities in a save",
            document.id_count(),
            Save::MAX_ENTITIES,
        )?;
        let bytes = match self {
            Self::Binary => binary::write(document)?,
            Self::Text => text::write(document)?,
        };
        at_most("number of bytes in a save", bytes.len(), Save::MAX_BYTES)?;
        Ok(Save::from_bytes(bytes))
    }
}

/// Writes the values of one type, and reads each back.
///
/// serde lets a type write what it cannot read, or reads as something else. That has to show now, and
/// not when the player loads.
struct Encoder<'a> {
    kind: Kind,
    info: &'a TypeInfo,
    reflection: &'a Reflection,
}

/// A block that is being written.
#[derive(Default)]
struct Draft {
    writer: Writer,
    run: Run,
    count: usize,
}

/// Why a value would not come back from a save.
enum Refusal {
    Unreadable(ValueError),
    /// With the path of the first part that would differ, if that is known.
    Changed(Option<String>),
}

impl<'a> Encoder<'a> {
    fn new(kind: Kind, info: &'a TypeInfo) -> Result<Self> {
        let reflection = info.require_saved(kind)?;
        Ok(Self {
            kind,
            info,
            reflection,
        })
    }

    fn named(&self, error: ValueError) -> Error {
        error.in_type(&self.info.name)
    }

    #[inline]
    fn write(&self, value: &dyn Any, draft: &mut Draft) -> Result<(), ValueError> {
        let start = draft.writer.begin_item();
        self.reflection.write_binary(value, &mut draft.writer)?;
        draft.writer.end_item(start, &mut draft.run);
        draft.count += 1;
        Ok(())
    }

    /// `values` are those that have been written. Most types never have them looked at again.
    fn finish<'v>(
        &self,
        draft: Draft,
        values: impl Iterator<Item = &'v dyn Any>,
    ) -> Result<Block<'static>> {
        let (block, mut values) = (draft.writer.finish(), values.enumerate());
        let mut copies = Values::open(&block).map_err(|error| self.named(error))?;
        let bytes = block.len() / draft.count.max(1);
        let batches = self.reflection.batches;
        let plain = batches.map_or(0, |it| (it.read)(&mut copies, draft.count, None));
        for position in plain..draft.count {
            let value = || {
                values
                    .find(|it| it.0 == position)
                    .expect("it has been written")
                    .1
            };
            let read = self.read_back(value, &Source::Binary(&copies), bytes);
            read.map_err(|refusal| self.named(refusal.explained(None)))?;
            copies.advance();
        }
        Ok(block.into())
    }

    fn block(&self, value: &dyn Any) -> Result<Block<'static>> {
        let mut draft = Draft::default();
        self.write(value, &mut draft)
            .map_err(|error| self.named(error))?;
        self.finish(draft, iter::once(value))
    }

    fn ron(&self, value: &dyn Any) -> Result<Ron<'static>> {
        let named = |error| self.named(error);
        self.reflection.require_shallow(value).map_err(named)?;
        let write = || {
            let text = self
                .reflection
                .write_ron(value)
                .map_err(Refusal::Unreadable)?;
            self.read_back(|| value, &Source::Ron(&text), text.len())?;
            let too_deep =
                || Refusal::Unreadable(ValueError::new("it is nested too deep for text"));
            RawValue::from_boxed_ron(text.into()).map_err(|_| too_deep())
        };
        write().map(Cow::Owned).or_else(|refusal| {
            // The advice must be true. If binary refuses too, that error is the one to mend.
            self.block(value)?;
            Err(named(refusal.explained(Some(
                "save in binary, or change how the type is serialised",
            ))))
        })
    }

    /// `source` is what `value` has been written as, in about so many bytes.
    #[inline]
    fn read_back<'v>(
        &self,
        mut value: impl FnMut() -> &'v dyn Any,
        source: &Source<'_>,
        bytes: usize,
    ) -> Result<(), Refusal> {
        let (reflection, mut outcome) = (self.reflection, Ok(()));
        forget_guesses();
        let read = reflection.read_with(reflection.version, source, |copy, unread| {
            // A type that does not guess reads what its author meant, even if that drops something.
            if !has_guessed() {
                return;
            }
            let (value, copy) = (value(), copy.get());
            if (reflection.form)(value, unread) != (reflection.form)(copy, unread) {
                let path = (bytes <= MOST_COMPARED).then(|| self.first_difference(value, copy));
                outcome = Err(Refusal::Changed(path.flatten()));
            }
        });
        read.map_err(Refusal::Unreadable).and(outcome)
    }

    fn first_difference(&self, value: &dyn Any, copy: &dyn Any) -> Option<String> {
        let [was, is] = [value, copy].map(|it| self.info.value_of(self.kind, it).ok());
        let (was, is) = was.zip(is)?;
        let (path, ..) = was.differences(&is).into_iter().next()?;
        (!path.is_empty()).then_some(path)
    }
}

impl Refusal {
    /// With this remedy, or else with one that changes the type.
    fn explained(self, remedy: Option<&str>) -> ValueError {
        match self {
            Self::Unreadable(error) => error.reworded(|problem| {
                let remedy =
                    remedy.unwrap_or("make its `Deserialize` accept what its `Serialize` writes");
                format!("it would not load again ({problem}); {remedy}")
            }),
            Self::Changed(path) => {
                let remedy = remedy.unwrap_or(
                    "give its untagged enum a tag, or put the narrower variant first, and do not \
                     flatten what is ambiguous",
                );
                let problem = format!("it would load as another variant or type; {remedy}");
                path.into_iter()
                    .fold(ValueError::new(problem), ValueError::within)
            }
        }
    }
}

pub(crate) fn section<T>(kind: Kind, info: &TypeInfo, data: T) -> Result<Section<T>> {
    Ok(Section {
        name: info.name.to_string(),
        version: info.require_saved(kind)?.version,
        data,
    })
}

/// Sorts by stable name, and refuses what cannot be saved or be told apart.
pub(crate) fn saved_by_name<'a, T>(
    kind: Kind,
    items: impl Iterator<Item = (&'a Arc<TypeInfo>, T)>,
) -> Result<Vec<(&'a Arc<TypeInfo>, T)>> {
    let mut items: Vec<_> = items.collect();
    let checks = items.iter().map(|(info, _)| info.require_saved(kind));
    Error::all(checks.filter_map(Result::err))?;
    sort_by_name(&mut items, |&(info, _)| &info.name);
    let mut pairs = items.windows(2);
    match pairs.find(|pair| pair[0].0.name == pair[1].0.name) {
        Some(pair) => Err(Error::duplicate_name(kind, &pair[0].0.name)),
        None => Ok(items),
    }
}
