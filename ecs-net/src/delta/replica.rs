//! The receiving side's table, and how a delta gets from there into a world.

use std::collections::BTreeMap;
use std::{fmt, mem};

use ecs_core::{Entity, EntityKind, World};

use super::column::Role;
use super::format::{Delta, require};
use super::ids::Ids;
use super::journal::Header;
use super::references::{Place, References};
use super::table::{Bytes, Stamp};
use crate::encoding::Reader;
use crate::error::{Error, Malformed, Result};
use crate::game::ClientId;
use crate::protocol::Protocol;
use crate::schema::Schema;

/// Applies deltas to one world, and knows which of its entities stands for which of the original.
pub struct Replica {
    pub(crate) schema: Schema,
    /// By the original's index.
    rows: BTreeMap<u32, Row>,
    ids: Ids,
    references: References,
    tick: Option<u64>,
    stamp: Stamp,
}

struct Row {
    original: Entity,
    local: Entity,
    /// With their columns' numbers.
    cells: Vec<(usize, Bytes)>,
}

impl Row {
    fn cell(&self, column: usize) -> &[u8] {
        self.cells
            .iter()
            .find(|it| it.0 == column)
            .map_or(&[], |it| &it.1)
    }

    /// Returns whether that was a change.
    fn set(&mut self, column: usize, bytes: Bytes) -> bool {
        let is_change = self.cell(column) != &bytes[..];
        self.cells.retain(|it| it.0 != column);
        self.cells
            .extend((!bytes.is_empty()).then_some((column, bytes)));
        is_change
    }
}

impl Replica {
    /// A replica of the state that `protocol` lists.
    ///
    /// # Errors
    /// If two of the protocol's types share a name.
    pub fn new(protocol: &Protocol) -> Result<Self> {
        Ok(Self {
            schema: Schema::new(protocol)?,
            rows: BTreeMap::new(),
            ids: Ids::default(),
            references: References::default(),
            tick: None,
            stamp: 0,
        })
    }

    /// Applies a delta from a [`Journal`](crate::Journal), in one flush. One that has been overtaken
    /// by another does nothing, unless it is of the whole world.
    ///
    /// # Errors
    /// If the delta is damaged, comes from another protocol, or starts after what this replica has.
    /// Nothing has changed then. Otherwise, what the flush reports.
    pub fn apply(&mut self, world: &mut World, delta: &[u8]) -> Result {
        let (bytes, check) = delta.split_last_chunk().unwrap_or((&[], &[1; 4]));
        require(
            crc32fast::hash(bytes).to_le_bytes() == *check,
            "the delta is damaged",
        )?;
        let mut reader = Reader(bytes);
        let Header {
            digest,
            listing,
            tick,
            base,
            stamp,
        } = reader.read()?;
        if digest != self.schema.digest {
            return Err(self
                .schema
                .mismatch(listing.as_ref(), ["the replica", "the journal"]));
        }
        if base > self.stamp {
            return Err(Error::MissingDelta);
        }
        if base == 0 || stamp > self.stamp {
            self.queue(world, reader, tick, base == 0)?;
            self.stamp = stamp;
        }
        Ok(world.flush()?)
    }

    /// The original's tick when the latest delta was made.
    pub fn tick(&self) -> Option<u64> {
        self.tick
    }

    /// The entity of this world that stands for one of the original.
    pub fn local(&self, original: Entity) -> Option<Entity> {
        self.ids.local(original)
    }

    /// The entity of the original that one of this world stands for.
    pub fn original(&self, local: Entity) -> Option<Entity> {
        self.ids.original(local)
    }

    pub(crate) fn set_client(&mut self, client: ClientId) {
        self.ids.client = Some(client);
    }

    /// Checks a delta, and queues its changes for the next flush. If it is a fresh start, the entities
    /// that it does not have are despawned.
    pub(crate) fn queue(
        &mut self,
        world: &mut World,
        delta: Reader<'_>,
        tick: u64,
        is_fresh_start: bool,
    ) -> Result<(), Malformed> {
        let delta = Delta::read(delta, &self.schema.columns)?;
        let stays = |index| {
            !is_fresh_start
                && self.rows.contains_key(&index)
                && delta.removed.binary_search(&index).is_err()
        };
        let has_rows = delta
            .cells
            .iter()
            .all(|it| stays(it.index) || delta.has_whole(it.index));
        require(has_rows, "it changes an entity that was never sent")?;

        self.tick = Some(tick);
        let leaving = self.remove_rows(&delta, is_fresh_start);
        let mut changed = self.update_rows(world, &delta, is_fresh_start);
        changed.sort_unstable();
        changed.dedup();
        self.queue_changes(world, &leaving, &changed)
    }

    /// Returns the local entities of the rows that have gone.
    fn remove_rows(&mut self, delta: &Delta<'_>, is_fresh_start: bool) -> Vec<Entity> {
        let mut indices = delta.removed.clone();
        let is_replaced = |id: &&Entity| {
            self.rows
                .get(&id.index())
                .is_some_and(|it| it.original != **id)
        };
        indices.extend(delta.whole.iter().filter(is_replaced).map(|it| it.index()));
        if is_fresh_start {
            indices.extend(self.rows.keys().filter(|&&it| !delta.has_whole(it)));
        }
        let remove = |index| {
            let row = self.rows.remove(&index)?;
            self.ids.forget(row.original);
            (row.cells.iter()).for_each(|it| self.references.replace((index, it.0), Vec::new()));
            Some(row.local)
        };
        indices.into_iter().filter_map(remove).collect()
    }

    /// Stores the delta's cells, and spawns what is new. Returns the cells that the world must get.
    fn update_rows(
        &mut self,
        world: &mut World,
        delta: &Delta<'_>,
        is_fresh_start: bool,
    ) -> Vec<Place> {
        let mut changed = Vec::new();
        for &original in &delta.whole {
            let (index, local) = (original.index(), Entity::DANGLING);
            let row = self.rows.entry(index).or_insert(Row {
                original,
                local,
                cells: Vec::new(),
            });
            let kept = delta.cells_of(index);
            // After a fresh start the same bytes may mean something else, such as another client.
            let is_stale = |it: &mut (usize, _)| {
                is_fresh_start || !kept.iter().any(|cell| cell.column == it.0)
            };
            changed.extend(row.cells.extract_if(.., is_stale).map(|it| (index, it.0)));
        }
        for cell in &delta.cells {
            let form = (cell.form != 0).then_some(cell.form);
            let bytes = form.into_iter().chain(cell.value.iter().copied()).collect();
            if self
                .rows
                .get_mut(&cell.index)
                .is_some_and(|row| row.set(cell.column, bytes))
            {
                changed.push((cell.index, cell.column));
            }
        }
        let whole = delta.whole.iter().map(|it| it.index());
        for index in whole.chain(delta.cells.iter().map(|it| it.index)) {
            self.spawn_if_missing(world, index, &mut changed);
        }
        // A cell that names a newcomer may belong to an entity that this world has despawned itself.
        let mut next = 0;
        while let Some(&(index, _)) = changed.get(next) {
            self.spawn_if_missing(world, index, &mut changed);
            next += 1;
        }
        changed
    }

    fn spawn_if_missing(&mut self, world: &mut World, index: u32, changed: &mut Vec<Place>) {
        let row = self
            .rows
            .get_mut(&index)
            .filter(|row| index != 0 && !world.is_alive(row.local));
        let Some(row) = row else { return };
        let kinds = row
            .cells
            .iter()
            .map(|it| self.schema.columns[it.0].entity_kind());
        row.local = world
            .commands()
            .spawn(kinds.fold(EntityKind::default(), |all, it| all + it));
        self.ids.pair(row.original, row.local);
        changed.extend(row.cells.iter().map(|it| (index, it.0)));
        changed.extend(self.references.to(row.original));
    }

    /// Links and keys are first taken away and then given, so none meets a rival on its way out.
    fn queue_changes(
        &mut self,
        world: &mut World,
        leaving: &[Entity],
        changed: &[Place],
    ) -> Result<(), Malformed> {
        let Self {
            schema: Schema { columns, .. },
            rows,
            ids,
            references,
            ..
        } = self;
        for &(index, column) in changed {
            columns[column].release(world, rows[&index].local, rows[&index].cell(column), ids);
        }
        for &entity in leaving {
            columns.iter().for_each(|it| it.isolate(world, entity, ids));
        }
        leaving
            .iter()
            .for_each(|&entity| world.commands().despawn(entity));

        for places in changed.chunk_by(|a, b| a.0 == b.0) {
            let (index, row) = (places[0].0, &rows[&places[0].0]);
            for &(_, column) in places {
                columns[column].store(world, row.local, row.cell(column), ids)?;
                references.replace((index, column), mem::take(&mut ids.mentioned));
            }
            // A component may have brought one that it requires, and that the original has lost.
            let components = columns
                .iter()
                .enumerate()
                .filter(|it| it.1.role() == Role::Component);
            for (_, lacking) in components.filter(|it| index != 0 && row.cell(it.0).is_empty()) {
                lacking.store(world, row.local, &[], ids)?;
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Replica {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Replica")
            .field("tick", &self.tick)
            .finish_non_exhaustive()
    }
}
