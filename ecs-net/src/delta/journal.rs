use std::collections::VecDeque;
use std::fmt;

use ecs_core::World;
use serde::{Deserialize, Serialize};

use super::format::{DeltaWriter, Sink};
use super::table::{Cutoff, Stamp, Table, Watchers};
use crate::encoding::put;
use crate::error::Result;
use crate::protocol::Protocol;
use crate::schema::{Listing, Schema};

/// How many ticks a journal can tell apart.
const MAX_TICKS: usize = 1 << 16;

/// What a journal puts before a delta.
#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    pub digest: u32,
    /// In a delta of the whole world, so that a mismatch can be named.
    pub listing: Option<Listing>,
    pub tick: u64,
    pub base: Stamp,
    pub stamp: Stamp,
}

/// Follows one world, and says what changed in it since a tick, as bytes for a
/// [`Replica`](crate::Replica). It needs no network.
pub struct Journal {
    schema: Schema,
    table: Table,
    watchers: Watchers,
    /// Ascending ticks, each with its first capture. Ticks that come again after a rewind keep that one,
    /// since a replica may have either.
    ticks: VecDeque<(u64, Stamp)>,
}

impl Journal {
    /// A journal of the state that `protocol` lists.
    ///
    /// # Errors
    /// If two of the protocol's types share a name.
    pub fn new(protocol: &Protocol) -> Result<Self> {
        let schema = Schema::new(protocol)?;
        Ok(Self {
            table: Table::new(),
            watchers: Watchers::new(&schema.columns),
            ticks: VecDeque::new(),
            schema,
        })
    }

    /// Flushes the world, and returns what has changed since tick `since`, or all of it for `None`.
    ///
    /// A journal sees the world only in these calls. So the delta starts from the last one that was
    /// made at or before that tick, and is the whole world if there was none.
    ///
    /// # Errors
    /// If the flush reports one, or a value cannot be serialised.
    pub fn delta(&mut self, world: &mut World, since: Option<u64>) -> Result<Vec<u8>> {
        let tick = world.time().tick;
        let known = self.ticks.partition_point(|&(it, _)| Some(it) <= since);
        let base = known.checked_sub(1).map_or(0, |it| self.ticks[it].1);

        self.table.capture(world, &mut self.watchers)?;
        let stamp = self.table.stamp();
        if self.ticks.back().is_none_or(|&(latest, _)| latest < tick) {
            self.ticks
                .drain(..self.ticks.len().saturating_sub(MAX_TICKS - 1));
            self.ticks.push_back((tick, stamp));
        }

        let (mut writer, cutoff) = (
            DeltaWriter::default(),
            Cutoff {
                values: base,
                links: base,
            },
        );
        for (index, head) in (0..)
            .zip(self.table.heads())
            .filter(|(_, it)| it.changed > base)
        {
            match head.entity(index) {
                Some(entity) => _ = self.table.write(entity, cutoff, |_| true, &mut writer),
                None if base > 0 => writer.remove(index),
                None => {}
            }
        }
        let (digest, listing) = (
            self.schema.digest,
            (base == 0).then(|| self.schema.listing.clone()),
        );
        let mut bytes = Vec::new();
        put(
            &mut bytes,
            &Header {
                digest,
                listing,
                tick,
                base,
                stamp,
            },
        );
        writer.finish(&mut bytes);
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        Ok(bytes)
    }
}

impl fmt::Debug for Journal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Journal").finish_non_exhaustive()
    }
}
