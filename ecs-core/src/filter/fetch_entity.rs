//! The term `Entity`.

use std::borrow::Cow;
use std::fmt;

use super::access::Access;
use super::expr::Expr;
use super::fetch::{Fetch, ReadOnlyFetch};
use super::lens::Lens;
use crate::entity::Entity;
use crate::storage::bits::index_at;
use crate::storage::{Record, Storage};
use crate::util::Sealed;

/// The ids of a run of entities, beside the [slices](crate::Pool::slices) of their components.
#[derive(Clone, Copy)]
pub struct EntitySlice<'w> {
    records: &'w [Record],
    first_index: u32,
}

impl<'w> EntitySlice<'w> {
    /// The number of entities in the run.
    #[expect(clippy::len_without_is_empty, reason = "a run is never empty")]
    pub fn len(self) -> usize {
        self.records.len()
    }

    /// The entity that owns position `row` of the slices.
    #[inline]
    pub fn get(self, row: usize) -> Option<Entity> {
        let version = self.records.get(row)?.version();
        Some(Entity::from_parts(self.first_index + row as u32, version))
    }

    /// The entities, in the order of the slices.
    pub fn iter(self) -> impl ExactSizeIterator<Item = Entity> + use<'w> {
        let rows = self.records.iter().enumerate();
        rows.map(move |(row, record)| {
            Entity::from_parts(self.first_index + row as u32, record.version())
        })
    }
}

impl fmt::Debug for EntitySlice<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl Sealed<Access> for Entity {}
impl ReadOnlyFetch for Entity {}

impl Fetch for Entity {
    type Item<'w> = Entity;
    type Slice<'w> = EntitySlice<'w>;
    type ReadOnly = Self;
    type Source<'w> = &'w [Record];
    /// With the index of the word's first entity.
    type Cursor<'w> = (&'w [Record], u32);

    const BOUNDED: bool = false;

    #[inline(always)]
    fn visit_access(_: &mut impl FnMut(Access)) {}

    fn expr(_: &mut Storage) -> Expr {
        Expr::ALWAYS
    }

    fn missing(_: &[Record], _: u32) -> Option<Cow<'static, str>> {
        None
    }

    #[inline(always)]
    fn source(lens: Lens<'_>) -> &[Record] {
        lens.storage.records().as_slice()
    }

    #[inline(always)]
    fn summary(_: &[Record], _: usize) -> u64 {
        !0
    }

    #[inline(always)]
    fn word(_: &[Record], _: usize) -> u64 {
        !0
    }

    #[inline(always)]
    fn cursor<'w>(records: Self::Source<'w>, word: usize) -> Self::Cursor<'w> {
        (records, index_at(word, 0))
    }

    #[inline(always)]
    fn in_order(_: &[Record]) -> bool {
        true
    }

    #[inline(always)]
    fn is_direct(_: &[Record]) -> bool {
        true
    }

    #[inline(always)]
    unsafe fn direct_item<'w>(first: Self::Cursor<'w>, index: u32) -> Self::Item<'w> {
        // SAFETY: the caller's promise.
        unsafe { Self::item(first, index) }
    }

    #[inline(always)]
    fn consecutive(_: Self::Cursor<'_>, _: u32, len: u32) -> u32 {
        len
    }

    #[inline(always)]
    fn continues(_: Self::Cursor<'_>, _: Self::Cursor<'_>) -> bool {
        true
    }

    #[inline(always)]
    unsafe fn item<'w>((records, first): Self::Cursor<'w>, bit: u32) -> Self::Item<'w> {
        // SAFETY: the entity is resident, so it has a record. Unchecked, the load disappears from
        // loops that seldom look at the id.
        let record = unsafe { records.get_unchecked((first + bit) as usize) };
        Entity::from_parts(first + bit, record.version())
    }

    #[inline(always)]
    unsafe fn slice<'w>((records, first): Self::Cursor<'w>, bit: u32, len: u32) -> Self::Slice<'w> {
        let first_index = first + bit;
        EntitySlice {
            records: &records[first_index as usize..][..len as usize],
            first_index,
        }
    }

    #[inline(always)]
    fn mark_run(_: Self::Cursor<'_>, _: u32, _: u32) {}

    #[inline(always)]
    unsafe fn row<'w>(
        cursor: Self::Cursor<'w>,
        bit: u32,
        _: &mut Self::Slice<'w>,
        row: usize,
    ) -> Self::Item<'w> {
        // SAFETY: every entity of a run is resident, in later words too.
        unsafe { Self::item(cursor, bit + row as u32) }
    }
}
