//! The text encoding: the document as RON, with each value on one line as its type writes it.

use std::any::Any;

use ron::value::RawValue;
use serde::Deserialize;

use super::codec::{Encoder, Failure, Kind, Payloads, require_readable};
use super::document::{Document, bad_save, damaged, require_format};
use crate::error::{Error, Result, SaveFault};
use crate::persist::reflect::{Source, ron_options};
use crate::storage::TypeInfo;

pub(crate) struct TextEncoder;

impl Encoder for TextEncoder {
    type Payload = Box<RawValue>;

    fn value(&mut self, kind: Kind, info: &TypeInfo, value: &dyn Any) -> Result<Box<RawValue>> {
        let text = info.ron_of(kind, value)?;
        require_readable(info, kind, value, Source::Ron(&text))?;
        let name = &info.name;
        let too_deep = format_args!("a `{name}` is nested too deep for text; save in binary");
        RawValue::from_boxed_ron(text.into()).map_err(|_| Error::custom(too_deep.to_string()))
    }

    fn finish(self, document: &Document<Box<RawValue>>) -> Result<Vec<u8>> {
        let style = ron::ser::PrettyConfig::new().new_line("\n").indentor("  ");
        let text = ron_options().to_string_pretty(document, style);
        Ok((text.map_err(Error::custom)? + "\n").into_bytes())
    }
}

pub(crate) struct TextPayloads<'a>(&'a str);

pub(crate) fn parse_text(file: &[u8]) -> Result<(Document<&RawValue>, TextPayloads<'_>)> {
    #[derive(Deserialize)]
    struct Header {
        format: u32,
    }

    let text = str::from_utf8(file).map_err(|error| {
        let is_utf16 = file.starts_with(b"\xFF\xFE") || file.starts_with(b"\xFE\xFF");
        let problem = if is_utf16 {
            "it is UTF-16 text, and must be UTF-8"
        } else {
            "it is neither a binary save nor UTF-8 text"
        };
        damaged(format!("byte {}", error.valid_up_to()), problem)
    })?;
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    if text.trim().is_empty() {
        return Err(damaged("its start", "it is empty"));
    }
    let error = match ron_options().from_str(text) {
        Ok(document) => return Ok((document, TextPayloads(text))),
        Err(error) => error,
    };
    // A later format need not fit this one's layout.
    if let Ok(Header { format }) = ron_options().from_str(text) {
        require_format(format)?;
    }
    // ron checks each raw value a second time, and only its own limit on nesting can fail there.
    let (code, start) = (error.code, error.span.start);
    let limit = ron::Error::ExceededRecursionLimit.to_string();
    let is_too_deep = code == ron::Error::ExpectedRawValue || code.to_string().contains(&limit);
    let place = format!("line {}, column {}", start.line, start.col);
    Err(match is_too_deep {
        true => bad_save(SaveFault::TooLarge, place, "values are nested too deep"),
        false => damaged(place, code),
    })
}

impl<'a> Payloads<&'a RawValue> for TextPayloads<'a> {
    fn open<R>(&self, payload: &&RawValue, read: impl FnOnce(Source) -> R) -> Result<R, Failure> {
        Ok(read(Source::Ron(payload.get_ron())))
    }

    fn position(&self, payload: &&'a RawValue) -> String {
        let start = payload.get_ron().trim_start().as_ptr().addr();
        let offset = start.wrapping_sub(self.0.as_ptr().addr());
        let before = self.0.get(..offset).unwrap_or_default();
        format!("line {}", before.matches('\n').count() + 1)
    }
}
