//! The text encoding: the document as RON, with each value on one line as its type writes it.

use ron::value::RawValue;
use serde::Deserialize;

use super::document::{Document, bad_save, damaged, require_format};
use crate::error::{Error, Result, SaveFault};
use crate::persist::reflect::ron_options;

pub(super) fn write(document: &Document<'_>) -> Result<Vec<u8>> {
    let style = ron::ser::PrettyConfig::new().new_line("\n").indentor("  ");
    let text = ron_options().to_string_pretty(document, style);
    let mut text = text.map_err(Error::custom)? + "\n";
    text.shrink_to_fit();
    Ok(text.into_bytes())
}

pub(super) fn parse(file: &[u8]) -> Result<Document<'_>> {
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
        Ok(document) => return Ok(document),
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

/// The line on which a value starts. It must have been parsed from `file`.
pub(super) fn line_of(value: &RawValue, file: &[u8]) -> usize {
    let start = value.get_ron().trim_start().as_ptr().addr();
    let before = file.get(..start.wrapping_sub(file.as_ptr().addr()));
    let breaks = before.into_iter().flatten().filter(|&&byte| byte == b'\n');
    breaks.count() + 1
}
