//! The sending side's table, in which each cell has a stamp.

use std::hint::black_box;
use std::sync::LazyLock;

use ecs_core::{Entity, MaybeDisabled, World};
use smallvec::SmallVec;

use super::column::{Columns, Encode, Role, Watcher};
use super::format::Sink;
use super::links::{links_in, put_links};
use crate::error::{FirstError, Result, in_range};

/// The number of a capture. The first is 1, so 0 stands for "never".
pub(crate) type Stamp = u32;

/// The id of row 0. No world issues that index.
pub(crate) static RESOURCES: LazyLock<Entity> =
    LazyLock::new(|| Entity::from_bits(1 << 32).expect("version 1 is valid"));

/// How many rows to [prefetch](Table::prefetch) before working on them.
pub(crate) const PREFETCH_BATCH: usize = 128;

/// Most values fit without an allocation.
pub(super) type Bytes = SmallVec<[u8; 22]>;

/// What is asked of a row for every client in every send, apart from the rest so that it is dense.
#[derive(Clone, Copy, Default)]
pub(crate) struct Head {
    /// That of its entity, or 0 if it has none.
    version: u32,
    /// When anything about the row last changed, its entity included.
    pub changed: Stamp,
}

impl Head {
    /// Whether it is this entity's, given that the index is.
    #[inline]
    pub fn is(self, entity: Entity) -> bool {
        self.version == version(entity)
    }

    pub fn entity(self, index: u32) -> Option<Entity> {
        Entity::from_bits(u64::from(self.version) << 32 | u64::from(index))
    }
}

#[inline]
fn version(entity: Entity) -> u32 {
    (entity.to_bits() >> 32) as u32
}

#[derive(Default)]
struct Row {
    spawned: Stamp,
    /// When its key or its links last changed.
    relinked: Stamp,
    /// A value that has gone leaves an empty cell, for those who still have it.
    cells: Vec<Cell>,
}

struct Cell {
    column: u16,
    role: Role,
    changed: Stamp,
    bytes: Bytes,
}

/// What a receiver has of a row: all changes up to these stamps.
#[derive(Clone, Copy)]
pub(crate) struct Cutoff {
    pub values: Stamp,
    pub links: Stamp,
}

/// One for each column. They must feed one table.
pub(crate) struct Watchers(Vec<(Role, Watcher)>);

impl Watchers {
    pub fn new(columns: &Columns) -> Self {
        Self(columns.iter().map(|it| (it.role(), it.watcher())).collect())
    }
}

pub(crate) struct Table {
    /// By entity index, like `rows`.
    heads: Vec<Head>,
    rows: Vec<Row>,
    stamp: Stamp,
}

impl Table {
    pub fn new() -> Self {
        Self {
            heads: vec![Head {
                version: version(*RESOURCES),
                changed: 1,
            }],
            rows: vec![Row {
                spawned: 1,
                ..Row::default()
            }],
            stamp: 0,
        }
    }

    /// That of the latest capture.
    pub fn stamp(&self) -> Stamp {
        self.stamp
    }

    pub fn heads(&self) -> &[Head] {
        &self.heads
    }

    /// When an entity's key or links last changed.
    pub fn relinked(&self, entity: Entity) -> Stamp {
        self.rows[entity.index() as usize].relinked
    }

    /// Brings the table up to date. A value that cannot be encoded is an error, and keeps its old cell.
    pub fn capture(&mut self, world: &mut World, watchers: &mut Watchers) -> Result {
        let next = f64::from(self.stamp) + 1.0;
        self.stamp = in_range("the number of captures", next, 1.0..=Stamp::MAX.into())? as Stamp;
        let mut errors = FirstError::default();
        errors.note(world.flush());
        self.capture_entities(world);

        let mut bytes = Vec::new();
        for (column, (role, watch)) in (0..).zip(&mut watchers.0) {
            watch(world, &mut |entities, encode| {
                for batch in entities.chunks(PREFETCH_BATCH) {
                    self.prefetch(batch.iter().copied());
                    for &entity in batch {
                        errors.note(self.record(entity, (column, *role), encode, &mut bytes));
                    }
                }
            });
        }
        errors.finish()
    }

    fn record(
        &mut self,
        entity: Entity,
        (column, role): (u16, Role),
        encode: Encode<'_>,
        bytes: &mut Vec<u8>,
    ) -> Result {
        let (index, changed) = (entity.index() as usize, self.stamp);
        let Some(head) = self.heads.get_mut(index).filter(|it| it.is(entity)) else {
            return Ok(());
        };
        let row = &mut self.rows[index];
        let cell = row.cells.iter_mut().find(|it| it.column == column);
        let earlier = cell.as_ref().map_or(&[][..], |it| &it.bytes);
        encode(entity, earlier, bytes)?;
        if bytes == earlier {
            return Ok(());
        }
        let new = Cell {
            column,
            role,
            changed,
            bytes: Bytes::from_slice(bytes),
        };
        match cell {
            Some(cell) => *cell = new,
            None => {
                row.cells.reserve_exact(1);
                row.cells.push(new);
            }
        }
        head.changed = changed;
        if matches!(role, Role::Key | Role::Links) {
            row.relinked = changed;
        }
        Ok(())
    }

    fn capture_entities(&mut self, world: &World) {
        let mut next = 1;
        for entity in world.query::<Entity>().when::<MaybeDisabled>() {
            if entity.is_view() {
                continue;
            }
            let index = entity.index() as usize;
            if self.heads.len() <= index {
                self.heads.resize(index + 1, Head::default());
                self.rows.resize_with(index + 1, Row::default);
            }
            (next..index).for_each(|gap| self.occupy(gap, 0));
            self.occupy(index, version(entity));
            next = index + 1;
        }
        (next..self.heads.len()).for_each(|gap| self.occupy(gap, 0));
    }

    #[inline]
    fn occupy(&mut self, index: usize, version: u32) {
        if self.heads[index].version != version {
            let (row, changed) = (&mut self.rows[index], self.stamp);
            self.heads[index] = Head { version, changed };
            (row.spawned, row.relinked) = (changed, 0);
            row.cells.clear();
        }
    }

    /// Loads these rows into the cache. They lie far apart, and in so short a loop the loads overlap.
    pub fn prefetch(&self, entities: impl Iterator<Item = Entity>) {
        let rows = entities.filter_map(|it| self.rows.get(it.index() as usize));
        let touch = |cell: &Cell| cell.changed as usize ^ cell.bytes.len();
        let ends =
            rows.filter_map(|row| Some(touch(row.cells.first()?) ^ touch(row.cells.last()?)));
        black_box(ends.fold(0, |all, it| all ^ it));
    }

    /// Writes what a receiver lacks of a living entity. Links to entities that it may not see are left
    /// out, and the result says whether there were any.
    #[inline]
    pub fn write(
        &self,
        entity: Entity,
        cutoff: Cutoff,
        may_see: impl Fn(Entity) -> bool + Copy,
        sink: &mut impl Sink,
    ) -> bool {
        let (index, mut has_withheld) = (entity.index(), false);
        let row = &self.rows[index as usize];
        let is_whole = cutoff.values < row.spawned;
        if is_whole {
            sink.begin_whole(entity);
        }
        for cell in &row.cells {
            let is_links = cell.role == Role::Links;
            let known = if is_links {
                cutoff.links
            } else {
                cutoff.values
            };
            if cell.changed <= known {
                continue;
            }
            let (mut bytes, mut visible) = (&cell.bytes[..], Vec::new());
            if is_links && !links_in(bytes).all(|(target, _)| may_see(target)) {
                put_links(
                    &mut visible,
                    links_in(bytes).filter(move |it| may_see(it.0)),
                );
                (bytes, has_withheld) = (&visible, true);
            }
            if !(is_whole && bytes.is_empty()) {
                sink.cell(index, cell.column.into(), bytes);
            }
        }
        has_withheld
    }

    /// A living entity's children, and its targets in every relation.
    pub fn targets(&self, source: Entity) -> impl Iterator<Item = Entity> {
        let cells = self.rows[source.index() as usize].cells.iter();
        let lists = cells.filter(|it| it.role == Role::Links);
        lists
            .flat_map(|it| links_in(&it.bytes))
            .map(|(target, _)| target)
    }
}
