//! What the two encodings have in common.

use std::any::Any;
use std::sync::Arc;

use super::document::{ComponentSection, Document, Section};
use crate::entity::Entity;
use crate::error::{Error, Result, SaveFault};
use crate::persist::reflect::Source;
use crate::persist::value::{ValueError, with_guesses};
use crate::storage::TypeInfo;

/// What errors call a type: `component`, `resource`, `input` or `system`.
pub(crate) type Kind = &'static str;

pub(crate) trait Encoder {
    type Payload;

    fn value(&mut self, kind: Kind, info: &TypeInfo, value: &dyn Any) -> Result<Self::Payload>;
    fn finish(self, document: &Document<Self::Payload>) -> Result<Vec<u8>>;

    /// The section of a type that has one value.
    fn single(
        &mut self,
        kind: Kind,
        (info, value): (&Arc<TypeInfo>, &dyn Any),
    ) -> Result<Section<Self::Payload>> {
        info.require_saved(kind)?;
        section(kind, info, self.value(kind, info, value)?)
    }

    fn components<'a>(
        &mut self,
        info: &TypeInfo,
        values: impl Iterator<Item = (Entity, &'a dyn Any)>,
    ) -> Result<ComponentSection<Self::Payload>> {
        let values = values.map(|(it, value)| Ok((it, self.value("component", info, value)?)));
        section("component", info, values.collect::<Result<_>>()?)
    }
}

/// serde lets a type write what it cannot read, or reads as something else. That has to show now, and
/// not when the player loads. `source` is what `value` has been written as.
pub(crate) fn require_readable(
    info: &TypeInfo,
    kind: Kind,
    value: &dyn Any,
    source: Source<'_>,
) -> Result {
    let reflection = info.require_reflection(kind)?;
    let remedy = match source {
        Source::Tree(_) => "make its `Deserialize` accept what its `Serialize` writes",
        Source::Ron(_) => "save in binary, or change how the type is serialised",
    };
    let reword = |problem: &str| format!("it would not load again ({problem}); {remedy}");
    let (read, has_guessed) = with_guesses(|| reflection.read(reflection.version, source));
    let copy = read.map_err(|error| error.reworded(reword).in_type(&info.name))?;
    // A type that does not guess reads what its author meant, even if that drops something.
    if has_guessed && !(reflection.is_same_form)(value, &*copy) {
        let (was, is) = (info.value_of(kind, value)?, info.value_of(kind, &*copy)?);
        let mut error = ValueError::new(
            "it would load as another variant or type; give its untagged enum a tag, or put the \
             narrower variant first, and do not flatten what is ambiguous",
        );
        if let Some((field, ..)) = was.differences(&is).first().filter(|it| !it.0.is_empty()) {
            error = error.within(field);
        }
        return Err(error.in_type(&info.name));
    }
    Ok(())
}

/// Why a value cannot be opened.
pub(crate) type Failure = (SaveFault, String);

/// Opens the values of one encoding.
pub(crate) trait Payloads<P> {
    fn open<R>(&self, payload: &P, read: impl FnOnce(Source) -> R) -> Result<R, Failure>;
    fn position(&self, payload: &P) -> String;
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
    items.sort_by_key(|&(info, _)| &info.name);
    let mut pairs = items.windows(2);
    match pairs.find(|pair| pair[0].0.name == pair[1].0.name) {
        Some(pair) => Err(Error::duplicate_name(kind, &pair[0].0.name)),
        None => Ok(items),
    }
}
