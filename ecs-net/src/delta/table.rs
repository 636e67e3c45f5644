//! The sending side's table, in which each cell has a stamp.

use std::sync::LazyLock;

use ecs_core::{Entity, MaybeDisabled, World};
use smallvec::SmallVec;

use super::column::{Columns, Role, Watcher};
use super::format::DeltaWriter;
use super::links::{links_in, put_links};
use crate::error::{FirstError, Result, in_range};

/// The number of a capture. The first is 1, so 0 stands for "never".
pub(crate) type Stamp = u32;

/// The id of row 0. No world issues that index.
pub(crate) static RESOURCES: LazyLock<Entity> =
    LazyLock::new(|| Entity::from_bits(1 << 32).expect("version 1 is valid"));

/// Most values fit without an allocation.
pub(super) type Bytes = SmallVec<[u8; 22]>;

/// What is asked of a row for every client in every send, apart from the rest so that it is dense.
#[derive(Clone, Copy, Default)]
pub(crate) struct Head {
    pub entity: Option<Entity>,
    /// When anything about the row last changed, its entity included.
    pub changed: Stamp,
    /// When its key or its links did.
    pub relinked: Stamp,
}

#[derive(Default)]
struct Row {
    spawned: Stamp,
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

pub(crate) struct Table {
    watchers: Vec<(Role, Watcher)>,
    /// By entity index, like `rows`.
    heads: Vec<Head>,
    rows: Vec<Row>,
    stamp: Stamp,
}

impl Table {
    pub fn new(columns: &Columns) -> Self {
        let resources = Head {
            entity: Some(*RESOURCES),
            changed: 1,
            relinked: 0,
        };
        Self {
            watchers: columns.iter().map(|it| (it.role(), it.watcher())).collect(),
            heads: vec![resources],
            rows: vec![Row {
                spawned: 1,
                cells: Vec::new(),
            }],
            stamp: 0,
        }
    }

    /// That of the latest capture.
    pub fn stamp(&self) -> Stamp {
        self.stamp
    }

    #[inline]
    pub fn heads(&self) -> &[Head] {
        &self.heads
    }

    /// Brings the table up to date. A value that cannot be encoded is an error, and keeps its old cell.
    pub fn capture(&mut self, world: &mut World) -> Result {
        let next = f64::from(self.stamp) + 1.0;
        self.stamp = in_range("the number of captures", next, 1.0..=Stamp::MAX.into())? as Stamp;
        let mut errors = FirstError::default();
        errors.note(world.flush());
        self.capture_entities(world);

        let Self {
            watchers,
            heads,
            rows,
            stamp,
        } = self;
        let mut bytes = Vec::new();
        for (column, (role, watch)) in (0..).zip(watchers) {
            watch(world, &mut |entity, encode| {
                let index = entity.index() as usize;
                let Some(head) = heads.get_mut(index).filter(|it| it.entity == Some(entity)) else {
                    return;
                };
                let cells = &mut rows[index].cells;
                let position = cells.iter().position(|it| it.column == column);
                let earlier = position.map_or(&[][..], |it| &cells[it].bytes);
                if let failure @ Err(_) = encode(earlier, &mut bytes) {
                    return errors.note(failure);
                }
                if bytes == earlier {
                    return;
                }
                let cell = Cell {
                    column,
                    role: *role,
                    changed: *stamp,
                    bytes: bytes[..].into(),
                };
                match position {
                    Some(position) => cells[position] = cell,
                    None => cells.push(cell),
                }
                head.changed = *stamp;
                if matches!(role, Role::Key | Role::Links) {
                    head.relinked = *stamp;
                }
            });
        }
        errors.finish()
    }

    fn capture_entities(&mut self, world: &World) {
        let mut next = 1;
        let entities = world.query::<Entity>().when::<MaybeDisabled>();
        entities
            .iter()
            .filter(|it| !it.is_view())
            .for_each(|entity| {
                let index = entity.index() as usize;
                if self.heads.len() <= index {
                    self.heads.resize(index + 1, Head::default());
                    self.rows.resize_with(index + 1, Row::default);
                }
                (next..index).for_each(|gap| self.occupy(gap, None));
                self.occupy(index, Some(entity));
                next = index + 1;
            });
        (next..self.heads.len()).for_each(|gap| self.occupy(gap, None));
    }

    #[inline]
    fn occupy(&mut self, index: usize, entity: Option<Entity>) {
        if self.heads[index].entity != entity {
            self.heads[index] = Head {
                entity,
                changed: self.stamp,
                relinked: 0,
            };
            self.rows[index].spawned = self.stamp;
            self.rows[index].cells.clear();
        }
    }

    /// Writes what a receiver lacks of a living entity. Links to entities that it may not see are left
    /// out, and the result says whether there were any.
    #[inline]
    pub fn write(
        &self,
        entity: Entity,
        cutoff: Cutoff,
        may_see: impl Fn(Entity) -> bool + Copy,
        writer: &mut DeltaWriter,
    ) -> bool {
        let (index, mut has_withheld) = (entity.index(), false);
        let row = &self.rows[index as usize];
        let is_whole = cutoff.values < row.spawned;
        if is_whole {
            writer.begin_whole(entity);
        }
        for cell in &row.cells {
            let is_links = cell.role == Role::Links;
            if cell.changed
                <= if is_links {
                    cutoff.links
                } else {
                    cutoff.values
                }
            {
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
                writer.cell(index, cell.column.into(), bytes);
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
