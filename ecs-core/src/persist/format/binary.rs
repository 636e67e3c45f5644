//! The binary encoding.
//!
//! ```text
//! magic 8 | format u32 | length u64 | CRC-32 u32 | the document, in postcard    little-endian
//! ```

use postcard::ser_flavors::Size;

use super::bytes::Save;
use super::document::{Document, damaged, require_at_most, require_format};
use super::format_1;
use crate::error::{Error, Result};

/// The first byte is not text, and the line ending shows up a transfer that changes line endings.
pub(super) const MAGIC: &[u8; 8] = b"\xECSAVE\r\n\0";
const HEADER: usize = 24;

pub(super) fn write(document: &Document<'_>) -> Result<Vec<u8>> {
    let length = postcard::serialize_with_flavor(document, Size::default());
    let length: usize = length.map_err(Error::custom)?;
    let mut bytes = vec![0; HEADER + length];
    let (header, body) = bytes.split_at_mut(HEADER);
    postcard::to_slice(document, body).map_err(Error::custom)?;
    let (length, crc) = (
        (length as u64).to_le_bytes(),
        crc32fast::hash(body).to_le_bytes(),
    );
    header.copy_from_slice(&[&MAGIC[..], &document.format.to_le_bytes(), &length, &crc].concat());
    Ok(bytes)
}

pub(super) fn parse(file: &[u8]) -> Result<Document<'_>> {
    let header = || {
        let (format, rest) = file.get(MAGIC.len()..)?.split_first_chunk()?;
        let (length, rest) = rest.split_first_chunk()?;
        let (crc, body) = rest.split_first_chunk()?;
        Some((*format, *length, *crc, body))
    };
    let (format, length, crc, body) =
        header().ok_or_else(|| damaged("its header", "the file ends within it"))?;
    if !file.starts_with(MAGIC) {
        let problem = "it has been changed, perhaps by a transfer as text";
        return Err(damaged("its header", problem));
    }
    let format = u32::from_le_bytes(format);
    require_format(format)?;
    let length = u64::from_le_bytes(length);
    if length != body.len() as u64 {
        let expected = length.saturating_add(HEADER as u64);
        let problem = format!("it should have {expected} bytes, and has {}", file.len());
        return Err(damaged("its end", problem));
    }
    if let Ok(((_, entities), _)) = postcard::take_from_bytes::<(u32, u64)>(body) {
        let entities = usize::try_from(entities).unwrap_or(usize::MAX);
        require_at_most(entities, Save::MAX_ENTITIES, "entities")?;
    }
    if u32::from_le_bytes(crc) != crc32fast::hash(body) {
        return Err(damaged("its contents", "they fail the integrity check"));
    }
    let (mut document, mut rest) = match format {
        1 => format_1::parse(file, body)?,
        _ => postcard::take_from_bytes(body).map_err(|error| damaged("its contents", error))?,
    };
    if let Ok((relations, after)) = postcard::take_from_bytes::<Vec<_>>(rest)
        && !relations.is_empty()
    {
        (document.relations, rest) = (relations, after);
    }
    if !rest.is_empty() || document.format != format {
        return Err(damaged("its contents", "they do not follow the format"));
    }
    Ok(document)
}
