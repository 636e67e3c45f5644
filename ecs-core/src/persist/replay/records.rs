//! The bytes of a replay.
//!
//! ```text
//! magic 8 | format u32 | record, check | record, check | ...                          little-endian
//! ```
//!
//! A record is postcard. Its check is the low byte of the CRC-32 of the header and the records so
//! far. One byte keeps an idle tick at two, and since the sum runs on, damage that slips past one
//! check fails the next.

use std::fmt::Display;

use crc32fast::Hasher;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Origin, ReplayFault, Result, in_range};

pub const FORMAT: u32 = 1;
pub const MAX_BYTES: usize = 1 << 30;
pub const HEADER: usize = 12;

/// The first byte is not text, and the line ending shows up a transfer that changes line endings.
const MAGIC: &[u8; 8] = b"\xECPLAY\r\n\0";
/// The size of an `End` with its check.
const END: usize = 14;

/// The order of the variants is part of the format.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Record<'a> {
    /// The last record of a finished file, with its own offset and the whole CRC-32 before it.
    End { offset: [u8; 8], crc: [u8; 4] },
    /// A tick with no input.
    Idle,
    /// A tick whose input is the `Form` of this number, filled with `data`.
    Tick { form: u32, data: &'a [u8] },
    /// What the input of many ticks has in common. Forms are numbered from 0.
    Form(&'a [u8]),
    /// The checksum after the latest tick.
    Check(Checksum),
    /// The world went back to the state that it had after this tick.
    Back(u64),
    /// The host's own bytes, which hold for the jumps from here on.
    Setup(&'a [u8]),
    /// The world got into a state that no recorded tick led to. It replaces all from `tick` on.
    Jump {
        tick: u64,
        #[serde(borrow)]
        state: State<'a>,
    },
    /// The state after the latest tick, to seek to.
    Keyframe(#[serde(borrow)] State<'a>),
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct State<'a> {
    pub checksum: Checksum,
    pub save: &'a [u8],
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Checksum(#[serde(with = "postcard::fixint::le")] pub u64);

/// Turns records into the bytes that the file is to get next.
pub struct Writer {
    pub pending: Vec<u8>,
    /// Of the file, counting what is pending.
    length: usize,
    crc: Hasher,
}

impl Writer {
    pub fn new() -> Self {
        let pending = [&MAGIC[..], &FORMAT.to_le_bytes()].concat();
        let mut crc = Hasher::new();
        crc.update(&pending);
        Self {
            pending,
            length: HEADER,
            crc,
        }
    }

    /// After an error, nothing more may be written.
    pub fn add(&mut self, record: Record<'_>) -> Result {
        let start = self.pending.len();
        postcard::to_io(&record, &mut self.pending).map_err(Error::custom)?;
        self.crc.update(&self.pending[start..]);
        self.pending.push(self.crc.clone().finalize() as u8);
        self.length += self.pending.len() - start;
        let (length, limit) = (self.length as f64, MAX_BYTES as f64);
        in_range("number of bytes in a replay", length, 0.0, limit).map(drop)
    }

    pub fn end(&mut self) -> Result {
        self.add(end_at(self.length, &self.crc))
    }
}

fn end_at(offset: usize, crc: &Hasher) -> Record<'static> {
    Record::End {
        offset: (offset as u64).to_le_bytes(),
        crc: crc.clone().finalize().to_le_bytes(),
    }
}

/// Refuses a file by its first bytes.
pub fn check_header(file: &[u8]) -> Result {
    let refuse = |fault, problem: &dyn Display| Err(bad_replay(fault, "its header", problem));
    if !MAGIC.starts_with(&file[..file.len().min(MAGIC.len())]) {
        return refuse(ReplayFault::NotAReplay, &"this is not a replay");
    }
    let Some(&format) = file.get(MAGIC.len()..).and_then(<[u8]>::first_chunk) else {
        return refuse(ReplayFault::Damaged, &"the file ends within it");
    };
    match u32::from_le_bytes(format) {
        FORMAT => Ok(()),
        other => refuse(
            ReplayFault::Version,
            &format_args!("it has format {other}, and this build reads format {FORMAT}"),
        ),
    }
}

pub fn check_length(length: u64) -> Result {
    if length <= MAX_BYTES as u64 {
        return Ok(());
    }
    let problem = format_args!("it has more than the limit of {MAX_BYTES} bytes");
    Err(bad_replay(ReplayFault::TooLarge, "its size", problem))
}

/// Hands each sound record to `visit`, with its offset, and tells whether the file was finished.
pub fn read_all<'a>(
    file: &'a [u8],
    mut visit: impl FnMut(u32, Record<'a>) -> Result<(), &'static str>,
) -> Result<bool> {
    check_header(file)?;
    check_length(file.len() as u64)?;
    let (mut offset, mut crc) = (HEADER, Hasher::new());
    crc.update(&file[..HEADER]);
    let damaged =
        |offset, problem| bad_replay(ReplayFault::Damaged, format_args!("byte {offset}"), problem);
    let check_offset = loop {
        let (record, check_offset) = match postcard::take_from_bytes(&file[offset..]) {
            Ok((record, rest)) => (record, file.len() - rest.len()),
            Err(postcard::Error::DeserializeUnexpectedEnd) => break file.len(),
            Err(_) => break offset,
        };
        let before = crc.clone();
        crc.update(&file[offset..check_offset]);
        if file.get(check_offset) != Some(&(crc.clone().finalize() as u8)) {
            break check_offset;
        }
        match record {
            Record::End { .. } if record == end_at(offset, &before) => {
                return match check_offset + 1 == file.len() {
                    true => Ok(true),
                    false => Err(damaged(offset + END, "the file goes on after its end")),
                };
            }
            Record::End { .. } => break check_offset,
            _ => visit(offset as u32, record).map_err(|problem| damaged(offset, problem))?,
        }
        offset = check_offset + 1;
    };
    // A killed writer leaves a part of a record. A power failure may also leave zeros after it.
    let is_cut = file[check_offset..].iter().all(|&byte| byte == 0);
    if is_cut && !has_end(file) {
        Ok(false)
    } else {
        Err(damaged(offset, "it fails the integrity check"))
    }
}

/// The record at an offset that `read_all` has visited.
pub fn read_at(file: &[u8], offset: u32) -> Record<'_> {
    let record = postcard::take_from_bytes(&file[offset as usize..]);
    record.expect("the record has been read before").0
}

/// Without this, a damaged length that leads past the end would pass for a cut.
fn has_end(file: &[u8]) -> bool {
    file.len().checked_sub(END).is_some_and(|at| {
        let last = postcard::from_bytes(&file[at..]);
        matches!(last, Ok(Record::End { offset, .. }) if u64::from_le_bytes(offset) == at as u64)
    })
}

pub fn bad_replay(fault: ReplayFault, place: impl Display, problem: impl Display) -> Error {
    Error::BadReplay {
        fault,
        place: place.to_string(),
        problem: problem.to_string(),
        origin: Origin::NONE,
    }
}
