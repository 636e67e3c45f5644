//! What the two encodings have in common.

use std::any::Any;

use super::document::Document;
use crate::error::{Result, SaveFault};
use crate::persist::reflect::Source;
use crate::storage::TypeInfo;

pub(super) trait Encoder {
    type Payload;

    fn value(
        &mut self,
        kind: &'static str,
        info: &TypeInfo,
        value: &dyn Any,
    ) -> Result<Self::Payload>;
    fn finish(self, document: &Document<Self::Payload>) -> Result<Vec<u8>>;
}

/// serde lets a type write what it cannot read. That has to show now, and not when the player loads.
pub(super) fn require_readable(info: &TypeInfo, kind: &'static str, source: Source<'_>) -> Result {
    let reflection = info.require_reflection(kind)?;
    let remedy = match source {
        Source::Tree(_) => "make its `Deserialize` accept what its `Serialize` writes",
        Source::Ron(_) => "save in binary, or change how the type is serialised",
    };
    match reflection.read(reflection.version, source) {
        Ok(_) => Ok(()),
        Err(error) => Err(error
            .reworded(|problem| format!("it would not load again ({problem}); {remedy}"))
            .in_type(&info.name)),
    }
}

/// Opens the values of one encoding.
pub(super) trait Payloads<P> {
    fn open<R>(
        &self,
        payload: &P,
        read: impl FnOnce(Source<'_>) -> R,
    ) -> Result<R, (SaveFault, String)>;
    fn position(&self, payload: &P) -> String;
}
