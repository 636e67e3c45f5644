//! Which ids are set aside for which kind.
//!
//! ```text
//! index   1 ...... 63 | 64 .... 127 | 128 ... 191 | 192 .......... 319
//! pool    common      | orcs        | arrows      | orcs
//! ```
//!
//! A kind takes its first ids from the common pool, so that rare kinds waste nothing. After that,
//! each of its blocks is as large as all that it has, up to a limit. A freed id returns to the pool that owns its
//! index, and a pool issues its lowest id first, so holes gather at its end.

use std::collections::HashMap;
use std::hash::BuildHasherDefault;
use std::mem;
use std::num::NonZeroU32;
use std::ops::Range;

use super::freed::Freed;
use super::id::Entity;
use super::kind::EntityKind;
use crate::type_table::RawBits;
use crate::util::refill;

/// Blocks are whole groups, which are the words of the presence bits.
pub(super) const GROUP: u32 = 64;
const LARGEST_BLOCK: u32 = 32 * GROUP;
/// How many spawns of a kind the common pool serves.
const COMMON_SPAWNS: u32 = 32;
const COMMON: usize = 0;
const RECENT: usize = 64;

pub(super) struct Blocks {
    pools: Vec<Pool>,
    /// By hash.
    kinds: HashMap<u64, Kind, BuildHasherDefault<RawBits>>,
    /// The pool of each group. Those past the end are common.
    owners: Vec<u32>,
    /// A cache of `kinds`, for kinds that have left the common pool.
    recent: [Option<(u64, NonZeroU32)>; RECENT],
}

#[derive(Clone, Copy, Default)]
struct Kind {
    common_spawns: u32,
    /// It gets one when it leaves the common pool.
    pool: Option<NonZeroU32>,
}

#[derive(Default)]
struct Pool {
    freed: Freed,
    /// Indices that have never been issued, all above those in `freed`.
    fresh: Range<u32>,
    groups: u32,
}

/// What a save keeps of one kind. Its fields are part of the format.
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub(crate) struct KindContents {
    pub hash: u64,
    pub common_spawns: u32,
    /// The groups of 64 indices that it owns.
    pub groups: Vec<u32>,
}

impl Default for Blocks {
    fn default() -> Self {
        Self {
            pools: vec![Pool::default()],
            kinds: HashMap::default(),
            owners: Vec::new(),
            recent: [None; RECENT],
        }
    }
}

impl Blocks {
    /// The pool for the next spawn of a kind, which this counts.
    #[inline(always)]
    pub fn pool_for(&mut self, kind: EntityKind) -> usize {
        match self.recent[kind.hash() as usize % RECENT] {
            Some((hash, number)) if hash == kind.hash() => number.get() as usize,
            _ => self.find_pool(kind.hash()),
        }
    }

    #[inline(never)]
    fn find_pool(&mut self, hash: u64) -> usize {
        let kind = self.kinds.entry(hash).or_default();
        if kind.common_spawns < COMMON_SPAWNS {
            kind.common_spawns += 1;
            return COMMON;
        }
        let pool = *kind.pool.get_or_insert_with(|| add_pool(&mut self.pools));
        self.recent[hash as usize % RECENT] = Some((hash, pool));
        pool.get() as usize
    }

    /// How many spawns of a kind the common pool has served. `None` if the kind is unknown.
    #[cfg(feature = "serde")]
    pub fn common_spawns(&self, hash: u64) -> Option<u32> {
        self.kinds.get(&hash).map(|kind| kind.common_spawns)
    }

    /// The lowest id of a pool, unless it needs another block.
    #[inline(always)]
    pub fn take(&mut self, pool: usize) -> Option<Entity> {
        let pool = &mut self.pools[pool];
        (pool.freed.pop()).or_else(|| Some(Entity::from_parts(pool.fresh.next()?, 1)))
    }

    /// Adds the next ids of a pool to `entities`, until there are `count` or the pool runs dry. The
    /// common pool gives none, since a kind may be about to leave it.
    pub fn take_many(&mut self, pool: usize, entities: &mut Vec<Entity>, count: usize) {
        if pool != COMMON {
            let Pool { freed, fresh, .. } = &mut self.pools[pool];
            freed.pop_many(entities, count);
            let start = fresh.start;
            fresh.start += (count - entities.len()).min(fresh.len()) as u32;
            entities.extend((start..fresh.start).map(|index| Entity::from_parts(index, 1)));
        }
    }

    /// Makes an id ready to be issued by the pool that owns its index.
    #[inline]
    pub fn put(&mut self, entity: Entity) {
        let pool = self.owner(entity.index());
        self.pools[pool].freed.push(entity);
    }

    #[inline]
    fn owner(&self, index: u32) -> usize {
        (self.owners.get((index / GROUP) as usize)).map_or(COMMON, |&pool| pool as usize)
    }

    /// Gives a pool that has run dry a block from the first unused index on, and returns the index
    /// after the last that it has set aside.
    pub fn grow(&mut self, number: usize, unused: u32) -> u32 {
        let start = unused.next_multiple_of(GROUP);
        if number == COMMON {
            self.pools[COMMON].fresh = unused..(unused + 1).next_multiple_of(GROUP);
            return self.pools[COMMON].fresh.end;
        }
        (unused..start).for_each(|index| self.put(Entity::from_parts(index, 1)));
        let pool = &mut self.pools[number];
        pool.fresh = start..start + (pool.groups * GROUP).clamp(GROUP, LARGEST_BLOCK);
        pool.groups += pool.fresh.len() as u32 / GROUP;
        self.owners.resize((start / GROUP) as usize, COMMON as u32);
        self.owners
            .resize((pool.fresh.end / GROUP) as usize, number as u32);
        pool.fresh.end
    }

    /// The most indices that one call to `grow` sets aside.
    pub const MOST_GROWTH: u32 = LARGEST_BLOCK + GROUP;

    pub fn copy_from(&mut self, source: &Self) {
        let Self {
            pools,
            kinds,
            owners,
            recent,
        } = source;
        refill(
            &mut self.pools,
            pools.iter(),
            |_| Pool::default(),
            |pool, source| {
                let Pool {
                    freed,
                    fresh,
                    groups,
                } = source;
                pool.freed.copy_from(freed);
                (pool.fresh, pool.groups) = (fresh.clone(), *groups);
            },
        );
        self.kinds.clone_from(kinds);
        self.owners.clone_from(owners);
        self.recent = *recent;
    }

    /// The ids that are ready to be issued, and the kinds, both in ascending order. Neither depends
    /// on the order in which the kinds first came.
    pub fn contents(&self) -> (Vec<Entity>, Vec<KindContents>) {
        let Self {
            pools,
            kinds,
            owners,
            recent: _,
        } = self;
        let (mut ready, mut groups) = (Vec::new(), vec![Vec::new(); pools.len()]);
        for Pool {
            freed,
            fresh,

            groups: _,
        } in pools
        {
            ready.extend(freed.iter());
            ready.extend(fresh.clone().map(|index| Entity::from_parts(index, 1)));
        }
        ready.sort_unstable();
        for (group, &pool) in (0..).zip(owners) {
            groups[pool as usize].push(group);
        }
        let describe = |(
            &hash,
            &Kind {
                common_spawns,
                pool,
            },
        )| KindContents {
            hash,
            common_spawns,
            groups: pool.map_or(Vec::new(), |pool| {
                mem::take(&mut groups[pool.get() as usize])
            }),
        };
        let mut kinds = Vec::from_iter(kinds.iter().map(describe));
        kinds.sort_unstable_by_key(|kind| kind.hash);
        (ready, kinds)
    }

    /// The inverse of `contents`, for a world whose indices end before `unused`.
    pub fn from_contents(
        ready: &[Entity],
        kinds: &[KindContents],
        unused: u32,
    ) -> Result<Self, String> {
        let mut blocks = Self::default();
        blocks
            .owners
            .resize((unused / GROUP) as usize, COMMON as u32);
        for &KindContents {
            hash,
            common_spawns,
            ref groups,
        } in kinds
        {
            let pool = (!groups.is_empty()).then(|| add_pool(&mut blocks.pools));
            if blocks
                .kinds
                .insert(
                    hash,
                    Kind {
                        common_spawns,
                        pool,
                    },
                )
                .is_some()
            {
                return Err(format!("the kind {hash} comes twice"));
            }
            let Some(number) = pool.map(|pool| pool.get() as usize) else {
                continue;
            };
            for &group in groups {
                let owner = blocks
                    .owners
                    .get_mut(group as usize)
                    .filter(|it| **it == COMMON as u32);
                *owner.ok_or_else(|| {
                    format!("the group {group} is past the last id, or comes twice")
                })? = number as u32;
            }
            blocks.pools[number].groups = groups.len() as u32;
        }
        if !ready.is_sorted() {
            return Err("the ids to come must be in ascending order".into());
        }
        // Fresh indices are issued last, so they must lie above all that their pool can get back.
        for (&pool, group) in blocks.owners.iter().zip(1..) {
            if pool != COMMON as u32 || unused.is_multiple_of(GROUP) {
                blocks.pools[pool as usize].fresh = group * GROUP..group * GROUP;
            }
        }
        for &entity in ready.iter().rev() {
            let number = blocks.owner(entity.index());
            let fresh = &mut blocks.pools[number].fresh;
            if entity.version() == 1 && fresh.start == entity.index() + 1 {
                fresh.start -= 1;
            } else {
                blocks.put(entity);
            }
        }
        Ok(blocks)
    }

    pub fn shrink_to_fit(&mut self) {
        self.pools
            .iter_mut()
            .for_each(|pool| pool.freed.shrink_to_fit());
    }
}

fn add_pool(pools: &mut Vec<Pool>) -> NonZeroU32 {
    let number = NonZeroU32::new(pools.len() as u32).expect("the common pool comes first");
    pools.push(Pool::default());
    number
}
